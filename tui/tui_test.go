package tui

import (
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"pullcept/tui/internal/parttest"
	"pullcept/tui/tty"
	"pullcept/vterm"
)

// attached is Run on a terminal in memory.
type attached struct {
	*vterm.Emulator
	t     *testing.T
	keys  *io.PipeWriter
	stall sync.Mutex // held while the terminal takes no output
	ended chan error
}

func (a *attached) Write(p []byte) (int, error) {
	a.stall.Lock()
	defer a.stall.Unlock()
	return a.Emulator.Write(p)
}

func attach(t *testing.T, r *parttest.Room, wrap func(io.Reader) io.Reader) *attached {
	in, keys := io.Pipe()
	a := &attached{Emulator: vterm.NewEmulator(80, 24, vterm.EmulatorOptions{}), t: t, keys: keys, ended: make(chan error, 1)}
	done := make(chan struct{})
	go func() {
		defer close(done)
		a.ended <- Run(t.Context(), Options{Session: r.Session, In: wrap(in), Out: a, Env: []string{"TERM=xterm-256color"}, Cols: 80, Rows: 24})
	}()
	t.Cleanup(func() { _ = keys.Close(); <-done })
	a.expect("Write to everyone")
	return a
}

func asItIs(r io.Reader) io.Reader { return r }

func (a *attached) send(text string) {
	_, err := io.WriteString(a.keys, text)
	parttest.Must(a.t, err)
}

func (a *attached) until(what string, ok func(string) bool) {
	a.t.Helper()
	wake, deadline := make(chan struct{}, 1), time.After(time.Minute)
	defer a.Watch(wake)()
	for !ok(a.Capture(false, true)) {
		select {
		case <-wake:
		case <-deadline:
			a.t.Fatalf("waited for %s:\n%s", what, a.Snapshot())
		}
	}
}

func (a *attached) expect(text string) {
	a.t.Helper()
	a.until(text, func(string) bool { return strings.Contains(a.Snapshot().String(), text) })
}

func TestStalledTerminalHoldsUpNobodyAndCatchesUp(t *testing.T) {
	r := parttest.NewRoom(t)
	stalled, other := attach(t, r, asItIs), attach(t, r, asItIs)
	stalled.stall.Lock()
	for range 50 {
		r.Say("Lin", "filler")
	}
	stalled.send("typed blind")
	r.Say("Lin", "the last word")
	other.expect("the last word")
	stalled.stall.Unlock()
	stalled.expect("the last word")
	stalled.expect("typed blind")
}

// overrun claims to have read more than there was room for, once it meets a "!".
type overrun struct{ io.Reader }

func (o overrun) Read(p []byte) (int, error) {
	n, err := o.Reader.Read(p)
	if n > 0 && p[0] == '!' {
		n = len(p) + 1
	}
	return n, err
}

func TestPanicEndsOneScreenAndRestoresItsTerminal(t *testing.T) {
	r := parttest.NewRoom(t)
	faulty, other := attach(t, r, func(in io.Reader) io.Reader { return overrun{in} }), attach(t, r, asItIs)
	faulty.send("my draft")
	faulty.expect("my draft") // keys wait while the saved draft is being read
	faulty.send("!")
	if err := <-faulty.ended; err == nil || !strings.Contains(err.Error(), "attach again") {
		t.Errorf("ended with %v", err)
	}
	if modes := faulty.Snapshot().Modes; modes != (vterm.Modes{}) {
		t.Errorf("the terminal was left with %+v", modes)
	}
	if draft, _ := r.Session.Draft(r.Topic.ID()); draft.Text != "my draft" {
		t.Errorf("the draft is %q", draft.Text)
	}
	r.Say("Lin", "still here")
	other.expect("still here")
}

func TestAnswerInTwoPiecesIsNotTypedAndMakesTheScreenLight(t *testing.T) {
	a := attach(t, parttest.NewRoom(t), asItIs)
	dark := a.Capture(false, true)
	a.send("\x1b")
	time.Sleep(200 * time.Millisecond) // the pause is the input
	a.send("]11;rgb:ffff/ffff/ffff\x1b\\")
	a.until("light colours", func(now string) bool { return now != dark })
	a.send("only this")
	a.expect("│ only this ")
}

func TestPasteOverTheLimitIsRefusedInWords(t *testing.T) {
	a := attach(t, parttest.NewRoom(t), asItIs)
	a.send("\x1b[200~" + strings.Repeat("x", tty.MaxPaste+1) + "\x1b[201~")
	a.expect("nothing was pasted")
}

func TestFloodIsDrawnAtASteadyRate(t *testing.T) {
	var p pace
	start, frames := time.Now(), 0
	for ms := range 1000 {
		if draw, _ := p.due(focusedPane|allPanes, start.Add(time.Duration(ms)*time.Millisecond)); draw != 0 {
			frames++
		} else if ms == 0 {
			t.Error("the first frame after a quiet spell waited")
		}
	}
	if want := int(time.Second/frameTime) + burst - 1; frames != want {
		t.Errorf("%d frames in a second, not %d", frames, want)
	}
}

func TestWatchingQuickTypingNeverWaitsForATimer(t *testing.T) {
	var p pace
	start := time.Now()
	for key := range 100 {
		if _, wait := p.due(focusedPane, start.Add(time.Duration(key)*15*time.Millisecond)); wait > 0 {
			t.Fatalf("key %d waited %v", key, wait)
		}
		p.sent(1)
	}
}
