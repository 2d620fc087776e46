package seats

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/config"
)

// These are the stories in which something comes between the steps of a delivery.

// afterPaste starts a seat, posts, and returns once the CLI has read so many
// pastes, 1 being the probe, and has been changed before it draws them.
func (w *world) afterPaste(n int, change func(*fakeCLI)) {
	w.start()
	w.pass(time.Second)
	w.say("the post")
	for range n - 1 {
		w.pass(tick + lookDelayInFlight)
	}
	w.pass(0)
	w.change(func(c *fakeCLI) {
		c.read(time.Now())
		change(c)
	})
}

func TestKeptKeysAreNotGluedToAProbeThatADialogLeftBehind(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.afterPaste(1, func(c *fakeCLI) { c.dialog = true })
		must(0, w.seat.Input("Aki", []byte("mine\r")))
		w.pass(time.Minute)
		w.change(func(c *fakeCLI) { c.dialog = false })
		w.pass(time.Minute)
		w.expectPrompts("mine", "the post")
		if got := w.prompts()[0]; got != "mine" {
			t.Errorf("the person's prompt is %q", got)
		}
	})
}

func TestKeptKeysNeverReachAScreenThatIsNotRecognised(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.afterPaste(1, func(c *fakeCLI) { c.dialog, w.garbled = true, true })
		must(0, w.seat.Input("Aki", []byte("mine\r")))
		w.pass(time.Minute)
		w.expect(Unknown, HeldUnknown)
		must(0, w.seat.Input("Aki", []byte("\x1b")))
		w.pass(time.Second)
		w.change(func(*fakeCLI) { w.garbled = false })
		w.pass(time.Minute)
		if w.approved > 0 {
			t.Error("a kept Enter answered the dialog")
		}
		w.expectPrompts("mine", "the post")
	})
}

func TestATurnThatStartsAfterTheProbeIsWaitedFor(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.afterPaste(1, func(c *fakeCLI) { c.working = time.Now().Add(time.Minute) })
		w.pass(30 * time.Second)
		w.expectPrompts()
		w.expect(Working, HeldBusy)
		w.pass(time.Minute)
		w.expectPrompts("the post")
	})
}

func TestPostsShownByAToolAreTakenBackOutOfTheBox(t *testing.T) {
	for pastes := 1; pastes <= 2; pastes++ {
		inWorld(t, nil, func(w *world) {
			w.afterPaste(pastes, func(*fakeCLI) {})
			w.seat.Shown(w.topic.End())
			w.pass(time.Minute)
			w.say("next")
			w.pass(time.Minute)
			w.expectPrompts("next")
		})
	}
}

func TestAnInputThatAToolShowsInPartIsNotRepeated(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.say("task")
		w.pass(500 * time.Millisecond)
		first := w.say("first")
		w.say("stop", "Ada")
		input, _ := w.cli.link.Interject(1000)
		w.seat.Shown(first.Pos)
		w.cli.link.Receipt(input.ID)
		w.pass(time.Minute)
		w.expectPrompts("task")
	})
}

func TestAnInputLostInAnUnknownScreenSaysWhyItWaits(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.garbled = true
		w.start()
		w.change(func(c *fakeCLI) { c.deaf = time.Now().Add(30 * time.Second) })
		w.say("the post")
		w.seat.MarkSafe()
		w.pass(time.Minute)
		w.expect(Unknown, HeldUnknown)
		w.seat.MarkSafe()
		w.pass(time.Minute)
		w.expectPrompts("the post")
	})
}

func TestAPersonsWordHoldsForThatScreenAlone(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		must(0, w.seat.Input("Aki", []byte("draft")))
		w.say("the post")
		w.pass(time.Second)
		w.seat.MarkSafe()
		w.pass(time.Second)
		w.change(func(*fakeCLI) { w.garbled = true })
		w.pass(time.Minute)
		w.expectPrompts()
		w.expect(Unknown, HeldUnknown)
	})
}

func TestAPersonsWordSubmitsAStuckPost(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.change(func(c *fakeCLI) { c.swallowEnters = maxTries })
		w.say("the post")
		w.pass(time.Minute)
		w.seat.MarkSafe()
		w.pass(time.Minute)
		w.expectPrompts("the post")
	})
}

func TestAResumeWhoseReceiptACrashTookIsNotRepeated(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		reset := w.hitLimit(time.Hour)
		w.change(func(c *fakeCLI) { c.loseReceipts = true })
		w.pass(time.Until(reset) + resetMargin + 500*time.Millisecond)
		w.crashHost()
		w.start()
		w.pass(time.Minute)
		w.expectPrompts("task", resumeText)
	})
}

func TestFiguresThatComeAfterATurnOutlastACrash(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.say("task")
		w.pass(time.Minute)
		w.cli.link.Usage(func(u *Usage) { u.Tokens = 90000 })
		w.crashHost()
		w.pass(2 * time.Hour)
		w.start()
		w.pass(time.Minute)
		if status := w.seat.Status(); status.State != Cold || status.Usage.Tokens != 90000 {
			t.Errorf("it is %s with %d tokens", status.State, status.Usage.Tokens)
		}
	})
}

func TestOnlyASeatThatWasEndedOnRequestCountsAsStopped(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start().Stop()
		if status := w.seat.Status(); status.State != Exited || !status.Stopped {
			t.Errorf("after a stop: %+v", status)
		}
		w.start()
		w.change((*fakeCLI).die)
		<-w.seat.Done()
		w.seat.Stop()
		if status := w.seat.Status(); status.State != Exited || status.Stopped {
			t.Errorf("after a crash: %+v", status)
		}
	})
}

func TestSeatsAreResumedInTheOrderInWhichTheyCame(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		accounts := []config.Account{w.account}
		for _, name := range []string{"Bo", "Cy"} {
			accounts = append(accounts, must(w.config.Save(config.Account{Name: name, Kind: "fake", Dir: w.account.Dir})))
		}
		slices.SortFunc(accounts, func(a, b config.Account) int { return strings.Compare(b.ID, a.ID) })
		var want []Place
		for _, w.account = range accounts {
			want = append(want, Place{w.topic.ID(), w.start().Status().Account})
			w.pass(time.Second)
		}
		w.account = accounts[0]
		w.manager.Seats()[0].Stop()
		w.start()
		w.crashHost()
		if got := w.manager.Interrupted(); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
