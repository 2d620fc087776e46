package actions

import (
	"image"
	"sync"

	"pullcept/internal/wake"
	"pullcept/vterm"
)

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

// screens says which terminal each pane takes its size from.
type screens struct {
	mu       sync.Mutex
	sizers   map[*vterm.Terminal]*sizer
	watchers wake.Set
}

// sizer says where a pane has its size from.
type sizer struct {
	viewers map[*Viewport]bool // all that have shown it and are still in its topic
	owner   *Viewport          // nil while none of them shows it
	typed   bool
	size    image.Point
	own     image.Point // before any terminal showed it
}

// Viewport is one attached terminal, as far as the sizes of panes go.
type Viewport struct{ session *Session }

// Viewport returns a new one. Drop each pane when done with it.
func (s *Session) Viewport() *Viewport { return &Viewport{s} }

// Fit gives a pane this terminal's size, if the claim is strong enough. Someone
// who may only watch never changes what a program sees.
func (v *Viewport) Fit(pane *vterm.Terminal, cols, rows int, claim Claim) {
	if cols < 1 || rows < 1 || !v.session.Can(TypeInPanes) || !v.take(pane, image.Pt(cols, rows), claim) {
		return
	}
	if c, r := pane.Size(); c != cols || r != rows {
		pane.Resize(cols, rows)
	}
}

// take reports whether the pane has to change. The usual answer, no, does not
// wait for the lock of a pane that may be flooding.
func (v *Viewport) take(pane *vterm.Terminal, size image.Point, claim Claim) bool {
	sc := &v.session.svc.screens
	sc.mu.Lock()
	defer sc.mu.Unlock()
	now := sc.sizers[pane]
	if now == nil {
		if sc.sizers == nil {
			sc.sizers = map[*vterm.Terminal]*sizer{}
		}
		now = &sizer{viewers: map[*Viewport]bool{}, own: image.Pt(pane.Size())}
		sc.sizers[pane] = now
	}
	now.viewers[v] = true
	switch {
	case now.owner == nil, now.owner == v, claim == Typed:
	case claim >= Arrived && !now.typed:
	case claim == Used && now.owner.session.account == v.session.account:
	default:
		return false
	}
	changed := now.size != size
	now.owner, now.size, now.typed = v, size, now.typed || claim == Typed
	return changed
}

// Hide lets another terminal that shows a pane give it its size. If there is
// none the pane stays as it is, so that a look at another tab rewraps nothing.
func (v *Viewport) Hide(pane *vterm.Terminal) {
	sc := &v.session.svc.screens
	sc.mu.Lock()
	defer sc.mu.Unlock()
	if now := sc.sizers[pane]; now != nil && now.owner == v {
		now.owner, now.typed = nil, false
		sc.watchers.Notify()
	}
}

// Drop is Hide for good. After the last terminal, a pane goes back to the size
// that it was started with.
func (v *Viewport) Drop(pane *vterm.Terminal) {
	v.Hide(pane)
	sc := &v.session.svc.screens
	sc.mu.Lock()
	defer sc.mu.Unlock()
	now := sc.sizers[pane]
	if now == nil {
		return
	}
	if delete(now.viewers, v); len(now.viewers) == 0 {
		delete(sc.sizers, pane)
		pane.Resize(now.own.X, now.own.Y) // under the lock, or it could undo the next terminal's Fit
	}
}
