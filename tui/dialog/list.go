package dialog

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// Row is an entry of a List. One without a key is a heading.
type Row struct {
	Key   string
	Lines []theme.Line
}

// List is a wide dialog of rows that may change while it is open. The selection
// follows its row's key.
type List struct {
	Look         *look.Look
	Title, Empty string
	Context      keys.Context
	// Rows is called for each frame.
	Rows func(width int) []Row
	// Do runs keys.ListChoose or an action of Context on the selected row.
	Do func(action keys.Action, key string) (closed bool, cmd tea.Cmd)

	selected string
	index    int      // of selected, among rowKeys
	rowKeys  []string // as last drawn
	top      int
	area, in uv.Rectangle
	lineKeys []string
}

// Update implements Dialog. A key acts on the row that was drawn as selected.
func (d *List) Update(msg tea.Msg) (bool, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		d.move(min(max(look.WheelRows(msg), -1), 1))
	case tea.MouseClickMsg:
		at := uv.Pos(msg.X, msg.Y)
		if i := d.top + at.Y - d.in.Min.Y; at.In(d.in) && i < len(d.lineKeys) && d.lineKeys[i] != "" {
			return d.Do(keys.ListChoose, d.lineKeys[i])
		}
		return !at.In(d.area), nil
	case tea.KeyPressMsg:
		action, bound := d.Look.Keys.Lookup(uv.Key(msg), d.Context.Stack()...)
		switch step := keys.ListStep(action, max(d.in.Dy()/3, 1)); {
		case action == keys.ListClose, keys.Name(uv.Key(msg)) == "ctrl+c":
			return true, nil
		case step != 0:
			d.move(step)
		case bound && d.selected != "":
			return d.Do(action, d.selected)
		}
	}
	return false, nil
}

func (d *List) move(by int) {
	d.selected = ""
	if len(d.rowKeys) > 0 {
		d.index = min(max(d.index+by, 0), len(d.rowKeys)-1)
		d.selected = d.rowKeys[d.index]
	}
}

// Draw implements Dialog.
func (d *List) Draw(scr uv.Screen, bounds uv.Rectangle) (uv.Position, bool) {
	const mostWidth, frame = 110, 4
	width := max(min(bounds.Dx(), mostWidth)-frame, 1)
	var lines []theme.Line
	d.rowKeys, d.lineKeys = nil, nil
	for _, row := range d.Rows(width) {
		if row.Key != "" {
			d.rowKeys = append(d.rowKeys, row.Key)
		}
		lines, d.lineKeys = append(lines, row.Lines...), append(d.lineKeys, slices.Repeat([]string{row.Key}, len(row.Lines))...)
	}
	if len(lines) == 0 {
		lines, d.lineKeys = []theme.Line{{{Text: d.Empty, Style: d.Look.Muted}}}, []string{""}
	}
	if i := slices.Index(d.rowKeys, d.selected); i >= 0 {
		d.index = i
	}
	d.move(0)

	d.area = centre(bounds, width+frame, len(lines)+2)
	d.in = theme.Box(scr, d.area, d.Title, d.Look.Focus)
	first := max(slices.Index(d.lineKeys, d.selected), 0)
	end := first
	for end < len(lines) && d.lineKeys[end] == d.selected {
		end++
	}
	d.top = max(min(max(min(d.top, first-1), end-d.in.Dy()), first, len(lines)-d.in.Dy()), 0) // with the heading above it
	text := padded(d.in)
	for i := d.top; i < len(lines) && i-d.top < d.in.Dy(); i++ {
		y, surface, mark := d.in.Min.Y+i-d.top, uv.Style{}, ""
		if d.selected != "" && d.lineKeys[i] == d.selected {
			surface, mark = d.Look.Selected, "▌"
		}
		theme.Fill(scr, uv.Rect(d.in.Min.X, y, d.in.Dx(), 1), surface)
		theme.Line{{Text: mark, Style: d.Look.Accent}}.DrawOn(scr, d.in.Min.X, y, text.Min.X, surface)
		lines[i].Truncate(text.Dx()).DrawOn(scr, text.Min.X, y, text.Max.X, surface)
	}
	if len(lines)-d.top > d.in.Dy() && !d.in.Empty() {
		theme.Put(scr, max(d.in.Max.X-4, d.in.Min.X), d.area.Max.Y-1, d.in.Max.X, " ↓ ", d.Look.Muted)
	}
	return uv.Position{}, false
}

// KeyContext returns d.Context.
func (d *List) KeyContext() keys.Context { return d.Context }

// Hints implements Dialog.
func (d *List) Hints() []look.Hint {
	return append(d.Look.Hints(keys.List), d.Look.Hints(d.Context)...)
}
