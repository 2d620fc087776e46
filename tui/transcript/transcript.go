// Package transcript shows the posts of a topic.
//
// It holds only the posts near the view, so a topic of any length opens and
// scrolls alike. A Model belongs to the goroutine of its screen and does no
// I/O there: the log is read in the commands that it returns.
package transcript

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/markdown"
	"pullcept/tui/picker"
	"pullcept/tui/theme"
)

// CopyMsg asks the screen to offer Text to the terminal's clipboard.
type CopyMsg struct{ Text string }

// JumpMsg asks the screen to open a topic, in which a hit is waiting to be shown.
type JumpMsg struct{ Topic string }

// QuoteMsg asks the screen to put Text into the composer and go there.
type QuoteMsg struct{ Text string }

// TaskMsg asks the screen to make a task of a post.
type TaskMsg struct{ Post room.Post }

// PinMsg asks the screen to pin a post, or to unpin it.
type PinMsg struct{ Post room.Post }

// LeaveMsg asks the screen to go back to the composer.
type LeaveMsg struct{}

// done is the result of a command, to be run on the screen's goroutine.
type done func() tea.Cmd

// none is no position.
const none room.Pos = -1

// Model is the transcript of one terminal.
type Model struct {
	// Zone is the reader's time zone. Nil means the host's.
	Zone *time.Location

	session  *actions.Session
	theme    *theme.Theme
	tr       i18n.Translator
	keys     *keys.Map
	markdown *markdown.Renderer
	redraw   func() // nil if all work is done while drawing
	request  tea.Msg

	*window
	width, height int
	focused       bool
	note          string // shown until the next key
	rowsAt        []room.Pos
	firstY        int // the screen row of rowsAt[0]

	search search
	codes  *picker.Model // which code block to copy
}

// New returns a transcript with no topic.
func New(session *actions.Session, t *theme.Theme, tr i18n.Translator) *Model {
	return &Model{
		session: session, theme: t, tr: tr, keys: keys.Default(), markdown: markdown.New(t),
		window: newWindow(nil), width: 80, height: 24,
	}
}

// Configure takes the person's language and keys, whenever they change.
func (m *Model) Configure(tr i18n.Translator, bindings *keys.Map) { m.tr, m.keys = tr, bindings }

// Request returns, once, what the last call asks of the screen, or nil. It is
// no command, because the very next key may already be meant for another part.
func (m *Model) Request() tea.Msg {
	request := m.request
	m.request = nil
	return request
}

// Open shows a topic at its end; nil is one that is not made yet.
func (m *Model) Open(topic *room.Topic) tea.Cmd {
	if topic != m.topic {
		m.window, m.codes, m.note = newWindow(topic), nil, ""
	}
	if hit := m.search.waiting; hit != nil && topic != nil && hit.Topic.ID == topic.ID() {
		m.search.waiting = nil
		m.goTo(hit.Post.Start)
	} else {
		m.search.forget()
	}
	return m.Refresh()
}

// MarkNew draws a line above the posts that lie past the person's read mark.
// Call it after Open.
func (m *Model) MarkNew(read room.Pos) {
	if m.topic != nil && read > 0 && read < m.topic.End() {
		m.divider = read
		m.arrange()
	}
}

// Seen returns the end of the newest post that has been drawn.
func (m *Model) Seen() room.Pos { return m.seen }

// Context says which bindings apply now.
func (m *Model) Context() keys.Context {
	if m.search.picker != nil || m.codes != nil {
		return keys.Picker
	}
	return keys.Transcript
}

// Follow goes to the newest post and stays with the end.
func (m *Model) Follow() tea.Cmd {
	m.follow()
	return m.Refresh()
}

// Answered follows the end after the room has answered the person's post. If
// it refused, a line marks the posts past floor as new, and the view starts at
// that line if they do not all fit.
func (m *Model) Answered(refused bool, floor room.Pos) tea.Cmd {
	m.divider = none
	if refused {
		m.divider = floor
	}
	m.arrange()
	m.follow()
	if refused && m.topic != nil && floor < m.topic.End() {
		m.search.forget()
		m.target = floor
	}
	return m.Refresh()
}

// Select selects the last post in view, unless one in view is selected.
func (m *Model) Select() {
	m.focused = true
	if first, last, ok := m.visible(); ok && !m.selectedWithin(first, last) {
		m.selected = m.blocks[last].Start
	}
}

// Update takes unbound keys, pastes, the mouse and the results of its commands.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case done:
		cmd = msg()
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		cmd = m.handleInput(msg)
	}
	return tea.Batch(cmd, m.Refresh())
}

func (m *Model) handleInput(msg tea.Msg) tea.Cmd {
	switch {
	case m.search.picker != nil:
		return m.searched(m.search.picker.Update(msg))
	case m.codes != nil:
		return m.pickedCode(m.codes.Update(msg))
	}
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		m.scroll(look.WheelRows(msg))
	case tea.MouseClickMsg:
		if y := msg.Y - m.firstY; y >= 0 && y < len(m.rowsAt) {
			m.selected = m.rowsAt[y]
		}
	}
	return nil
}

// Do takes a bound key.
func (m *Model) Do(action keys.Action) tea.Cmd {
	m.note = ""
	return tea.Batch(m.act(action), m.Refresh())
}

func (m *Model) act(action keys.Action) tea.Cmd {
	switch {
	case m.search.picker != nil && action == keys.PickComplete:
		return m.openSearch(!m.search.all)
	case m.search.picker != nil && action == keys.PickChoose && m.search.running:
		m.search.chooseFirst = true
		return nil
	case m.search.picker != nil:
		return m.searched(m.search.picker.Do(action))
	case m.codes != nil:
		return m.pickedCode(m.codes.Do(action))
	}
	switch action {
	case keys.PostUp, keys.PostDown:
		m.selectNext(action == keys.PostUp)
	case keys.PageUp:
		m.scroll(-max(m.height-2, 1))
	case keys.PageDown:
		m.scroll(max(m.height-2, 1))
	case keys.FirstPost:
		m.goTo(0)
	case keys.LastPost:
		m.follow()
	case keys.SearchTopic, keys.SearchAll:
		return m.openSearch(action == keys.SearchAll)
	case keys.OlderHit:
		return m.nextHit(1)
	case keys.NewerHit:
		return m.nextHit(-1)
	case keys.LeaveTranscript:
		m.search.forget()
		m.follow()
		return m.setRequest(LeaveMsg{})
	default:
		return m.actOnPost(action)
	}
	return nil
}

func (m *Model) setRequest(request tea.Msg) tea.Cmd {
	m.request = request
	return nil
}
