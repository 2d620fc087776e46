package tui

import (
	"cmp"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

var wordmark = []string{
	"        ╷  ╷              ╷",
	"╭─╮ ╷ ╷ │  │  ╭─╴ ╭─╮ ╭─╮ ├─",
	"│ │ │ │ │  │  │   ├─╯ │ │ │",
	"├─╯ ╰─╯ ╰╴ ╰╴ ╰─╴ ╰─╴ ├─╯ ╰─",
	"╵                     ╵",
}

// welcome stands in for the transcript until a topic's first post. It says what this
// is, what was found on the machine, and the one thing to do next.
type welcome struct{ *offers }

// shown is false for guests, who may not know what is on the host.
func (w welcome) shown() bool {
	return (w.Topic == nil || w.Topic.End() == 0) && w.Session.Can(actions.ManageAccounts)
}

// finding is one thing that was looked for. Its text makes sense without the label.
type finding struct {
	label, text string
	found       bool
}

func (w welcome) findings() []finding {
	tr, file := w.Look.Tr, w.team.found.file
	in := cmp.Or(w.team.found.project, w.team.foundAt.project) // the second is known before git has answered
	var titles, team []string
	for _, kind := range w.installed {
		titles = append(titles, kind.Title)
	}
	for _, seat := range file.Seats {
		team = append(team, seat.Name)
	}
	agents := finding{tr.T("Agents"), strings.Join(titles, ", "), len(titles) > 0}
	if !agents.found {
		agents.text = tr.T("no agent CLI on your PATH")
	}
	where := finding{tr.T("Project"), strings.TrimSuffix(in.Name()+" · "+room.OneLine(in.Base), " · "), in.Dir != ""}
	if !where.found {
		where.text = tr.T("not in a git repository")
	}
	if len(team) == 0 {
		return []finding{agents, where}
	}
	return []finding{agents, where, {tr.T("Team"), strings.Join(team, ", ") + " · " + project.FileName, true}}
}

// step is the one thing to do next. One that is done by writing has no action or key.
type step struct {
	offer
	aside string // left out where room is short
}

func (w welcome) next() step {
	l := w.Look
	isAgent := func(kind string) bool { return !w.Session.KindOf(config.Account{Kind: kind}).BuiltIn }
	seated := slices.DeleteFunc(slices.Clone(w.Seats), func(seat ui.Seat) bool { return seat.State == seats.Exited })
	var install string
	if len(w.installed) == 0 {
		install = l.Tr.T("`pullcept doctor` says how to install Claude Code, Codex and others.")
	}
	switch offered := w.list(); {
	case slices.ContainsFunc(seated, func(seat ui.Seat) bool { return isAgent(seat.Kind) }):
		return step{offer{text: l.Tr.T("Write below what you want done")}, l.Tr.T("Everyone reads it. @ names who should answer.")}
	case len(offered) > 0 && offered[0].action != keys.Import && offered[0].action != keys.HideOffers:
		return step{offered[0], l.Tr.T("An agent that you seat runs in a pane of its own, and reads all that is posted here.")}
	case len(seated) > 0 && len(w.installed) == 0:
		return step{offer{text: l.Tr.T("Say hello below, and the guide shows you round")}, install}
	}
	return step{offer{keys.SeatAccount, l.Keys.Label(keys.SeatAccount), l.Tr.T("seat an account in this topic")}, install}
}

// draw takes the fullest form that fits, and returns the area of the next step.
func (w welcome) draw(scr uv.Screen, area uv.Rectangle, next step) uv.Rectangle {
	const mostWidth = 68
	if !w.searched || area.Dx() < 4 {
		return uv.Rectangle{}
	}
	l, width, gap := w.Look, min(area.Dx()-2, mostWidth), []theme.Line{nil}
	var aside []theme.Line
	if next.aside != "" {
		aside = slices.Concat(gap, theme.Line{{Text: next.aside, Style: l.Muted}}.Wrap(width))
	}
	title, bigTitle := w.titles(width)
	found, action := w.findingLines(width), w.stepLines(next, width)
	var above, below []theme.Line
	for _, form := range [][2][]theme.Line{
		{slices.Concat(bigTitle, gap, found, gap), aside},
		{slices.Concat(title, gap, found, gap), aside},
		{slices.Concat(title, gap, found, gap), nil},
		{slices.Concat(title, found, gap), nil},
		{slices.Concat(title, found), nil},
	} {
		above, below = form[0], form[1]
		if len(above)+len(action)+len(below) <= area.Dy() {
			break
		}
	}
	above = above[:max(min(len(above), area.Dy()-len(action)), 0)]
	lines := slices.Concat(above, action, below)
	lines = lines[:min(len(lines), area.Dy())]
	used := 0
	for _, line := range lines {
		used = max(used, line.Width())
	}
	x, y := area.Min.X+(area.Dx()-used)/2, area.Min.Y+(area.Dy()-len(lines))/2
	for i, line := range lines {
		line.Draw(scr, x, y+i, area.Max.X)
	}
	return uv.Rect(x, y+len(above), used, len(lines)-len(above)-len(below))
}

// titles say what this is: in one row, and under the wordmark.
func (w welcome) titles(width int) (small, big []theme.Line) {
	l := w.Look
	name, about := theme.Span{Text: "pullcept  ", Style: l.Key}, theme.Span{Text: l.Tr.T("You and your coding agents, in one room.")}
	row := theme.Line{name, about}
	if row.Width() > width {
		row[1].Text = l.Tr.T("one room for you and agents")
	}
	small = []theme.Line{row.Truncate(width)}
	if width < theme.Width(wordmark[1]) {
		return small, small
	}
	for _, text := range wordmark {
		big = append(big, theme.Line{{Text: text, Style: l.Accent}})
	}
	return small, append(big, theme.Line{about}.Wrap(width)...)
}

func (w welcome) findingLines(width int) (lines []theme.Line) {
	const labelsFrom = 48
	l, findings, labelWidth := w.Look, w.findings(), 0
	for _, f := range findings {
		labelWidth = max(labelWidth, theme.Width(f.label))
	}
	for _, f := range findings {
		line := theme.Line{{Text: "✓ ", Style: l.Good}, {Text: f.text}}
		if !f.found {
			line = theme.Line{{Text: "- " + f.text, Style: l.Muted}}
		}
		if width >= labelsFrom {
			line = slices.Insert(line, 0, theme.Span{Text: f.label + strings.Repeat(" ", labelWidth+2-theme.Width(f.label)), Style: l.Muted})
		}
		lines = append(lines, line.Truncate(width))
	}
	return lines
}

// stepLines makes a button of the step.
func (w welcome) stepLines(next step, width int) []theme.Line {
	l := w.Look
	words := theme.Line{{Text: next.text, Style: theme.Over(l.Title, l.Selected)}}
	if next.key != "" {
		words = slices.Insert(words, 0, theme.Span{Text: next.key + " ", Style: theme.Over(l.Key, l.Selected)})
	}
	lines, mark, widest := words.Wrap(max(width-3, 2)), "▸ ", 0
	for _, line := range lines {
		widest = max(widest, line.Width())
	}
	for i, line := range lines {
		pad := theme.Span{Text: strings.Repeat(" ", widest+1-line.Width()), Style: l.Selected}
		lines[i] = slices.Concat(theme.Line{{Text: mark, Style: theme.Over(l.Accent, l.Selected)}}, line, theme.Line{pad})
		mark = "  "
	}
	return lines
}
