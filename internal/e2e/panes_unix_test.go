//go:build unix

package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

func TestShiftEnterBreaksTheLineInsideATmuxSplit(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "\x1b[>1uada> ").Start()
	socket := filepath.Join(h.Root, "tmux")
	conf := h.WriteFile("tmux.conf", "set -s extended-keys on\nset -as terminal-features 'xterm*:extkeys'\n")
	t.Cleanup(func() { // h.Command would not start, since the test's context has ended by then
		stop := exec.Command("tmux", "-S", socket, "kill-server")
		stop.Env = h.Env()
		if out, err := stop.CombinedOutput(); err != nil {
			t.Errorf("ending tmux: %v: %s", err, out)
		}
	})
	s := h.Terminal(170, 30, "tmux", "-u", "-S", socket, "-f", conf, "new", "cat", ";", "split-window", "-h", e2e.Binary(t))
	s.Expect(emptyComposer, "ada>")
	const shiftEnter = "\x1b[27;2;13~"

	afterPrefix(s, "1")
	s.Type("one" + shiftEnter + "two\r")
	ada.ExpectReceived("one\x1b[13;2utwo\r")

	afterPrefix(s, "i")
	s.Type("一行目" + shiftEnter + "二行目")
	s.Expect("二行目")
	expectCursorAfter(s, "二行目")
	if posts := h.Log(); len(posts) > 0 {
		t.Fatalf("sent before Enter: %v", posts)
	}
	s.Type("\n三行目\r") // Ctrl+J, which the hint line names
	h.ExpectPost("", "一行目\n二行目\n三行目")
	s.Expect("Ctrl+J")
}

func TestEditorThatFailsChangesNothing(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	editor := h.WriteFile("my editor", "#!/bin/sh\necho \"editing $(cat \"$1\")\"\nread -r more\necho \" $more\" >>\"$1\"\n[ \"$more\" != fail ]\n")
	if err := os.Chmod(editor, 0o700); err != nil {
		t.Fatal(err)
	}
	h.Setenv("EDITOR", editor)
	s := h.Attach(100, 30)
	s.Expect(emptyComposer)
	s.Type("draft")
	for _, typed := range []string{"fail", "and more"} {
		s.Press("C-g")
		s.Expect("Editor", "editing draft")
		s.Type(typed + "\r")
		s.ExpectGone("editing")
	}
	s.Expect("draft and more")
	s.Press("Enter")
	if got := h.ExpectPost("", "draft").Content; strings.Contains(got, "fail") {
		t.Errorf("posted %q", got)
	}
}

func TestDroppedLinkKeepsWhatTheEditorSaved(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Setenv("EDITOR", `/bin/sh -c 'echo saved so far >"$0"; echo editing; read -r _'`)
	s := h.Attach(100, 30)
	s.Expect(emptyComposer)
	s.Press("C-g")
	s.Expect("editing")
	s.Close()
	e2e.Wait(t, "the draft on the next screen", func() bool {
		s = h.Attach(100, 30)
		defer s.Close()
		s.Expect("Ctrl+Q")
		return strings.Contains(s.Text(), "saved so far")
	})
}

func TestFirstRunOffersTheCLIsOnPath(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	program := h.WriteFile("bin/claude", "#!/bin/sh\necho I am the one on PATH\nread -r _\n")
	if err := os.Chmod(program, 0o700); err != nil {
		t.Fatal(err)
	}
	h.Setenv("PATH", filepath.Dir(program)+":"+h.Getenv("PATH"))
	h.Run("topic", "list") // a host that outlives the terminal
	s := h.Attach(100, 30)
	s.Expect("Alt+1 seat Claude")
	s.Press("M-1")
	s.Expect("1 Claude", "I am the one on PATH")
}
