package seats

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"pullcept/room"
)

const (
	// maxInput bounds an input unless its CLI takes less. It is some 16,000
	// tokens, and a burst of a few hundred posts.
	maxInput = 64 << 10
	// probeText is how every input starts, so that none starts a command.
	probeText = room.LabelPrefix + " {"

	resumeText = "Your usage limit should have lifted. Go on with what you were doing; " +
		"if you were answering the room, answer now."
	continueText = "Your last turn was cut short by an error at your provider. Go on with what you were doing; " +
		"if you were answering the room, answer now."
	unreadText = "(This topic has posts from while you were not seated. read_room_history shows them.)"
)

// outgoingInput is the input on its way to the CLI, with what the record keeps of it.
type outgoingInput struct {
	Input
	handover
}

// lastLine ends an input. Its id makes a receipt, a transcript and the input box
// recognisable whatever a CLI does to the text before it, and no post can know it.
func lastLine(id string) string { return "(end of delivery " + id + ")" }

func newID(bytes int) string {
	id := make([]byte, bytes)
	rand.Read(id)
	return hex.EncodeToString(id)
}

// appNote returns a post by pullcept that is in no log. It gives a label to text that is
// meant for one seat's model alone.
func appNote(content string) room.Post {
	return room.Post{Role: room.RoleApp, ID: newID(6), Speaker: room.App().Name, TS: time.Now().Format(time.RFC3339), Content: content}
}

// format is how an input is to be written.
type format struct {
	limit, lines int // the most bytes and lines
	escape       func(string) string
	marked       bool // it ends in lastLine
	uncut        bool // a post that does not fit is errTooLong
}

var errTooLong = errors.New("the first post does not fit")

func plainFormat(limit int) format {
	return format{limit: limit, lines: limit, escape: func(text string) string { return text }, marked: true}
}

// compose makes the outgoing input from what is owed, and records that it is going out.
// isRepeat is set if the CLI may have taken the last one. The new one then keeps that id
// and those posts, so that a late receipt still means the same.
func (x *sender) compose(f format, isRepeat bool) error {
	l := x.ledger
	next := outgoingInput{Input: Input{ID: newID(6)}}
	next.span, next.Fallback = span{l.Cursor, l.Cursor}, x.phase == entered && x.route == fallback
	upTo := l.scanned
	if isRepeat && x.outgoing.ID != "" && !x.isObsolete() {
		next.ID, upTo = x.outgoing.ID, x.outgoing.To
	}
	var parts, tail []string
	next.Mark, next.Resume = next.ID, l.instruction() != ""
	if brief := x.brief.note(f, l.speaker); brief != "" {
		parts = append(parts, brief)
	}
	next.Reminds = l.NeedsReminder
	if reminder := l.reminder(f); reminder != "" {
		parts = append(parts, reminder)
	}
	if next.Resume {
		parts = append(parts, room.Label(appNote(""), l.speaker)+"\n"+l.instruction())
	}
	if l.Unread {
		tail = append(tail, unreadText)
	}
	if f.marked {
		tail = append(tail, lastLine(next.ID))
	}
	bytes, lines := f.limit, f.lines // what is left of each
	measure := func(texts ...string) (bytes, lines int) {
		text := f.escape(strings.Join(texts, "\n") + "\n\n")
		return len(text), strings.Count(text, "\n")
	}
	fits := func(texts ...string) bool {
		b, n := measure(texts...)
		return b <= bytes && n <= lines
	}
	spend := func(texts ...string) {
		b, n := measure(texts...)
		bytes, lines = bytes-b, lines-n
	}
	spend(parts...)
	spend(tail...)
	for i, owed := range l.owedUpTo(upTo) {
		posts, err := l.topic.After(owed.From, 1)
		if err != nil || len(posts) == 0 {
			return fmt.Errorf("reading the post at %d: %w", owed.From, err)
		}
		label, body := room.Label(posts[0], l.speaker), room.Body(posts[0])
		if !fits(label, body) {
			if i > 0 {
				break // it goes with the next input, whole if it can
			}
			if f.uncut {
				return errTooLong
			}
			body = shorten(posts[0].ID, body, func(start string) bool { return fits(label, start) }, bytes)
		}
		spend(label, body)
		parts, next.To = append(parts, label+"\n"+body), owed.To
	}
	next.Text = f.escape(strings.Join(append([]string{strings.Join(parts, "\n\n")}, tail...), "\n"))
	x.outgoing = next
	if f.marked {
		l.addHandover(next.handover)
		l.save()
	}
	return nil
}

// shorten returns the start of a body that is too large to type, and where to
// read the rest.
func shorten(id, body string, fits func(string) bool, most int) string {
	for n := max(0, min(len(body), most)); ; n = n * 7 / 8 {
		start := strings.ToValidUTF8(body[:n], "")
		start += fmt.Sprintf("\n(Cut at %d of %d bytes. For the rest, call read_room_history with message_id=%q and offset=%[1]d, or run `pullcept log`.)",
			len(start), len(body), strings.ReplaceAll(id, room.LabelPrefix, ""))
		if n == 0 || fits(start) {
			return start
		}
	}
}
