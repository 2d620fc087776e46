//go:build unix

package e2e_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/e2e"
	"pullcept/internal/e2e/agent"
	"pullcept/internal/e2e/model"
	"pullcept/internal/git/gittest"
)

// commitProject makes dir a repository on the branch main, with these files committed.
func commitProject(t *testing.T, h *e2e.Home, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		h.WriteFile(filepath.Join(dir, name), text)
	}
	for _, line := range []string{"init -b main", "add .", "-c user.name=test -c user.email=test@example.com commit -m first"} {
		if out, err := h.Command("git", append([]string{"-C", dir}, strings.Fields(line)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, out)
		}
	}
	dir, _ = filepath.EvalSymlinks(dir)
	return dir
}

func expectRefusal(t *testing.T, r e2e.Result, words string) {
	t.Helper()
	if r.Code != 1 || !strings.Contains(r.Stderr, words) {
		t.Fatalf("want a refusal with %q: %v", words, r)
	}
}

func TestAFreshCloneIsAtWorkInTwoKeys(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	h.Run("topic", "new", "another project", "--dir", h.Getenv("HOME")) // the host starts without the CLIs' variables

	// The three CLIs share the user's home and get their keys from the shell, as a user's do.
	ready := filepath.Join(h.Root, "ready")
	h.Setenv("READY", ready)
	file := config.ProjectFile{Setup: `test -f .env && echo "$PWD" >> "$READY"`}
	models := map[string]*model.Server{}
	for _, seat := range []config.TeamSeat{{Name: "Ada", Kind: "claude"}, {Name: "Cody", Kind: "codex"}, {Name: "Gem", Kind: "gemini"}} {
		models[seat.Name] = model.Start()
		t.Cleanup(models[seat.Name].Close)
		cli, err := agent.Prepare(agent.Options{Kind: seat.Kind, Home: h.Getenv("HOME"), Dir: h.Work, Model: models[seat.Name].URL})
		if err != nil {
			t.Fatal(err)
		}
		for _, variable := range cli.Env {
			name, value, _ := strings.Cut(variable, "=")
			h.Setenv(name, value)
		}
		seat.Command, seat.Args, seat.Worktree, seat.Wake, seat.Brief = cli.Command, cli.Args, true, "mention", "The job of "+seat.Name+"."
		file.Seats = append(file.Seats, seat)
	}
	origin := commitProject(t, h, filepath.Join(h.Root, "origin"), map[string]string{
		".pullcept.toml": string(file.TOML()), ".gitignore": ".env\n", ".worktreeinclude": ".env\n",
	})
	gittest.At(t, h.Root).Git("clone", origin, h.Work)
	h.WriteFile(".env", "KEY=1\n")

	screen := h.Attach(200, 60)
	screen.Expect("work · main", "seat the team: Ada, Cody, Gem")
	screen.Press("M-t")
	screen.Expect("Trust this project?", file.Setup, "The job of Gem.", "trust it, and seat the team")
	if seats := h.Status().Seats; len(seats) > 0 || h.Exists(ready) {
		t.Fatalf("something ran before the file was trusted: %+v", seats)
	}
	screen.Press("y")
	e2e.Wait(t, "three seats", func() bool { return len(h.Status().Seats) == 3 })

	expectAtWork := func(request, job string) {
		t.Helper()
		for name, m := range models {
			m.On(request, model.Say(name+" took "+request, "Nobody"))
		}
		h.Say(request, "Ada", "Cody", "Gem")
		for name, m := range models {
			e2e.Wait(t, name+"'s model to answer "+request, func() bool {
				return len(m.Last().Results) > 0 && strings.Contains(m.Last().Conversation, request)
			})
			h.Seat(name).ExpectState("idle")
			if told := m.Last().System + m.Last().Conversation; !strings.Contains(told, job+name) {
				t.Errorf("for %s, %s was not told %q", request, name, job+name)
			}
		}
	}
	expectAtWork("the first request", "The job of ")
	screen.Expect("1 Ada", "2 Cody", "3 Gem")
	dirs, _ := os.ReadFile(ready)
	if trees := slices.Compact(slices.Sorted(strings.Lines(string(dirs)))); len(trees) != 3 || strings.Count(string(dirs), "worktrees") != 3 {
		t.Errorf("setup ran, with .env there, in:\n%s", dirs)
	}

	h.Run("stop")
	h.WriteFile(".pullcept.toml", strings.ReplaceAll(string(file.TOML()), "The job", "The new job"))
	h.Run("trust")
	h.Run("team", "start")
	expectAtWork("the second request", "The new job of ")
	for name, m := range models {
		if !strings.Contains(m.Last().Conversation, "the first request") {
			t.Errorf("%s was not resumed", name)
		}
	}

	// Claude Code was told of the new brief in its conversation, which a compaction replaces.
	ada := h.Seat("Ada")
	ada.Type("/compact")
	ada.Expect("/compact")
	ada.Press("Enter")
	ada.Expect("ompacted")
	expectAtWork("the third request", "The new job of ")
}

