package panel

import (
	"slices"
	"strings"

	"pullcept/internal/event"
	"pullcept/internal/inbox"
	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// Question returns what is on the card, if that is a question.
func (c *Card) Question() (inbox.Item, bool) { return c.question(c.shown) }

func (c *Card) question(id string) (inbox.Item, bool) {
	if i := slices.IndexFunc(c.questions, func(q inbox.Item) bool { return q.ID == id }); i >= 0 {
		return c.questions[i], true
	}
	return inbox.Item{}, false
}

// questionRows returns a question, and below it each option after its key. Only an
// option's key stands at the margin, so the text cannot pass for one.
func questionRows(l *look.Look, q inbox.Item, width int) (rows []theme.Line) {
	add := func(key string, text theme.Span) {
		margin := min(max(theme.Width(key), 1)+1, max(width-2, 0))
		for _, row := range theme.Wrap(seats.SpellOut(text.Text), width-margin) {
			lead := key + strings.Repeat(" ", max(margin-theme.Width(key), 0))
			rows, key = append(rows, theme.Line{{Text: lead, Style: l.Key}, {Text: row, Style: text.Style}}), ""
		}
	}
	add("", theme.Span{Text: q.Text.In(event.Reader{}), Style: l.Title})
	for i, option := range q.Options {
		add(l.Keys.Label(keys.Option(i+1)), theme.Span{Text: option, Style: l.Text})
	}
	return rows
}

// questionHints returns the keys that answer a question.
func questionHints(l *look.Look, q inbox.Item) []look.Hint {
	hints := []look.Hint{l.Hint(keys.WriteAnswer), l.Hint(keys.DismissQuestion)}
	if n := len(q.Options); n > 0 {
		span := slices.Compact([]string{l.Keys.Label(keys.Option(1)), l.Keys.Label(keys.Option(n))})
		hints = slices.Insert(hints, 0, look.Hint{Key: strings.Join(span, "-"), Text: l.Tr.T("choose")})
	}
	return hints
}
