package seats

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/room"
)

// hitLimit starts the seat and has it meet a limit that resets after d.
func (w *world) hitLimit(d time.Duration) (reset time.Time) {
	reset = time.Now().Add(d)
	w.with(func() { w.limitedUntil = reset })
	w.start()
	w.say("task")
	w.pass(10 * time.Second)
	w.expect(Limited, "")
	return reset
}

// expectResumes checks when the prompts after the first came, counted from a time.
func (w *world) expectResumes(from time.Time, want ...time.Duration) {
	w.t.Helper()
	var got []time.Duration
	w.with(func() {
		for _, at := range w.promptTimes[1:] {
			got = append(got, at.Sub(from))
		}
	})
	if !slices.EqualFunc(got, want, func(a, b time.Duration) bool { return a >= b && a < b+10*time.Second }) {
		w.t.Fatalf("prompts came after %v, want %v", got, want)
	}
}

func TestALimitedSeatResumesOnce(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		reset := w.hitLimit(3 * time.Hour)
		if status := w.seat.Status(); !status.ResetsAt.Equal(reset) || !status.ResumeAt.Equal(reset.Add(30*time.Second)) {
			t.Errorf("resets %v and resumes %v", status.ResetsAt, status.ResumeAt)
		}
		w.pass(3*time.Hour + 10*time.Minute)
		w.expectPrompts("task", resumeText)
		w.expectResumes(reset, 30*time.Second)
		w.expectNotices("resets at "+reset.Format("2006-01-02 15:04"), "Ada is back")
		w.expect(Idle, "")
	})
}

func TestPostsReachALimitedSeatAndAddNoNotice(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.hitLimit(time.Hour)
		w.say("more")
		w.pass(time.Minute)
		w.expectPrompts("task", "more")
		w.expectNotices("usage limit")
	})
}

func TestACLIThatContinuesByItselfIsLeftAlone(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.continues = true
		w.hitLimit(time.Hour)
		w.pass(time.Hour + 100*time.Second)
		w.change(func(c *fakeCLI) { c.working = time.Now().Add(10 * time.Minute) })
		w.pass(30 * time.Minute)
		w.expectPrompts("task")
		w.expectNotices("usage limit", "is back")
	})
}

func TestACLIThatFailsToContinueIsToldAfterThreeMinutes(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.continues = true
		reset := w.hitLimit(time.Hour)
		w.pass(90 * time.Minute)
		w.expectResumes(reset, 3*time.Minute)
	})
}

func TestRefusalsBackOff(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.refuseAll = true
		reset := w.hitLimit(time.Hour)
		w.pass(time.Hour + 50*time.Minute)
		const m, first = time.Minute, 30 * time.Second
		w.expectResumes(reset, first, first+m, first+3*m, first+7*m, first+15*m, first+30*m, first+45*m)
		w.expectNotices("usage limit")
	})
}

func TestARefusalThatNamesANewReset(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		reset := w.hitLimit(time.Hour)
		w.with(func() { w.limitedUntil = reset.Add(2 * time.Hour) })
		w.pass(3*time.Hour + 10*time.Minute)
		w.expectResumes(reset, 30*time.Second, 2*time.Hour+30*time.Second)
	})
}

func TestTheLimitMenuIsLeftByEscapeAlone(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.limitMenu = true
		reset := w.hitLimit(time.Hour)
		w.say("meanwhile")
		w.pass(30 * time.Minute)
		w.expect(Limited, HeldDialog)
		w.pass(time.Hour)
		w.expectPrompts("task", resumeText+"\n\n"+room.LabelPrefix)
		w.expectResumes(reset, 30*time.Second)
		if w.approved > 0 {
			t.Error("an item of the menu was picked")
		}
	})
}

func TestAnUnansweredResumeIsReportedOnce(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.hitLimit(time.Hour)
		w.with(func() { w.turn = 5 * time.Hour })
		w.pass(time.Hour + 130*time.Second)
		w.expectNotices("usage limit")
		w.pass(time.Hour)
		w.expectNotices("usage limit", "Look at its pane")
		w.expectPrompts("task", resumeText)
	})
}

func TestAResumeCanBeCancelledOrSwitchedOff(t *testing.T) {
	for name, edit := range map[string]func(*config.Settings, *config.Account){
		"key":     nil,
		"setting": func(s *config.Settings, _ *config.Account) { s.Guards.AutoResume = false },
		"account": func(_ *config.Settings, a *config.Account) { a.NoAutoResume = true },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, edit, func(w *world) {
				if w.hitLimit(time.Hour); edit == nil {
					w.seat.CancelResume()
				}
				w.pass(5 * time.Hour)
				w.expectPrompts("task")
				if at := w.seat.Status().ResumeAt; !at.IsZero() {
					t.Errorf("it resumes at %v", at)
				}
			})
		})
	}
}

func TestALimitOutlastsARestartAndIsExemptFromCold(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.say("warm up")
		w.pass(time.Minute)
		w.with(func() { w.limitedUntil = time.Now().Add(4 * time.Hour) })
		w.say("task")
		w.pass(time.Minute)
		w.crashHost()
		w.pass(6 * time.Hour)
		w.start()
		w.pass(time.Minute)
		w.expectPrompts("warm up", "task", resumeText)
		w.expectNotices("usage limit", "is back")
	})
}