func TestASeatGetsTheEnvironmentOfItsCaller(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	admin := invited(t, h, "Kai", "admin")
	sam := h.StandIn("Sam", "> ")
	secret := "caller-\xff-" + strings.Repeat("s3cret", 12000) // no UTF-8, and more than one packet
	bin := filepath.Dir(h.WriteFile("bin/own-cli", "#!/bin/sh\nexec cat\n"))
	if err := os.Chmod(filepath.Join(bin, "own-cli"), 0o700); err != nil {
		t.Fatal(err)
	}
	h.Setenv("PATH", bin+":"+h.Getenv("PATH"))
	h.Setenv("WHOSE", secret)
	h.Setenv("CLAUDECODE", "1")
	if r := h.Try("account", "add", "Own", "--kind", "generic", "--command", "own-cli"); r.Code != 0 || r.Stderr != "" {
		t.Fatal(r)
	}
	h.Seat("Own").Launch()
	if sam.Start(); sam.Getenv("WHOSE") != secret || sam.Getenv("CLAUDECODE") != "" {
		t.Errorf("the seat has WHOSE=%.20q and CLAUDECODE=%q", sam.Getenv("WHOSE"), sam.Getenv("CLAUDECODE"))
	}

	whose := func(file string) string {
		e2e.Wait(t, "the pane to write "+file, func() bool { return h.Exists(file) })
		text, _ := os.ReadFile(filepath.Join(h.Work, file))
		return string(text)
	}
	byGuest := func(file, flags string) string {
		line := fmt.Sprintf(`pane new %s --dir %s -- sh -c 'printf %%.6s "$WHOSE" > part; mv part %s'`, flags, h.Work, file)
		if r := admin.try([]string{"-o", "SetEnv=WHOSE=guest PULLCEPT_ENVIRONMENT=WHOSE=guest"}, "", line); r.Code != 0 {
			t.Fatal(r)
		}
		return whose(file)
	}
	if got := byGuest("first", ""); got != "caller" {
		t.Errorf("a guest's pane has %q, and not what the local admin brought", got)
	}
	if got := byGuest("second", "--topic "+strings.TrimSpace(admin.run("topic new other"))); got != "" {
		t.Errorf("in a topic to which nobody brought any, it has %q", got)
	}

	_ = filepath.WalkDir(h.Dir, func(path string, _ fs.DirEntry, _ error) error {
		if text, _ := os.ReadFile(path); filepath.Base(filepath.Dir(path)) != "bin" && strings.Contains(string(text), "s3crets3cret") {
			t.Errorf("the environment is in %s", path)
		}
		return nil
	})
}

