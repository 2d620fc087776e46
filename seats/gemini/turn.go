package gemini

import (
	"slices"
	"time"

	"pullcept/hooks"
)

// signalLag is how long a sign of work counts once nothing else backs it. Gemini's
// title flickers between steps, and its timer ticks once a second.
const signalLag = 2 * time.Second

// turn decides whether Gemini is at work. Each of its three signals can fail:
//
//   - No hook ends a turn that was cancelled or has failed, and hooks can be off.
//   - The title misses its change to Ready during a resize, and on Windows the
//     PowerShell that runs a hook overwrites it.
//   - The model's last words can look like the status line.
//
// So one signal alone counts only while it is fresh, and two count for as long as
// they last, as they do while Gemini is frozen.
type turn struct {
	// lastStep is when the running turn last showed progress. It is zero between turns.
	lastStep time.Time
	// tools are the calls that have begun and not ended, oldest first.
	tools []hooks.Event

	title titleState
	// titleStale is set while the title still shows a turn that is known to be over.
	titleStale bool
	// status is the status line, and statusChanged when it last changed.
	status        string
	statusChanged time.Time
}

func (t *turn) open() bool { return !t.lastStep.IsZero() }

// step notes that a turn has begun, or has gone on.
func (t *turn) step() { t.lastStep, t.titleStale = time.Now(), false }

func (t *turn) finishTool(event hooks.Event) {
	t.tools = slices.DeleteFunc(t.tools, func(e hooks.Event) bool {
		return e.Tool == event.Tool && slices.Equal(e.ToolInput, event.ToolInput)
	})
}

func (t *turn) end() { t.lastStep, t.tools, t.titleStale = time.Time{}, nil, true }

// observe takes in the title and the status line of a new screen.
func (t *turn) observe(title titleState, status string) {
	if title != t.title {
		t.title, t.titleStale = title, false
	}
	if status != t.status {
		t.status, t.statusChanged = status, time.Now()
	}
}

// titleSays reports whether the title shows a state, and can be believed.
func (t *turn) titleSays(state titleState) bool { return t.title == state && !t.titleStale }

// running reports whether Gemini is at work, given the time since its last output.
// If that is only so until a time has passed, it returns that time too.
func (t *turn) running(quiet time.Duration) (running bool, recheck time.Duration) {
	titleBusy := t.titleSays(titleWorking) || t.titleSays(titleAsking)
	hooksSayBusy := t.open() && t.title != titleReady
	if t.status != "" && (titleBusy || hooksSayBusy) {
		return true, 0
	}
	if t.status != "" {
		recheck = signalLag - time.Since(t.statusChanged)
	}
	if titleBusy || t.open() {
		recheck = max(recheck, signalLag-quiet)
	}
	if t.open() {
		recheck = max(recheck, signalLag-time.Since(t.lastStep))
	}
	return recheck > 0, max(recheck, 0)
}
