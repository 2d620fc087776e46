package seats

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/room"
)

var seeds = flag.Uint64("seeds", 60, "how many seeded stories the delivery model plays")

// TestDeliveryModel plays seeded stories in which a CLI freezes, drops input,
// swallows Enter, loses receipts and the ends of turns, hides its input box, fails its
// turns, opens dialogs and dies, the host is killed, and a person types in the pane.
// No post waits for long without a problem that says why. Whatever happens, the conversation ends up with each
// post once, whole and in order, and no Enter of ours or kept by us answers a dialog.
// One story in four has a seat with no terminal, and one a fallback.
func TestDeliveryModel(t *testing.T) {
	count := *seeds
	if testing.Short() {
		count = min(count, 8)
	}
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			inWorld(t, nil, func(w *world) {
				w.noPane = seed%4 == 3
				if seed%4 == 2 {
					w.editPlan = withFallback
				}
				playStory(w, rand.New(rand.NewPCG(seed, 1)))
			})
		})
	}
}

var events = strings.Fields(`post post post post post post stall deaf swallow receipts dialog answer answer type clear clear
	die crash lose-ends hide show show fail recover`)

func playStory(w *world, random *rand.Rand) {
	within := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
	w.start()
	var posted, story []string
	defer func() {
		if w.t.Failed() {
			w.t.Logf("story: %s\nstatus: %+v\ndelivery: %+v\nbox: %q", story, w.seat.Status(), w.seat.sender.delivery, w.cli.box)
		}
	}()
	for range 80 {
		event := events[random.IntN(len(events))]
		if w.noPane && slices.Contains([]string{"type", "clear", "die", "lose-ends"}, event) {
			continue
		}
		story = append(story, event)
		switch event {
		case "post":
			posted = append(posted, fmt.Sprintf("<%d 行\nend>", len(posted)))
			w.say(posted[len(posted)-1])
		case "stall":
			w.change(func(c *fakeCLI) { c.stalled = time.Now().Add(within(20 * time.Second)) })
		case "deaf":
			w.change(func(c *fakeCLI) { c.deaf = time.Now().Add(within(8 * time.Second)) })
		case "swallow":
			w.change(func(c *fakeCLI) { c.swallowEnters = random.IntN(5) })
		case "receipts":
			w.change(func(c *fakeCLI) { c.loseReceipts = !c.loseReceipts })
		case "dialog":
			w.change(func(c *fakeCLI) { c.dialog = true })
		case "answer":
			w.change(func(c *fakeCLI) { c.dialog = false })
		case "lose-ends":
			w.change(func(*fakeCLI) { w.loseEnds = !w.loseEnds })
		case "hide", "show":
			w.change(func(*fakeCLI) { w.garbled = event == "hide" })
		case "fail":
			w.change(func(*fakeCLI) { w.failure = []FailureKind{FailedOverload, FailedSignIn, FailedOther}[random.IntN(3)] })
		case "recover":
			w.change(func(*fakeCLI) { w.failure = "" })
		case "type":
			must(0, w.seat.Input("Aki", []byte("~")))
		case "clear":
			must(0, w.seat.Input("Aki", []byte("\x15")))
		case "die":
			w.change((*fakeCLI).die)
			<-w.seat.Done()
			w.start()
		case "crash":
			w.crashHost()
			w.start()
		}
		w.pass(within([]time.Duration{3 * tick, 3 * tick, time.Second, 12 * time.Second}[random.IntN(4)]))
	}

	// The faults end, and a person does what the seat's row asks for.
	w.change(func(c *fakeCLI) {
		c.dialog, c.swallowEnters, w.garbled, w.loseEnds, w.failure = false, 0, false, false, ""
	})
	for range 6 {
		w.pass(90 * time.Second)
		status := w.seat.Status()
		if status.Held == "" {
			continue
		}
		if !slices.Contains([]ProblemCode{ProblemTyping, ProblemStuck, ProblemSilent}, status.Problem.Code) {
			w.t.Errorf("posts are held by %q with the problem %q", status.Held, status.Problem.Code)
		}
		if !w.noPane {
			must(0, w.seat.Input("Aki", []byte("\x15")))
		}
		w.pass(40 * time.Second)
		w.seat.MarkSafe()
	}

	prompts := w.prompts()
	if got := regexp.MustCompile(`<\d+ 行\nend>`).FindAllString(strings.Join(prompts, ""), -1); !slices.Equal(got, posted) {
		w.t.Errorf("the conversation has %q, want %q", got, posted)
	}
	for _, prompt := range prompts {
		if !strings.HasPrefix(prompt, probeText+`"role"`) || !strings.HasSuffix(prompt, ")") || strings.Contains(prompt, "~") ||
			strings.Count(prompt, room.LabelPrefix) != strings.Count(prompt, "end>")+strings.Count(prompt, continueText) {
			w.t.Errorf("a prompt is not whole and ours alone: %q", prompt)
		}
	}
	if w.approved > 0 || w.seat.Status().Pending > 0 {
		w.t.Errorf("%d dialogs were answered, and %d posts are still owed", w.approved, w.seat.Status().Pending)
	}
}
