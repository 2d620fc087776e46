// Package agent sets up the pinned agent CLIs to run unattended against a
// scripted model: each in a home of its own, with a made-up key and with no way
// out of the machine.
package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"pullcept/internal/e2e/tools"
)

// Options says how to set a CLI up.
type Options struct {
	// Kind is claude, codex, gemini, opencode or copilot, or the preset qwen or pi.
	Kind string
	// Home is the folder for the CLI's own files. It is made if missing.
	Home string
	// Dir is the working folder. It must exist.
	Dir string
	// Model is the scripted model's URL.
	Model string
	// Subscription signs in as a subscriber, not by API key. Only then does
	// Claude Code know of usage limits, and can Codex ask about them.
	Subscription bool
	// Untrusted leaves the CLI to ask whether to trust the working folder.
	Untrusted bool
}

// Account is what starts a CLI that has been set up.
type Account struct {
	Options
	Command string
	Args    []string
	Env     []string
}

// Prepare writes the CLI's files, installing the CLI first if it is missing.
func Prepare(o Options) (Account, error) {
	pinned, err := tools.Install()
	if err != nil {
		return Account{}, err
	}
	// The CLIs record trust by the real path.
	o.Dir, err = filepath.EvalSymlinks(o.Dir)
	if err != nil {
		return Account{}, err
	}
	a := Account{Options: o, Env: []string{
		"HOME=" + o.Home, "USERPROFILE=" + o.Home,
		"HTTPS_PROXY=" + o.Model, "NO_PROXY=127.0.0.1,localhost",
	}}
	var files map[string]string
	switch o.Kind {
	case "claude":
		a.Command, files = pinned.Claude, a.claude()
	case "codex":
		a.Command, files = pinned.Codex, a.codex()
	case "gemini":
		a.Command, files = pinned.Gemini, a.gemini()
	case "opencode":
		a.Command, files = pinned.Opencode, a.opencode()
	case "copilot":
		a.Command, files = pinned.Copilot, a.copilot(filepath.Dir(pinned.Modules))
	case "qwen":
		files, err = a.qwen(), a.launchWithNode22(pinned.Qwen)
	case "pi":
		files, err = a.pi(), a.launchWithNode22(pinned.Pi)
	default:
		err = fmt.Errorf("no pinned CLI of kind %q", o.Kind)
	}
	if err != nil {
		return Account{}, err
	}
	for name, text := range files {
		path := filepath.Join(o.Home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return Account{}, err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return Account{}, err
		}
	}
	return a, nil
}

// launchWithNode22 makes the command a launcher in the CLI's home, which runs script.
func (a *Account) launchWithNode22(script string) error {
	node, err := tools.Node22()
	if err != nil {
		return err
	}
	a.Command = filepath.Join(a.Home, a.Kind)
	text := fmt.Sprintf("#!/bin/sh\nexec %q %q \"$@\"\n", node, script)
	if runtime.GOOS == "windows" {
		a.Command, text = a.Command+".cmd", `@"`+node+`" "`+script+`" %*`
	}
	if err := os.MkdirAll(a.Home, 0o700); err != nil {
		return err
	}
	return os.WriteFile(a.Command, []byte(text), 0o700) //nolint:gosec // it is a program
}

// AddCommand returns the arguments with which pullcept adds the account. The
// flags are further ones of "account add".
func (a Account) AddCommand(name string, flags ...string) []string {
	by := "--kind"
	if a.Kind == "qwen" || a.Kind == "pi" {
		by = "--preset"
	}
	args := []string{"account", "add", name, by, a.Kind, "--dir", a.Dir, "--command", a.Command}
	for _, v := range a.Env {
		args = append(args, "--env", v)
	}
	args = append(args, flags...)
	if len(a.Args) > 0 {
		args = append(append(args, "--"), a.Args...)
	}
	return args
}
