package seats

import (
	"slices"
	"strings"

	"pullcept/room"
)

// A Reminder returns what a seat must know whatever its conversation has lost: a note
// from the host, which may be empty, and posts of the topic to be shown again. It is
// called with the seat's lock held, so it must not post or call the seat.
type Reminder func(topic *room.Topic, accountID string) (note string, posts []room.Post)

// SetReminder says what is told to a seat that has started fresh, has been away or has
// been compacted. It goes with the seat's next input, and starts no turn.
func (m *Manager) SetReminder(r Reminder) { m.reminder.Store(&r) }

// maxReminder bounds a reminder, in bytes. A hook's reply may not be much longer.
const maxReminder = 9000

// moreReminders stands for what does not fit.
const moreReminders = "(Not all fits here. Run `pullcept task list` and `pullcept pins`.)"

// reminder returns the labelled text that the seat is owed, in at most a third of an input.
func (l *ledger) reminder(f format) string {
	if !l.NeedsReminder || l.remind == nil {
		return ""
	}
	note, posts := l.remind()
	posts = slices.DeleteFunc(posts, func(p room.Post) bool {
		return slices.ContainsFunc(l.owed, func(owed owedPost) bool { return owed.To == p.Pos })
	})
	if len(posts) > 0 {
		note = strings.TrimSpace(note + "\nThese earlier posts are pinned. They still hold, and need no answer.")
	}
	if note == "" {
		return ""
	}
	head := appNote(note)
	text := room.Label(head, l.speaker) + "\n" + room.Body(head)
	for _, p := range posts {
		text += "\n\n" + room.Label(p, l.speaker) + "\n" + room.Body(p)
	}
	fits := func(text string) bool {
		return len(f.escape(text)) <= min(f.limit/3, maxReminder) && strings.Count(text, "\n") <= f.lines/3
	}
	if fits(text) {
		return text
	}
	for text != "" && !fits(text+"…\n"+moreReminders) {
		text = strings.ToValidUTF8(text[:min(len(text)*7/8, maxReminder)], "")
	}
	if !strings.Contains(text, "\n") { // not even its label
		return room.Label(head, l.speaker) + "\n" + moreReminders
	}
	return text + "…\n" + moreReminders
}

// ReportCompaction tells a link's seat that its CLI has replaced the conversation with
// a summary, so that it is reminded with its next input.
func ReportCompaction(l Link) {
	if s, ok := l.(link); ok {
		s.update(func() {
			s.ledger.NeedsReminder = true
			s.ledger.save()
		})
	}
}

// TakeReminder returns the reminder that a link's seat is owed, or "". It is for an
// adapter that can show the model text sooner than the next input, as in a hook's reply.
func TakeReminder(l Link) (text string) {
	if s, ok := l.(link); ok {
		s.update(func() {
			if s.ledger.NeedsReminder && !s.sender.outgoing.Reminds {
				text, s.ledger.NeedsReminder = s.ledger.reminder(plainFormat(maxInput)), false
				s.ledger.save()
			}
		})
	}
	return text
}

func (s *Seat) remind() (string, []room.Post) {
	if r := s.manager.reminder.Load(); r != nil {
		return (*r)(s.topic, s.account.ID)
	}
	return "", nil
}
