package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/i18n"
	"pullcept/internal/people"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/pane"
	"pullcept/tui/tty"
)

const (
	// The window widths from which each side panel stands beside the room. In a
	// narrower window it opens over the room, overlayWidth wide.
	dockPeopleFrom = 100
	dockTopicsFrom = 110
	overlayWidth   = 34
	// minBeside is the width that the panels leave for a room with tiles beside it.
	minBeside = 90
	// dialogRows is the height of the terminal that CLIs lay their dialogs out for.
	dialogRows = 24
)

// layout holds a person's choices of arrangement, and works out where each part goes.
type layout struct {
	*ui.Env
	tiling         pane.Tiling
	topics, people sidePanel
	areas          areas                       // as last drawn
	drag           func(uv.MouseEvent) tea.Cmd // takes the mouse while a button is down
}

type sidePanel struct {
	part   ui.Part
	folded bool
}

// areas is where everything is. An empty one is not shown.
type areas struct {
	plan       pane.Plan
	of         map[ui.Part]uv.Rectangle
	docked     map[ui.Part]bool
	room, hint uv.Rectangle
	divider    uv.Rectangle // between the room and the tiles
	roomIsTab  bool         // the room's first row has the tiles' tabs

	// These are set by drawing.
	status        uv.Rectangle
	buttons       []button
	cursor        tty.Cursor // unless a terminal has the keyboard
	hasPopup      bool       // the composer's picker lies over the room
	needsFullDraw bool       // something may lie over a pane, or a resize has blanked the canvas
}

var layoutNames = map[pane.Layout]string{
	"beside": i18n.Msg("panes beside the room"),
	"below":  i18n.Msg("panes below the room"),
	"grid":   i18n.Msg("panes in a grid"),
	"tabs":   i18n.Msg("panes as tabs"),
}

func (l *layout) commands() ui.Commands {
	focus := &l.Focus
	table := ui.Commands{
		keys.NextPane:     do(func() { l.cycleTiles(1) }),
		keys.PreviousPane: do(func() { l.cycleTiles(-1) }),
		keys.FocusLeft:    do(func() { l.moveFocus(uv.Pos(-1, 0)) }),
		keys.FocusRight:   do(func() { l.moveFocus(uv.Pos(1, 0)) }),
		keys.FocusUp:      do(func() { l.moveFocus(uv.Pos(0, -1)) }),
		keys.FocusDown:    do(func() { l.moveFocus(uv.Pos(0, 1)) }),
		keys.ShowTopics:   do(func() { l.toggle(&l.topics) }),
		keys.ShowPeople:   do(func() { l.toggle(&l.people) }),
		keys.Zoom:         do(func() { focus.Zoomed = !focus.Zoomed }),
		keys.HidePanes: do(func() {
			if focus.Tile() != nil {
				focus.Reset()
			}
			focus.TilesHidden, focus.Zoomed = !focus.TilesHidden, false
		}),
		keys.CycleLayout: func() tea.Cmd {
			focus.TilesHidden, focus.Zoomed = false, false
			l.tiling = l.tiling.Next(l.arrange().plan)
			return l.Say(l.Look.Tr.T("Layout: %s", l.Look.Tr.T(layoutNames[l.tiling.Layout])))
		},
	}
	for n := 1; n <= keys.PaneKeys; n++ {
		table[keys.Pane(n)] = do(func() { l.goToTile(n) })
	}
	return table
}

// restore brings back a screen as it was left, or zooms one seat's pane.
func (l *layout) restore(p people.Preferences, seat string) {
	l.tiling = pane.Tiling{Layout: pane.Layout(p.Layout), Share: p.Share, Columns: p.Columns, Rows: p.Rows}
	l.topics.folded, l.people.folded = p.TopicsFolded, p.PeopleFolded
	l.Focus.TilesHidden, l.Focus.Zoomed = p.PanesHidden, p.Zoomed && !p.InPane
	if seat != "" {
		p.Pane, p.InPane, p.Zoomed = seat, true, true
	}
	t := l.Tiles.Find(p.Pane)
	l.SetCurrentTile(t)
	if t != nil && p.InPane {
		l.Focus.Set(t)
		l.Focus.Zoomed = p.Zoomed
	}
}

