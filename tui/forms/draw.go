package forms

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

const (
	maxWidth    = 84
	maxHelpRows = 4
)

func wrap(text string, style uv.Style, width int) []theme.Line {
	var lines []theme.Line
	for _, part := range theme.Wrap(text, max(width, 1)) {
		lines = append(lines, theme.Line{{Text: part, Style: style}})
	}
	return lines
}

// body is a page's rows, laid out.
type body struct {
	lines  []theme.Line
	owners []*row // of each line
	// focusAt is where the cursor is, or else the first line of the focused row.
	focusAt   uv.Position
	hasCursor bool
}

// Draw draws the form in the middle of area, and returns where the cursor belongs.
func (f *Form) Draw(scr uv.Screen, area uv.Rectangle) (cursor uv.Position, ok bool) {
	p, t := f.page(), f.env.Theme
	width := min(area.Dx(), maxWidth) - 4
	if width < 8 || area.Dy() < 4 {
		return cursor, false
	}
	buttons := f.layOutButtons(p, width)
	help := f.layOutHelp(p, width, max((area.Dy()-2-len(buttons))*2/3, 1))
	if area.Dy() >= 16 {
		help = append([]theme.Line{nil}, help...)
	}
	spare := max(area.Dy()-2-len(buttons)-len(help), 1)
	b := f.layOut(p, width, spare)
	if len(b.lines) < spare { // there is room to set the buttons apart
		help = append(help, nil)
	}
	p.scrollToFocus(b, min(spare, len(b.lines)))

	height := min(p.height+len(help)+len(buttons)+2, area.Dy())
	box := uv.Rect(area.Min.X+(area.Dx()-width-4)/2, area.Min.Y+(area.Dy()-height)/2, width+4, height)
	theme.Box(scr, box, p.title, t.Focus)
	inside := uv.Rect(box.Min.X+2, box.Min.Y+1, width, height-2)
	f.drawEdge(scr, box, p.top > 0, p.top+p.height < len(b.lines))

	for _, r := range p.rows {
		r.at = uv.Rectangle{}
	}
	y := inside.Min.Y
	for i := p.top; i < p.top+p.height; i, y = i+1, y+1 {
		b.lines[i].Draw(scr, inside.Min.X, y, inside.Max.X)
		b.owners[i].at = b.owners[i].at.Union(uv.Rect(inside.Min.X, y, width, 1))
	}
	for _, line := range help {
		if y < inside.Max.Y-1 {
			line.Draw(scr, inside.Min.X, y, inside.Max.X)
			y++
		}
	}
	for _, line := range buttons {
		if y < inside.Max.Y {
			f.drawButtons(scr, line, uv.Rect(inside.Min.X, y, width, 1))
			y++
		}
	}
	cursor = inside.Min.Add(uv.Pos(min(b.focusAt.X, width-1), b.focusAt.Y-p.top))
	return cursor, b.hasCursor && b.focusAt.Y >= p.top && b.focusAt.Y < p.top+p.height
}

// scrollToFocus chooses the lines to show.
func (p *page) scrollToFocus(b body, height int) {
	if p.follow && p.focus.field != nil {
		p.top = min(max(p.top, b.focusAt.Y-height+1), b.focusAt.Y)
		if p.focus == p.focusable()[0] && b.focusAt.Y < height {
			p.top = 0
		}
	}
	if p.atEnd {
		p.top = len(b.lines)
	}
	p.height, p.top = height, max(min(p.top, len(b.lines)-height), 0)
}

func (f *Form) layOut(p *page, width, spare int) body {
	labelWidth := 0
	for _, r := range p.rows {
		if r.label != "" {
			labelWidth = min(max(labelWidth, theme.Width(r.label)+4), width*3/5)
		}
	}
	var b body
	for _, r := range p.rows {
		if !r.visible() {
			continue
		}
		indent := labelWidth
		if r.label == "" {
			indent = 0
		}
		var lines []theme.Line
		if r.field == nil {
			lines = r.text(width - indent)
		} else {
			room := spare
			if indent == 0 { // a field with no label has the rest of the page
				room -= len(b.lines)
			}
			view := r.field.view(width-indent, room)
			lines = f.fieldLines(view, width-indent, r == p.focus)
			if r == p.focus {
				b.focusAt, b.hasCursor = cursorIn(view)
				b.focusAt = b.focusAt.Add(uv.Pos(indent, len(b.lines)))
			}
		}
		for i, line := range lines {
			b.lines, b.owners = append(b.lines, append(f.label(r, i == 0, r == p.focus, indent), line...)), append(b.owners, r)
		}
	}
	return b
}

