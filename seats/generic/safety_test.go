package generic

import (
	"strings"
	"testing"
	"time"

	"pullcept/internal/config"
	"pullcept/seats"
)

func TestPostsAreHeldFromWhatWouldRunThem(t *testing.T) {
	held := func(line, ready, output string) bool {
		words := strings.Fields(line)
		a := start(t, seats.Launch{Path: words[0], Account: config.Account{Args: words[1:], Ready: ready}})
		return a.Look(sightOf(output, time.Second)).Problem.Holds
	}
	for _, line := range []string{
		"/bin/bash", "bash --norc -il", "bash --rcfile rc -o vi", "sh -s arg", "zsh-5.9 -f", "env A=1 fish", "docker exec -it box sh", "wsl.exe",
		`C:\Windows\CMD.EXE /k`, "pwsh -NoLogo -ExecutionPolicy Bypass", "pwsh -NoExit -File a.ps1", "python3.13 -q", "python -i a.py", "node", "psql db",
		"python3 -m code", "python -masyncio",
		"ssh box", "ssh -tp 2222 -i key -oUser=aki box -A", "ssh -t box cd app && exec $SHELL -l", "mosh -p 60001 box", "mosh box -- fish",
		"wsl.exe -d Ubuntu ~", "sudo -u dev -i", "su - dev",
	} {
		if !held(line, "", "> ") || held(line, "^> ", "> ") {
			t.Errorf("%s: want it held until it has a ready pattern", line)
		}
	}
	for _, line := range []string{
		"cat", "sh -c script", "bash -lic script", "bash -o pipefail run.sh -s", "python3 -u -m aider", "node cli.js -i", "cmd /C agent",
		"pwsh agent.ps1", "env A=1 bash -c agent", "ssh box agent",
		"ssh -tp 2222 -- box agent -v", "ssh -t box cd app; $SHELL -lc agent", "ssh -o RemoteCommand=agent box", "mosh box -- agent",
		"wsl.exe -d Ubuntu -e agent", "sudo -u dev agent", "su -lc agent dev",
	} {
		if held(line, "", "> ") {
			t.Errorf("%s is held", line)
		}
	}
	for _, prompt := range []string{"aki@box:~/src$ ", "[root@box /]# ", "(venv) aki@mac src % ", "bash-5.2$ ", `PS C:\Users\aki> `, "$ ", "# ", "/ # ", "box% "} {
		if !held("ssh box ./start", "", prompt) {
			t.Errorf("not held at %q", prompt)
		}
	}
	for _, output := range []string{"50% ", "#", "it costs $ ", ">>> "} {
		if held("agent", "", output) {
			t.Errorf("held at %q", output)
		}
	}
}

func TestAShellOutOfSightStaysHeldWhileItsCommandRuns(t *testing.T) {
	a := start(t, seats.Launch{Path: "ssh", Account: config.Account{Args: []string{"box", "./start"}}})
	a.Look(sightOf("aki@box:~$ ", time.Second))
	a.Keys([]byte("sleep 60\r"))
	if !a.Look(sightOf("aki@box:~$ sleep 60\r\n", time.Second)).Problem.Holds {
		t.Error("a post would be typed, and the shell would read it after the command")
	}
}

func TestABlankScreenIsWaitedOn(t *testing.T) {
	type look struct {
		output     string
		age, quiet time.Duration
		want       seats.State
	}
	const s = time.Second
	for name, looks := range map[string][]look{
		"never draws":      {{"", 9 * s, 9 * s, seats.Starting}, {"", 10 * s, 10 * s, seats.Idle}},
		"draws late":       {{"\x1b[?2004h", 5 * s, 4 * s, seats.Starting}, {"> ", 6 * s, s / 2, seats.Starting}, {"> ", 7 * s, s, seats.Idle}},
		"takes the screen": {{"\x1b[?1049h", 20 * s, 19 * s, seats.Starting}},
	} {
		a := start(t, seats.Launch{})
		for _, l := range looks {
			if got := a.Look(seats.Sight{Screen: screenOf(l.output), Age: l.age, Quiet: l.quiet, Wrote: time.Hour}).State; got != l.want {
				t.Errorf("%s, at %v: %s, want %s", name, l.age, got, l.want)
			}
		}
	}
}

func TestCommonDialogsNeedNoPattern(t *testing.T) {
	for _, output := range []string{
		"Permission required\r\n$ touch x\r\n", "touch x\r\n⇆ select  enter confirm", "│ ❯ 1. Yes\r\n│   2. No\r\n", "Run?\r\n↑↓ · Esc to cancel\r\n",
		"Run it? (Y)es/(N)o [Yes]: ", "Stage this hunk [y,n,q]? ", "Go on? [y/n] (n): ",
		"rm: remove regular file 'a'? ", "1) keep\r\n2) delete\r\n#? ", "Press [Enter] to continue...",
	} {
		if got := start(t, seats.Launch{}).Look(sightOf(output, time.Second)).State; got != seats.Asking {
			t.Errorf("%q: %s", output, got)
		}
	}
	a := new(adapter)
	a.paste("press esc to cancel it", screenOf(""))
	if got := a.Look(sightOf("> press esc to cancel it\r\n> ", time.Second)).State; got != seats.Idle {
		t.Errorf("with our own words on the screen: %s", got)
	}
	const menu = "1) allow once\r\nchoice: "
	a.Look(sightOf(menu, time.Second))
	a.Keys([]byte("1\r"))
	if got := a.Look(sightOf(menu+"1\r\n> ", time.Second)).State; got != seats.Idle {
		t.Errorf("below an answered dialog: %s", got)
	}
}

func TestAPasteThatADialogSwallowsGetsNoEnterAndIsMadeAgain(t *testing.T) {
	const modes, dialog = "\x1b[?2004h\x1b[?25l", "実行しますか\r\n[はい] いいえ"
	a := new(adapter)
	keys := a.paste("hello", screenOf(modes+dialog))
	look := func(output string, wrote time.Duration) seats.View {
		sight := sightOf(modes+output, time.Second)
		sight.Typing, sight.Wrote = true, wrote
		return a.Look(sight)
	}
	if early, late := look(dialog, settle), look(dialog, echoWait); early.State == seats.Idle || late.State != seats.Asking {
		t.Fatalf("at the dialog: %s, then %s", early.State, late.State)
	}
	a.Keys([]byte("\x1b"))
	if view := look("> ", time.Minute); view.State != seats.Asking || view.Press != keys {
		t.Fatalf("after the dialog: %+v", view)
	}
	if view := look("> hello", settle); view.State != seats.Idle || view.Press != "" {
		t.Errorf("after the echo: %+v", view)
	}
}
