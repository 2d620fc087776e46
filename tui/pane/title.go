package pane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// Tab is a name in a title row. Number is that of its key, and 0 for the room.
type Tab struct {
	Number int
	Pane   *Pane // nil for the room, or a tile that is no terminal
	Shown  bool
	Name   string // of a tile that is no terminal
}

// Label is a tab's place in the row, for the mouse.
type Label struct {
	Tab
	Area uv.Rectangle
}

// DrawTitle draws the first row of a tile: a bar that carries the tabs. The
// one shown also says what it is doing, as far as there is room.
func DrawTitle(scr uv.Screen, l *look.Look, tile uv.Rectangle, tabs []Tab, focused bool) []Label {
	// Programs draw rules of their own, so the title's lies on a bar where there is colour for one.
	rule, style, surface := "─", l.Border, l.Bar
	if focused {
		rule, style = "━", l.Focus
	}
	y, end := tile.Min.Y, tile.Max.X
	theme.Put(scr, tile.Min.X, y, end, strings.Repeat(rule, tile.Dx()), theme.Over(style, surface))

	shown := max(slices.IndexFunc(tabs, func(t Tab) bool { return t.Shown }), 0)
	var note theme.Span
	room := tile.Dx() // for the tabs
	if p := tabs[shown].Pane; p != nil {
		note = p.titleNote(tile)
		if p.copy != nil { // keys mean something else now, which matters more than the other tabs
			room -= theme.Width(note.Text) + 1
		}
	}
	var lines []theme.Line
	width := 0
	for detail := full; detail <= bare; detail++ {
		lines, width = lines[:0], 0
		for i, tab := range tabs {
			lines = append(lines, tab.line(l, focused, detail))
			width += lines[i].Width() + 1
		}
		if width < room {
			break
		}
	}
	first := 0
	for ; first < shown && width >= room; first++ {
		width -= lines[first].Width() + 1
	}
	var labels []Label
	x := tile.Min.X
	for i := first; i < len(tabs) && x+1 < end; i++ {
		from := x + 1
		if i > shown && room < tile.Dx() && from+lines[i].Width() >= tile.Min.X+room {
			break
		}
		x = lines[i].Truncate(end-from).DrawOn(scr, from, y, end, surface)
		labels = append(labels, Label{tabs[i], uv.Rect(from, y, x-from, 1)})
	}
	if at := end - 1 - theme.Width(note.Text); at > x {
		theme.Line{note}.DrawOn(scr, at, y, end, surface)
	}
	return labels
}

// How much a title row says, from most to least.
const (
	full  = iota // the state in words, and why posts wait
	brief        // the state in words
	terse        // the same, without the time at which a limit ends
	signs        // the state as a sign
	bare         // only the tab shown has a name
)

// style returns that of a tab's number and name. A tab that is shown is a solid label: in
// its seat's colour, or the accent if it has the focus. Without colour only the focus is solid.
func (t Tab) style(l *look.Look, focused bool) (style uv.Style, solid bool) {
	isSeat := t.Pane != nil && !t.Pane.Shell
	switch {
	case !t.Shown && isSeat:
		return l.Speaker(t.Pane.Status.Name, t.Pane.Hue), false
	case !t.Shown:
		return l.Muted, false
	case focused:
		return l.Pill, true
	case isSeat && l.Profile >= colorprofile.ANSI:
		return l.Badge(t.Pane.Status.Name, "", t.Pane.Hue).Style, true
	case l.Profile >= colorprofile.ANSI256:
		return theme.Bold(l.Chip), true
	}
	return l.Title, false
}

func (t Tab) line(l *look.Look, focused bool, detail int) theme.Line {
	name := cmp.Or(t.Name, l.Tr.T("Room"))
	if t.Pane != nil {
		name = t.Pane.Status.Name
	}
	style, solid := t.style(l, focused)
	line := theme.Line{{Text: fmt.Sprintf(" %d ", t.Number), Style: style}}
	if t.Shown || detail < bare {
		line = append(line, theme.Span{Text: theme.Truncate(name, 20) + " ", Style: style})
	}
	if t.Pane == nil || t.Pane.Status.State == "" {
		return line
	}
	space := theme.Span{Text: " "}
	if solid {
		line = append(line, space)
	}
	status := t.Pane.Status
	if detail >= terse {
		status.ResetsAt = time.Time{}
	}
	sign, words := l.State(status)
	line = append(line, sign, space)
	if t.Shown && detail <= terse {
		line = append(line, words, space)
	}
	if held := l.Held(t.Pane.Status); t.Shown && detail == full && held != "" && t.Pane.Status.Held != seats.HeldMention {
		line = append(line, theme.Span{Text: "· " + held + " ", Style: l.Warn})
	}
	return line
}

// banner says why the program takes no keys, and what can be done.
func (p *Pane) banner(width int) []theme.Line {
	l, s := p.look, p.Status
	var text theme.Span
	switch {
	case width < 1:
		return nil
	case s.State == seats.Cold:
		text.Style = theme.Bold(l.Warn)
		text.Text = l.Tr.T("Cold: idle for %s. Waking it sends %s tokens again.", l.Span(time.Since(s.IdleSince)), look.Tokens(s.Usage.Tokens))
	case s.Stopped:
		text = theme.Span{Text: l.Tr.T("%s was stopped.", s.Name), Style: theme.Bold(l.Muted)}
	case s.State == seats.Exited:
		_, state := l.State(s)
		text = theme.Span{Text: l.Tr.T("%s exited with code %d.", s.Name, s.ExitCode), Style: theme.Bold(state.Style)}
	default:
		return nil
	}
	return append(theme.Line{text}.Wrap(width), l.HintLine(p.Hints(), width))
}

// Offers returns what the pane's banner offers to do, while its keys are free for that.
func (p *Pane) Offers() []keys.Action {
	switch {
	case p.copy != nil:
	case p.Shell && p.stopped():
		return []keys.Action{keys.StoppedDismiss}
	case p.Status.State == seats.Cold:
		return []keys.Action{keys.StoppedUnlock, keys.StoppedFresh}
	case p.Status.State == seats.Exited:
		return []keys.Action{keys.StoppedResume, keys.StoppedDismiss, keys.StoppedFresh}
	}
	return nil
}

// Hints returns the keys that the pane itself has at the moment.
func (p *Pane) Hints() []look.Hint {
	l := p.look
	switch {
	case p.copy != nil && p.copy.field != nil:
		return []look.Hint{{Key: "Enter", Text: l.Tr.T("search")}, {Key: "Esc", Text: l.Tr.T("cancel")}}
	case p.copy != nil:
		return l.Hints(keys.Copy)
	case p.stopped():
		var hints []look.Hint
		for _, action := range p.Offers() {
			hints = append(hints, l.Hint(action))
		}
		return hints
	}
	if way, ok := l.WayOn(p.Status); ok {
		return []look.Hint{way}
	}
	return nil
}
