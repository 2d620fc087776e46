package board

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/tasks"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/pane"
	"pullcept/tui/theme"
)

func (b *board) Draw(scr uv.Screen, area uv.Rectangle, focused bool) (uv.Position, bool) {
	l, body := b.env.Look, pane.Body(area)
	theme.Fill(scr, body, uv.Style{})
	width := body.Dx() - 2
	if width < 1 {
		return uv.Position{}, false
	}
	put := func(y int, line theme.Line, surface uv.Style) {
		if y < body.Max.Y {
			theme.Fill(scr, uv.Rect(body.Min.X, y, body.Dx(), 1), surface)
			line.Truncate(width).DrawOn(scr, body.Min.X+1, y, body.Max.X, surface)
		}
	}
	put(body.Min.Y, b.summary(width), uv.Style{})

	// The selected row's details take what the rows leave, and at least a third.
	var details []theme.Line
	if r, ok := b.current(); ok {
		details = slices.Concat([]theme.Line{{{Text: strings.Repeat("─", width), Style: l.Faint}}}, detailLines(l, r, width))
	}
	free := max(body.Dy()-1, 0)
	height := min(len(b.rows), free-min(len(details), free/3))
	b.area = uv.Rect(body.Min.X, body.Min.Y+1, body.Dx(), height)
	b.top = max(min(b.top, b.selected, len(b.rows)-height), b.selected-height+1, 0)
	for i, r := range b.rows[min(b.top, len(b.rows)):min(b.top+height, len(b.rows))] {
		mark, surface := " ", uv.Style{}
		if focused && b.top+i == b.selected {
			surface = l.Selected
		}
		if b.top+i == b.selected {
			mark = "▸"
		}
		put(b.area.Min.Y+i, b.line(r, width), surface)
		theme.Put(scr, body.Min.X, b.area.Min.Y+i, body.Max.X, mark, theme.Over(l.Accent, surface))
	}
	for i, line := range details {
		put(b.area.Max.Y+i, line, uv.Style{})
	}
	return uv.Position{}, false
}

// summary is the first row: how far the topic has come, or how to begin.
func (b *board) summary(width int) theme.Line {
	l := b.env.Look
	count := map[tasks.State]int{}
	for _, t := range b.list.Tasks {
		count[t.State]++
	}
	left := theme.Line{{Text: l.Tr.T("%d of %d done", count[tasks.Done], len(b.list.Tasks)-count[tasks.Dropped]), Style: l.Muted}}
	hint := look.Hint{Key: l.Keys.Label(keys.TaskShowEnded), Text: l.Tr.T("show all")}
	switch {
	case len(b.list.Tasks) == 0:
		left, hint = theme.Line{{Text: l.Tr.T("No tasks yet"), Style: l.Muted}}, look.Hint{Key: l.Keys.Label(keys.TaskNew), Text: l.Tr.T("add a task")}
	case b.showEnded || count[tasks.Done]+count[tasks.Dropped] == 0:
		return left
	}
	return look.Spread(left, l.HintLine([]look.Hint{hint}, width/2), width)
}

func (b *board) line(r row, width int) theme.Line {
	l, t := b.env.Look, r.task
	digits := len(strconv.Itoa(len(b.list.Tasks)))
	if r.pin.ID != "" {
		left := theme.Line{{Text: "⚑ ", Style: l.Accent}, {Text: r.pin.Excerpt}}
		return look.Spread(left, theme.Line{{Text: l.Tr.T("pinned"), Style: l.Muted}}, width)
	}
	sign, words := state(l, t)
	title := l.Text
	if t.State.Ended() {
		title = l.Muted
	}
	right := theme.Line{words}
	if t.Owner.ID != "" {
		account, _ := b.env.Session.Config().Account(t.Owner.ID)
		right = theme.Line{{Text: theme.Truncate(t.Owner.Name, width/5), Style: l.Speaker(t.Owner.Name, account.Hue)}, {Text: " "}, words}
	}
	left := theme.Line{sign, {Text: fmt.Sprintf(" %*d ", digits, t.Number), Style: l.Muted}, {Text: t.Title, Style: title}}
	return look.Spread(left, right.Truncate(width/2), width)
}

// state returns a task's state as a sign and in words. The signs differ in shape too.
func state(l *look.Look, t tasks.Task) (sign, words theme.Span) {
	as := func(sign, words string, style uv.Style) (theme.Span, theme.Span) {
		return theme.Span{Text: sign, Style: style}, theme.Span{Text: words, Style: style}
	}
	switch {
	case t.Stalled != "":
		return as("!", l.Tr.T("stalled"), l.Bad)
	case t.State == tasks.Blocked:
		return as("…", l.Tr.T("after %s", tasks.Numbers(t.After)), l.Muted)
	case t.State == tasks.Claimed:
		return as("●", l.Tr.T("claimed"), l.Accent)
	case t.State == tasks.Review:
		return as("◆", l.Tr.T("in review"), l.Warn)
	case t.State == tasks.Done:
		return as("✓", l.Tr.T("completed"), l.Good)
	case t.State == tasks.Dropped:
		return as("×", l.Tr.T("dropped"), l.Faint)
	}
	return as("○", l.Tr.T("unclaimed"), l.Text)
}

// maxDetailBytes bounds the text that each frame wraps. `task show` prints all of it.
const maxDetailBytes = 8 << 10

func detailLines(l *look.Look, r row, width int) (lines []theme.Line) {
	add := func(text string, style uv.Style) {
		if text == "" {
			return
		}
		for _, line := range theme.Wrap(strings.ToValidUTF8(text[:min(len(text), maxDetailBytes)], ""), width) {
			lines = append(lines, theme.Line{{Text: line, Style: style}})
		}
	}
	if r.pin.ID != "" {
		add(l.Tr.T("%s pinned a post by %s: %s", r.pin.By.Name, r.pin.Speaker, r.pin.Excerpt), l.Text)
		return lines
	}
	t := r.task
	add(t.Title, theme.Bold(l.Text))
	add(t.Trouble(l.Reader()), l.Warn)
	add(l.Tr.T("added by %s", t.Author.Name), l.Muted)
	if len(t.After) > 0 {
		add(l.Tr.T("It comes after task %s.", tasks.Numbers(t.After)), l.Muted)
	}
	add(t.Note, l.Good)
	add(t.Detail, l.Text)
	return lines
}

// SeatLines returns what a seat's row says of its task and its plan's step. Each line
// is cut to the row's width.
func SeatLines(env *ui.Env, seat ui.Seat) (lines []theme.Line) {
	l := env.Look
	t, hasTask := shown(env).Current(seat.Account)
	if hasTask {
		sign, _ := state(l, t)
		lines = append(lines, theme.Line{sign, {Text: fmt.Sprintf(" %d ", t.Number), Style: l.Muted}, {Text: t.Title}})
	}
	if step := seat.Step; step.Text != "" {
		lines = append(lines, theme.Line{{Text: fmt.Sprintf("%d/%d %s", step.Number, step.Total, step.Text), Style: l.Muted}})
	}
	if hasTask && t.Stalled != "" {
		lines = append(lines, theme.Line{{Text: l.Keys.Label(keys.HandOver), Style: l.Key}, {Text: " " + l.Tr.T("hand over"), Style: l.Muted}})
	}
	return lines
}
