package panes

import "sync"

// A Claim is why a viewer asks a pane to take its size. The constants go from the
// weakest to the strongest.
type Claim int

const (
	// Shows sizes a pane that no other viewer has.
	Shows Claim = iota
	// Arrived, for a viewer that just came or changed size, also takes a pane that
	// nobody has typed in.
	Arrived
	// Used, for a key pressed anywhere on the screen, also takes a pane from the
	// same person's other terminal.
	Used
	// Typed takes the pane that was typed in from anyone.
	Typed
)

type size struct{ cols, rows int }

// sizing says which viewer a pane has its size from.
type sizing struct {
	initial size

	mu      sync.Mutex
	viewers map[*Viewer]bool // all that have shown the pane and not dropped it
	owner   *Viewer          // nil while none of them shows it
	typed   bool             // someone has typed in it since it got an owner
	current size
}

// Viewer is one attached terminal, as far as the sizes of panes go.
type Viewer struct {
	// Account is the id of the person at the terminal.
	Account string
	// ReadOnly is set for someone who may only watch, and so never changes a size.
	ReadOnly bool
}

// Fit gives a pane this viewer's size, if the claim is strong enough. The usual
// call changes nothing, and does not wait for a terminal that may be flooding.
func (v *Viewer) Fit(p *Pane, cols, rows int, claim Claim) {
	if cols < 1 || rows < 1 || v.ReadOnly {
		return
	}
	s := &p.size
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.viewers == nil {
		s.viewers = map[*Viewer]bool{}
	}
	s.viewers[v] = true
	switch {
	case s.owner == nil, s.owner == v, claim == Typed:
	case claim >= Arrived && !s.typed:
	case claim == Used && s.owner.Account == v.Account:
	default:
		return
	}
	s.owner, s.typed = v, s.typed || claim == Typed
	p.resize(size{cols, rows})
}

// Hide lets another viewer that shows a pane give it its size. If there is none
// the pane stays as it is, so that a look at another tab rewraps nothing.
func (v *Viewer) Hide(p *Pane) {
	s := &p.size
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owner == v {
		s.owner, s.typed = nil, false
		p.list.watchers.Notify()
	}
}

// Drop is Hide for good. Call it for each pane that was given to Fit. After its
// last viewer, a pane goes back to the size that it was started with.
func (v *Viewer) Drop(p *Pane) {
	v.Hide(p)
	s := &p.size
	s.mu.Lock()
	defer s.mu.Unlock()
	wasLast := s.viewers[v] && len(s.viewers) == 1
	delete(s.viewers, v)
	if wasLast {
		p.resize(s.initial)
	}
}

// resize is called with the sizing's lock held.
func (p *Pane) resize(to size) {
	if p.size.current != to {
		p.size.current = to
		p.Terminal().Resize(to.cols, to.rows)
	}
}
