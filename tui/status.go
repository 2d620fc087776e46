package tui

import (
	"slices"
	"strconv"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// keyMode says how the next key is read.
type keyMode int

const (
	normal keyMode = iota
	afterPrefix
	resizing
)

// statusLine is the last row: a message, or the keys that work in the present mode.
type statusLine struct {
	*ui.Env
	attention *attention
	mode      keyMode
}

func (s *statusLine) setMode(mode keyMode) {
	if s.mode != mode {
		s.mode = mode
		s.Redraw()
	}
}

// draw returns the area that it took. A long message, or the keys that can
// follow the prefix, go on in the rows above.
func (s *statusLine) draw(withHints bool) uv.Rectangle {
	l, scr, width := s.Look, s.Outer.Canvas, s.Outer.Width()-2
	var lines []theme.Line
	switch {
	case width < 1:
	case s.Message.Text != "":
		for _, row := range theme.Wrap(s.Message.Text, width) {
			lines = append(lines, theme.Line{{Text: row, Style: s.Message.Style}})
		}
	case s.mode == afterPrefix:
		lines = s.prefixLines(width)
	case withHints:
		lines = []theme.Line{s.hintLine(width)}
	}
	most := scr.Height() / 2
	if s.mode == afterPrefix { // they go with the next key, so they may cover more
		most = scr.Height() - 1
	}
	lines = lines[:min(len(lines), max(most, 1))]
	area := uv.Rect(0, scr.Height()-len(lines), scr.Width(), len(lines))
	theme.Fill(scr, area, l.Bar)
	for i, line := range lines {
		line.DrawOn(scr, 1, area.Min.Y+i, area.Max.X, l.Bar)
	}
	return area
}

// splitByPrefix returns the hints of actions whose key follows the prefix,
// without the prefix, and the hints of the others.
func (s *statusLine) splitByPrefix(list ...keys.Action) (prefixed, plain []look.Hint) {
	for _, a := range list {
		hint := s.Look.Hint(a)
		if key, ok := strings.CutPrefix(hint.Key, s.Look.Keys.Prefix()+" "); ok {
			prefixed = append(prefixed, look.Hint{Key: key, Text: hint.Text})
		} else {
			plain = append(plain, hint)
		}
	}
	return prefixed, plain
}

func (s *statusLine) prefixLines(width int) []theme.Line {
	l := s.Look
	lines := []theme.Line{{{Text: " " + l.Keys.Prefix() + " ", Style: l.Pill}}}
	for _, b := range l.Keys.Bindings(keys.Room) {
		prefixed, _ := s.splitByPrefix(b.Action)
		switch hint, last := l.HintLine(prefixed, width), &lines[len(lines)-1]; {
		case b.Hint == "" || len(hint) == 0:
		case last.Width()+2+hint.Width() <= width:
			*last = slices.Concat(*last, theme.Line{{Text: "  "}}, hint)
		default:
			lines = append(lines, hint)
		}
	}
	return lines
}

// ownHints returns the keys of the mode, the dialog or the focused part.
func (s *statusLine) ownHints() (own []look.Hint) {
	part := s.Focus.Part()
	hinted, hasHints := part.(interface{ Hints() []look.Hint })
	switch {
	case s.mode == resizing:
		return s.Look.Hints(keys.Resize)
	case s.Dialog != nil:
		return s.Dialog.Hints()
	case hasHints:
		return hinted.Hints()
	}
	for _, c := range part.Context().Stack() {
		own = append(own, s.Look.Hints(c)...)
	}
	return own
}

// inMode reports whether keys have another meaning until the person leaves that mode.
func (s *statusLine) inMode() bool {
	return s.mode == resizing || s.Dialog == nil && s.Focus.Part().Context() == keys.Copy
}

// roomHints returns the help key, and the few of the room's that matter most here.
// The rest are listed as soon as the prefix is pressed.
func (s *statusLine) roomHints() []keys.Action {
	_, inHelp := s.Dialog.(*helpDialog)
	terminal, inTerminal := s.Focus.Part().(*terminalTile)
	switch {
	case inHelp:
		return nil
	case s.Dialog != nil || s.inMode():
	case inTerminal && terminal.pane.Status.Added+terminal.pane.Status.Removed > 0:
		return []keys.Action{keys.Help, keys.FocusComposer, keys.ReviewSeat, keys.NextPane, keys.Zoom}
	case inTerminal:
		return []keys.Action{keys.Help, keys.FocusComposer, keys.NextPane, keys.Zoom, keys.CopyMode}
	case s.Focus.Tile() != nil:
		return []keys.Action{keys.Help, keys.Zoom}
	case s.Focus.Part().Context() == keys.Composer && len(s.Tiles) > 0:
		return []keys.Action{keys.Help, keys.NextPane, keys.Detach, keys.Palette}
	case s.Focus.Part().Context() == keys.Composer:
		return []keys.Action{keys.Help, keys.SeatAccount, keys.Detach, keys.Palette}
	}
	return []keys.Action{keys.Help}
}

// rightEnd says who waits, or that the person can only watch.
func (s *statusLine) rightEnd(width int) theme.Line {
	l, text := s.Look, s.attention.waitingText()
	switch {
	case text == "" && s.Session.Can(actions.Post):
		return nil
	case text == "":
		return theme.Line{{Text: l.Tr.T("watching only"), Style: l.Warn}}
	case theme.Width(text) > width/3:
		text = strconv.Itoa(len(s.attention.waiting))
	}
	return theme.Line{{Text: "! " + text + " ", Style: theme.Bold(l.Warn)}, {Text: l.Keys.Label(keys.Jump), Style: l.Key}}
}

// hintLine has the part's keys at the left and the prefix's after them. When
// not all fit, the help key and the right end stay. The way out of a mode comes
// even before the help key, since in a narrow pane it is the only sign of the mode.
func (s *statusLine) hintLine(width int) theme.Line {
	l, right := s.Look, s.rightEnd(width)
	left := width - right.Width() - min(right.Width(), 1)
	own := s.ownHints()
	prefixed, plain := s.splitByPrefix(s.roomHints()...)
	lead := theme.Line{{Text: l.Keys.Prefix(), Style: l.Key}, {Text: " ▸ ", Style: l.Muted}}
	reserved := 0
	if len(prefixed) > 0 {
		reserved = lead.Width() + l.HintLine(prefixed[:1], left).Width() + 3
	}
	if s.Dialog == nil && s.Focus.Part().Context() == keys.Composer { // where the room's keys are the less obvious
		reserved = max(reserved, left*3/5)
	}
	line := l.HintLine(slices.Concat(plain, own), left-reserved)
	if len(line) == 0 && s.inMode() {
		line = l.HintLine(own, left)
	}
	if len(line) > 0 {
		lead = slices.Concat(theme.Line{{Text: " │ ", Style: l.Faint}}, lead)
	}
	if rest := l.HintLine(prefixed, left-line.Width()-lead.Width()); len(rest) > 0 {
		line = slices.Concat(line, lead, rest)
	}
	return slices.Concat(line, theme.Line{{Text: strings.Repeat(" ", max(width-line.Width()-right.Width(), 0))}}, right)
}
