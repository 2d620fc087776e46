package composer

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/textmatch"
	"pullcept/room"
	"pullcept/tui/keys"
)

// unlockTarget reads "/unlock NAME". A Japanese input method makes ／ or ・ of the slash.
func unlockTarget(text string) (name string, ok bool) {
	word, name, _ := strings.Cut(textmatch.Normal(text), " ")
	word = strings.Replace(word, "・", "/", 1)
	return strings.TrimLeft(strings.TrimSpace(name), "@"), strings.EqualFold(word, "/unlock") && !strings.Contains(text, "\n")
}

// post is a draft on its way to the room. The composer is cleared at Enter, so
// that the next one can be typed at once, and gets the text back if the room
// does not take it.
type post struct {
	text  string
	files []string
	floor room.Pos
	now   bool // it interrupts the seats that it names
	topic atomic.Pointer[room.Topic]

	once   sync.Once
	result room.Result
	err    error
}

// deliver posts at most once, and returns when the room has answered.
func (p *post) deliver(s *actions.Session) {
	p.once.Do(func() {
		topic := p.topic.Load()
		if topic == nil {
			topic, p.err = s.Projects().NewTopicHere()
			if p.err != nil {
				return
			}
			p.topic.Store(topic)
		}
		draft := room.Draft{Content: p.text, Attachments: p.files, Floor: room.SeenUpTo(p.floor)}
		if p.now {
			draft.Floor = room.Floor{} // what it is meant to stop may be posting
			p.result, p.err = s.PostNow(context.Background(), topic, draft)
		} else {
			p.result, p.err = s.Post(topic, draft)
		}
	})
}

func (m *Model) send(now bool) tea.Cmd {
	if m.line().kind == fence && !now {
		m.newline()
		return nil
	}
	m.closeTyped()
	d, text := m.draft, m.markdown()
	if text == "" && len(d.files) == 0 {
		return nil
	}
	if name, ok := unlockTarget(text); ok {
		d.set("")
		m.request = UnlockMsg{name}
		return nil
	}
	d.outbox = append(d.outbox, &post{text: text, now: now, files: d.files, floor: max(m.seen(), d.opened)})
	d.files, d.note, m.dismissed = nil, note{}, nil
	d.replace("")
	if len(d.outbox) > 1 {
		return nil
	}
	return m.deliver(d)
}

// deliver sends the oldest post of the outbox, and then the next.
func (m *Model) deliver(d *draft) tea.Cmd {
	if len(d.outbox) == 0 {
		return nil
	}
	p := d.outbox[0]
	p.topic.Store(d.topic)
	return func() tea.Msg {
		p.deliver(m.session)
		return done(func() tea.Cmd {
			if len(d.outbox) == 0 || d.outbox[0] != p {
				return nil // Flush came first
			}
			m.finishSend(d)
			cmds := []tea.Cmd{m.save(d), m.deliver(d)}
			if sent := (SentMsg{d.topic, p.result.Refused(), p.floor}); d == m.draft {
				cmds = append(cmds, func() tea.Msg { return sent })
			}
			return tea.Batch(cmds...)
		})
	}
}

// finishSend acts on the room's answer to the oldest post of the outbox.
func (m *Model) finishSend(d *draft) {
	p := d.outbox[0]
	if topic := p.topic.Load(); d.topic == nil && topic != nil {
		m.adopt(d, topic)
	}
	if p.err == nil && !p.result.Refused() {
		d.outbox, d.sent = d.outbox[1:], remember(d.sent, p.text)
		d.version++
		var warnings []string
		for _, warning := range p.result.Warnings {
			warnings = append(warnings, m.tr.Error(warning))
		}
		if warnings != nil {
			d.note = note{level: warnLevel, text: m.tr.T("Sent, but %s", strings.Join(warnings, " · "))}
		}
		if len(d.outbox) > 0 {
			d.outbox[0].topic.Store(d.topic)
		}
		return
	}
	// The posts behind it come back too: they were written to follow it.
	back := d.snapshot()
	d.outbox, d.files = nil, back.Attachments
	d.replace(back.Text)
	if n := p.result.MissedCount; p.err == nil {
		d.note = note{level: warnLevel, stays: true, text: m.tr.N(n,
			"Not sent: %d post came first. Read it, then press %s.",
			"Not sent: %d posts came first. Read them, then press %s.", n, m.keys.Label(keys.Send))}
	} else {
		d.note = note{level: errorLevel, text: m.tr.T("Not sent: %s", m.tr.Error(p.err))}
	}
}
