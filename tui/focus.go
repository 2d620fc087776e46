package tui

import (
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/tui/pane"
)

// part is a place that can have the keyboard.
type part int

const (
	inComposer part = iota
	inTranscript
	inTopics
	inPeople
	inCard
	inPane // panes.current
)

// view is what a person chooses about the arrangement of their screen.
type view struct {
	tiling                     pane.Tiling
	topicsFolded, peopleFolded bool
	hidden                     bool // the panes
	zoomed                     bool
}

// restore brings back a screen as it was left, or goes to one seat's pane.
func (s *screen) restore(p actions.Preferences, seat string) {
	s.view = view{
		pane.Tiling{Layout: pane.Layout(p.Layout), Share: p.Share, Columns: p.Columns, Rows: p.Rows},
		p.TopicsFolded, p.PeopleFolded, p.PanesHidden, p.Zoomed && !p.InPane,
	}
	s.light = p.Light
	s.shade()
	if seat != "" {
		p.Pane, p.InPane, p.Zoomed = seat, true, true
	}
	if t := s.panes.find(p.Pane); t != nil {
		if s.panes.current = t; p.InPane {
			s.focusPane(t)
			s.view.zoomed = p.Zoomed
		}
	}
}

// remember keeps the screen for the next terminal.
func (s *screen) remember() {
	v := s.view
	p := actions.Preferences{
		Layout: string(v.tiling.Layout), Share: v.tiling.Share, Columns: v.tiling.Columns, Rows: v.tiling.Rows,
		TopicsFolded: v.topicsFolded, PeopleFolded: v.peopleFolded, PanesHidden: v.hidden, Zoomed: v.zoomed,
		Light: s.light,
	}
	if t := s.panes.current; t != nil {
		p.Pane, p.InPane = t.Status.Account, s.focus == inPane
	}
	s.session.SetPreferences(p)
}

// focused returns the pane that has the keyboard, or nil.
func (s *screen) focused() *tile {
	if s.focus == inPane {
		return s.panes.current
	}
	return nil
}

func (s *screen) setFocus(to part) {
	if to == s.focus {
		return
	}
	if t := s.focused(); t != nil {
		t.SetFocus(false)
	}
	if to == inPane || s.focus == inPane {
		s.view.zoomed = false
	}
	s.focus = to
	switch to {
	case inTranscript:
		s.transcript.Select()
	case inTopics:
		s.topics.Select(s.topicID())
	case inPane:
		s.view.hidden = false
		s.panes.current.SetFocus(true)
	case inComposer, inPeople, inCard:
	}
	s.redraw()
}

func (s *screen) focusPane(t *tile) {
	was := s.focused()
	s.panes.current = t
	if was != nil && was != t {
		was.SetFocus(false)
		t.SetFocus(true)
	}
	s.setFocus(inPane)
	s.redraw()
}

// cyclePanes goes round the room and the panes.
func (s *screen) cyclePanes(step int) {
	stops := len(s.panes.tiles) + 1
	s.goToPane((slices.Index(s.panes.tiles, s.focused()) + 1 + step + stops) % stops)
}

// goToPane takes the number in a pane's title; 0 is the room.
func (s *screen) goToPane(n int) {
	if n == 0 {
		s.setFocus(inComposer)
	} else if n <= len(s.panes.tiles) {
		s.focusPane(s.panes.tiles[n-1])
	}
}

// cycleParts goes round the parts of the room. It never stops at a pane or a
// card, where the keys that follow a stray Tab could do harm, and does not leave
// a draft.
func (s *screen) cycleParts(step int) {
	if s.focus == inComposer && s.composer.Typing() {
		return
	}
	order := []part{inComposer, inPeople, inTopics, inTranscript}
	s.setFocus(order[(max(slices.Index(order, s.focus), 0)+step+len(order))%len(order)])
}

// togglePanel goes to a side panel, or folds it if it has the keyboard.
func (s *screen) togglePanel(panel part, folded *bool, docked bool) {
	if s.focus == panel {
		*folded = *folded || docked
		s.setFocus(inComposer)
		return
	}
	*folded = false
	s.setFocus(panel)
}

// moveFocus goes to the nearest part in a direction.
func (s *screen) moveFocus(way uv.Position) {
	type target struct {
		area uv.Rectangle
		take func()
	}
	to := func(p part) func() { return func() { s.setFocus(p) } }
	a := s.areas
	targets := []target{{a.room, to(inComposer)}, {a.topics, to(inTopics)}, {a.people, to(inPeople)}}
	from := a.room
	switch s.focus {
	case inTopics:
		from = a.topics
	case inPeople:
		from = a.people
	case inPane:
		from = s.panes.current.area
	case inComposer, inTranscript, inCard:
	}
	for _, t := range s.panes.tiles {
		targets = append(targets, target{t.area, func() { s.focusPane(t) }})
	}
	// Slide the area that way until it meets another.
	for at := from; !from.Empty() && at.Overlaps(s.canvas.Bounds()); at = at.Add(way) {
		for _, t := range targets {
			if !t.area.Overlaps(from) && t.area.Overlaps(at) {
				t.take()
				return
			}
		}
	}
}
