package transcript

import (
	"context"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/textmatch"
	"pullcept/room"
	"pullcept/tui/keys"
	"pullcept/tui/picker"
	"pullcept/tui/theme"
)

const (
	// maxHits is how many of the newest hits are listed.
	maxHits = 200
	// leadBytes is how much of a post is listed before the hit.
	leadBytes = 24
)

// search is the open search, or what is left of the last one.
type search struct {
	picker      *picker.Model
	all         bool
	running     bool
	chooseFirst bool // Enter came before the hits did
	cancel      context.CancelFunc

	query   textmatch.Query // lights the text up; nil when there is none
	hits    []room.Hit
	current int
	waiting *room.Hit // in a topic that the screen was asked to open
}

func (s *search) close() {
	if s.cancel != nil {
		s.cancel()
	}
	s.picker, s.running, s.chooseFirst = nil, false, false
}

func (s *search) forget() {
	s.close()
	*s = search{}
}

func (s *search) highlight(line theme.Line, t *theme.Theme) theme.Line {
	if s.query == nil {
		return line
	}
	return line.Restyle(s.query.Ranges(line.String()), func(span *theme.Span) { span.Style = t.Match })
}

// openSearch opens a search of this topic or of all. It looks as the person types.
func (m *Model) openSearch(all bool) tea.Cmd {
	s := &m.search
	if s.picker == nil {
		s.picker = picker.New(m.theme, "", nil)
		s.picker.Keys = m.keys
		s.picker.Filter = func(string) string { return "" }
		s.picker.Mark = func(label string) [][]int { return s.query.Ranges(label) }
	}
	other := m.keys.Label(keys.PickComplete)
	s.all, s.picker.Title, s.picker.Placeholder = all, m.tr.T("Search this topic"), m.tr.T("%s searches all topics", other)
	if all {
		s.picker.Title, s.picker.Placeholder = m.tr.T("Search all topics"), m.tr.T("%s searches this topic", other)
	}
	return m.look()
}

// look starts a search for the query, and stops the one before.
func (m *Model) look() tea.Cmd {
	s := &m.search
	if s.cancel != nil {
		s.cancel()
	}
	query := strings.TrimSpace(s.picker.Query())
	s.chooseFirst = false
	if query == "" {
		s.query, s.hits, s.running, s.picker.Empty = nil, nil, false, ""
		s.picker.SetItems(nil)
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.query = textmatch.Parse(query)
	s.cancel, s.running, s.picker.Empty = cancel, true, m.tr.T("Searching…")
	topic, all := m.topic, s.all
	return func() tea.Msg {
		found, err := find(ctx, m.session, topic, all, query)
		return done(func() tea.Cmd {
			if ctx.Err() != nil {
				return nil
			}
			return m.list(found, err)
		})
	}
}

// find returns the newest hits, each with its content cut to the row that lists it.
func find(ctx context.Context, session *actions.Session, topic *room.Topic, all bool, text string) (hits []room.Hit, err error) {
	query := textmatch.Parse(text)
	keep := func(hit room.Hit) bool {
		hit.Post.Content = around(hit.Post.Content, query)
		hits = append(hits, hit)
		return len(hits) < maxHits
	}
	if all {
		err = session.Search(ctx, text, keep)
	} else if topic != nil {
		err = topic.Search(ctx, text, keep)
	}
	return hits, err
}

func (m *Model) list(found []room.Hit, err error) tea.Cmd {
	s := &m.search
	s.running, s.hits, s.picker.Empty = false, found, m.tr.T("No post has this text")
	if err != nil {
		s.picker.Empty = m.tr.Error(err)
	}
	items := make([]picker.Item, len(found))
	for i, h := range found {
		p := h.Post
		items[i] = picker.Item{
			Label: p.Content, Value: strconv.Itoa(i), Detail: hitTime(m.reader().In(p.Time())),
			Icon: theme.Span{Text: theme.Truncate(p.Speaker, 12), Style: theme.Bold(m.theme.Speaker(p.Speaker, p.Hue))},
		}
		if s.all {
			items[i].Detail = h.Topic.Title
		}
	}
	s.picker.SetItems(items)
	if s.chooseFirst {
		return m.searched(s.picker.Do(keys.PickChoose))
	}
	return nil
}

// around returns a row's worth of text, from a little before the hit.
func around(content string, query textmatch.Query) string {
	if found := query.Ranges(content); len(found) > 0 && found[0][0] > leadBytes {
		at := found[0][0]
		content = "…" + content[at-leadBytes:min(at+snippetBytes, len(content))]
	}
	return strings.Clone(snippet(room.Post{Content: content}))
}

func (m *Model) searched(result picker.Result) tea.Cmd {
	s := &m.search
	switch result {
	case picker.Typed:
		return m.look()
	case picker.Cancelled:
		s.forget()
		if m.following {
			return m.setRequest(LeaveMsg{})
		}
	case picker.Chosen:
		item, _ := s.picker.Selected()
		s.current, _ = strconv.Atoi(item.Value)
		s.close()
		return m.nextHit(0)
	case picker.Ignored, picker.Moved:
	}
	return nil
}

// nextHit goes to the hit that is so many further down the list.
func (m *Model) nextHit(by int) tea.Cmd {
	s := &m.search
	if s.current+by < 0 || s.current+by >= len(s.hits) {
		m.note = m.tr.T("No more hits")
		return nil
	}
	s.current += by
	h := s.hits[s.current]
	if m.topic == nil || h.Topic.ID != m.topic.ID() {
		s.waiting = &h
		return m.setRequest(JumpMsg{h.Topic.ID})
	}
	m.note = m.tr.T("hit %d of %d · %s older · %s newer", s.current+1, len(s.hits), m.keys.Label(keys.OlderHit), m.keys.Label(keys.NewerHit))
	m.goTo(h.Post.Start)
	return nil
}

// hitTime tells today's hits apart by their time, and older ones by their day.
func hitTime(t time.Time) string {
	if sameDay(t, time.Now().In(t.Location())) {
		return clock(t)
	}
	return t.Format(time.DateOnly)
}
