package composer

import (
	"fmt"
	"path/filepath"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/tui/internal/scroll"
	"pullcept/tui/keys"
	"pullcept/tui/markdown"
	"pullcept/tui/syntax"
	"pullcept/tui/theme"
)

const (
	frame       = 2 // rows
	margins     = 4 // columns: the frame and a space on each side
	maxNoteRows = 3
	maxChipRows = 2
	maxChip     = 28 // cells of a file's name
	// Addressees are looked for at each key only in a draft of at most this
	// many bytes.
	maxPreview = 8 << 10

	popupRows, popupWidth, mentionWidth = 12, 80, 36
)

// drawn is where things were last drawn, for the mouse and the pickers.
type drawn struct {
	text   uv.Rectangle
	chips  []uv.Rectangle
	cursor uv.Position
	// The addressees of one version of one draft.
	of      *draft
	version int
	to      []string
	// The language detected last, and from what.
	sample, detected string
}

// Height returns the rows that the composer wants at a width, its frame
// included, and at most limit.
func (m *Model) Height(width, limit int) int {
	m.resize(width - margins)
	extra := len(m.noteRows(width-margins)) + len(m.chipRows(width-margins))
	return min(frame+extra+m.rows(limit), limit)
}

func (m *Model) noteRows(width int) []theme.Line {
	if m.note.text == "" {
		return nil
	}
	style := [...]uv.Style{infoLevel: m.theme.Muted, warnLevel: m.theme.Warn, errorLevel: m.theme.Bad}[m.note.level]
	rows := theme.Line{{Text: m.note.text, Style: style}}.Wrap(width)
	return rows[:min(len(rows), maxNoteRows)]
}

// chipRows lays the attachments out, a span each.
func (m *Model) chipRows(width int) []theme.Line {
	var rows []theme.Line
	used := width
	for i, path := range m.files {
		chip := theme.Span{Text: " " + theme.Truncate(filepath.Base(path), min(maxChip, width-9)) + " × ", Style: m.theme.Chip}
		more := fmt.Sprintf("+%d", len(m.files)-i)
		if need := theme.Width(chip.Text) + 1; used+need+len(more) <= width {
			used += need
		} else if len(rows) < maxChipRows {
			rows, used = append(rows, nil), need
		} else {
			rows[len(rows)-1] = append(rows[len(rows)-1], theme.Span{Text: more, Style: m.theme.Muted})
			break
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], chip)
	}
	return rows
}

// Draw draws the composer in its frame, and returns where the terminal's
// cursor belongs, so that an input method composes at the caret.
func (m *Model) Draw(scr uv.Screen, area uv.Rectangle, focused bool) (cursor uv.Position, ok bool) {
	border := m.theme.Border
	if focused {
		border = m.theme.Focus
	}
	in := area // without a frame when there is no room for one
	if area.Dy() > frame {
		in = theme.Box(scr, area, m.title(), border)
	}
	if in.Dx() < margins || in.Empty() {
		return area.Min, false
	}
	in.Min.X, in.Max.X = area.Min.X+margins/2, area.Max.X-margins/2
	m.resize(in.Dx())
	in = m.drawExtras(scr, in, area)
	m.drawn.text = in
	if !m.session.Can(actions.Post) {
		m.placeholder(scr, in, m.tr.T("You are watching, and cannot post."))
		return in.Min, false
	}
	m.drawText(scr, in)
	if m.empty() {
		m.placeholder(scr, in, m.tr.T("Write to everyone, or @ someone"), m.tr.T("``` opens a code block"))
	}
	if label := m.status(in.Dy()); label != "" && focused && area.Dy() > frame && theme.Width(label)+6 <= area.Dx() {
		theme.Put(scr, area.Max.X-4-theme.Width(label), area.Max.Y-1, area.Max.X, " "+label+" ", m.theme.Muted)
	}
	return m.drawn.cursor, focused
}

// drawExtras draws the note and the chips, and returns what is left for the
// text, which keeps at least a row.
func (m *Model) drawExtras(scr uv.Screen, in, area uv.Rectangle) uv.Rectangle {
	for i, row := range m.noteRows(in.Dx()) {
		if in.Dy() > 1 {
			row.Draw(scr, in.Min.X, in.Min.Y, in.Max.X)
			in.Min.Y++
		} else if i == 0 && area.Dy() > frame {
			row.Draw(scr, in.Min.X, area.Min.Y, in.Max.X)
		}
	}
	m.drawn.chips = m.drawn.chips[:0]
	for _, row := range m.chipRows(in.Dx()) {
		if in.Dy() <= 1 {
			break
		}
		x := in.Min.X
		for _, chip := range row {
			end := theme.Line{chip}.Draw(scr, x, in.Min.Y, in.Max.X)
			if strings.HasSuffix(chip.Text, " × ") {
				m.drawn.chips = append(m.drawn.chips, uv.Rect(x, in.Min.Y, end-x, 1))
			}
			x = end + 1
		}
		in.Min.Y++
	}
	return in
}

// placeholder shows as many of the parts as fit.
func (m *Model) placeholder(scr uv.Screen, in uv.Rectangle, parts ...string) {
	text := strings.Join(parts, " · ")
	if theme.Width(text) > in.Dx() {
		text = theme.Truncate(parts[0], in.Dx())
	}
	theme.Put(scr, in.Min.X, in.Min.Y, in.Max.X, text, m.theme.Faint)
}

