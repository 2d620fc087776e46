// Package agent sets up the pinned agent CLIs to run unattended against a
// scripted model: each in a home of its own, with a made-up key and with no way
// out of the machine.
package agent

import (
	"fmt"
	"os"
	"path/filepath"

	"pullcept/internal/e2e/tools"
)

// Options says how to set a CLI up.
type Options struct {
	// Kind is claude, codex or gemini.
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
	if o.Dir, err = filepath.EvalSymlinks(o.Dir); err != nil {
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
	default:
		return Account{}, fmt.Errorf("no pinned CLI of kind %q", o.Kind)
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

// AddCommand returns the arguments with which pullcept adds the account. The
// flags are further ones of "account add".
func (a Account) AddCommand(name string, flags ...string) []string {
	args := []string{"account", "add", name, "--kind", a.Kind, "--dir", a.Dir, "--command", a.Command}
	for _, v := range a.Env {
		args = append(args, "--env", v)
	}
	args = append(args, flags...)
	if len(a.Args) > 0 {
		args = append(append(args, "--"), a.Args...)
	}
	return args
}
