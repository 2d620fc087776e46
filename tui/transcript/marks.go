package transcript

import (
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/theme"
)

// marks says where the person's own post in block i is on its way to each
// seat, and which of its addressees are not there.
func (m *Model) marks(i int) []theme.Line {
	p, t := m.blocks[i].Post, m.theme
	absent := slices.Clone(p.To)
	here := func(name string) {
		absent = slices.DeleteFunc(absent, func(to string) bool { return strings.EqualFold(to, name) })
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
	var line theme.Line
	add := func(names []string, sign string, style uv.Style, text string) {
		if len(names) > 0 {
			line = append(line, theme.Span{Text: sign + " " + text + "  ", Style: style})
		}
	}
	list := func(names []string) string { return strings.Join(names, ", ") }
	add(absent, "!", t.Warn, m.tr.N(len(absent), "%s is not here", "%s are not here", list(absent)))
	if line == nil {
		return nil
	}
	return line.Wrap(m.textWidth())
}
