//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pullcept/internal/e2e"
)

func TestAServedHostComesBackWithItsGuestsAndEndsWithItsProcess(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	serve := h.Background("serve", "--ssh", "127.0.0.1:0")
	serve.Expect("invited people connect")
	h.Run("topic", "new", "test")
	mio := invited(t, h, "Mio", "admin")
	expectComplaint(t, mio.try(nil, "", "restart"), 1, "on the host's machine")
	guest := mio.terminal(100, 30)
	guest.Expect(emptyComposer)

	// The command ends with the pane that it runs in, and the restart goes on without it.
	pane := newPane(h, "--", e2e.Binary(t), "restart")
	expectInPane(t, h, pane, "[y/N]")
	h.Try("pane", "keys", pane, "y", "Enter")
	guest.Expect("connect again")
	guest.ExpectExit(0)
	serve.Expect("the host was restarted")
	mio.run("say back")

	if err := syscall.Kill(serve.PID, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if r := serve.Wait(); r.Code != 0 || h.Status().Running {
		t.Errorf("the new host did not end with `serve`: %v", r)
	}
}

func TestAHostGoesOnIfItsSuccessorCannotStart(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Setenv("WHOSE", "Ada's")
	ada := h.StandIn("Ada", "> ", "--busy", "thinking").Start()
	h.Setenv("WHOSE", "")
	h.Settings("language = ")
	expectComplaint(t, h.Try("restart"), 1, "config.toml")
	h.Settings("")

	program := filepath.Join(h.Root, "next")
	if err := os.Link(e2e.Binary(t), program); err != nil {
		t.Fatal(err)
	}
	ada.Print("thinking")
	ada.ExpectState("working")
	restart := h.Terminal(200, 20, program, "restart")
	restart.Expect("is in a turn")
	broken := h.WriteFile("broken", "#!/bin/sh\necho 'out of order' >&2\nexit 1\n")
	if os.Chmod(broken, 0o700) != nil || os.Rename(broken, program) != nil {
		t.Fatal("the program was not replaced")
	}
	h.Say("<held>")
	ada.Print("\x1b[2J\x1b[H> ")

	restart.Expect("the old one goes on", "out of order")
	restart.ExpectExit(1)
	ada.ExpectReceived("<held>")
	if ada.Getenv("WHOSE") != "Ada's" {
		t.Error("the seat lost its environment")
	}
}

func TestARestartWaitsForALandingAndFindsAFarSeatAgain(t *testing.T) {
	t.Parallel()
	there := newFarMachine(t)
	p := newLandingProject(t, "echo checking; read go")
	p.commit(p.standIn("Ada"), "ada.txt")
	bo := p.StandIn("Bo", "> ", "--via", there.via).Start()
	cli := bo.Status().PID
	landing := p.Background("seat", "land", "Ada")
	var check string
	e2e.Wait(t, "the check's pane", func() bool {
		for id, pane := range listPanes(p.Home) {
			if strings.HasPrefix(pane.Title, "check") {
				check = id
			}
		}
		return check != ""
	})

	restart := p.Background("restart")
	restart.Expect("the work of Ada (test) is being landed")
	p.Say("<held>")
	bo.Until("holding a post", func(st e2e.SeatStatus) bool { return st.Held == "restart" && st.Pending > 0 })
	p.Try("pane", "keys", check, "Enter")
	if r := restart.Wait(); r.Code != 0 || !p.Exists("ada.txt") {
		t.Fatalf("%v\n%v", r, landing.Wait())
	}
	bo.ExpectReceived("<held>")
	bo.ExpectSettled()
	if bo.Status().PID != cli || strings.Count(bo.Received(), "<held>") != 1 {
		t.Errorf("the far seat is process %d, was %d, and received %q", bo.Status().PID, cli, bo.Received())
	}
}
