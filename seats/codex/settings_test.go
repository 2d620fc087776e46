package codex

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/seats"
)

// planFor returns the plan of an account whose Codex has these files in its home.
func planFor(t *testing.T, launch seats.Launch, files map[string]string) seats.Plan {
	t.Helper()
	home := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	launch.Env = []string{"CODEX_HOME=" + home}
	adapter, err := newAdapter(launch)
	if err != nil {
		t.Fatal(err)
	}
	plan, _ := adapter.Plan()
	return plan
}

func TestOurQueueKeyIsAddedToTheUsers(t *testing.T) {
	for _, c := range []struct{ config, profile, args, want string }{
		{config: "[tui.keymap.composer]\nsubmit = 'alt-enter'"},
		{config: "\ufeff[tui.keymap.composer]\r\nqueue = 'ctrl-q'", want: `["ctrl-q","f11"]`},
		{config: "tui.keymap.global.queue = []", want: `["f11"]`},
		{config: "tui.keymap.composer.queue = 'a'", profile: "tui.keymap.composer.queue = ['b', 'c']", want: `["b","c","f11"]`},
		{args: "-c tui.keymap.composer.queue=ctrl-q -- prompt", want: `["ctrl-q","f11"]`},
	} {
		account := config.Account{Args: append([]string{"-p", "work"}, strings.Fields(c.args)...)}
		plan := planFor(t, seats.Launch{Account: account}, map[string]string{"config.toml": c.config, "work.config.toml": c.profile})
		line := strings.TrimSuffix(strings.Join(plan.Args, " "), " -- prompt")
		if bound := strings.HasSuffix(line, "-c tui.keymap.composer.queue="+c.want); bound != (c.want != "") || bound == (plan.Typing.Submit == "\t") {
			t.Errorf("%+v: the key is %q, and the line %s", c, plan.Typing.Submit, line)
		}
	}
}

func TestAWorktreeIsTrustedOnlyAsItsRepositoryIs(t *testing.T) {
	outer, _ := filepath.EvalSymlinks(t.TempDir())
	repo := filepath.Join(outer, "repo")
	base := filepath.Join(repo, "sub")
	if err := errors.Join(os.MkdirAll(base, 0o700), os.Mkdir(filepath.Join(repo, ".git"), 0o700)); err != nil {
		t.Fatal(err)
	}
	level := func(dir, level string) string {
		return fmt.Sprintf("projects.%s.trust_level = %q\n", quote(dir), level)
	}
	for settings, want := range map[string]bool{
		level(repo, "trusted"): true, level(base, "trusted"): true, level(outer, "trusted"): false,
		level(repo, "trusted") + level(base, "untrusted"): false,
	} {
		launch := seats.Launch{Account: config.Account{Mode: config.ModeHooks}, Base: base, Dir: t.TempDir()}
		plan := planFor(t, launch, map[string]string{"config.toml": settings})
		if got := slices.ContainsFunc(plan.Args, func(arg string) bool { return strings.HasPrefix(arg, "projects=") }); got != want {
			t.Errorf("%s: trusted is %t", settings, got)
		}
	}
}

func TestAnEnvFileThatWouldProxyLoopbackIsNamed(t *testing.T) {
	for text, wantRefusal := range map[string]bool{
		"HTTP_PROXY=http://proxy":                                             false,
		"HTTPS_PROXY=http://proxy\nNO_PROXY=corp":                             false,
		"HTTP_PROXY=http://proxy\nNO_PROXY='corp,127.0.0.1'":                  false,
		"HTTP_PROXY=http://proxy\nNO_PROXY=${NO_PROXY},corp":                  false,
		"HTTP_PROXY=http://proxy\n# NO_PROXY=corp":                            false,
		"\ufeffexport all_proxy=\"socks5://proxy\"\r\nNO_PROXY=localhost\r\n": true,
	} {
		home := t.TempDir()
		if err := os.WriteFile(filepath.Join(home, ".env"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := checkProxy([]string{"CODEX_HOME=" + home, "NO_PROXY=127.0.0.1,localhost", "no_proxy=127.0.0.1,localhost"})
		if (err != nil) != wantRefusal || err != nil && !strings.Contains(err.Error(), home) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
