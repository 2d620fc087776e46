//go:build unix

package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

func TestOneKeyOpensAShellThatActsAsAnyPane(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Setenv("SHELL", "/bin/sh")
	dir := filepath.Dir(h.WriteFile("adas/only-in-adas-folder", ""))
	ada := h.StandIn("Ada", "ada> ", "--dir", dir).Start()
	s := h.Attach(200, 50)
	s.Expect("ada>")
	afterPrefix(s, "1")
	s.Type("\x11%echo; ls\r") // keys that follow at once are the shell's; a late prompt gets its own line
	s.Expect("2 sh", "only-in-adas-folder", "ada>")
	h.Say("a post for all")
	ada.ExpectReceived("a post for all")
	afterPrefix(s, "z")
	s.ExpectGone("ada>")
	s.Type("seq 1000 1200; stty size\r")
	s.Expect("1200", "48 200")
	if strings.Contains(s.Text(), "a post") || strings.Contains(ada.Received(), "ls\r") {
		t.Errorf("Ada received %q, and the shell shows\n%s", ada.Received(), s.Text())
	}
	afterPrefix(s, "d")
	s.ExpectExit(0)

	s = h.Attach(200, 50)
	s.Expect("2 sh", "1200")
	afterPrefix(s, "[")
	s.Type("/only-in\r")
	s.Expect("copy mode", "only-in-adas-folder")
	s.Type("y")
	s.Expect("Sent 19 characters")
	afterPrefix(s, "z")

	viewer := h.Attach(200, 50, "attach", "--read-only")
	viewer.Expect("ada>")
	afterPrefix(viewer, "%")
	viewer.Expect("admin")
	if strings.Contains(viewer.Text(), "2 sh") {
		t.Errorf("a viewer sees the shell:\n%s", viewer.Text())
	}

	h.Run("pane", "new", "--", "sh", "-c", "echo went $((6*7)) wrong; exit 3")
	s.Expect("went 42 wrong", "exited with code 3", "Alt+X dismiss")
	afterPrefix(s, "3", "x")
	s.ExpectGone("went 42")
	afterPrefix(s, "2", "x")
	s.Expect("Close this pane and end sh?")
	s.Type("n")
	s.ExpectGone("Close this pane")
	s.Type("exit\r")
	s.ExpectGone("2 sh")
	s.Type("back in the room")
	s.Expect("│ back in the room")
}

func TestPanesKeepTheirNumbers(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Setenv("SHELL", "/bin/sh")
	h.Run("topic", "new", "lins-alone")
	lin := h.StandIn("Lin", "lin> ").Start()
	h.Run("topic", "new", "everyone")
	ada := h.StandIn("Ada", "ada> ").Start()
	h.Run("pane", "new")
	lin.Start()
	s := h.Attach(200, 50)
	visit := func(title string) {
		afterPrefix(s, "w")
		s.Type(title + "\r")
	}
	s.Expect("1 Ada", "2 sh", "3 Lin")
	ada.Stop()
	ada.Start()
	visit("lins-alone")
	s.Expect("1 Lin")
	visit("everyone")
	s.Expect("1 Ada", "2 sh", "3 Lin")
}
