package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// flashTime is how long a message stays if no key comes. An error waits for the key.
const flashTime = 5 * time.Second

// flash is a message in place of the hint line.
type flash struct {
	text  string
	style uv.Style
	count int
}

func (s *screen) say(text string) tea.Cmd {
	s.flash = flash{text, s.look.Good, s.flash.count + 1}
	s.redraw()
	count := s.flash.count
	return after(flashTime, func() tea.Cmd {
		if s.flash.count == count {
			s.flash.text = ""
		}
		return nil
	})
}

// fail shows an error, if it is one.
func (s *screen) fail(err error) tea.Cmd {
	if err != nil {
		s.flash = flash{s.look.Tr.Error(err), s.look.Bad, s.flash.count + 1}
		s.redraw()
	}
	return nil
}

// drawStatus draws the last row, and above it what does not fit there: the rest
// of a message, or every key that can follow the prefix.
func (s *screen) drawStatus() {
	l, width := s.look, s.canvas.Width()-2
	var lines []theme.Line
	switch {
	case width < 1:
	case s.flash.text != "":
		for _, row := range theme.Wrap(s.flash.text, width) {
			lines = append(lines, theme.Line{{Text: row, Style: s.flash.style}})
		}
	case s.mode == afterPrefix:
		lines = s.prefixLines(width)
	case !s.areas.hint.Empty():
		lines = []theme.Line{s.hintLine(width)}
	}
	lines = lines[:min(len(lines), max(s.canvas.Height()/2, 1))]
	s.areas.covered = s.areas.covered || len(lines) > s.areas.hint.Dy()
	s.areas.status = uv.Rect(0, s.canvas.Height()-len(lines), width+2, len(lines))
	for i, line := range lines {
		y := s.areas.status.Min.Y + i
		theme.Fill(s.canvas, uv.Rect(0, y, width+2, 1), l.Bar)
		line.DrawOn(s.canvas, 1, y, width+2, l.Bar)
	}
}

// prefixed returns the hints of actions by the key that follows the prefix, and
// apart from those the hints of any that have no such key.
func (s *screen) prefixed(list ...keys.Action) (after, plain []look.Hint) {
	for _, a := range list {
		hint := s.look.Hint(a)
		if key, ok := strings.CutPrefix(hint.Key, s.look.Keys.Prefix()+" "); ok {
			after = append(after, look.Hint{Key: key, Text: hint.Text})
		} else {
			plain = append(plain, hint)
		}
	}
	return after, plain
}

func (s *screen) prefixLines(width int) []theme.Line {
	l := s.look
	var all []keys.Action
	for _, b := range l.Keys.Bindings(keys.Room) {
		if b.Hint != "" {
			all = append(all, b.Action)
		}
	}
	hints, _ := s.prefixed(all...)
	lines := []theme.Line{{{Text: " " + l.Keys.Prefix() + " ", Style: l.Pill}}}
	for _, h := range hints {
		part := l.HintLine([]look.Hint{h}, width)
		if last := &lines[len(lines)-1]; last.Width()+2+part.Width() <= width {
			*last = slices.Concat(*last, theme.Line{{Text: "  "}}, part)
		} else {
			lines = append(lines, part)
		}
	}
	return lines
}

// copying reports whether the keys go to a pane's copy mode.
func (s *screen) copying() bool { return s.focus == inPane && s.panes.current.Context() == keys.Copy }

// hints returns the focused part's keys, and the room's that matter most there.
func (s *screen) hints() (own []look.Hint, room []keys.Action) {
	l := s.look
	switch {
	case s.mode == resizing:
		return l.Hints(keys.Resize), nil
	case s.dialog != nil:
		return s.dialog.Hints(), nil
	case s.copying():
		return s.panes.current.Hints(), []keys.Action{keys.Help}
	case s.focus == inPane:
		return s.panes.current.Hints(), []keys.Action{
			keys.Help, keys.FocusComposer, keys.NextPane, keys.Zoom, keys.CopyMode, keys.SeatMenu, keys.CycleLayout,
			keys.StartResize, keys.HidePanes, keys.Detach,
		}
	case s.focus == inCard:
		own = []look.Hint{l.Hint(keys.CardPane), l.Hint(keys.ListClose)}
		if s.card.Several() {
			own = append(own, l.Hint(keys.CardNext))
		}
		return own, []keys.Action{keys.Help}
	}
	for _, c := range s.contexts() {
		own = append(own, l.Hints(c)...)
	}
	room = []keys.Action{keys.Help}
	if s.focus != inComposer {
		return own, room
	}
	if len(s.panes.tiles) > 0 {
		room = append(room, keys.NextPane)
	}
	return own, append(room, keys.SeatAccount, keys.Detach, keys.Palette, keys.ShowTopics, keys.ShowPeople, keys.NewTopic)
}

// hintLine has the part's keys at the left and the prefix's after them. The way
// to the help and a call for attention come before all else that may not fit,
// but for the keys of copy mode, which in a narrow pane are the only sign of it.
func (s *screen) hintLine(width int) theme.Line {
	l := s.look
	right := s.call(width)
	if right == nil && !s.session.Can(actions.Post) {
		right = theme.Line{{Text: l.Tr.T("watching only"), Style: l.Warn}}
	}
	left := width - right.Width() - min(right.Width(), 1)
	own, room := s.hints()
	after, plain := s.prefixed(room...)
	lead := theme.Line{{Text: l.Keys.Prefix(), Style: l.Key}, {Text: " ▸ ", Style: l.Muted}}
	kept := 0
	if len(after) > 0 && !s.copying() {
		kept = lead.Width() + l.HintLine(after[:1], left).Width() + 3
		if s.focus == inComposer {
			kept = max(kept, left*3/5)
		}
	}
	line := l.HintLine(append(own, plain...), left-kept)
	if len(line) > 0 {
		line = append(line, theme.Span{Text: " │ ", Style: l.Faint})
	}
	if rest := l.HintLine(after, left-line.Width()-lead.Width()); len(rest) > 0 {
		line = slices.Concat(line, lead, rest)
	} else if len(line) > 0 {
		line = line[:len(line)-1]
	}
	return slices.Concat(line, theme.Line{{Text: strings.Repeat(" ", max(width-line.Width()-right.Width(), 0))}}, right)
}
