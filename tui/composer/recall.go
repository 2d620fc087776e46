package composer

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"pullcept/room"
)

// Up recalls the person's posts among the last recallWindow of the topic.
const (
	recallWindow = 200
	maxRecall    = 50
)

// readSent reads the person's earlier posts from the log, which waits until they are
// first asked for, and recalls the newest.
func (m *Model) readSent() tea.Cmd {
	d, origin := m.draft, room.PersonOrigin(m.session.Account().ID)
	topic, end := d.topic, d.sentSince
	d.sentSince = 0
	return m.wait(func() func() {
		posts, _ := topic.Before(end, recallWindow) // the transcript reports a log that cannot be read
		return func() {
			var sent []string
			for _, p := range posts {
				if p.Origin == origin && !p.Notice() {
					sent = remember(sent, p.Content)
				}
			}
			for _, text := range d.sent {
				sent = remember(sent, text)
			}
			d.sent = sent
			d.recall(true)
		}
	})
}

func remember(sent []string, text string) []string {
	if text != "" && (len(sent) == 0 || sent[len(sent)-1] != text) {
		sent = append(sent, text)
	}
	return slices.Delete(sent, 0, max(len(sent)-maxRecall, 0))
}

// recall steps through the sent posts, and reports whether the key meant
// that. It does only in an empty composer or an untouched recalled post, so
// it never replaces what was written.
func (d *draft) recall(older bool) bool {
	at := len(d.sent)
	if d.recalled.version == d.version && d.last == single {
		at = d.recalled.index
	} else if !d.empty() || !older {
		return false
	}
	switch {
	case !older:
		at = min(at+1, len(d.sent))
	case at > 0:
		at--
	default:
		return false
	}
	d.set(append(slices.Clip(d.sent), "")[at]) // past the newest, the composer is empty
	d.recalled.index, d.recalled.version = at, d.version
	return true
}
