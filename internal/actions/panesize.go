package actions

import "pullcept/vterm"

// A Claim is why a terminal asks a pane to take its size. A stronger one wins.
type Claim int

const (
	// Shows sizes a pane that no other terminal has.
	Shows Claim = iota
	// Arrived, for a terminal that just came or changed size, also takes a pane
	// that nobody has typed in.
	Arrived
	// Used, for a key pressed anywhere on the screen, also takes a pane from the
	// same person's other terminal.
	Used
	// Typed takes the pane that was typed in from anyone.
	Typed
)

// sizer is the terminal whose size a pane has.
type sizer struct {
	viewer     *Viewport
	typed      bool
	cols, rows int
}

// Viewport is one attached terminal, as far as the sizes of panes go.
type Viewport struct{ session *Session }

// Viewport returns a new one. Release each pane that it stops showing.
func (s *Session) Viewport() *Viewport { return &Viewport{s} }

// Fit gives a pane this terminal's size, if the claim is strong enough. Someone
// who may only watch never changes what a program sees.
func (v *Viewport) Fit(pane *vterm.Terminal, cols, rows int, claim Claim) {
	if cols < 1 || rows < 1 || !v.session.Can(TypeInPanes) || !v.take(pane, cols, rows, claim) {
		return
	}
	if c, r := pane.Size(); c != cols || r != rows {
		pane.Resize(cols, rows)
	}
}

// take reports whether the pane has to change. The usual answer, no, does not
// wait for the lock of a pane that may be flooding.
func (v *Viewport) take(pane *vterm.Terminal, cols, rows int, claim Claim) bool {
	sc := &v.session.svc.screens
	sc.mu.Lock()
	defer sc.mu.Unlock()
	now := sc.sizers[pane]
	switch {
	case now.viewer == nil, now.viewer == v, claim == Typed:
	case claim >= Arrived && !now.typed:
	case claim == Used && now.viewer.session.account == v.session.account:
	default:
		return false
	}
	if sc.sizers == nil {
		sc.sizers = map[*vterm.Terminal]sizer{}
	}
	sc.sizers[pane] = sizer{v, now.typed || claim == Typed, cols, rows}
	return now.cols != cols || now.rows != rows
}

// Release lets another terminal that shows a pane give it its size. It reports
// whether the pane had this one's.
func (v *Viewport) Release(pane *vterm.Terminal) bool {
	sc := &v.session.svc.screens
	sc.mu.Lock()
	defer sc.mu.Unlock()
	if sc.sizers[pane].viewer != v {
		return false
	}
	delete(sc.sizers, pane)
	sc.notify()
	return true
}
