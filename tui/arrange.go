package tui

import (
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/pane"
)

const (
	// The windows from which each side panel stands beside the room. In a
	// narrower one it opens over it.
	dockPeopleFrom = 76
	dockTopicsFrom = 110
	// leastBeside is the width that panels leave to panes that were put beside the room.
	leastBeside = 90
	// overlayWidth is that of a panel that opens over the room.
	overlayWidth = 34
)

// areas is where everything is. An empty one is not shown.
type areas struct {
	plan                       pane.Plan
	room, topics, people, hint uv.Rectangle
	topicsDocked, peopleDocked bool
	divider                    uv.Rectangle // between the room and the panes
	tabbedRoom                 bool         // the room's first row has the panes' tabs

	// Those that drawing finds out.
	transcript, card, composer, status uv.Rectangle
	buttons                            []button
	covered                            bool // something may lie over a pane
	wiped                              bool // a resize has blanked the canvas since
}

// arrange works out the areas for the window, the view and the focus.
func (s *screen) arrange() areas {
	body := s.canvas.Bounds()
	var a areas
	if body.Dy() > 3 {
		body.Max.Y--
		a.hint = uv.Rect(0, body.Max.Y, body.Dx(), 1)
	}
	n := len(s.panes.tiles)
	if s.view.hidden {
		n = 0
	}
	switch {
	case s.view.zoomed && s.focus == inPane:
		a.plan = pane.Plan{Room: body, Panes: body, Tiles: []uv.Rectangle{body}, Tabbed: true}
	case s.view.zoomed:
		a.plan, a.room = pane.Plan{Room: body}, body
	default:
		s.tile(&a, body, n)
	}
	if a.plan.Single() {
		if a.tabbedRoom = s.focus != inPane; !a.tabbedRoom {
			a.room, a.topics, a.people = uv.Rectangle{}, uv.Rectangle{}, uv.Rectangle{}
		}
	}
	a.topicsDocked, a.peopleDocked = !a.topics.Empty(), !a.people.Empty()
	over := min(overlayWidth, body.Dx())
	if body.Dx() < overlayWidth+overlayWidth/2 {
		over = body.Dx()
	}
	if s.focus == inTopics && !a.topicsDocked {
		a.topics, a.covered = uv.Rect(0, 0, over, body.Dy()), true
	}
	if s.focus == inPeople && !a.peopleDocked {
		a.people, a.covered = uv.Rect(body.Dx()-over, 0, over, body.Dy()), true
	}
	return a
}

// tile shares body between the side panels, the room and n panes. Panes beside
// the room stand between the panels; panes below it have the whole width.
func (s *screen) tile(a *areas, body uv.Rectangle, n int) {
	width := body.Dx()
	var left, right int // each with its rule
	if !s.view.topicsFolded && width >= dockTopicsFrom {
		left = min(max(width/7, 22), 32)
	}
	if !s.view.peopleFolded && width >= dockPeopleFrom {
		right = min(max(width/6, 25), 34)
	}
	tiling := s.view.tiling
	if n > 0 && tiling.IsBeside(leastBeside) && tiling.IsBeside(width) {
		if width-left-right < leastBeside {
			left = 0
		}
		if width-right < leastBeside {
			right = 0
		}
	}
	between := func(r uv.Rectangle) uv.Rectangle { return uv.Rect(left, r.Min.Y, width-left-right, r.Dy()) }
	if tiling.IsBeside(width - left - right) {
		a.plan = tiling.Arrange(between(body), n, true)
		a.room = a.plan.Room
		a.divider = uv.Rect(a.room.Max.X, 0, 1, body.Dy())
	} else {
		a.plan = tiling.Arrange(body, n, false)
		a.room = between(a.plan.Room)
		a.divider = uv.Rect(0, a.room.Max.Y, width, 1)
	}
	if n == 0 || a.plan.Single() {
		a.divider = uv.Rectangle{}
	}
	if left > 0 {
		a.topics = uv.Rect(0, 0, left-1, a.room.Dy())
	}
	if right > 0 {
		a.people = uv.Rect(width-right+1, 0, right-1, a.room.Dy())
	}
}
