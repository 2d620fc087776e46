package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/pane"
	"pullcept/tui/panel"
	"pullcept/tui/theme"
	"pullcept/tui/tty"
)

// frame draws what is damaged, and returns the bytes for the terminal, which
// are valid until the next call.
func (s *screen) frame(d damage) (out []byte, cmd tea.Cmd) {
	if d&hostState != 0 {
		cmd = s.refresh()
	}
	a := &s.layout.areas
	if d >= everything || a.needsFullDraw || !s.terminals.redrawRows(d) {
		s.draw()
		cmd = tea.Batch(cmd, s.terminals.tickIdleTime(), s.noteShown())
	}
	cursor := a.cursor
	if t := s.terminals.focused(); t != nil && s.Dialog == nil {
		cursor = t.pane.Cursor()
	}
	if cursor.In(a.status) {
		cursor = tty.Cursor{}
	}
	s.terminals.relayCopies(d)
	s.Outer.SetMouse(s.mouseMode())
	return s.Outer.Flush(cursor), cmd
}

// draw draws the whole screen.
func (s *screen) draw() {
	a, scr := &s.layout.areas, s.Outer.Canvas
	*a = s.layout.arrange()
	s.terminals.place(a.of)
	scr.Clear()
	if !a.room.Empty() {
		s.drawRoom()
	}
	s.drawTiles()
	s.drawPanels(true)
	s.drawEdges()
	s.drawPanels(false)
	if s.Dialog != nil {
		bounds := scr.Bounds()
		bounds.Max.Y -= a.hint.Dy()
		s.dim(bounds)
		a.cursor.Position, a.cursor.Visible = s.Dialog.Draw(scr, bounds)
		a.needsFullDraw = true
	}
	a.status = s.status.draw(!a.hint.Empty())
	a.needsFullDraw = a.needsFullDraw || a.status.Dy() > a.hint.Dy()
	s.Outer.SetTitle(s.attention.windowTitle())
}

// drawPanels draws the side panels that stand beside the rest, or those that lie over it.
func (s *screen) drawPanels(docked bool) {
	a := &s.layout.areas
	if a.docked[s.topics] == docked {
		s.drawPart(s.topics)
		s.drawRule(a.of[s.topics].Max.X, a.of[s.topics])
	}
	if a.docked[s.people] == docked {
		s.drawPart(s.people)
		s.drawRule(a.of[s.people].Min.X-1, a.of[s.people])
	}
}

// noteShown tells the card and the panes what the frame just drawn lets the person see.
func (s *screen) noteShown() tea.Cmd {
	a := &s.layout.areas
	uncovered := func(part ui.Part) bool {
		area := a.of[part]
		covered := s.Dialog != nil || area.Overlaps(a.of[s.topics]) || area.Overlaps(a.of[s.people]) || (a.hasPopup && area.Overlaps(a.room))
		return !area.Empty() && !covered
	}
	var cmds []tea.Cmd
	for t := range s.terminals.all() {
		cmds = append(cmds, t.noteShown(uncovered(t)))
	}
	// The keys listed after the prefix go with the next key. They may hide rows, but are no break in the reading.
	if underStatus := a.of[s.card].Overlaps(a.status); !underStatus || s.status.mode != afterPrefix {
		cmds = append(cmds, s.card.noteShown(uncovered(s.card) && !underStatus))
	}
	return tea.Batch(cmds...)
}

// drawPart draws a part if it has an area, and keeps its cursor if it has the keyboard.
func (s *screen) drawPart(part ui.Part) {
	a, focused := &s.layout.areas, part == s.Focus.Part()
	if a.of[part].Empty() {
		return
	}
	cursor, visible := part.Draw(s.Outer.Canvas, a.of[part], focused)
	if focused {
		a.cursor = tty.Cursor{Position: cursor, Visible: visible}
	}
}

// dim fades what lies behind a dialog.
func (s *screen) dim(area uv.Rectangle) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if cell := *s.Outer.CellAt(x, y); cell != uv.EmptyCell && cell.Style.Attrs&uv.AttrConceal == 0 {
				cell.Style = s.Look.Faint
				s.Outer.SetCell(x, y, &cell)
			}
		}
	}
}

