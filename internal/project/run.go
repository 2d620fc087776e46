package project

import (
	"cmp"
	"context"
	"runtime"
	"strings"

	"pullcept/internal/panes"
	"pullcept/vterm"
)

// tailLines is how much of a script's output a Result keeps.
const tailLines = 40

// A Script is the setup or the check of a trusted file, and where to run it.
type Script struct {
	Topic string // the id of the topic that shows the pane
	Title panes.Title
	Text  string
	Dir   string
	// Env is the whole environment. Nil is the topic's.
	Env []string
	// Started, if set, is called with the pane once the script runs.
	Started func(*panes.Pane)
}

// A Result says how a script ended.
type Result struct {
	ExitCode int
	Stopped  bool   // someone closed its pane
	Tail     string // the end of the output, as plain text
}

// OK reports whether the script ran to its end and succeeded.
func (r Result) OK() bool { return r.ExitCode == 0 && !r.Stopped }

// Run runs a script in the system's shell, in a pane that goes when it ends. The error
// says that it could not start, or is the cause of ctx, which ends it.
func (s *Store) Run(ctx context.Context, script Script) (Result, error) {
	env := script.Env
	if env == nil {
		env = s.Environ(script.Topic, nil)
	}
	command := ShellCommand(script.Text, env)
	command.Dir = script.Dir
	pane, err := s.Panes.Open(panes.Options{Options: vterm.Options{Command: command}, Topic: script.Topic, Title: script.Title})
	if err != nil {
		return Result{}, err
	}
	defer pane.Remove()
	if script.Started != nil {
		script.Started(pane)
	}
	code, err := pane.Wait(ctx)
	return Result{ExitCode: code, Stopped: pane.Removed(), Tail: pane.Tail(tailLines)}, err
}

// ShellCommand gives text to sh or to cmd.exe. Text of several lines stops at the
// first that fails, so that a later line cannot hide a failed check.
func ShellCommand(text string, env []string) vterm.Command {
	if runtime.GOOS != "windows" {
		flags := "-c"
		if strings.Contains(text, "\n") {
			flags = "-ec"
		}
		return vterm.Command{Path: "/bin/sh", Args: []string{flags, text}, Env: env}
	}
	var lines []string
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	// Arguments are quoted by rules that cmd.exe does not know. So the text goes in a
	// variable, which one cmd.exe expands, unread, into the command line of a second.
	shell := cmp.Or(vterm.Getenv(env, "ComSpec"), "cmd.exe")
	return vterm.Command{
		Path: shell, Args: []string{"/d", "/v:on", "/c", shell, "/d", "/v:off", "/s", "/c", "!PULLCEPT_SCRIPT!"},
		Env: append(env, `PULLCEPT_SCRIPT="`+strings.Join(lines, " && ")+`"`),
	}
}