// title names whom the draft addresses.
func (m *Model) title() string {
	if d := &m.drawn; d.of != m.draft || d.version != m.version {
		d.of, d.version, d.to = m.draft, m.version, nil
		if text := m.text(0, len(m.lines), maxPreview); len(text) <= maxPreview && strings.ContainsAny(text, "@＠") {
			d.to = m.session.Addressees(m.topic, m.source())
		}
	}
	if len(m.drawn.to) == 0 {
		return ""
	}
	return "→ " + strings.Join(m.drawn.to, ", ")
}

// status is the label at the foot of the frame.
func (m *Model) status(height int) string {
	switch {
	case len(m.outbox) > 0 && len(m.outbox[0].files) > 0:
		return m.tr.T("sending…")
	case m.rows(height+1) > height && len(m.lines) > 1:
		return m.tr.T("line %d of %d", m.caret.row+1, len(m.lines))
	case m.line().kind == code:
		return m.tr.T("%s leaves the block", m.keys.Label(keys.CaretDown))
	}
	return ""
}

func (m *Model) drawText(scr uv.Screen, in uv.Rectangle) {
	m.scroll(in.Dy())
	caret, x := m.caretViewRow()
	var block blockView
	at, end := m.top, in.Min.Y+m.rows(in.Dy())
	for y := in.Min.Y; y < end; y++ {
		if at == caret {
			m.drawn.cursor = uv.Pos(in.Min.X+x, y)
		}
		w := m.wrap(at.Item)
		from, to := w.bounds(at.Row)
		if m.is(at.Item, prose) {
			text := w.text[from:to]
			theme.Line{{Text: text}}.Restyle(markdown.Mentions(text, m.drawn.to), func(s *theme.Span) { s.Style = m.theme.Key }).
				Draw(scr, in.Min.X, y, in.Max.X)
		} else {
			theme.Fill(scr, uv.Rect(in.Min.X, y, in.Dx(), 1), m.theme.Code)
			edge := theme.Line{{Text: "▏", Style: m.theme.Faint}}
			append(edge, m.codeRow(&block, at.Item, from, to)...).DrawOn(scr, in.Min.X, y, in.Max.X, m.theme.Code)
		}
		at = m.step(at, 1)
	}
}

// blockView is the code block being drawn, and its chunk in view.
type blockView struct {
	head, end int
	lang      string
	first     int
	chunk     []theme.Line
}

func (m *Model) codeRow(b *blockView, row, from, to int) theme.Line {
	if row >= b.end {
		*b = blockView{}
		b.head, b.end = m.block(row)
		b.lang = m.lines[b.head].text
		if b.lang == "" {
			b.lang = m.detect(m.text(b.head+1, b.end, syntax.SampleBytes))
		}
	}
	if row == b.head {
		return m.fenceRow(row, b.lang)
	}
	i := row - b.head - 1
	if i < b.first || i >= b.first+len(b.chunk) {
		b.first, b.chunk = m.syntax.Chunk(b.lang, b.end-b.head-1, func(i int) string { return m.lines[b.head+1+i].text }, i)
	}
	return b.chunk[i-b.first].Slice(from, to)
}

func (m *Model) detect(sample string) string {
	if d := &m.drawn; d.sample != sample {
		d.sample, d.detected = sample, syntax.Detect(sample)
	}
	return m.drawn.detected
}

func (m *Model) fenceRow(row int, lang string) theme.Line {
	t, choose := m.theme, m.tr.T("%s chooses the language", m.keys.Label(keys.ChooseLanguage))
	switch written := m.lines[row].text; {
	case m.caret.row == row:
		return theme.Line{{Text: written, Style: t.Accent}, {Text: "  " + m.tr.T("a language and Enter, or just the code"), Style: t.Faint}}
	case written != "":
		return theme.Line{{Text: written, Style: t.Accent}}
	case lang != "":
		return theme.Line{{Text: m.tr.T("%s (detected)", lang), Style: t.Muted}, {Text: "  " + choose, Style: t.Faint}}
	}
	return theme.Line{{Text: choose, Style: t.Faint}}
}

// DrawPopup draws an open picker at the foot of the area above the composer.
// If the picker has a query of its own, the cursor belongs there.
func (m *Model) DrawPopup(scr uv.Screen, above uv.Rectangle) (cursor uv.Position, ok bool) {
	rows := min(popupRows, above.Dy())
	switch {
	case m.popup != nil:
		// A fixed height keeps the query still while the list narrows.
		return m.popup.Draw(scr, uv.Rect(above.Min.X, above.Max.Y-rows, min(max(popupWidth, above.Dx()*2/3), above.Dx()), rows)), true
	case m.mention != nil:
		width, height := min(mentionWidth, above.Dx()), m.mention.Height(rows)
		if above.Dx() < width+width/2 {
			width = above.Dx() // a sliver of the transcript beside it would be noise
		}
		x := max(min(m.drawn.cursor.X-theme.Width(m.mention.Query())-margins, above.Max.X-width), above.Min.X)
		m.mention.Draw(scr, uv.Rect(x, above.Max.Y-height, width, height))
	}
	return uv.Position{}, false
}

func (m *Model) click(p uv.Position) {
	for i, chip := range m.drawn.chips {
		if p.In(chip) && p.X >= chip.Max.X-len(" x ") && i < len(m.files) {
			m.detach(i)
		}
	}
	if in := m.drawn.text; p.In(in) {
		m.scroll(in.Dy())
		at := m.step(m.top, p.Y-in.Min.Y)
		if m.is(at.Item, fence) {
			at = scroll.Position{Item: at.Item + 1}
		}
		m.seek(at, p.X-in.Min.X)
	}
}