// save keeps the arrangement for the person's next terminal.
func (l *layout) save() {
	p := people.Preferences{
		Layout: string(l.tiling.Layout), Share: l.tiling.Share, Columns: l.tiling.Columns, Rows: l.tiling.Rows,
		TopicsFolded: l.topics.folded, PeopleFolded: l.people.folded,
		PanesHidden: l.Focus.TilesHidden, Zoomed: l.Focus.Zoomed, InPane: l.Focus.Tile() != nil, Light: l.Outer.Light,
	}
	if t := l.CurrentTile(); t != nil {
		p.Pane = t.ID()
	}
	l.Session.SetPreferences(p)
}

// arrange works out the areas for the window and the focus. A focused pane that
// is too low for its CLI's dialog has the whole window for as long as that is open.
func (l *layout) arrange() areas {
	a := l.arrangeWith(l.Focus.Zoomed)
	if t, ok := l.Focus.Part().(*terminalTile); ok && t.asking() && pane.Body(a.of[t]).Dy() < dialogRows {
		return l.arrangeWith(true)
	}
	return a
}

func (l *layout) arrangeWith(zoomed bool) areas {
	body, hint := l.Outer.Bounds(), uv.Rectangle{}
	if body.Dy() > 3 {
		body.Max.Y--
		hint = uv.Rect(0, body.Max.Y, body.Dx(), 1)
	}
	a, inTile := areas{of: map[ui.Part]uv.Rectangle{}}, l.Focus.Tile() != nil
	switch {
	case zoomed && inTile:
		a.plan = pane.Plan{Room: body, Panes: body, Tiles: []uv.Rectangle{body}, Tabbed: true}
	case zoomed:
		a.plan, a.room = pane.Plan{Room: body}, body
	case l.Focus.TilesHidden:
		a = l.split(body, 0)
	default:
		a = l.split(body, len(l.Tiles))
	}
	a.hint, a.roomIsTab = hint, a.plan.Single() && !inTile
	if a.plan.Single() && inTile {
		a.room = uv.Rectangle{}
		clear(a.of)
	}
	a.docked = map[ui.Part]bool{}
	for part := range a.of {
		a.docked[part] = true
	}
	for i, area := range a.plan.Tiles {
		if !a.plan.Tabbed {
			a.of[l.Tiles[i]] = area
		} else if !a.roomIsTab {
			a.of[l.CurrentTile()] = area
		}
	}
	width := overlayWidth
	if body.Dx() < overlayWidth*3/2 {
		width = body.Dx()
	}
	for part, x := range map[ui.Part]int{l.topics.part: 0, l.people.part: body.Dx() - width} {
		if part == l.Focus.Part() && !a.docked[part] {
			a.of[part], a.needsFullDraw = uv.Rect(x, 0, width, body.Dy()), true
		}
	}
	return a
}