func pad(text string, width int) string {
	text = theme.Truncate(text, width)
	return text + strings.Repeat(" ", max(width-theme.Width(text), 0))
}

// label marks the focus with a sign too, for a terminal with no colours.
func (f *Form) label(r *row, first, focused bool, width int) theme.Line {
	span := theme.Span{Text: "  " + r.label, Style: f.env.Theme.Muted}
	switch {
	case width == 0:
		return nil
	case !first:
		span.Text = ""
	case focused:
		span = theme.Span{Text: "▸ " + r.label, Style: theme.Bold(f.env.Theme.Accent)}
	}
	span.Text = pad(span.Text, width-1) + " "
	return theme.Line{span}
}

func (f *Form) fieldLines(view string, width int, focused bool) []theme.Line {
	style := f.env.Theme.Text
	if focused {
		style = theme.Over(style, f.env.Theme.Code)
	}
	var lines []theme.Line
	for text := range strings.SplitSeq(ansi.Strip(view), "\n") {
		lines = append(lines, theme.Line{{Text: pad(strings.TrimRight(text, " "), width), Style: style}})
	}
	return lines
}

// layOutHelp gives the page's longest help its room at all times, so that the box
// does not jump with the focus. A problem takes as much as it needs.
func (f *Form) layOutHelp(p *page, width, limit int) []theme.Line {
	rows := 0
	for _, r := range p.rows {
		if r.help != "" {
			rows = min(max(rows, len(theme.Wrap(r.help, width))), maxHelpRows)
		}
	}
	lines := wrap(p.focus.help, f.env.Theme.Muted, width)
	if p.problem != "" {
		lines = wrap(p.problem, f.env.Theme.Bad, width)
		rows = max(rows, len(lines))
	}
	return append(lines, make([]theme.Line, rows)...)[:min(rows, limit)]
}

func buttonText(r *row, focused bool) string {
	if focused {
		return "[▸" + r.label + " ]"
	}
	return "[ " + r.label + " ]"
}

func (f *Form) layOutButtons(p *page, width int) [][]*row {
	var lines [][]*row
	used := width
	for _, r := range p.buttons {
		if !r.visible() {
			continue
		}
		needs := theme.Width(buttonText(r, false))
		if used+needs > width {
			lines, used = append(lines, nil), 0
		}
		lines[len(lines)-1], used = append(lines[len(lines)-1], r), used+needs+1
	}
	return lines
}

func (f *Form) drawButtons(scr uv.Screen, buttons []*row, line uv.Rectangle) {
	x := line.Min.X
	for _, r := range buttons {
		style, focused := f.env.Theme.Text, r == f.page().focus
		if focused {
			style = f.env.Theme.Pill
		}
		end := theme.Put(scr, x, line.Min.Y, line.Max.X, buttonText(r, focused), style)
		r.at, x = uv.Rect(x, line.Min.Y, end-x, 1), end+1
	}
}

// drawEdge writes the keys into the frame, and marks a side that has more to see.
func (f *Form) drawEdge(scr uv.Screen, box uv.Rectangle, above, below bool) {
	type keyHint struct {
		action keys.Action
		text   string
	}
	t, tr, first := f.env.Theme, f.env.Tr, f.page().buttons[0].label
	wanted := []keyHint{{keys.FormSave, first}, {keys.FormCancel, tr.T("back")}, {keys.FormNext, tr.T("next")}}
	if len(f.page().focusable()) == 1 { // there is only one button to press, and nowhere to move
		wanted = []keyHint{{keys.FormEnter, first}}
	}
	var hints theme.Line
	for _, hint := range wanted {
		more := theme.Line{{Text: " " + f.env.Keys.Label(hint.action), Style: t.Key}, {Text: " " + hint.text + " ", Style: t.Muted}}
		if hints.Width()+more.Width() <= box.Dx()-4 {
			hints = append(hints, more...)
		}
	}
	hints.Draw(scr, box.Min.X+2, box.Max.Y-1, box.Max.X-2)
	if above {
		theme.Put(scr, box.Max.X-1, box.Min.Y+1, box.Max.X, "↑", t.Accent)
	}
	if below {
		theme.Put(scr, box.Max.X-1, box.Min.Y+f.page().height, box.Max.X, "↓", t.Accent)
	}
}
