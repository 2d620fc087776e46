package composer

import (
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/people"
	"pullcept/room"
)

// saveEvery is the most typing that a crash of the host can lose.
var saveEvery = 400 * time.Millisecond

// draft is all that the composer holds for one topic.
type draft struct {
	layout
	topic  *room.Topic // nil until the first post makes it
	opened room.Pos    // the log's end when the topic was opened
	begun  time.Time
	files  []string
	note   note
	outbox []*post // sent with Enter and not yet answered, oldest first
	drop   drop

	sent      []string // oldest first
	sentSince room.Pos // those before it are only in the log so far
	recalled  struct{ index, version int }

	saved     int // the version that is on disk or on its way there
	saving    bool
	saves     int // the session's count of them when the draft was last read
	draftFile *draftFile
}

// note is a sentence shown above the text, until the next key unless it stays.
type note struct {
	text  string
	level level
	stays bool
}

type level uint8

const (
	infoLevel level = iota
	warnLevel
	errorLevel
)

func newDraft(topic *room.Topic) *draft {
	d := &draft{topic: topic, begun: time.Now(), draftFile: &draftFile{}}
	d.buffer = newBuffer()
	d.resize(80)
	d.recalled.version = -1
	return d
}

func idOf(topic *room.Topic) string {
	if topic == nil {
		return ""
	}
	return topic.ID()
}

func (m *Model) fail(err error) { m.note = note{text: m.tr.Error(err), level: errorLevel} }

// Open shows the draft of a topic. With nil, the first post makes a topic.
func (m *Model) Open(topic *room.Topic) tea.Cmd {
	id := idOf(topic)
	if m.drafts[id] == m.draft {
		return nil
	}
	m.popup, m.mention, m.dismissed = nil, nil, nil
	left := m.draft
	switch {
	case m.drafts[id] != nil:
		m.draft = m.drafts[id]
	case left.topic == nil && topic != nil && left.isFor(topic):
		m.adopt(left, topic)
	default:
		m.draft = newDraft(topic)
	}
	d := m.draft
	m.drafts[id], d.begun = d, time.Now()
	if topic != nil {
		d.opened = topic.End()
	}
	return tea.Batch(m.saveSoon(left), m.load(d))
}

// isFor reports whether a topic was made while this was being written without one.
func (d *draft) isFor(topic *room.Topic) bool {
	written := !d.empty() || len(d.files) > 0 || len(d.outbox) > 0
	return written && !topic.Info().Created.Before(d.begun.Truncate(time.Millisecond))
}

// Refresh takes over what the person has written at another terminal, unless
// they are writing here too. Call it when the session's screens have changed.
func (m *Model) Refresh() tea.Cmd {
	d := m.draft
	if saves, elsewhere := m.session.DraftSaves(idOf(d.topic)); saves == d.saves || !elsewhere || m.waits > 0 {
		return nil
	}
	return m.load(d)
}

// adopt gives the draft that had no topic to the one made for it.
func (m *Model) adopt(d *draft, topic *room.Topic) {
	if m.drafts[""] == d {
		delete(m.drafts, "")
		d.version++
	}
	d.topic, m.drafts[topic.ID()] = topic, d
}

// load reads the saved draft, which the same person may have changed at
// another terminal.
func (m *Model) load(d *draft) tea.Cmd {
	d.saves, _ = m.session.DraftSaves(idOf(d.topic))
	d.sent, d.recalled.version = nil, -1
	if d.topic != nil {
		d.sentSince = d.topic.End()
	}
	topic, version, current := d.topic, d.version, d.saved == d.version && len(d.outbox) == 0
	return m.wait(func() func() {
		saved, written, err := d.draftFile.read(m.session, idOf(topic))
		return func() {
			switch {
			case err != nil:
				d.note = note{text: m.tr.Error(err), level: errorLevel}
			case current && written == version && d.version == version:
				d.files = saved.Attachments
				if saved.Text != d.source() {
					d.replace(saved.Text)
					d.draftFile.setVersion(d.version)
					d.saved = d.version
				}
			}
		}
	})
}

// snapshot returns what to save. A post counts as a draft until the room has
// it.
func (d *draft) snapshot() people.Draft {
	var texts, files []string
	for _, p := range d.outbox {
		texts, files = append(texts, p.text), append(files, p.files...)
	}
	if text := d.source(); text != "" {
		texts = append(texts, text)
	}
	return people.Draft{Text: strings.Join(texts, "\n"), Attachments: append(files, d.files...)}
}

func (m *Model) saveSoon(d *draft) tea.Cmd {
	if d.saved == d.version || d.saving {
		return nil
	}
	d.saving = true
	return tea.Tick(saveEvery, func(time.Time) tea.Msg {
		return done(func() tea.Cmd {
			d.saving = false
			return m.save(d)
		})
	})
}

func (m *Model) save(d *draft) tea.Cmd {
	id, version, snapshot := idOf(d.topic), d.version, d.snapshot()
	d.saved = version
	return func() tea.Msg {
		err := d.draftFile.write(m.session, id, version, snapshot)
		if err == nil {
			return nil
		}
		return done(func() tea.Cmd {
			d.note = note{text: m.tr.Error(i18n.Errorf("The draft could not be saved: %w", err)), level: errorLevel}
			return nil
		})
	}
}

// Flush sends what was sent with Enter and saves every draft, and returns
// when that is done. It is for a screen that is about to end.
func (m *Model) Flush() {
	for _, d := range m.drafts {
		for len(d.outbox) > 0 {
			d.outbox[0].deliver(m.session)
			m.finishSend(d)
		}
		_ = d.draftFile.write(m.session, idOf(d.topic), d.version, d.snapshot()) // nobody is left to tell
	}
}

// draftFile orders the saves of one draft, which run as separate commands.
type draftFile struct {
	mu      sync.Mutex
	version int
	// savedWithoutTopic says that the draft may be saved under no topic. That copy is
	// removed once it has one.
	savedWithoutTopic bool
}

func (k *draftFile) read(s *actions.Session, topicID string) (people.Draft, int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.savedWithoutTopic = k.savedWithoutTopic || topicID == ""
	saved, err := s.Draft(topicID)
	return saved, k.version, err
}

// setVersion records that what is on disk is this version.
func (k *draftFile) setVersion(version int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.version = version
}

func (k *draftFile) write(s *actions.Session, topicID string, version int, d people.Draft) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if version <= k.version {
		return nil
	}
	if err := s.SaveDraft(topicID, d); err != nil {
		return err
	}
	k.version = version
	if k.savedWithoutTopic && topicID != "" {
		k.savedWithoutTopic = false
		return s.SaveDraft("", people.Draft{})
	}
	return nil
}