// drawRoom stacks, from the bottom: the composer, a card, notes, the transcript
// and a heading.
func (s *screen) drawRoom() {
	a, rest := &s.layout.areas, s.layout.areas.room
	take := func(rows int) uv.Rectangle {
		rows = max(min(rows, rest.Dy()), 0)
		rest.Max.Y -= rows
		return uv.Rect(rest.Min.X, rest.Max.Y, rest.Dx(), rows)
	}
	if rest.Dy() > 4 {
		s.drawHeading(uv.Rect(rest.Min.X, rest.Min.Y, rest.Dx(), 1))
		rest.Min.Y++
	}
	inCard, cardRows := s.Focus.Part() == s.card, 0
	if inCard { // the card is what matters now, and may need the composer's rows too
		cardRows = s.card.Height(rest.Dx(), rest.Dy(), true)
	}
	a.of[s.composer] = take(min(s.composer.Height(rest.Dx(), max(rest.Dy()/2, 3)), rest.Dy()-cardRows))
	aboveComposer := rest
	if !inCard {
		cardRows = s.card.Height(rest.Dx(), max(rest.Dy()-2, 3), false)
	}
	a.of[s.card] = take(cardRows)
	first, next := welcome{s.offers}, step{}
	showsWelcome := first.shown() && s.Focus.Part() != s.transcript
	if showsWelcome {
		next = first.next()
	}
	notes := s.offers.notes(rest.Dx()-2, s.attention.missedText(), next.action)
	s.drawNotes(take(min(len(notes), max(rest.Dy()-2, rest.Dy()/2))), notes)
	a.of[s.transcript] = rest

	if showsWelcome {
		a.addButton(first.draw(s.Outer.Canvas, rest, next), func() tea.Cmd { return s.command(next.action) })
	} else {
		s.drawPart(s.transcript)
	}
	if s.Topic != nil && !rest.Empty() && !s.Outer.Blurred {
		s.Session.Screen().MarkRead(s.Topic.ID(), s.transcript.Seen())
	}
	s.drawPart(s.card)
	s.drawPart(s.composer)
	if s.Focus.Part() == s.composer && !a.of[s.composer].Empty() {
		if query, open := s.composer.DrawPopup(s.Outer.Canvas, aboveComposer); open {
			a.cursor, a.hasPopup = tty.Cursor{Position: query, Visible: true}, true
		}
	}
}

// drawHeading names the topic, and those present if their panel is not in view.
func (s *screen) drawHeading(row uv.Rectangle) {
	l := s.Look
	if s.layout.areas.roomIsTab {
		s.drawTitle(row, s.tabs(), true)
		return
	}
	var info room.Info
	if s.Topic != nil {
		info = s.Topic.Info()
	}
	title := theme.Line{{Text: " " + panel.Title(l, info), Style: l.Title}}
	var here theme.Line
	if !s.layout.areas.docked[s.people] {
		const leastTitle = 20
		here = s.people.Strip(row.Dx() - min(title.Width(), leastTitle) - 1)
		s.layout.areas.addButton(uv.Rect(row.Max.X-here.Width(), row.Min.Y, here.Width(), 1), func() tea.Cmd { return s.command(keys.ShowPeople) })
	}
	width := row.Dx() - here.Width() - 1
	in := project.Project{Dir: info.Dir, Base: info.Base}
	if s.Topic == nil && s.Here != "" {
		in = s.offers.team.found.project
	}
	if in.Dir != "" {
		where := "  " + strings.TrimSuffix(in.Name()+" · "+room.OneLine(in.Base), " · ")
		title = title.Truncate(max(width-theme.Width(where), width/2))
		title = append(title, theme.Span{Text: where, Style: l.Muted})
	}
	if info.Archived {
		title = append(title, theme.Span{Text: "  " + l.Tr.T("Archived"), Style: l.Muted})
	}
	theme.Fill(s.Outer.Canvas, row, l.Bar)
	title.Truncate(width).DrawOn(s.Outer.Canvas, row.Min.X, row.Min.Y, row.Max.X, l.Bar)
	here.DrawOn(s.Outer.Canvas, row.Max.X-here.Width(), row.Min.Y, row.Max.X, l.Bar)
}

func (s *screen) drawNotes(area uv.Rectangle, notes []note) {
	for i, row := range notes[:area.Dy()] {
		x, y := area.Min.X+1, area.Min.Y+i
		for _, p := range row {
			end := p.Draw(s.Outer.Canvas, x, y, area.Max.X)
			s.layout.areas.addButton(uv.Rect(x, y, end-x, 1), func() tea.Cmd { return s.command(p.action) })
			x = end + noteGap
		}
	}
}

// tabs returns the room's tab, and then one for each tile.
func (s *screen) tabs() []pane.Tab {
	tabs := []pane.Tab{{Shown: s.layout.areas.roomIsTab}}
	for i, t := range s.Tiles {
		tab := t.Title()
		tab.Number, tab.Shown = i+1, !s.layout.areas.of[t].Empty()
		tabs = append(tabs, tab)
	}
	return tabs
}

func (s *screen) drawTitle(area uv.Rectangle, tabs []pane.Tab, focused bool) {
	for _, label := range pane.DrawTitle(s.Outer.Canvas, s.Look, area, tabs, focused) {
		s.layout.areas.addButton(label.Area, do(func() { s.layout.goToTile(label.Number) }))
	}
}

func (s *screen) drawTiles() {
	a, allTabs := &s.layout.areas, s.tabs()
	for i, t := range s.Tiles {
		area, tabs := a.of[t], allTabs
		switch {
		case area.Empty():
			continue
		case !a.plan.Tabbed:
			tabs = tabs[i+1 : i+2]
		case !a.plan.Single():
			tabs = tabs[1:]
		}
		s.drawPart(t)
		s.drawTitle(area, tabs, t == s.Focus.Part())
	}
}
