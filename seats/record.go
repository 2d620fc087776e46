package seats

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"pullcept/internal/disk"
	"pullcept/room"
)

const (
	formatVersion = 1
	// maxRecent is how many inputs are checked against the transcript after a
	// crash. A CLI writes its transcript within a second of a receipt.
	maxRecent    = 16
	maxAway      = 64
	maxFallbacks = 64
)

// record is what is kept on disk of one account in one topic.
type record struct {
	Version int     `json:"version"`
	Session Session `json:"session,omitzero"`
	Dir     string  `json:"dir,omitempty"` // the working folder, before any worktree
	// Worktree is the name of its own worktree's folder, and In the id of another's that
	// it works in.
	Worktree string `json:"worktree,omitempty"`
	In       string `json:"in,omitempty"`
	// JoinedAt is when it was last added to the list of seats. A resume keeps their order by it.
	JoinedAt time.Time `json:"came,omitzero"`
	// Cursor is the position up to which nothing is owed.
	Cursor room.Pos `json:"cursor"`
	// Recent are the last inputs, oldest first, each saved before it is typed.
	Recent []handover `json:"recent,omitempty"`
	// Away are the stretches of the log written while the seat was off, in order.
	// Unread is set until it has been told of them.
	Away   []span `json:"away,omitempty"`
	Unread bool   `json:"unread,omitempty"`
	// NeedsReminder is set while it is owed a Reminder.
	NeedsReminder bool `json:"forgot,omitempty"`
	// Left is where the log ended when the seat went off, and Running is set from the
	// launch until Left is recorded. Wanted lasts until someone ends the seat on purpose.
	Running bool     `json:"running,omitempty"`
	Left    room.Pos `json:"left"`
	Wanted  bool     `json:"wanted,omitempty"`

	Far *farRecord `json:"far,omitempty"`
	// Fallbacks are the last stretches that it received by Plan.Fallback.
	Fallbacks []span `json:"fallbacks,omitempty"`
	// Interrupted is the end of the last input that came back into the box. The posts
	// up to there start no turn.
	Interrupted room.Pos `json:"interrupted,omitempty"`
	// ResumeFailed is set if the CLI ended as soon as it was resumed.
	ResumeFailed bool `json:"resume_failed,omitempty"`

	Usage    Usage     `json:"usage,omitzero"`
	Limit    limit     `json:"limit,omitzero"`
	Retry    retry     `json:"retry,omitzero"`
	Unlocked time.Time `json:"unlocked,omitzero"`
}

// span is the stretch of a log after From, up to and with To.
type span struct {
	From room.Pos `json:"from"`
	To   room.Pos `json:"to"`
}

func (s span) holds(p room.Pos) bool { return s.From < p && p <= s.To }

// handover is what the record keeps of one input: the stretch of the log that it carried,
// and the id (Mark) to look for in a transcript.
type handover struct {
	Mark string `json:"mark"`
	span
	Resume   bool `json:"resume,omitempty"`  // it carries the instruction to go on
	Reminds  bool `json:"reminds,omitempty"` // it carries the Reminder
	Fallback bool `json:"fallback,omitempty"`
	Received bool `json:"received,omitempty"`
	Done     bool `json:"done,omitempty"` // its turn has ended
}

func (r *record) wasAway(p room.Pos) bool {
	return slices.ContainsFunc(r.Away, func(s span) bool { return s.holds(p) })
}

func (r *record) cameByFallback(p room.Pos) bool {
	return slices.ContainsFunc(r.Fallbacks, func(s span) bool { return s.holds(p) })
}

// instruction returns what the seat is owed in order to go on after a usage limit or a
// failed turn, or nothing.
func (r *record) instruction() string {
	switch {
	case r.Limit.Owed:
		return resumeText
	case r.Retry.Owed:
		return continueText
	}
	return ""
}

// accept notes what an input that has arrived brought besides its posts.
func (r *record) accept(h handover) {
	r.NeedsReminder = r.NeedsReminder && !h.Reminds
	if h.Resume {
		r.Limit.Owed, r.Retry.Owed = false, false
	} else {
		r.Retry.Tries = 0 // new posts are worth new tries
	}
	if h.Fallback {
		// A new slice, since published statuses share the old one.
		r.Fallbacks = slices.Concat(r.Fallbacks[max(0, len(r.Fallbacks)-maxFallbacks+1):], []span{h.span})
	}
}

// advance moves the cursor to p, and on past what was written while it was off.
func (r *record) advance(p room.Pos) {
	r.Cursor = max(r.Cursor, p)
	for _, away := range r.Away {
		if away.holds(r.Cursor + 1) {
			r.Cursor = away.To
		}
	}
}

// recordLaunch records a launch. The seat is not owed what lies between Left and since. end is
// the present end of the log.
func (r *record) recordLaunch(since, end room.Pos) {
	r.Cursor, r.Left = min(r.Cursor, end), min(r.Left, end) // a log restored from a backup is shorter
	r.Interrupted = min(r.Interrupted, end)
	r.Away = slices.DeleteFunc(r.Away, func(s span) bool { return s.To > end })
	if r.Left < since {
		r.Away, r.Unread = append(r.Away, span{r.Left, since}), true
	}
	// The oldest stretches are merged. That only takes the receipt marks off old posts.
	for len(r.Away) > maxAway && r.Away[1].To <= r.Cursor {
		r.Away = r.Away[1:]
		r.Away[0].From = 0
	}
	r.advance(r.Cursor)
	r.Running, r.Wanted = true, true
}

// addHandover notes an input that is about to go out, in place of any that never arrived.
func (r *record) addHandover(h handover) {
	r.Recent = slices.DeleteFunc(r.Recent, func(old handover) bool { return !old.Received })
	r.Recent = append(r.Recent[max(0, len(r.Recent)-maxRecent+1):], h)
}

// reconcileCursor sets the cursor by what the saved conversation really holds: a receipt
// may have been lost, or have come before the CLI wrote its transcript. It
// reports false if nothing can tell whether the last input landed.
func (r *record) reconcileCursor(landed func(mark string) (bool, error)) (sure bool) {
	recent := r.Recent
	r.Recent = nil
	for _, h := range slices.Backward(recent) {
		found, err := landed(h.Mark)
		gone := errors.Is(err, fs.ErrNotExist)
		switch {
		case found, gone && h.Done:
			r.advance(h.To)
			if !h.Received {
				r.accept(h)
			}
			return true
		case err != nil && !gone:
			return h.Received
		}
		r.Cursor = min(r.Cursor, h.From)
	}
	return true
}

func recordPath(topicDir, account string) string {
	return filepath.Join(topicDir, "seats", account+".json")
}

// load reads a versioned file into v, which stays as it is if there is none.
func load(path string, v any) error {
	if err := disk.ReadJSON(path, formatVersion, v); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
