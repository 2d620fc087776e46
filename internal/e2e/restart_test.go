package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func TestARestartWaitsForATurnAndKeepsThePostsMadeMeanwhile(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada, working := h.Claude("Ada"), model.NewGate()
	ada.Model.On("the long job", model.Shell("git init made").After(working), model.Text("the job is over"))
	ada.Start()
	h.Say("the long job")
	ada.ExpectState("working")
	oldHost := h.Status().PID

	calledOff := h.Attach(100, 20, "restart")
	calledOff.Expect("Ada (test) is in a turn")
	expectComplaint(t, h.Try("restart"), 1, "waiting already")
	calledOff.Press("C-c")
	calledOff.Expect("the restart is called off")
	calledOff.ExpectExit(1)
	ada.ExpectHeld("")
	expectComplaint(t, h.Try("restart", "--timeout", "1ms"), 4, "--now")

	restart := h.Background("restart")
	restart.Expect("Ada (test) is in a turn")
	h.Say("first meanwhile")
	h.Say("second meanwhile")
	working.Open()
	restart.Expect("Ada (test) needs an answer")
	h.Run("approve", h.ExpectApproval("git init").ID)
	if r := restart.Wait(); r.Code != 0 || !strings.Contains(r.Stdout, "1 seat is back") {
		t.Fatal(r)
	}
	h.Say("afterwards")
	ada.ExpectOnce("the long job", "first meanwhile", "second meanwhile", "afterwards")
	e2e.Wait(t, "the old host to end", func() bool { return !e2e.Alive(t, oldHost) })
}

func TestARestartWithNowCutsATurnShortAndLosesNoPost(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.Claude("Ada")
	ada.Model.On("the endless job", model.Text("never said").After(model.NewGate()))
	ada.Start()
	h.Say("the endless job")
	ada.ExpectSeen("the endless job")
	h.Say("meanwhile")

	if out := h.Run("restart", "--now"); !strings.Contains(out, "1 seat is back") {
		t.Fatal(out)
	}
	h.Say("afterwards")
	ada.ExpectOnce("the endless job", "meanwhile", "afterwards")
}

func TestOnAnySystemARestartBringsBackSeatsAsTheyWere(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	if out := h.Run("restart"); !strings.Contains(out, "No host is running") || h.Status().Running {
		t.Errorf("with no host: %s", out)
	}
	h.Run("topic", "new", "first")
	h.Setenv("WHOSE", "Ada's")
	ada := h.StandIn("Ada", "> ", "--busy", "thinking").Start()
	h.Setenv("WHOSE", "Bo's")
	bo := h.StandIn("Bo", "> ").Start()
	h.Run("topic", "new", "second")
	h.Setenv("WHOSE", "Cy's")
	cy := h.StandIn("Cy", "> ").Start()
	h.Setenv("WHOSE", "")
	before := h.Status()

	ada.Print("thinking")
	ada.ExpectState("working")
	restart := h.Background("restart")
	restart.Expect("Ada (first) is in a turn")
	h.Say("<held>")
	cy.Until("holding a post", func(st e2e.SeatStatus) bool { return st.Held == "restart" && st.Pending == 1 })
	if cy.Received() != "" {
		t.Errorf("a turn began: %q", cy.Received())
	}
	ada.Print("\x1b[2J\x1b[H> ")
	if r := restart.Wait(); r.Code != 0 || !strings.Contains(r.Stdout, "3 seats are back") {
		t.Fatal(r)
	}

	cy.ExpectReceived("<held>")
	for i, seat := range []*e2e.StandIn{ada, bo, cy} {
		seat.ExpectSettled()
		was, now := before.Seats[i], h.Status().Seats[i]
		if now.Account != was.Account || now.Topic != was.Topic || now.PID == was.PID || seat.Getenv("WHOSE") != seat.Name+"'s" {
			t.Errorf("%+v came back as %+v, with the environment %s", was, now, seat.Getenv("WHOSE"))
		}
	}
	if n := strings.Count(cy.Received(), "<held>"); n != 1 || h.Status().SocketURL != before.SocketURL {
		t.Errorf("the post came %d times, and the socket is at %s", n, h.Status().SocketURL)
	}
}

func TestARestartBringsBackAScreenToItsTopicAndDraft(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	h.Run("topic", "new", "first")
	ada := h.StandIn("Ada", "> ").Start()
	s := h.Attach(120, 30)
	s.Expect(emptyComposer)
	s.Type("half a thought")
	s.Expect("half a thought")
	h.Run("topic", "new", "second")

	newPane(h)
	expectComplaint(t, h.Try("restart"), 1, "--yes")
	h.Run("restart", "--yes")
	h.Run("say", "--topic", "first", "from the new host")
	s.Expect("from the new host", "half a thought")
	s.Type(", now whole\r")
	ada.ExpectReceived("half a thought, now whole")
}

func TestARestartHoldsNoPostWhileItsQuestionIsUnanswered(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "> ", "--busy", "thinking").Start()
	ada.Print("thinking")
	ada.ExpectState("working")
	restart := h.Attach(200, 20, "restart")
	restart.Expect("is in a turn")
	newPane(h)
	ada.Print("\x1b[2J\x1b[H> ")
	restart.Expect("[y/N]")

	h.Say("<meanwhile>")
	ada.ExpectReceived("<meanwhile>")
	restart.Type("y\r")
	restart.Expect("1 seat is back")
}

func TestANewerClientOffersToReplaceAHostThatHasNoRestart(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "> ").Start()
	oldSeat := ada.Status().PID
	attached := func() *e2e.Screen {
		s := h.Attach(160, 30)
		s.Expect("Replace it with this one")
		return s
	}
	path := filepath.Join(h.Dir, "host.json")
	h.WriteFile(path, strings.Replace(string(readAll(t, path)), `"restarts":true,`, "", 1))

	r := h.Try("status", "--json")
	if strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, "pullcept restart") || strings.Contains(r.Stdout, "restart") {
		t.Error(r)
	}
	declined := attached()
	declined.Press("Enter")
	declined.Expect(emptyComposer)
	agreed := attached()
	agreed.Type("y\r")
	agreed.Expect(emptyComposer)

	h.Say("<after>")
	ada.ExpectReceived("<after>")
	declined.Expect("<after>")
	if r := h.Try("status"); r.Stderr != "" || ada.Status().PID == oldSeat {
		t.Errorf("the host was not replaced: %v", r)
	}
}
