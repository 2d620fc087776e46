package seats

import (
	"context"
	"errors"
	"slices"
	"sync"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// Pause says why a topic's seats get no input. The zero value is no pause.
type Pause struct {
	// ByPerson lasts until an admin posts, or until Resume.
	ByPerson bool `json:"by_person,omitempty"`
	// ByBudget lasts until SetOverBudget ends it.
	ByBudget bool `json:"by_budget,omitempty"`
}

type personNotice struct {
	By string `json:"by"`
}

var (
	pausedByPerson = event.Define("topic.held", func(n personNotice, r event.Reader) string {
		return r.T("%s paused this topic, until an admin posts or unlocks it.", n.By)
	})
	resumedByPerson = event.Define("topic.released", func(n personNotice, r event.Reader) string {
		return r.T("%s ended the pause.", n.By)
	})
)

// Paused returns a topic's pause.
func (m *Manager) Paused(topic *room.Topic) Pause {
	return m.loopGuardOf(topic).currentPause(m.settings().Guards)
}

// Pause holds a topic's deliveries and interrupts its seats. The topic is paused
// even if the error names seats that go on with their turns.
func (m *Manager) Pause(ctx context.Context, topic *room.Topic, by string) error {
	var err error
	if m.changePause(topic, func(p *Pause) { p.ByPerson = true }) {
		_, err = event.Post(topic, pausedByPerson.New("", personNotice{by}))
	}
	return errors.Join(m.InterruptAll(ctx, m.seatsIn(topic), room.Post{}), err)
}

// Resume ends a person's pause and one by the loop guard.
func (m *Manager) Resume(topic *room.Topic, by string) (err error) {
	m.loopGuardOf(topic).resume()
	if m.changePause(topic, func(p *Pause) { p.ByPerson = false }) {
		_, err = event.Post(topic, resumedByPerson.New("", personNotice{by}))
	}
	return err
}

// SetOverBudget begins or ends a budget's pause. It does not wait for the turns to end.
func (m *Manager) SetOverBudget(topic *room.Topic, over bool) {
	if m.changePause(topic, func(p *Pause) { p.ByBudget = over }) && over {
		for _, s := range m.seatsIn(topic) {
			s.interruptFor(0, 0)
		}
	}
}

// InterruptAll calls InterruptFor on all the seats at once. With a zero post, it ends every turn.
func (*Manager) InterruptAll(ctx context.Context, list []*Seat, post room.Post) error {
	errs := make([]error, len(list))
	var all sync.WaitGroup
	for n, s := range list {
		all.Go(func() {
			switch err, name := s.InterruptFor(ctx, post), s.Status().Name; {
			case errors.Is(err, errors.ErrUnsupported):
				errs[n] = i18n.Errorf("%s goes on with its turn, since pullcept knows no way to interrupt its CLI; press its key in the pane", name)
			case err != nil:
				errs[n] = i18n.Errorf("%s: %w", name, err)
			}
		})
	}
	all.Wait()
	return errors.Join(errs...)
}

func (m *Manager) seatsIn(topic *room.Topic) []*Seat {
	return slices.DeleteFunc(m.Seats(), func(s *Seat) bool { return s.topic != topic })
}

// changePause edits and saves a topic's pause, and reports whether that changed it.
func (m *Manager) changePause(topic *room.Topic, edit func(*Pause)) (changed bool) {
	g, guards := m.loopGuardOf(topic), m.settings().Guards
	g.mu.Lock()
	g.readLog(guards) // only a later post may end the pause
	before := g.state.Pause
	edit(&g.state.Pause)
	changed = g.state.Pause != before
	g.unsaved = g.unsaved || changed
	g.mu.Unlock()
	g.flush()
	for _, s := range m.seatsIn(topic) {
		s.poke()
	}
	return changed
}
