//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/agent"
	"pullcept/internal/e2e/model"
)

func TestDoctorLiveMakesARoundTripWithEachInstalledCLI(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	bin, temp := t.TempDir(), filepath.Join(h.Root, "tmp")
	h.WriteFile(filepath.Join(temp, "keep"), "")
	h.Setenv("TMPDIR", temp)
	h.Setenv("PATH", bin+":"+h.Getenv("PATH"))
	h.Setenv("GEMINI_MODEL", "gemini-2.5-flash")
	h.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
	scripted := model.Start()
	defer scripted.Close()
	scripted.Otherwise(func(r model.Request) model.Reply {
		if strings.Contains(r.Prompt, "はい") {
			return model.Say("はい")
		}
		return model.Text("ok")
	})
	install := func(kind string) {
		account, err := agent.Prepare(agent.Options{Kind: kind, Home: h.Getenv("HOME"), Dir: h.Work, Model: scripted.URL})
		if err == nil {
			err = os.Symlink(account.Command, filepath.Join(bin, kind))
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, variable := range account.Env {
			name, value, _ := strings.Cut(variable, "=")
			h.Setenv(name, value)
		}
	}

	install("claude")
	if r := h.Try("doctor", "--live"); r.Code != 0 || !strings.Contains(r.Stdout, "no post was sent") || len(scripted.Requests()) > 0 {
		t.Errorf("with no consent the model was called %d times: %v", len(scripted.Requests()), r)
	}

	install("codex")
	install("gemini")
	r := h.Pipe("Y\r\n", "doctor", "--live")
	if r.Code != 0 || strings.Count(r.Stdout, "took a post and answered") != 3 || len(scripted.Prompts()) != 3 {
		t.Errorf("the models had the turns %q: %v", scripted.Prompts(), r)
	}

	broken := h.WriteFile("broken/claude", "#!/bin/sh\necho please sign in\nexit 3\n")
	if err := os.Chmod(broken, 0o700); err != nil {
		t.Fatal(err)
	}
	h.Setenv("PATH", filepath.Dir(broken))
	if r := h.Pipe("y\n", "doctor", "--live"); r.Code != 1 || !strings.Contains(r.Stdout, "| please sign in") {
		t.Error(r)
	}
	if left, _ := filepath.Glob(filepath.Join(temp, "pullcept-doctor-*")); len(left) > 0 || h.Exists(h.Dir) {
		t.Errorf("it left %v, and made the real home folder: %t", left, h.Exists(h.Dir))
	}
}
