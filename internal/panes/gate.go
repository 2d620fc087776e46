package panes

import (
	"log/slog"
	"sync"
	"time"

	"pullcept/internal/i18n"
)

// maxHeldKeys bounds what people can type or paste while the gate is closed.
const maxHeldKeys = 16 << 20

// GateMode says what becomes of the keys that people press in a pane.
type GateMode int

const (
	// Open passes all keys, starting with those that were held.
	Open GateMode = iota
	// Closed holds keys, because a post is being typed into the pane.
	Closed
	// MaybeDialog passes new keys and keeps the held ones, which must not answer a
	// dialog that the person had not seen when they pressed them.
	MaybeDialog
	// Dialog is MaybeDialog, and its keys do not count as the last key, since they
	// leave no text in the program's input box.
	Dialog
)

// gate stands between people's keys and the program. Nothing that may wait for a
// disk runs under its lock, because screens call Type between two frames.
type gate struct {
	refuse func() error      // Options.RefuseKeys
	passed func(keys []byte) // Options.OnKeys

	mu      sync.Mutex
	mode    GateMode
	held    []byte
	lastKey time.Time
	typist  string
}

// Type passes on the keys of the person named by, or holds them until the gate opens.
func (p *Pane) Type(by string, keys []byte) error {
	g := &p.gate
	if g.refuse != nil {
		if err := g.refuse(); err != nil {
			return err
		}
	}
	if !p.Running() {
		return i18n.Errorf("the program in this pane has ended")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.typist = by
	if g.mode != Closed {
		return p.press(keys)
	}
	if len(g.held)+len(keys) > maxHeldKeys {
		return i18n.Errorf("a post is being typed into this seat; paste again in a moment")
	}
	g.held = append(g.held, keys...)
	return nil
}

// SetGate sets the mode that decide returns. decide is told when the last key
// reached the program, and no key passes while it runs, so it must not block.
func (p *Pane) SetGate(decide func(lastKey time.Time) GateMode) {
	g := &p.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	g.mode = decide(g.lastKey)
	if g.mode != Open || len(g.held) == 0 {
		return
	}
	if err := p.press(g.held); err != nil {
		slog.Warn("held keys were not taken", "pane", p.ID, "error", err)
	}
	g.held = nil
}

// Typist returns the name of the person who last typed in the pane.
func (p *Pane) Typist() string {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	return p.gate.typist
}

// press is called with the gate's lock held.
func (p *Pane) press(keys []byte) error {
	g := &p.gate
	_, err := p.Write(keys)
	if g.mode != Dialog {
		g.lastKey = time.Now()
	}
	if g.passed != nil {
		g.passed(keys)
	}
	return err
}
