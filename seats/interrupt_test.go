package seats

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"pullcept/room"
)

// interruptible gives the fake CLI long turns, and a call that ends one.
func interruptible(w *world) {
	w.turn = time.Hour
	w.editPlan = func(plan *Plan, c *fakeCLI) {
		plan.Interrupt = func(context.Context) error {
			w.change(func(*fakeCLI) { c.working = time.Time{} })
			return nil
		}
	}
	w.start()
	w.pass(time.Second)
}

func TestAnInterruptForAPostSparesTheTurnThatHasIt(t *testing.T) {
	for _, delay := range []time.Duration{0, tick, 2 * tick, 3 * tick, time.Second} {
		inWorld(t, nil, func(w *world) {
			interruptible(w)
			w.say("work")
			w.pass(delay) // the first post is at each step of its way in
			stop := w.say("stop")
			must(0, w.seat.InterruptFor(w.t.Context(), stop))
			w.pass(time.Second)
			must(0, w.seat.InterruptFor(w.t.Context(), stop))
			w.pass(time.Second)
			w.expect(Working, "")
			if all := strings.Join(w.prompts(), ""); strings.Count(all, "\nwork\n") != 1 || strings.Count(all, "\nstop\n") != 1 {
				t.Errorf("after %v the prompts are %q", delay, w.prompts())
			}
		})
	}
}

func TestADenialEndsTheTurnOnlyForAPostThatNamesTheSeat(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		interruptible(w)
		w.say("work")
		w.pass(time.Second)
		w.say("for anyone")
		ReportDenial(link{w.seat})
		w.pass(5 * time.Second)
		w.expect(Working, HeldBusy)
		w.say("use the other folder", "Ada")
		ReportDenial(link{w.seat})
		w.pass(5 * time.Second)
		w.expectPrompts("work", "use the other folder")
	})
}

func TestTheKeyThatDeniedIsNotPressedAgainAtOnceToInterrupt(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.turn = time.Hour
		w.editPlan = func(plan *Plan, _ *fakeCLI) { plan.InterruptKeys = "!" }
		w.start()
		w.say("work")
		w.pass(time.Second)
		expectKeys := func(want string) {
			t.Helper()
			w.with(func() {
				if w.cli.box != want {
					t.Errorf("the CLI got %q, want %q", w.cli.box, want)
				}
			})
		}
		w.change(func(c *fakeCLI) { c.answer = "!" })
		w.seat.interruptFor(0, denialLag)
		w.pass(pressAgain)
		expectKeys("!")
		w.change(func(c *fakeCLI) { c.nextSpin = time.Time{} }) // it draws, so its turn goes on
		w.pass(pressAgain)
		expectKeys("!!")
	})
}

func TestAPromptThatComesBackIsErasedAndGoesWithTheNextInput(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		interruptible(w)
		w.say("the first job", "Ada")
		w.pass(time.Second)
		prompt := w.prompts()[0]
		time.AfterFunc(100*time.Millisecond, func() { w.change(func(c *fakeCLI) { c.box = prompt }) })
		must(0, w.seat.Interrupt(w.t.Context()))
		w.pass(time.Minute)
		w.expect(Idle, "")
		w.say("carry on")
		w.pass(time.Second)
		w.expectPrompts("the first job", "the first job")
		if turns := w.seat.Status().Turns; turns != 1 {
			t.Errorf("%d turns have ended", turns)
		}
	})
}

func TestASeatWithNoWayToBeInterruptedSaysSo(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.say("work")
		w.pass(500 * time.Millisecond)
		if err := w.seat.Interrupt(w.t.Context()); !errors.Is(err, errors.ErrUnsupported) {
			t.Error(err)
		}
	})
}

func TestAPauseOutlastsACrashAndEndsWithAnAdminsPost(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		interruptible(w)
		w.say("work")
		w.pass(time.Second)
		must(0, w.manager.Pause(w.t.Context(), w.topic, "Aki"))
		w.postAs(room.RoleMember, "from a guest")
		w.pass(time.Minute)
		w.expect(Idle, HeldPaused)
		w.crashHost()
		w.start()
		w.pass(time.Minute)
		w.expect(Idle, HeldPaused)
		w.say("go on")
		w.pass(time.Second)
		w.expectPrompts("work", "from a guest")
	})
}

func TestWhatCountsAsAQuestion(t *testing.T) {
	for words, want := range map[string]bool{
		"Done. Shall I push?": true, "**Which one?**\n\n1. red\n2. blue": true, "続けますか。": true, "どちらにしますか？": true,
		"Why did it fail? A typo.": false, "Was it the cache?\n\nNo. Fixed:\n- a.go": false, "": false,
	} {
		if endsInQuestion(words) != want {
			t.Errorf("%q is not %v", words, want)
		}
	}
}

func TestWhoStillWaitsForASeatsAnswer(t *testing.T) {
	ada := room.Speaker{Origin: "seat:ada", Name: "Ada", FullName: "Ada Aoki"}
	toAll, toAda, toLin := room.Post{Role: room.RoleAdmin}, room.Post{Role: room.RoleAdmin, To: []string{"Ada"}}, room.Post{Role: room.RoleAdmin, To: []string{"Lin"}}
	byAda, byLin := room.Post{Role: "cli", Origin: ada.Origin}, room.Post{Role: "cli", To: []string{"Ada"}}
	for i, c := range []struct {
		posts []room.Post
		want  bool
	}{
		{[]room.Post{toAll}, true}, {[]room.Post{toAda, byLin}, true}, {[]room.Post{byAda, toAda}, true},
		{[]room.Post{toAll, byLin}, false}, {[]room.Post{toAda, byAda}, false}, {[]room.Post{toLin}, false}, {[]room.Post{byLin}, false},
		{[]room.Post{{Role: room.RoleAdmin, To: []string{"Ada Aoki"}}}, true},
	} {
		if _, got := lastSpoke(c.posts, ada); got != c.want {
			t.Errorf("case %d is %v", i, got)
		}
	}
}

// lineFiles is a Metered whose lines are "id second output".
type lineFiles []string

func (f lineFiles) Transcripts(Session) []string { return f }

func (lineFiles) Response(line []byte) Response {
	fields := strings.Fields(string(line))
	return Response{fields[0], time.Unix(must(strconv.ParseInt(fields[1], 10, 64)), 0), 100, must(strconv.ParseInt(fields[2], 10, 64))}
}

func TestAResponseIsCountedOnceAndOnlySinceTheLaunch(t *testing.T) {
	files := lineFiles{filepath.Join(t.TempDir(), "main"), filepath.Join(t.TempDir(), "fork")}
	must(0, os.WriteFile(files[0], []byte("old 1 9\na 5 1\na 5 7\nb 6 2\nhalf 6"), 0o600))
	var m Meter
	m.read(files, Session{}, time.Unix(5, 0))
	must(0, os.WriteFile(files[1], []byte("a 7 1\nb 7 2\nc 7 3\n"), 0o600))
	m.read(files, Session{}, time.Unix(5, 0))
	if m.input != 300 || m.output != 12 {
		t.Errorf("%d in, %d out", m.input, m.output)
	}
}
