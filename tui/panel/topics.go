package panel

import (
	"cmp"
	"fmt"
	"path/filepath"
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
	// namesakes counts the listed projects by the name of their folder.
	namesakes map[string]int
}

// NewTopics returns an empty list.
func NewTopics(l *look.Look) *Topics { return &Topics{list: list{look: l}} }

// Set replaces the topics, which come newest first. Pinned ones are listed
// first and archived ones last, and those between are grouped by project.
func (t *Topics) Set(topics []Topic) {
	t.all = topics
	t.rows = slices.DeleteFunc(slices.Clone(topics), func(r Topic) bool {
		return r.Archived && !t.archived && !r.Open && !r.Waiting
	})
	rank := map[string]int{} // the project with the newest topic comes first
	t.namesakes = map[string]int{}
	for _, r := range t.rows {
		if _, ranked := rank[group(r)]; !ranked && section(r) == recentSection {
			rank[r.Dir] = len(rank)
			t.namesakes[filepath.Base(r.Dir)]++
		}
	}
	slices.SortStableFunc(t.rows, func(a, b Topic) int {
		return cmp.Or(cmp.Compare(section(a), section(b)), cmp.Compare(rank[group(a)], rank[group(b)]))
	})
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

// group returns the folder of the project that a topic is listed under.
func group(t Topic) string {
	if section(t) != recentSection {
		return ""
	}
	return t.Dir
}

// heading returns what stands above the first topic of a group.
func (t *Topics) heading(first Topic) string {
	tr, name := t.look.Tr, filepath.Base(first.Dir)
	switch {
	case section(first) == pinnedSection:
		return tr.T("Pinned")
	case section(first) == archivedSection:
		return tr.T("Archived")
	case first.Dir == "" && len(t.namesakes) > 1:
		return tr.T("No project")
	case first.Dir == "":
		return tr.T("Recent")
	case t.namesakes[name] > 1:
		name = filepath.Join(filepath.Base(filepath.Dir(first.Dir)), name)
	}
	return room.OneLine(name)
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
	// Only rows near the view are formatted, so a long list costs no more than a short one.
	near := func(i, line int) bool {
		return max(line-t.top, t.top-line) <= area.Dy() || (t.showSelected && t.nearSelected(i, area.Dy()))
	}
	entries := make([]entry, 0, len(t.rows))
	for i, r := range t.rows {
		var previous Topic // a plain topic, which needs no heading at the top
		if i > 0 {
			previous = t.rows[i-1]
		}
		if section(r) != section(previous) || group(r) != group(previous) {
			entries = append(entries, entry{lines: []theme.Line{{{Text: " " + t.heading(r), Style: l.Faint}}}})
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
