// Package picker is a list narrowed by typing, for choosing a participant, a
// language, a path or a command.
package picker

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/sahilm/fuzzy"

	"pullcept/internal/textmatch"
	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

// maxQuery bounds what a stray paste can put into the query, in bytes.
const maxQuery = 4096

// Item is one row.
type Item struct {
	Label  string     // shown, and matched against the query
	Also   string     // matched but not shown, such as other names
	Detail string     // shown dimly at the right
	Icon   theme.Span // shown before the label
	Value  string     // the caller's own
	Dim    bool       // the row is of second rank
	// KeepDetail has a long label make way for the detail in a narrow row too.
	KeepDetail bool
}

// Result says what a key did to the picker.
type Result int

// The results of [Model.Update].
const (
	Ignored   Result = iota // not a key of the picker's
	Moved                   // the selection changed
	Typed                   // the query changed
	Chosen                  // the person took [Model.Selected]
	Cancelled               // the person backed out
)

// Model is a picker.
type Model struct {
	Keys        *keys.Map // for Update; the defaults unless set
	Title       string    // in the frame
	Placeholder string    // in the empty query row
	Empty       string    // in place of the rows when none matches
	// Inline leaves the query row out: the caller types elsewhere and calls
	// SetQuery.
	Inline bool
	// Filter gives the part of the query that items are matched against; nil
	// means all of it.
	Filter func(query string) string
	// Mark gives the byte ranges to light up in a label, for a caller that
	// matches by itself.
	Mark func(label string) [][]int

	theme    *theme.Theme
	items    []Item
	query    string
	matches  fuzzy.Matches
	selected int
	top      int // the first row in view
	page     int // rows in view when last drawn
	listY    int // screen row of the first of them
}

// New returns a picker over items, which are shown in their order until
// something is typed.
func New(t *theme.Theme, title string, items []Item) *Model {
	m := &Model{Keys: keys.Default(), Title: title, theme: t, page: 1}
	m.SetItems(items)
	return m
}

// SetItems replaces the rows and keeps the query.
func (m *Model) SetItems(items []Item) {
	m.items = items
	m.match()
}

// SetQuery replaces the query.
func (m *Model) SetQuery(query string) {
	if query != m.query {
		m.query = query
		m.match()
	}
}

// Query returns what was typed.
func (m *Model) Query() string { return m.query }

// Len returns the number of rows that match.
func (m *Model) Len() int { return len(m.matches) }

// Selected returns the highlighted item, if any row matches.
func (m *Model) Selected() (Item, bool) {
	if len(m.matches) == 0 {
		return Item{}, false
	}
	return m.items[m.matches[m.selected].Index], true
}

func (m *Model) match() {
	m.selected, m.top = 0, 0
	query := m.query
	if m.Filter != nil {
		query = m.Filter(query)
	}
	if query == "" {
		m.matches = make(fuzzy.Matches, len(m.items))
		for i := range m.matches {
			m.matches[i].Index = i
		}
		return
	}
	query = textmatch.Normal(query)
	texts := make([]string, len(m.items))
	for i, item := range m.items {
		texts[i] = textmatch.Normal(theme.Clean(strings.TrimRight(item.Label+" "+item.Also, " ")))
	}
	m.matches = fuzzy.Find(query, texts)
	// What was typed in full comes first, whatever its score.
	for i, match := range m.matches {
		if strings.EqualFold(textmatch.Normal(m.items[match.Index].Label), query) {
			copy(m.matches[1:i+1], m.matches[:i])
			m.matches[0] = match
			break
		}
	}
}

// Update takes a key press, a paste, a turn of the wheel or a click.
func (m *Model) Update(msg tea.Msg) Result {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		return m.edit(m.query + theme.Clean(strings.TrimSpace(msg.Content)))
	case tea.MouseWheelMsg:
		if msg.Button == tea.MouseWheelUp {
			return m.move(-1)
		}
		return m.move(1)
	case tea.MouseClickMsg:
		if row := msg.Y - m.listY; row >= 0 && row < m.page && m.top+row < len(m.matches) {
			m.selected = m.top + row
			return Chosen
		}
	}
	return Ignored
}

// Do takes an action of the [keys.Picker] context.
func (m *Model) Do(action keys.Action) Result {
	switch action {
	case keys.PickCancel:
		return Cancelled
	case keys.PickChoose, keys.PickComplete:
		if len(m.matches) > 0 {
			return Chosen
		}
	case keys.PickUp:
		return m.move(-1)
	case keys.PickDown:
		return m.move(1)
	case keys.PickPageUp:
		return m.move(-min(m.page, m.selected))
	case keys.PickPageDown:
		return m.move(min(m.page, len(m.matches)-1-m.selected))
	}
	return Ignored
}

func (m *Model) press(key tea.KeyPressMsg) Result {
	if action, ok := m.Keys.Lookup(uv.Key(key), keys.Picker); ok {
		return m.Do(action)
	}
	switch key.String() {
	case "backspace", "ctrl+h":
		last := ""
		for g := range theme.Graphemes(m.query) {
			last = g
		}
		return m.edit(m.query[:max(strings.LastIndex(m.query, last), 0)])
	case "ctrl+w", "alt+backspace", "ctrl+backspace":
		const separators = ` /\`
		return m.edit(m.query[:strings.LastIndexAny(strings.TrimRight(m.query, separators), separators)+1])
	case "ctrl+u":
		return m.edit("")
	}
	if !keys.Types(uv.Key(key)) {
		return Ignored
	}
	return m.edit(m.query + theme.Clean(key.Text))
}

func (m *Model) edit(query string) Result {
	if m.Inline || len(query) > maxQuery {
		return Ignored
	}
	m.SetQuery(query)
	return Typed
}

// move wraps around at both ends.
func (m *Model) move(by int) Result {
	if n := len(m.matches); n > 0 {
		m.selected = ((m.selected+by)%n + n) % n
	}
	return Moved
}
