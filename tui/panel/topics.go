package panel

import (
	"cmp"
	"fmt"
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/room"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// Topic is a row of the list of topics.
type Topic struct {
	room.Info
	Open    bool // this terminal shows it
	Unread  bool
	Seats   int // running
	Waiting bool
}

// Topics is the list of topics.
type Topics struct {
	list
	all      []Topic
	rows     []Topic
	archived bool
}

// NewTopics returns an empty list.
func NewTopics(l *look.Look) *Topics { return &Topics{list: list{look: l}} }

// Set replaces the topics, which come newest first. Pinned ones are listed
// before the others, and archived ones last.
func (t *Topics) Set(topics []Topic) {
	t.all = topics
	t.rows = slices.DeleteFunc(slices.Clone(topics), func(r Topic) bool {
		return r.Archived && !t.archived && !r.Open && !r.Waiting
	})
	slices.SortStableFunc(t.rows, func(a, b Topic) int { return cmp.Compare(section(a), section(b)) })
	ids := make([]string, len(t.rows))
	for i, r := range t.rows {
		ids[i] = r.ID
	}
	t.setKeys(ids)
}

const (
	pinnedSection = iota
	recentSection
	archivedSection
)

func section(t Topic) int {
	switch {
	case t.Archived:
		return archivedSection
	case t.Pinned:
		return pinnedSection
	}
	return recentSection
}

// Rows returns the topics in the order shown.
func (t *Topics) Rows() []Topic { return t.rows }

// ToggleArchived shows or hides the archived topics.
func (t *Topics) ToggleArchived() {
	t.archived = !t.archived
	t.Set(t.all)
}

// Selected returns the selected topic, if there is any.
func (t *Topics) Selected() (Topic, bool) {
	if i := slices.Index(t.keys, t.selected); i >= 0 {
		return t.rows[i], true
	}
	return Topic{}, false
}

// Title returns what to call a topic, which may have no title yet.
func Title(l *look.Look, info room.Info) string {
	return cmp.Or(info.Title, l.Tr.T("New topic"))
}

// Draw draws the list.
func (t *Topics) Draw(scr uv.Screen, area uv.Rectangle, focused bool) {
	l := t.look
	headings := [...]string{l.Tr.T("Pinned"), l.Tr.T("Recent"), l.Tr.T("Archived")}
	// Only rows near the view are formatted, so a long list costs no more than a short one.
	near := func(i, line int) bool {
		return max(line-t.top, t.top-line) <= area.Dy() || (t.showSelected && t.nearSelected(i, area.Dy()))
	}
	entries := make([]entry, 0, len(t.rows)+len(headings))
	for i, r := range t.rows {
		previous := recentSection // which needs no heading at the top
		if i > 0 {
			previous = section(t.rows[i-1])
		}
		if section(r) != previous {
			entries = append(entries, entry{lines: []theme.Line{{{Text: " " + headings[section(r)], Style: l.Faint}}}})
		}
		lines := make([]theme.Line, 1)
		if near(i, len(entries)) {
			lines[0] = t.line(r, area.Dx()-1)
		}
		entries = append(entries, entry{r.ID, lines})
	}
	if hidden := len(t.all) - len(t.rows); hidden > 0 {
		entries = append(entries, entry{lines: []theme.Line{{{Text: "  " + l.Tr.T("%d archived", hidden), Style: l.Faint}}}})
	}
	t.draw(scr, area, l.Tr.T("Topics"), entries, focused)
}

func (t *Topics) nearSelected(i, reach int) bool {
	return slices.Contains(t.keys[max(i-reach, 0):min(i+reach+1, len(t.keys))], t.selected)
}

func (t *Topics) line(r Topic, width int) theme.Line {
	l := t.look
	lead, style := theme.Span{Text: "  "}, l.Muted
	switch {
	case r.Open:
		lead, style = theme.Span{Text: "▌ ", Style: l.Accent}, theme.Bold(l.Accent)
	case r.Unread:
		lead, style = theme.Span{Text: "• ", Style: l.Accent}, l.Title
	case r.Archived:
		style = l.Faint
	}
	var marks theme.Line
	if r.Waiting {
		marks = append(marks, theme.Span{Text: "!", Style: theme.Bold(l.Warn)})
	}
	if r.Seats > 0 {
		marks = append(marks, theme.Span{Text: fmt.Sprintf(" ●%d", r.Seats), Style: l.Good})
	}
	return look.Spread(theme.Line{lead, {Text: Title(l, r.Info), Style: style}}, marks, width)
}
