package seats

import (
	"log/slog"
	"slices"
	"sync"

	"pullcept/internal/disk"
	"pullcept/room"
)

// ledger keeps what one seat has received of its topic's log and what it is still
// owed, and saves the record. It knows nothing of terminals or CLIs. The seat's
// lock guards all of it but the writing of the file.
type ledger struct {
	record
	topic   *room.Topic
	path    string
	log     *slog.Logger
	speaker room.Speaker
	remind  func() (note string, posts []room.Post)

	scanned room.Pos
	owed    []owedPost

	// changes counts the calls of save, and taken is its value at the last takeWrite.
	changes, taken int
	fileMu         sync.Mutex
	written        int // the changes that the file has; guarded by fileMu
}

// owedPost is what is remembered of a post past the cursor. Its text stays in the log.
type owedPost struct {
	span
	named   bool // it names this seat
	general bool // it names nobody
	quiet   bool // a notice for others, which starts no turn and goes with the next input
}

// scan reads the posts that have come since the last scan.
func (l *ledger) scan() {
	for p, err := range l.topic.From(l.scanned) {
		if err != nil {
			l.log.Warn("the log cannot be read on", "pos", l.scanned, "error", err)
			break
		}
		l.scanned = p.Pos
		if p.Origin != l.speaker.Origin && p.Pos > l.Cursor && !l.wasAway(p.Pos) {
			named := p.IsFor(l.speaker) && p.Pos > l.Interrupted
			plainNotice := p.Role == room.RoleApp && !p.IsEvent()
			quiet := p.Pos <= l.Interrupted || !named && (p.Quiet || plainNotice)
			l.owed = append(l.owed, owedPost{span{p.Start, p.Pos}, named, len(p.To) == 0 && !quiet, quiet})
		}
	}
	if len(l.owed) == 0 {
		l.advance(l.scanned)
	}
}

// owedUpTo returns the owed posts that end at or before pos.
func (l *ledger) owedUpTo(pos room.Pos) []owedPost {
	if i := slices.IndexFunc(l.owed, func(p owedPost) bool { return p.To > pos }); i >= 0 {
		return l.owed[:i]
	}
	return l.owed
}

// receive counts all up to pos as received.
func (l *ledger) receive(pos room.Pos) {
	l.advance(pos)
	l.owed = l.owed[len(l.owedUpTo(l.Cursor)):]
	l.scan()
	l.save()
}

// receiveShown is receive for posts that a tool has shown. The id of the last one
// is the mark by which a transcript shows them.
func (l *ledger) receiveShown(pos room.Pos) {
	l.scan()
	shown := l.owedUpTo(pos)
	if len(shown) == 0 {
		return
	}
	if posts, err := l.topic.After(shown[len(shown)-1].From, 1); err == nil && len(posts) == 1 {
		l.addHandover(handover{Mark: posts[0].ID, span: span{l.Cursor, pos}, Received: true})
	}
	l.receive(pos)
}

// takeBack makes the posts of an interrupted input owed again. They start no turn, and
// go with the next input.
func (l *ledger) takeBack(input span) {
	l.Cursor, l.Interrupted = min(l.Cursor, input.From), input.To
	l.scanned, l.owed = l.Cursor, nil
	l.scan()
	l.save()
}

// pending counts the owed posts that call for a turn.
func (l *ledger) pending() (n int) {
	for _, p := range l.owed {
		if !p.quiet {
			n++
		}
	}
	return n
}

func (l *ledger) isNamed() bool {
	return slices.ContainsFunc(l.owed, func(p owedPost) bool { return p.named })
}

// wakesOnMention reports whether an owed post names the seat or nobody. Only such a post wakes
// a seat with config.WakeMention.
func (l *ledger) wakesOnMention() bool {
	return slices.ContainsFunc(l.owed, func(p owedPost) bool { return p.named || p.general })
}

// save asks for the record to be written when the seat's lock is released.
func (l *ledger) save() { l.changes++ }

// takeWrite returns a function that writes the record as it is now, if save was
// called. It is for after the seat's lock is released, since a sync can take seconds.
func (l *ledger) takeWrite() func() error {
	if l.taken == l.changes || l.topic.Closed() {
		return func() error { return nil }
	}
	l.taken, l.Version = l.changes, formatVersion
	changes, copied := l.changes, l.record
	copied.Recent = slices.Clone(copied.Recent)
	return func() error {
		l.fileMu.Lock()
		defer l.fileMu.Unlock()
		if changes < l.written {
			return nil // a later write has overtaken this one
		}
		l.written = changes
		return disk.WriteJSON(l.path, copied)
	}
}
