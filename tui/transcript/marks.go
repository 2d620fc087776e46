package transcript

import (
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/tui/theme"
)

// marks says where the person's own post in block i is on its way to each
// seat, and which of its addressees are not there.
func (m *Model) marks(i int) []theme.Line {
	p, t := m.blocks[i].Post, m.theme
	by := map[seats.Mark][]string{}
	var absent, unread []string
	if p.Pos >= m.opened { // an older post may well have been read by someone who has left since
		absent = slices.Clone(p.To)
	}
	here := func(name string) {
		absent = slices.DeleteFunc(absent, func(to string) bool { return strings.EqualFold(to, name) })
	}
	for _, seat := range m.session.Seats() {
		status := seat.Status()
		if status.Topic != m.topic.ID() {
			continue
		}
		mark, ended := seat.Mark(p), status.State == seats.Exited
		if mark == seats.Waiting && status.Held == seats.HeldMention { // as its account asks, so no warning
			unread = append(unread, status.Name)
		} else if mark != seats.NotOwed || !ended && p.Addresses(status.Name) {
			by[mark] = append(by[mark], status.Name)
		}
		if !ended || mark >= seats.Typed {
			here(status.Name)
		}
	}
	if len(absent) > 0 {
		for _, who := range m.topic.Roster() {
			here(who.Name)
		}
		// Whoever has spoken since has caught up.
		for _, later := range m.blocks[i+1:] {
			here(later.Speaker)
		}
	}
	var phrases []theme.Line
	add := func(names []string, sign string, style uv.Style, text string) {
		if len(names) > 0 {
			phrases = append(phrases, theme.Line{{Text: sign + " " + text, Style: style}})
		}
	}
	list := func(names []string) string { return strings.Join(names, ", ") }
	received, typed, waiting, late := by[seats.Received], by[seats.Typed], by[seats.Waiting], by[seats.NotOwed]
	add(received, "✓", t.Muted, m.tr.T("received: %s", list(received)))
	add(typed, "✓", t.Muted, m.tr.T("typed: %s", list(typed)))
	add(by[seats.ByFallback], "✓", t.Warn, m.tr.T("received as another session's message: %s", list(by[seats.ByFallback])))
	add(waiting, "○", t.Warn, m.tr.T("waiting: %s", list(waiting)))
	add(unread, "○", t.Muted, m.tr.T("unread: %s", list(unread)))
	add(late, "!", t.Muted, m.tr.N(len(late), "%s was not here", "%s were not here", list(late)))
	add(absent, "!", t.Warn, m.tr.N(len(absent), "%s is not here", "%s are not here", list(absent)))
	return theme.Flow(phrases, m.textWidth())
}
