package claude

import (
	"slices"
	"strings"
	"time"

	"pullcept/seats"
	"pullcept/vterm"
)

const (
	// lagWait is how far the title and the status file may lag behind a hook or a
	// report, and the status file behind the screen.
	lagWait = 750 * time.Millisecond
	// stillWait is how long a screen has to stand still to show that no turn runs.
	// During one, the title and the spinner move at least once a second.
	stillWait = 10 * time.Second
)

// observation is what the screen, the title and the status file show at one look.
type observation struct {
	hasBox        bool
	menu          bool // a dialog or menu has taken the box's place
	menuHint      bool // "esc to cancel" is anywhere near the box
	interruptHint bool // the footer says "esc to interrupt"
	title         string
	titleSpins    bool
	file          fileStatus
	quiet         time.Duration // since the last output
}

func observe(sight seats.Sight, box seats.Box, file fileStatus) observation {
	hasBox := box != seats.BoxHidden
	return observation{
		hasBox: hasBox, menu: !hasBox && hasMenuHint(sight.Screen, 3), menuHint: hasMenuHint(sight.Screen, 15),
		interruptHint: offersInterrupt(sight.Screen), title: sight.Screen.Title, titleSpins: titleSpins(sight.Screen.Title),
		file: file, quiet: sight.Quiet,
	}
}

// still reports whether the screen has stood still for too long for a turn. When
// both the title and the file say otherwise, the process is only frozen.
func (o observation) still() bool {
	frozen := o.titleSpins && o.file == fileBusy
	return o.quiet >= stillWait && !o.interruptHint && !frozen
}

// boxStandsStill reports whether the screen alone shows that Claude Code is idle.
func (o observation) boxStandsStill() bool { return o.hasBox && o.still() && !o.menuHint }

// turnTracker decides whether a turn runs and whether a dialog is up.
//
// Hooks and OSC 7501 reports announce changes at once, but either may be missing:
// an interrupt fires no hook, hooks can be turned off, and no reports come from
// older versions or through Windows' console. So an announcement holds only until
// the observations have contradicted it for a while.
type turnTracker struct {
	report     vterm.Status // the last one, unless it has been contradicted
	hasReports bool
	// prompted is set from a prompt's hook until a report or a hook says more.
	prompted   bool
	promptedAt time.Time
	// leftTasks is set from the end of a turn that left tasks running until the next turn.
	leftTasks   bool
	announcedAt time.Time

	seen         observation
	titleHasSpun bool      // so the title is neither turned off nor fixed
	idleSince    time.Time // since when the observations have said idle
	dialogSeen   bool
	// staleTitle and staleFile are set once a still screen has shown that the spinner
	// in the title, or the file's "waiting", was left behind. They hold until that changes.
	staleTitle string
	staleFile  bool
}

// A report is also "blocked" after a failed sign-in, when no dialog is up.
func reportsDialog(r vterm.Status) bool { return r.State == "blocked" && r.Kind != "auth" }

func reportsFailure(r vterm.Status) bool {
	return r.State == "error" || r.State == "blocked" && r.Kind == "auth"
}

func (t *turnTracker) reported(report vterm.Status, now time.Time) {
	t.report, t.hasReports, t.prompted, t.announcedAt = report, true, false, now
}

func (t *turnTracker) started(now time.Time) {
	t.prompted, t.leftTasks, t.promptedAt, t.announcedAt = true, false, now, now
}

func (t *turnTracker) ended(leftTasks bool) { t.prompted, t.leftTasks = false, leftTasks }

// observed takes a look's observation, and reports whether dialogSeen has changed.
func (t *turnTracker) observed(o observation, now time.Time) (dialogChanged bool) {
	t.seen = t.withoutStale(o)
	t.titleHasSpun = t.staleTitle == "" && (t.titleHasSpun || t.seen.titleSpins)
	switch {
	case !t.looksIdle():
		t.idleSince = time.Time{}
	case t.idleSince.IsZero():
		t.idleSince = now
	}
	if t.contradicted(now) {
		t.prompted = false
		if t.report.State == "working" || o.hasBox && (reportsDialog(t.report) || t.unknownReport()) {
			t.report = vterm.Status{}
		}
	}

	before := t.dialogSeen
	// A screen with neither a menu nor a box may be half drawn, and changes nothing.
	if o.menu || o.hasBox {
		t.dialogSeen = o.menu || t.seen.file == fileWaiting
	}
	return t.dialogSeen != before
}

// withoutStale drops from an observation the signals that a still screen has shown to be
// out of date. Otherwise they would count again as soon as our own typing moves the screen.
func (t *turnTracker) withoutStale(o observation) observation {
	if o.title != t.staleTitle {
		t.staleTitle = ""
	}
	if o.titleSpins && o.still() {
		t.staleTitle = o.title
	}
	t.staleFile = o.file == fileWaiting && (t.staleFile || o.boxStandsStill())
	o.titleSpins = o.titleSpins && t.staleTitle == ""
	if t.staleFile {
		o.file = fileUnknown
	}
	return o
}

func (t *turnTracker) looksIdle() bool {
	o := t.seen
	titleSaysIdle := t.titleHasSpun && o.file == fileUnknown && !o.interruptHint && !o.menuHint
	return !o.menu && !o.titleSpins && (o.file.isIdle() || titleSaysIdle)
}

// contradicted reports whether the observations have overruled the last hook or report.
func (t *turnTracker) contradicted(now time.Time) bool {
	age := now.Sub(t.announcedAt)
	longIdle := !t.idleSince.IsZero() && now.Sub(t.idleSince) >= lagWait && age >= lagWait
	longStill := t.seen.boxStandsStill() && age >= stillWait
	return longIdle || longStill
}

func (t *turnTracker) asking() bool {
	return reportsDialog(t.report) || t.seen.menu || t.seen.file == fileWaiting
}

// working reports whether the conversation itself is at work. Reports and the title
// also say so while a background task runs, which for a server is for ever.
func (t *turnTracker) working() bool {
	o := t.seen
	onlyTasks := (t.leftTasks || strings.HasSuffix(t.report.Message, " still running")) && !o.interruptHint
	looksBusy := o.titleSpins || o.interruptHint && o.file == fileBusy
	return t.prompted || (t.report.State == "working" || looksBusy) && !onlyTasks
}

func (t *turnTracker) unknownReport() bool {
	return !slices.Contains([]string{"", "idle", "working", "blocked", "done", "error"}, t.report.State)
}

// saysNoDialog reports whether a signal other than the screen rules a dialog out.
func (t *turnTracker) saysNoDialog() bool {
	if t.seen.file != fileUnknown {
		return t.seen.file.isIdle()
	}
	return slices.Contains([]string{"idle", "done", "error"}, t.report.State)
}

// nextLook returns how soon time alone could change the state, or zero.
func (t *turnTracker) nextLook(now time.Time) time.Duration {
	age, quiet := now.Sub(t.announcedAt), t.seen.quiet
	return soonest(t.idleSince.Add(lagWait).Sub(now), lagWait-age, lagWait-quiet, stillWait-age, stillWait-quiet)
}
