//go:build unix

package e2e_test

import (
	"os"
	"testing"

	"pullcept/internal/e2e"
)

// Scripts play pbcopy and launchctl, so this runs on Linux too.
func TestInAppleTerminalAfterALogout(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	for name, script := range map[string]string{
		"pbcopy":    "cat >copying && mv copying clipboard",
		"launchctl": "echo Could not get manager name. >&2; exit 1",
	} {
		if err := os.Chmod(h.WriteFile("bin/"+name, "#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	h.Setenv("PATH", h.Work+"/bin:"+h.Getenv("PATH"))
	h.Setenv("TERM_PROGRAM", "Apple_Terminal")
	h.Setenv("PULLCEPT_NO_MOUSE", "1")
	h.Run("topic", "new", "test")
	cli := h.StandIn("Cli", "cli> ")

	screen := h.Attach(160, 30)
	screen.Expect("the macOS login that started this host has ended", "Ctrl+Q s seat Cli", "Ctrl+Q N not now")
	screen.Press("C-q", "s")
	screen.Expect("Seat an account")
	screen.Press("Enter")
	screen.Expect("cli>")
	if screen.Snapshot().Modes.Mouse {
		t.Error("the mouse was turned on")
	}

	screen.Press("C-q", "1")
	screen.Type("x")
	cli.ExpectReceived("x")
	cli.Print("\x1b]52;c;44Kz44OU44O8\a")
	e2e.Wait(t, "pbcopy to run", func() bool { return h.Exists("clipboard") })
	if got := string(readAll(t, h.Work, "clipboard")); got != "コピー" {
		t.Errorf("the clipboard holds %q", got)
	}
}
