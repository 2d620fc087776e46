package seats

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"pullcept/internal/config"
)

func TestTheFallbackIsForABoxThatCannotBeUsed(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*fakeCLI)
		mark   Mark
	}{
		"a sound box":   {func(*fakeCLI) {}, Received},
		"no box":        {func(c *fakeCLI) { c.world.garbled = true }, ByFallback},
		"no submit key": {func(c *fakeCLI) { c.swallowEnters = 100 }, ByFallback},
		"unsafe console": {func(c *fakeCLI) {
			c.world.problem = Problem{Code: ProblemConsole, Cause: errors.ErrUnsupported, Holds: true}
		}, ByFallback},
		"a dialog": {func(c *fakeCLI) { c.dialog = true }, Waiting},
		"a draft":  {func(c *fakeCLI) { c.box = "draft" }, Waiting},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, nil, func(w *world) {
				w.editPlan = withFallback
				w.start()
				w.change(c.change)
				w.pass(time.Second)
				post := w.say("the post")
				w.pass(10 * time.Minute)
				w.crashHost()
				if got := w.start().Mark(post); got != c.mark {
					t.Errorf("the mark is %d, want %d", got, c.mark)
				}
				if c.mark != Waiting {
					w.expectPrompts("the post")
				}
			})
		})
	}
}

func TestTheFallbackPassesNoGuard(t *testing.T) {
	inWorld(t, func(_ *config.Settings, a *config.Account) { a.Wake = config.WakeMention }, func(w *world) {
		w.editPlan, w.garbled = withFallback, true
		w.start()
		w.say("for Lin", "Lin")
		w.pass(time.Hour)
		w.expectPrompts()
	})
}

func TestAnUnconfirmedFallbackIsOnlyRepeatedByAPerson(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		calls := 0
		w.garbled, w.editPlan = true, func(plan *Plan, c *fakeCLI) {
			plan.Fallback = func(ctx context.Context, input Input) error {
				calls++
				if calls == 1 {
					return nil
				}
				return c.send(ctx, input)
			}
		}
		w.start()
		w.say("the post")
		w.pass(time.Hour)
		w.expectPrompts()
		w.expectNotices("nothing confirms that it took them")
		w.seat.MarkSafe()
		w.pass(time.Minute)
		w.expectPrompts("the post")
	})
}

func TestEnterIsNotRepeatedOnAFrozenScreen(t *testing.T) {
	for _, frozen := range []time.Duration{6 * time.Second, 10 * time.Minute} {
		for _, lateEnter := range []bool{false, true} {
			inWorld(t, nil, func(w *world) {
				w.afterPaste(2, func(c *fakeCLI) {
					c.draw()
					c.stalled, c.lateEnter = time.Now().Add(frozen), lateEnter
				})
				w.pass(frozen + time.Minute)
				w.say("next")
				w.pass(time.Minute)
				w.expectPrompts("the post\n(end of delivery", "next")
			})
		}
	}
}

func TestEnterWaitsAfterAPasteThatShowsLate(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.editPlan = func(plan *Plan, c *fakeCLI) { plan.Typing.Settle, c.slowPaste = 200*time.Millisecond, time.Second }
		w.start()
		w.say("the post")
		w.pass(time.Minute)
		w.with(func() {
			if gap := w.promptTimes[0].Sub(w.cli.partUntil); gap < 200*time.Millisecond || gap > 300*time.Millisecond {
				t.Errorf("Enter came %v after the text showed", gap)
			}
		})
	})
}

func TestWithNoTranscriptNothingIsRepeated(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.noTranscript = true
		w.start()
		typed := w.deliverWithoutReceipt("task")
		w.pass(time.Minute)
		if got := w.seat.Mark(typed); got != Received {
			t.Errorf("a post that left the box and started a turn has the mark %d", got)
		}
		w.change(func(c *fakeCLI) { c.working = time.Now().Add(time.Second) })
		w.pass(500 * time.Millisecond)
		w.say("stop", "Ada")
		w.cli.link.Interject(1000)
		w.pass(10 * time.Minute)
		w.expectPrompts("task")
		w.expectNotices("nothing confirms")
	})
}

func TestALongPostIsNotCutToReachAWorkingSeat(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.say("task")
		w.pass(500 * time.Millisecond)
		long := strings.Repeat("long", 5000)
		w.say(long, "Ada")
		if input, ok := w.cli.link.Interject(9500); ok {
			t.Errorf("%d bytes were handed over", len(input.Text))
		}
		w.pass(time.Minute)
		w.expectPrompts("task", long)
	})
}

func TestLinesCountTowardsAnInputsSizeAndTime(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.editPlan = func(plan *Plan, c *fakeCLI) {
			plan.Typing.MaxLines, plan.Typing.PerLine = 1000, 20*time.Millisecond
			c.slowPaste, c.keepsText = 15*time.Second, true
		}
		w.start()
		w.say("a" + strings.Repeat("\n", 20000) + "z")
		w.pass(20 * time.Second)
		w.expectPrompts("(Cut at")
		if lines := strings.Count(w.prompts()[0], "\n"); lines > 1000 || lines < 800 {
			t.Errorf("the input has %d lines", lines)
		}
	})
}
