package seats

import (
	"cmp"
	"fmt"
	"time"
)

var (
	boxNames   = map[Box]string{BoxHidden: "not found", BoxEmpty: "empty", BoxFilled: "filled"}
	phaseNames = map[phase]string{resting: "resting", probing: "probing", pasting: "pasting", erasing: "erasing", entered: "entered", stuck: "stuck"}
	routeNames = map[route]string{checked: "typed", blind: "typed unchecked", sent: "protocol or hook", fallback: "fallback"}
)

// Explain lists the signals behind the seat's state, for a bug report. They hold no
// secret, path, post or text from the screen.
func (s *Seat) Explain() (signals []Signal) {
	defer s.recoverPanic()
	add := func(name string, value any) { signals = append(signals, Signal{name, fmt.Sprint(value)}) }
	ago := func(t time.Time) string {
		if t.IsZero() {
			return "never"
		}
		return time.Since(t).Round(100*time.Millisecond).String() + " ago"
	}
	status := s.Status()
	add("kind", status.Kind)
	add("state", status.State)
	add("pending", status.Pending)
	add("held", cmp.Or(status.Held, "no"))
	add("problem", cmp.Or(status.Problem.Code, "none"))
	add("started", ago(status.Started))
	add("resumed", status.Resumed)
	add("tools fetched", status.ToolsListed)
	if status.Started.IsZero() {
		return signals // the launch is still setting the rest
	}

	s.mu.Lock()
	x := &s.sender
	add("cli version", cmp.Or(s.health.version, "not known"))
	add("adapter's state", s.view.State)
	add("input box", boxNames[s.view.Box])
	add("fallback ready", s.view.Fallback)
	add("last output", ago(s.health.lastOutput))
	add("last key", ago(x.snapshot.lastKey))
	add("last typed by us", ago(s.wroteAt))
	add("last receipt", ago(x.receivedAt))
	add("last answer", ago(s.ledger.Usage.RespondedAt))
	add("last failed turn", ago(s.recovery.failedAt))
	add("delivery", phaseNames[x.phase])
	if x.phase != resting {
		add("route", routeNames[x.route])
		add("failed tries", x.tries)
	}
	s.mu.Unlock()

	if explainer, ok := s.adapter.(Explainer); ok {
		signals = append(signals, explainer.Signals()...)
	}
	return signals
}
