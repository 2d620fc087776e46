package e2e_test

import (
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func TestADenialIsLoggedWakesNobodyAndCarriesAPostThatNamesTheSeat(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	bystander := room.StandIn("Lin", "> ").Start()
	ada := room.Claude("Ada").Start()
	thinking := model.NewGate()
	ada.Model.On("clean up", model.Shell("touch wrong"), model.Text("understood").After(thinking))
	room.Say("clean up")
	request := room.ExpectApproval("touch wrong")
	room.Say("use the other folder", "Ada")
	bystander.ExpectReceived("use the other folder")

	room.Run("deny", request.ID)
	posts := room.Log()
	if last := posts[len(posts)-1]; last.Role != "app" || !strings.Contains(last.Content, "denied the request of Ada for Bash: touch wrong") {
		t.Errorf("the last post is %+v", last)
	}
	if result := ada.ExpectResult("denied this"); !strings.Contains(result, "use the other folder") {
		t.Errorf("the model was told %q", result)
	}
	ada.ExpectState("working")
	if status := room.Run("status", "--json"); strings.Contains(status, "Bash") {
		t.Errorf("the denied tool still shows: %s", status)
	}
	thinking.Open()
	ada.ExpectTurns("clean up")
	ada.ExpectOnce("use the other folder")
	if got := bystander.Received(); strings.Contains(got, "denied") {
		t.Errorf("the notice woke Lin: %q", got)
	}
}

func TestAGenericSeatWithNoPatternsHoldsPostsAtARealDialog(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Agent("claude", "Ada", e2e.Setup{Generic: true})
	ada.Model.On("first post", model.Shell("touch unasked"))
	ada.Launch()
	room.Say("first post")
	ada.Expect("Do you want to proceed?")
	ada.ExpectState("asking")
	room.Say("second post")
	ada.ExpectHeld("dialog")
	ada.Press("Escape")
	ada.ExpectSeen("second post")
	if room.Exists("unasked") {
		t.Error("a post approved the command")
	}
}

func TestAfterADenialCodexReadsThePostThatNamesItNext(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Agent("codex", "Ada", e2e.Setup{}).Start()
	ada.Model.On("clean up", model.Shell("touch wrong"), model.Text("never").After(model.NewGate()))
	room.Say("clean up")
	request := room.ExpectApproval("touch wrong")
	room.Say("use the other folder", "Ada")
	room.Run("deny", request.ID)
	ada.ExpectOnce("use the other folder")
	if room.Exists("wrong") {
		t.Error("the denied command ran")
	}
}
