package transcript

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"pullcept/room"
	"pullcept/tui/keys"
	"pullcept/tui/markdown"
	"pullcept/tui/theme"
)

// A post longer than either of the first two limits is folded to the other
// two, so that one paste does not bury a topic, and drawing stays quick.
const (
	maxLines, maxBytes     = 300, 32 << 10
	shownLines, shownBytes = 30, 4 << 10
)

const (
	// From wideFrom columns on, text is indented to stand under the name.
	wideFrom                 = 48
	wideIndent, narrowIndent = 6, 2
	// maxText is as long as a line can be and still be read with ease.
	maxText = 140
	// Below spaciousFrom rows there is no blank one between speakers.
	spaciousFrom = 10
	// snippetBytes is enough of a post to fill one row.
	snippetBytes = 400
)

// blockRows are the rows of one block, from top to bottom.
type blockRows struct {
	head  []theme.Line // rules and blank rows, then the speaker if named is set
	named bool
	body  []markdown.Row
	foot  []theme.Line
}

func (r blockRows) len() int { return len(r.head) + len(r.body) + len(r.foot) }

func (m *Model) indent() int {
	if m.width >= wideFrom {
		return wideIndent
	}
	return narrowIndent
}

func (m *Model) textWidth() int { return max(min(m.width-m.indent()-1, maxText), 2) }

// rows lays out block i. Only the body is costly, and it is kept.
func (m *Model) rows(i int) blockRows {
	b, t := &m.blocks[i], m.theme
	var r blockRows
	spacious := m.height >= spaciousFrom
	if b.day {
		if spacious && i > 0 {
			r.head = append(r.head, nil)
		}
		r.head = append(r.head, m.rule(theme.Span{Text: m.date(b.when), Style: t.Muted}, theme.Span{Style: t.Faint}))
	}
	if b.firstNew {
		r.head = append(r.head, m.rule(theme.Span{Text: m.tr.T("new posts"), Style: t.Warn}, theme.Span{Style: t.Warn}))
	} else if spacious && !b.grouped {
		r.head = append(r.head, nil)
	}
	if b.folded != nil {
		text := "▸ " + m.tr.N(len(b.folded), "%d more notice", "%d more notices", len(b.folded))
		r.body = markdown.Plain(theme.Line{{Text: text, Style: t.Muted}, m.hint(b, m.tr.T("%s unfolds", m.keys.Label(keys.Unfold)))})
		return r
	}
	r.named = !b.grouped && !b.Notice() || b.Notice() && !fromApp(b.Post)
	if r.named {
		r.head = append(r.head, nil) // filled in by speaker when it is drawn
	}
	r.body = m.body(b.entry)
	if _, more := fold(b.Content); more && !b.whole {
		text := "▸ " + m.tr.T("the rest of this long post (%d KB)", max(len(b.Content)>>10, 1))
		r.foot = append(r.foot, theme.Line{{Text: text, Style: t.Accent}, m.hint(b, m.tr.T("%s unfolds", m.keys.Label(keys.Unfold)))})
	}
	if b.source {
		r.foot = append(r.foot, theme.Line{{Text: m.tr.T("shown as typed"), Style: t.Muted}, m.hint(b, m.tr.T("%s formats it again", m.keys.Label(keys.ShowSource)))})
	}
	for _, path := range b.Attachments {
		r.foot = append(r.foot, m.attachment(path))
	}
	if b.own(m.session.Account().ID) {
		r.foot = append(r.foot, m.marks(i)...)
	}
	if r.len() == len(r.head) {
		r.foot = []theme.Line{nil}
	}
	return r
}

func fromApp(p room.Post) bool { return p.FromApp || p.Role == room.RoleApp }

// hint is shown on the selected block alone.
func (m *Model) hint(b *block, text string) theme.Span {
	if b.Start != m.selected {
		return theme.Span{}
	}
	return theme.Span{Text: "  " + text, Style: m.theme.Muted}
}

// rule is a label in the middle of a line.
func (m *Model) rule(label, line theme.Span) theme.Line {
	label.Text = " " + label.Text + " "
	spare := max(m.width-2-theme.Width(label.Text), 0)
	left, right := line, line
	left.Text, right.Text = strings.Repeat("─", spare/2), strings.Repeat("─", spare-spare/2)
	return theme.Line{left, label, right}
}

func (m *Model) date(t time.Time) string {
	weekday := strings.Fields(m.tr.T("Sun Mon Tue Wed Thu Fri Sat"))[t.Weekday()]
	return m.tr.T("%[1]s, %[2]s", weekday, t.Format(m.tr.T("2 January 2006")))
}

func clock(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("15:04")
}

// fold returns the start of a long post, and whether that is not all.
func fold(content string) (shown string, more bool) {
	if len(content) <= maxBytes && strings.Count(content, "\n") < maxLines {
		return content, false
	}
	shown = strings.ToValidUTF8(content[:min(len(content), shownBytes)], "")
	lines := strings.SplitN(shown, "\n", shownLines+1)
	return strings.Join(lines[:min(len(lines), shownLines)], "\n"), true
}

// speaker is the row that names who wrote a block, when, and to whom.
func (m *Model) speaker(b *block) theme.Line {
	t := m.theme
	account, _ := m.session.Config().Account(b.Account)
	line := theme.Line{
		t.Badge(b.Speaker, account.Avatar, b.Hue),
		{Text: " " + theme.Truncate(b.Speaker, m.width/2), Style: theme.Bold(t.Speaker(b.Speaker, b.Hue))},
		{Text: "  " + clock(b.when), Style: t.Muted},
	}
	me, lead := m.session.Account(), "  → "
	for _, name := range b.To {
		style := t.Text
		if strings.EqualFold(name, me.Name) {
			style = theme.Bold(t.Warn)
		}
		line = append(line, theme.Span{Text: lead, Style: t.Muted}, theme.Span{Text: name, Style: style})
		lead = ", "
	}
	if b.seen != nil && (b.ambiguous && !b.own(me.ID) || b.Start == m.selected) {
		line = append(line, theme.Span{Text: "  " + m.tr.T("after %s: %s", b.seen.Speaker, snippet(b.seen.Post)), Style: t.Faint})
	}
	return line.Truncate(min(m.width-2, maxText))
}

// snippet is the start of a post as one line.
func snippet(p room.Post) string {
	text := room.OneLine(strings.ToValidUTF8(p.Content[:min(len(p.Content), snippetBytes)], ""))
	if len(p.Attachments) > 0 {
		return cmp.Or(text, filepath.Base(p.Attachments[0]))
	}
	return text
}

// attachment is a chip with the file's name. Copying the post gives its path.
func (m *Model) attachment(path string) theme.Line {
	name := theme.Truncate(filepath.Base(path), m.textWidth()-5)
	return theme.Line{{Text: " 📎 " + name + " ", Style: m.theme.Chip}}
}
