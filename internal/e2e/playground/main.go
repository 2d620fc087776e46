// Playground builds pullcept and opens a shell in which it has a scratch home
// and an account for each real, pinned CLI, with a scripted model behind it:
//
//	go run ./internal/e2e/playground
//
// With PULLCEPT_CONSOLE=windows11 or windows10, the CLIs run behind a stand-in
// for that system's console.
//
// Run pullcept there, or tmux. Leaving the shell stops the host and removes it
// all. The models obey these words in a prompt, each up to the end of its line:
//
//	say: TEXT      post TEXT to the room
//	run: COMMAND   ask to run a command
//	work: SECONDS  stay busy
//	limit: SECONDS meet a usage limit from the next request on
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"pullcept/internal/e2e/agent"
	"pullcept/internal/e2e/model"
	"pullcept/vterm"
)

var accounts = []struct{ name, kind string }{
	{"Ada", "claude"}, {"Lin", "claude"}, {"Cody", "codex"}, {"Gem", "gemini"},
	{"Oli", "opencode"}, {"Cory", "copilot"}, {"Quinn", "qwen"}, {"Pia", "pi"},
}

func main() {
	if err := play(); err != nil {
		log.Fatal(err)
	}
}

func play() error {
	root, err := os.MkdirTemp("", "pullcept-playground-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(root) }()
	bin, work := filepath.Join(root, "bin"), filepath.Join(root, "work")
	env, err := agent.System(bin)
	if err != nil {
		return err
	}
	if err := os.Mkdir(work, 0o700); err != nil {
		return err
	}
	if err := command(nil, "", "go", "build", "-o", bin, "pullcept").Run(); err != nil {
		return err
	}
	env = append(env, "HOME="+root, "USERPROFILE="+root, "PULLCEPT_HOME="+filepath.Join(root, "pullcept"),
		"TMUX_TMPDIR="+root, "PULLCEPT_KEYRING=off",
		"TERM="+cmp.Or(os.Getenv("TERM"), "xterm-256color"), "LANG="+cmp.Or(os.Getenv("LANG"), "C.UTF-8"))
	pullcept := func(args ...string) error { return command(env, work, filepath.Join(bin, "pullcept"), args...).Run() }
	defer func() { _ = pullcept("stop") }()

	conhost, err := agent.BuildConhost(bin)
	if err != nil {
		return err
	}
	for _, a := range accounts {
		m := model.Start()
		defer m.Close()
		obey(m)
		account, err := agent.Prepare(agent.Options{Kind: a.kind, Home: filepath.Join(root, a.name), Dir: work, Model: m.URL, Subscription: true})
		if err != nil {
			return err
		}
		if console := os.Getenv(vterm.ConsoleVariable); console != "" {
			account.PutBehind(vterm.Console(console), conhost)
		}
		if err := pullcept(account.AddCommand(a.name)...); err != nil {
			log.Printf("%s has no account: %v", a.name, err)
		}
	}
	fmt.Printf("A scratch home is in %s. Run pullcept, and post \"say: hello\" or \"run: touch x\" to a seat.\n", root)
	shell := "/bin/sh"
	if runtime.GOOS == "windows" {
		shell = "cmd.exe"
	}
	return command(env, work, shell).Run()
}

func command(env []string, dir, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), path, args...)
	cmd.Env, cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, dir, os.Stdin, os.Stdout, os.Stderr
	return cmd
}

var order = regexp.MustCompile(`\b(say|run|work|limit): *(.+)`)

func obey(m *model.Server) {
	now := time.Now()
	m.SetUsage(model.Usage{
		Tokens:   42_000,
		FiveHour: model.Window{Percent: 37, Resets: now.Add(3 * time.Hour)},
		Weekly:   model.Window{Percent: 12, Resets: now.Add(100 * time.Hour)},
	})
	m.Otherwise(func(r model.Request) model.Reply {
		words := order.FindStringSubmatch(r.Prompt)
		if words == nil {
			return model.Text("ok")
		}
		rest := strings.TrimSpace(words[2])
		n, _ := strconv.Atoi(rest)
		seconds := time.Duration(n) * time.Second
		switch words[1] {
		case "say":
			return model.Say(rest)
		case "run":
			return model.Shell(rest)
		case "limit":
			m.LimitUntil(time.Now().Add(seconds))
			return model.Text("The next request will be refused.")
		}
		gate := model.NewGate()
		time.AfterFunc(seconds, gate.Open)
		return model.Text("done").After(gate)
	})
}