func TestATeamBelongsToItsProjectAndFollowsItsFile(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	team := func(says string) string {
		return fmt.Sprintf("[[seat]]\nname = 'Ada'\nkind = 'generic'\ncommand = 'sh'\nargs = ['-c', 'echo %s in ${PWD##*/}; exec cat']\n", says)
	}
	blog := commitProject(t, h, filepath.Join(h.Root, "blog"), map[string]string{".pullcept.toml": "land = 'auto'\n" + team("first")})
	shop := commitProject(t, h, filepath.Join(h.Root, "shop"), map[string]string{".pullcept.toml": team("other")})
	ada := h.Seat("Ada")

	expectRefusal(t, h.Try("topic", "new", "--dir", blog, "--team"), "pullcept trust "+blog)
	expectRefusal(t, h.Try("topic", "new", "--dir", blog, "--base", "nope"), `no branch "nope"`)
	if shown := h.Run("trust", blog); !strings.Contains(shown, "echo first in") || !strings.Contains(shown, "without asking") {
		t.Errorf("trust printed:\n%s", shown)
	}
	h.Run("topic", "new", "posts", "--dir", blog, "--team")
	ada.Expect("first in blog")
	var topics []struct{ Dir, Base string }
	if h.JSON(&topics, "topic", "list", "--json"); len(topics) != 1 || topics[0].Dir != blog || topics[0].Base != "main" {
		t.Errorf("the topics are %+v", topics)
	}
	expectRefusal(t, h.Try("account", "edit", "Ada", "--brief", "mine"), "change it there")
	h.Run("account", "edit", "Ada", "--env", "KEY=mine")

	h.WriteFile(filepath.Join(blog, ".pullcept.toml"), team("second"))
	ada.Stop()
	expectRefusal(t, h.Try("seat", "start", "Ada"), "has changed")
	token := strings.TrimSpace(h.Run("token", "script"))
	h.Setenv("PULLCEPT_TOKEN", token)
	expectRefusal(t, h.Try("trust", blog), "not allowed")
	h.Setenv("PULLCEPT_TOKEN", "")
	h.Run("trust")
	ada.Launch()
	ada.Expect("second in blog")

	h.Run("topic", "new", "cart", "--dir", shop)
	expectRefusal(t, h.Try("seat", "start", "Ada"), "belongs to the project in "+blog)
	h.Run("trust", shop)
	h.Run("team", "start")
	h.Run("team", "start")
	ada.Expect("other in shop")
	var accounts []struct {
		Project string
		Env     []string
	}
	if h.JSON(&accounts, "account", "list", "--json"); fmt.Sprint(accounts[1:]) != fmt.Sprintf("[{%s [KEY]} {%s []}]", blog, shop) {
		t.Errorf("the accounts are %+v", accounts)
	}

	// The screen shows the project that it is opened in, and not the current topic.
	sam := h.StandIn("Sam", "\x1b[?2004h> ", "--brief", "You count the sheep.")
	h.Run("topic", "use", "posts")
	sam.Start()
	h.Run("topic", "use", "cart")
	h.Work = blog
	screen := h.Attach(200, 40)
	screen.Expect("posts  blog · main", "works elsewhere: work", " shop ", "cart")
	h.Say("one")
	sam.ExpectReceived("one")
	if got := sam.Received(); strings.Count(got, "You count the sheep.") != 1 {
		t.Errorf("with its first post, a generic seat got %q", got)
	}

	h.Run("account", "copy", "Sam", "Pat", "--wake", "mention")
	h.Work = commitProject(t, h, filepath.Join(h.Root, "new"), map[string]string{"README": ""})
	h.Run("topic", "new")
	h.Seat("Pat").Launch()
	h.Run("init")
	expectRefusal(t, h.Try("init"), "exists already")
	written, _ := os.ReadFile(filepath.Join(h.Work, ".pullcept.toml"))
	if text := string(written); !strings.Contains(text, "name = 'Pat'") || !strings.Contains(text, "count the sheep") || strings.Contains(text, "dir =") {
		t.Errorf("init wrote:\n%s", text)
	}
	h.Run("topic", "new", "--team")
}

func TestAPairIsOfferedWithNoFile(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	commitProject(t, h, h.Work, map[string]string{"README": ""})
	for _, name := range []string{"claude", "gemini"} { // only their being on PATH matters here
		if err := os.Chmod(h.WriteFile(filepath.Join(h.Root, "bin", name), "#!/bin/sh\nexec cat\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	h.Setenv("PATH", filepath.Join(h.Root, "bin")+":"+h.Getenv("PATH"))
	screen := h.Attach(160, 40)
	screen.Expect("seat a pair: Claude Code implements, Gemini CLI reviews")
	screen.Press("M-t")
	e2e.Wait(t, "two seats to run", func() bool {
		seats := h.Status().Seats
		return len(seats) == 2 && seats[0].PID != 0 && seats[1].PID != 0
	})
	if shown := h.Run("init"); strings.Count(shown, "worktree = true") != 2 || !strings.Contains(shown, "You review.") {
		t.Errorf("init saved:\n%s", shown)
	}
	h.Seat("Cody").Stop()
	h.Run("team", "start")
	if seats := h.Status().Seats; len(seats) != 2 || seats[1].State == "exited" {
		t.Errorf("the saved team is not the pair that was seated: %+v", seats)
	}
}
