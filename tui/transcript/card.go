package transcript

import (
	"strings"

	"pullcept/internal/event"
	"pullcept/tui/markdown"
	"pullcept/tui/theme"
)

func (m *Model) reader() event.Reader { return event.Reader{Translator: m.tr, Zone: m.Zone} }

// card lays out an event's text, whose first line is its title, behind a bar in its tone.
func (m *Model) card(e *entry, text string, width int) []markdown.Row {
	t := m.theme
	bar := theme.Span{Text: "▌ ", Style: t.Accent}
	switch event.CardOf(e.Post, m.reader()).Tone {
	case event.Good:
		bar.Style = t.Good
	case event.Warning:
		bar.Style = t.Warn
	case event.Bad:
		bar.Style = t.Bad
	}
	width = max(width-theme.Width(bar.Text), 2)
	title, body, hasBody := strings.Cut(text, "\n")
	lines := theme.Line{{Text: title, Style: theme.Bold(bar.Style)}}.Wrap(width)
	last, stamp := &lines[len(lines)-1], theme.Span{Text: "  " + clock(e.when), Style: t.Muted}
	if last.Width()+len(stamp.Text) <= width { // on a row of its own it would part the title from the body
		*last = append(*last, stamp)
	}
	if hasBody {
		for _, row := range theme.WrapIndented(body, width) {
			lines = append(lines, theme.Line{{Text: row, Style: t.Text}})
		}
	}
	for i, line := range lines {
		lines[i] = append(theme.Line{bar}, line...)
	}
	return markdown.Plain(lines...)
}
