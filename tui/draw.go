package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/look"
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

	if d >= everything || s.areas.covered || s.areas.wiped || !s.refreshPanes(d) {
		s.cursor = s.draw()
		cmd = tea.Batch(cmd, s.ageBanners())
	}
	cursor := s.cursor
	if s.focus == inPane && s.dialog == nil {
		cursor = s.panes.current.Cursor()
	}
	if cursor.In(s.areas.status) {
		cursor = tty.Cursor{}
	}
	s.relaySignals(d)
	s.askForMouse()
	out = s.canvas.Frame(cursor)
	if s.raw.Len() > 0 {
		out = slices.Concat(s.raw.Bytes(), out)
		s.raw.Reset()
	}
	return out, cmd
}

// draw draws the whole screen, and returns the cursor of a part that is no pane.
func (s *screen) draw() (cursor tty.Cursor) {
	s.areas = s.arrange()
	s.placePanes()
	a, scr := &s.areas, s.canvas
	scr.Clear()
	if !a.room.Empty() {
		cursor.Position, cursor.Visible = s.drawRoom()
	}
	s.drawPanes()
	if a.plan.Beside {
		s.rule(a.divider.Min.X, a.divider)
	}
	if !a.topics.Empty() {
		s.topics.Draw(scr, a.topics, s.focus == inTopics)
		s.rule(a.topics.Max.X, a.topics)
	}
	if !a.people.Empty() {
		s.people.Draw(scr, a.people, s.focus == inPeople)
		s.rule(a.people.Min.X-1, a.people)
	}
	if s.dialog != nil {
		bounds := scr.Bounds()
		bounds.Max.Y -= a.hint.Dy()
		s.dim(bounds)
		cursor.Position, cursor.Visible = s.dialog.Draw(scr, bounds)
		a.covered = true
	}
	s.drawStatus()
	s.nameWindow()
	return cursor
}

// dim fades what lies behind a dialog.
func (s *screen) dim(area uv.Rectangle) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if cell := *s.canvas.CellAt(x, y); cell != uv.EmptyCell && cell.Style.Attrs&uv.AttrConceal == 0 {
				cell.Style = s.look.Faint
				s.canvas.SetCell(x, y, &cell)
			}
		}
	}
}

// rule draws a line down column x, along an area.
func (s *screen) rule(x int, along uv.Rectangle) {
	cell := uv.Cell{Content: "│", Width: 1, Style: s.look.Border}
	for y := along.Min.Y; y < along.Max.Y; y++ {
		s.canvas.SetCell(x, y, &cell)
	}
}

// drawRoom stacks, from the bottom: the composer, a card, notes, the transcript
// and a heading.
func (s *screen) drawRoom() (cursor uv.Position, ok bool) {
	a, scr, rest := &s.areas, s.canvas, s.areas.room
	take := func(rows int) uv.Rectangle {
		rows = max(min(rows, rest.Dy()), 0)
		rest.Max.Y -= rows
		return uv.Rect(rest.Min.X, rest.Max.Y, rest.Dx(), rows)
	}
	if rest.Dy() > 4 {
		s.drawHeading(uv.Rect(rest.Min.X, rest.Min.Y, rest.Dx(), 1))
		rest.Min.Y++
	}
	var cardRows int
	if s.focus == inCard { // the card is what matters now, and may need the composer's rows too
		cardRows = s.card.Height(rest.Dx(), rest.Dy(), true)
	}
	a.composer = take(min(s.composer.Height(rest.Dx(), max(rest.Dy()/2, 3)), rest.Dy()-cardRows))
	above := rest
	if s.focus != inCard {
		cardRows = s.card.Height(rest.Dx(), max(rest.Dy()-2, 3), false)
	}
	a.card = take(cardRows)
	notes := s.notes(rest.Dx() - 2)
	s.drawNotes(take(min(len(notes), max(rest.Dy()-2, rest.Dy()/2))), notes)
	a.transcript = rest

	if !a.transcript.Empty() {
		cursor, ok = s.transcript.Draw(scr, a.transcript, s.focus == inTranscript)
		if s.topic != nil && !s.blurred {
			s.session.MarkRead(s.topic.ID(), s.transcript.Seen())
		}
	}
	s.card.Draw(scr, a.card, s.focus == inCard)
	if a.composer.Empty() {
		return cursor, ok
	}
	caret, writing := s.composer.Draw(scr, a.composer, s.focus == inComposer)
	if s.focus != inComposer {
		return cursor, ok && s.focus == inTranscript
	}
	if query, open := s.composer.DrawPopup(scr, above); open {
		return query, true
	}
	return caret, writing
}

// drawHeading names the topic, and those present if their panel is not in view.
func (s *screen) drawHeading(row uv.Rectangle) {
	l := s.look
	if s.areas.tabbedRoom {
		s.drawTitle(row, s.tabs(true), true)
		return
	}
	var info room.Info
	if s.topic != nil {
		info = s.topic.Info()
	}
	title := theme.Line{{Text: " " + panel.Title(l, info), Style: l.Title}}
	if info.Archived {
		title = append(title, theme.Span{Text: "  " + l.Tr.T("Archived"), Style: l.Muted})
	}
	var here theme.Line
	for _, p := range s.people.Rows() {
		if s.areas.peopleDocked || !p.Here || p.You {
			continue
		}
		if p.Seat != nil && p.Seat.State != seats.Exited {
			sign, _ := l.State(*p.Seat)
			here = append(here, sign)
		}
		here = append(here, theme.Span{Text: " " + p.Name + " ", Style: l.Speaker(p.Name, p.Hue)})
	}
	theme.Fill(s.canvas, row, l.Bar)
	look.Spread(title, here, row.Dx()).DrawOn(s.canvas, row.Min.X, row.Min.Y, row.Max.X, l.Bar)
}

// tabs returns a tab for each pane, and one for the room if it takes turns with them.
func (s *screen) tabs(withRoom bool) []pane.Tab {
	var tabs []pane.Tab
	if withRoom {
		tabs = append(tabs, pane.Tab{Shown: s.focus != inPane})
	}
	for i, t := range s.panes.tiles {
		tabs = append(tabs, pane.Tab{Number: i + 1, Pane: t.Pane, Shown: !t.area.Empty()})
	}
	return tabs
}

func (s *screen) drawTitle(area uv.Rectangle, tabs []pane.Tab, focused bool) {
	for _, label := range pane.DrawTitle(s.canvas, s.look, area, tabs, focused) {
		s.areas.buttons = append(s.areas.buttons, button{label.Area, func() tea.Cmd {
			s.goToPane(label.Number)
			return nil
		}})
	}
}

func (s *screen) drawPanes() {
	plan := s.areas.plan
	for i, t := range s.panes.tiles {
		if t.area.Empty() {
			continue
		}
		focused := t == s.focused()
		t.Draw(s.canvas, t.area, focused)
		if plan.Tabbed {
			s.drawTitle(t.area, s.tabs(plan.Single()), focused)
		} else {
			s.drawTitle(t.area, []pane.Tab{{Number: i + 1, Pane: t.Pane, Shown: true}}, focused)
		}
		if t.area.Max.X < plan.Panes.Max.X {
			s.rule(t.area.Max.X, t.area)
		}
	}
}