func TestAProviderThatCanBeAskedDecides(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		var asked atomic.Int32
		lifted := time.Now().Add(time.Hour)
		w.allowed = func(context.Context) (bool, error) {
			asked.Add(1)
			return time.Now().After(lifted), nil
		}
		w.hitLimit(10 * time.Minute)
		w.pass(70 * time.Minute)
		w.expectResumes(lifted, 0)
		if asked.Load() != 60 {
			t.Errorf("asked %d times in an hour", asked.Load())
		}
	})
}

func TestUnlockEndsALimitThatCannotBeAskedAbout(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.allowed = func(context.Context) (bool, error) { return false, errors.ErrUnsupported }
		w.hitLimit(time.Minute)
		w.pass(time.Hour)
		w.expect(Limited, "")
		must(0, w.seat.Unlock())
		w.pass(time.Minute)
		w.expect(Idle, "")
		w.expectPrompts("task")
	})
}

func TestAColdSeatTakesNothingUntilUnlocked(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.say("task")
		w.pass(59 * time.Minute)
		w.expect(Idle, "")
		w.seat.Stop()
		w.pass(2 * time.Minute)
		w.start()
		w.say("stray")
		w.pass(time.Minute)
		w.expect(Cold, HeldCold)
		if err := w.seat.Input("Aki", []byte("hello\r")); !errors.Is(err, errCold) {
			t.Errorf("keys: %v", err)
		}
		must(0, w.seat.Unlock())
		w.pass(time.Minute)
		w.expectPrompts("task", "stray")
		w.pass(time.Hour)
		w.expect(Cold, "")

		w.say("for the fresh one")
		w.seat.Stop()
		w.seat = must(w.manager.Start(w.topic, w.account, StartOptions{Fresh: true}))
		w.pass(time.Minute)
		w.expectPrompts("task", "stray", "for the fresh one\n"+unreadText)
	})
}

func TestASmallConversationIsNeverCold(t *testing.T) {
	inWorld(t, func(s *config.Settings, _ *config.Account) { s.Guards.ColdTokens = 60001 }, func(w *world) {
		w.start()
		w.say("task")
		w.pass(24 * time.Hour)
		w.expect(Idle, "")
	})
}

func TestRunawayTalkPausesUntilAPersonActs(t *testing.T) {
	inWorld(t, func(s *config.Settings, _ *config.Account) { s.Guards.LoopPosts, s.Guards.ColdTokens = 3, 1e6 }, func(w *world) {
		w.start()
		chatter := func(gap time.Duration) {
			for range 3 {
				w.pass(gap)
				w.postAs("cli", "thanks")
			}
			w.pass(gap)
		}
		chatter(11 * time.Minute)
		w.expectNotices()

		chatter(time.Minute)
		w.postAs(room.RoleMCP, "a webhook")
		w.pass(time.Hour)
		w.crashHost()
		w.start()
		w.pass(time.Minute)
		w.expect(Idle, HeldLoop)
		w.expectNotices("paused")
		w.say("go on")
		w.pass(time.Minute)
		w.expectPrompts("thanks", "thanks", "thanks", "thanks", "thanks", "a webhook")

		chatter(time.Minute)
		w.expect(Idle, HeldLoop)
		must(0, w.seat.Unlock())
		w.pass(time.Minute)
		w.expect(Idle, "")
		w.expectNotices("paused", "paused")
	})
}

func TestSeatsThatWakeEachOtherByTasksArePausedToo(t *testing.T) {
	inWorld(t, func(s *config.Settings, _ *config.Account) { s.Guards.LoopPosts = 3 }, func(w *world) {
		w.start()
		change := func(by string, kinds ...string) {
			for _, kind := range kinds {
				must(w.topic.Append(func() ([]room.Event, error) {
					return []room.Event{{Kind: kind, Content: kind, Except: by, To: []string{w.seat.Account().Name}}}, nil
				}))
				w.pass(time.Second)
			}
			w.pass(time.Minute)
		}
		change("", "task.added", "task.added", "task.added", "task.ready") // a person's, and the host's
		change(room.SeatOrigin("other"), "task.added", "task.claimed", "task.review", "task.done")
		w.expect(Idle, "")
		change(room.SeatOrigin("other"), "task.assigned")
		w.expect(Idle, HeldLoop)
		w.say("go on")
		w.pass(time.Minute)
		w.expect(Idle, "")
	})
}

func TestANewerLoopFileIsLeftAsItIs(t *testing.T) {
	inWorld(t, func(s *config.Settings, _ *config.Account) { s.Guards.LoopPosts = 2 }, func(w *world) {
		const newer = `{"version":2}`
		path := filepath.Join(w.topic.Dir(), "loop.json")
		must(0, disk.WriteFile(path, []byte(newer)))
		w.start()
		w.postAs("cli", "thanks")
		w.postAs("cli", "thanks")
		w.pass(time.Minute)
		if w.expectNotices("paused"); string(must(os.ReadFile(path))) != newer {
			t.Error("it was overwritten")
		}
	})
}
