package e2e_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func countNotices(room *e2e.Home, text string) int {
	return len(slices.DeleteFunc(room.Log(), func(p e2e.Post) bool { return p.Role != "app" || !strings.Contains(p.Content, text) }))
}

func TestClaudeLeavesItsLimitMenuAndResumesOnce(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Agent("claude", "Ada", e2e.Setup{Subscription: true, Args: []string{"--settings", `{"autoContinueAtUsageLimit":false}`}}).Start()
	reset := time.Now().Add(25 * time.Second).Truncate(time.Second)
	ada.Model.LimitUntil(reset)
	room.Say("the big job")
	ada.Expect("What do you want to do?")
	ada.ExpectState("limited")
	room.ExpectPost("", "usage limit, which resets at")
	room.Say("meanwhile")
	ada.ExpectHeld("dialog")

	room.ExpectPost("", "Ada is back")
	ada.ExpectOnce("the big job", "usage limit should have lifted", "meanwhile")
	requests := ada.Model.Requests()
	if len(requests) != 2 || requests[1].At.Before(reset.Add(30*time.Second)) || strings.Contains(requests[1].Conversation, "has reached its usage limit") {
		t.Errorf("the model saw:\n%s", ada.Model)
	}
	if n := countNotices(room, "usage limit"); n != 2 {
		t.Errorf("%d notices, want one of the limit and one of its end", n)
	}
}

func TestClaudeIsLeftToContinueByItself(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Agent("claude", "Ada", e2e.Setup{Subscription: true}).Start()
	ada.Model.Limit(time.Now().Add(time.Hour))
	room.Say("the big job")
	ada.Expect("Continuing automatically")
	ada.ExpectState("limited")
	e2e.Wait(t, "the promise to be noted", func() bool { return strings.Contains(room.HostLog(), "continues=true") })

	room.Say("delivered as usual")
	ada.ExpectSeen("delivered as usual")
	ada.Until("the post to be refused", func(s e2e.SeatStatus) bool { return s.State == "limited" && s.Pending == 0 })
	ada.Model.Lift()
	room.Say("after the limit")
	room.ExpectPost("", "Ada is back")
	if n := countNotices(room, "has reached"); n != 1 {
		t.Errorf("%d notices of the limit", n)
	}
}

func TestAColdClaudeMakesNoRequest(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	ada := room.Claude("Ada")
	ada.Model.SetUsage(model.Usage{Tokens: 60000})
	ada.Start()
	room.Say("warm up")
	ada.ExpectTurns("warm up")
	room.Settings("[guards]\ncold_after = \"2s\"\n")
	ada.ExpectState("cold")

	ada.Stop()
	ada.Start()
	room.Say("a stray post")
	ada.ExpectHeld("cold")
	if keys := room.Try("seat", "keys", "Ada", "x", "Enter"); keys.Code != 1 || !strings.Contains(keys.Stderr, "cold") {
		t.Errorf("keys: %s", keys)
	}
	if requests := ada.Model.Requests(); len(requests) != 1 {
		t.Fatalf("the model saw:\n%s", ada.Model)
	}
	room.Run("unlock", "Ada")
	ada.ExpectSeen("a stray post")
}

func TestEndlessThanksArePaused(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	room.Settings("[guards]\nloop_posts = 6\n")
	seats := []*e2e.Agent{room.Claude("Ada").Start(), room.Claude("Lin").Start()}
	for i, seat := range seats {
		seat.Model.Otherwise(func(r model.Request) model.Reply {
			if strings.Contains(r.Prompt, `"to":["`+seat.Name) {
				return model.Say("thanks", seats[1-i].Name)
			}
			return model.Text("ok")
		})
	}
	expectPause := func(n int) {
		t.Helper()
		e2e.Wait(t, "the pause", func() bool { return countNotices(room, "paused") == n })
		for _, seat := range seats {
			seat.Until("the loop to hold it", func(s e2e.SeatStatus) bool { return s.Held == "loop" && s.State == "idle" })
		}
		if thanks := len(slices.DeleteFunc(room.Log(), func(p e2e.Post) bool { return p.Content != "thanks" })); thanks != 6*n {
			t.Fatalf("%d thanks before pause %d", thanks, n)
		}
	}
	room.Say("well done", "Ada")
	expectPause(1)
	room.Say("a person gets through")
	seats[1].ExpectSeen("a person gets through")
	expectPause(2)
	room.Run("unlock", "Ada")
	expectPause(3)
}