// split shares body between the side panels, the room and n tiles. Tiles beside
// the room stand between the panels; tiles below it have the whole width.
func (l *layout) split(body uv.Rectangle, n int) areas {
	a, width := areas{of: map[ui.Part]uv.Rectangle{}}, body.Dx()
	var left, right int // the panels' widths, each with its rule
	if !l.topics.folded && width >= dockTopicsFrom {
		left = min(max(width/7, 22), 32)
	}
	if !l.people.folded && width >= dockPeopleFrom {
		right = min(max(width/6, 25), 34)
	}
	choseBeside := n > 0 && l.tiling.IsBeside(minBeside) && l.tiling.IsBeside(width)
	if choseBeside && width-left-right < minBeside {
		left = 0
	}
	if choseBeside && width-right < minBeside {
		right = 0
	}
	between := func(r uv.Rectangle) uv.Rectangle { return uv.Rect(left, r.Min.Y, width-left-right, r.Dy()) }
	if l.tiling.IsBeside(width - left - right) {
		a.plan = l.tiling.Arrange(between(body), n, true)
		a.room = a.plan.Room
		a.divider = uv.Rect(a.room.Max.X, 0, 1, body.Dy())
	} else {
		a.plan = l.tiling.Arrange(body, n, false)
		a.room = between(a.plan.Room)
		a.divider = uv.Rect(0, a.room.Max.Y, width, 1)
	}
	if n == 0 || a.plan.Single() {
		a.divider = uv.Rectangle{}
	}
	if left > 0 {
		a.of[l.topics.part] = uv.Rect(0, 0, left-1, a.room.Dy())
	}
	if right > 0 {
		a.of[l.people.part] = uv.Rect(width-right+1, 0, right-1, a.room.Dy())
	}
	return a
}

// nextPane returns about the area that the program in one more tile would have.
func (l *layout) nextPane() uv.Rectangle {
	tiles := l.split(l.Outer.Bounds(), len(l.Tiles)+1).plan.Tiles
	return pane.Body(tiles[len(tiles)-1])
}

// resizeStep runs an action of keys.Resize, and reports whether resizing goes on.
func (l *layout) resizeStep(action keys.Action) bool {
	step, isStep := map[keys.Action]uv.Position{
		keys.Narrower: {X: -1}, keys.Wider: {X: 1}, keys.Shorter: {Y: -1}, keys.Taller: {Y: 1},
	}[action]
	if a := l.arrange(); isStep {
		l.tiling = l.tiling.Grow(a.plan, slices.Index(a.plan.Tiles, a.of[l.Focus.Tile()]), step.X, step.Y)
	} else if action == keys.ResizeEven {
		l.tiling = pane.Tiling{Layout: l.tiling.Layout}
	}
	l.save()
	return isStep || action == keys.ResizeEven
}

func (l *layout) dragDivider(e uv.MouseEvent) tea.Cmd {
	if _, moved := e.(uv.MouseMotionEvent); moved {
		l.tiling = l.tiling.Divide(l.areas.plan, uv.Pos(e.Mouse().X, e.Mouse().Y))
	}
	return nil
}

// cycleTiles goes round the room and the tiles.
func (l *layout) cycleTiles(step int) {
	stops := len(l.Tiles) + 1
	l.goToTile((slices.Index(l.Tiles, l.Focus.Tile()) + 1 + step + stops) % stops)
}

// goToTile takes the number in a tile's title; 0 is the room.
func (l *layout) goToTile(n int) {
	if n == 0 {
		l.Focus.Reset()
	} else if n <= len(l.Tiles) {
		l.Focus.Set(l.Tiles[n-1])
	}
}

// toggle goes to a side panel, or folds it if it has the keyboard.
func (l *layout) toggle(p *sidePanel) {
	if l.Focus.Part() != p.part {
		p.folded = false
		l.Focus.Set(p.part)
		return
	}
	p.folded = l.arrange().docked[p.part]
	l.Focus.Reset()
}

// moveFocus slides the focused area in a direction until it meets another.
func (l *layout) moveFocus(way uv.Position) {
	targets := []ui.Part{l.Focus.Composer, l.topics.part, l.people.part}
	for _, t := range l.Tiles {
		targets = append(targets, t)
	}
	area := func(part ui.Part) uv.Rectangle {
		if slices.Index(targets, part) <= 0 {
			return l.areas.room
		}
		return l.areas.of[part]
	}
	from := area(l.Focus.Part())
	for at := from; at.Overlaps(l.Outer.Bounds()); at = at.Add(way) {
		for _, part := range targets {
			if !area(part).Overlaps(from) && area(part).Overlaps(at) {
				l.Focus.Set(part)
				return
			}
		}
	}
}
