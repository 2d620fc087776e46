package tui

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/pane"
	"pullcept/tui/picker"
)

// need says which seats a command is for, and what to say if there is none.
type need struct {
	test func(seats.Status) bool
	none string
}

var (
	anySeat = need{func(seats.Status) bool { return true }, i18n.Msg("there is no seat in this topic")}
	locked  = need{
		func(s seats.Status) bool {
			return s.State == seats.Cold || s.State == seats.Limited || s.Held == seats.HeldLoop
		},
		i18n.Msg("no seat here is cold, limited or paused"),
	}
	unrecognised = need{
		func(s seats.Status) bool { return s.State == seats.Unknown || s.Held == seats.HeldUnknown },
		i18n.Msg("no seat here shows a screen that we do not recognise"),
	}
	resuming = need{func(s seats.Status) bool { return !s.ResumeAt.IsZero() }, i18n.Msg("no seat here is waiting to resume")}
)

// withSeat makes a command for the seat that the person means: the one that has
// the keyboard, else the only one that fits, else one that they pick.
func (s *screen) withSeat(fits need, run func(*seats.Seat) tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		meant := s.focused()
		if p, ok := s.people.Selected(); ok && s.focus == inPeople {
			meant = s.panes.find(p.ID)
		}
		tiles := slices.DeleteFunc(slices.Clone(s.panes.tiles), func(t *tile) bool { return t.seat == nil || !fits.test(t.seat.Status()) })
		switch {
		case slices.Contains(tiles, meant):
			return run(meant.seat)
		case len(tiles) == 0:
			return s.fail(errors.New(s.look.Tr.T(fits.none)))
		}
		return s.whichSeat(tiles, func(t *tile) tea.Cmd { return run(t.seat) })
	}
}

// whichSeat runs a command on one of the panes, and asks which if there are several.
func (s *screen) whichSeat(tiles []*tile, run func(*tile) tea.Cmd) tea.Cmd {
	if len(tiles) == 1 {
		return run(tiles[0])
	}
	items := make([]dialog.Item, len(tiles))
	for i, t := range tiles {
		items[i] = dialog.Item{Key: strconv.Itoa(slices.Index(s.panes.tiles, t) + 1), Label: t.Status.Name, Run: func() tea.Cmd { return run(t) }}
	}
	return s.show(dialog.Menu(s.look, s.look.Tr.T("Which seat?"), "", items...))
}

func (s *screen) markSafe(seat *seats.Seat) tea.Cmd {
	return s.attempt(func() error { return s.session.MarkSafe(seat) })
}

func (s *screen) unlock(seat *seats.Seat) tea.Cmd {
	return s.attempt(func() error { return s.session.Unlock(seat) })
}

// unlockNamed is the composer's /unlock: for one seat of this topic, or with no
// name for all that are locked.
func (s *screen) unlockNamed(name string) tea.Cmd {
	var names []string
	for _, t := range s.panes.tiles {
		if t.seat == nil || (name == "" && !locked.test(t.seat.Status())) || (name != "" && !config.SameName(name, t.Status.Name)) {
			continue
		}
		if err := s.session.Unlock(t.seat); err != nil {
			return s.fail(err)
		}
		names = append(names, t.Status.Name)
	}
	switch {
	case len(names) > 0:
		return s.say(s.look.Tr.T("Unlocked %s", strings.Join(names, ", ")))
	case name != "":
		return s.fail(i18n.Errorf("%s has no seat in this topic", name))
	}
	return s.fail(errors.New(s.look.Tr.T(locked.none)))
}

func (s *screen) cancelResume(seat *seats.Seat) tea.Cmd {
	return s.attempt(func() error { return s.session.CancelResume(seat) })
}

// stopSeat dismisses an ended seat, and asks before it stops a running one.
func (s *screen) stopSeat(seat *seats.Seat) tea.Cmd {
	if err := s.session.Need(actions.ManageSeats); err != nil {
		return s.fail(err)
	}
	status, tr := seat.Status(), s.look.Tr
	if status.State == seats.Exited {
		return s.attempt(func() error { return s.session.DismissSeat(seat) })
	}
	text := tr.T("Stop %s and all that it started? Its conversation can be resumed.", status.Name)
	return s.show(dialog.Confirm(s.look, tr.T("Stop the seat"), text, tr.T("stop"), func() tea.Cmd {
		return s.attempt(func() error { return s.session.StopSeat(seat) })
	}))
}

// startFresh restarts a seat with no conversation. It asks first only if that
// would cut work short.
func (s *screen) startFresh(seat *seats.Seat) tea.Cmd {
	status, tr := seat.Status(), s.look.Tr
	launch := s.launcher(seat.Topic(), status.Account, true)
	restart := func() tea.Cmd {
		return s.attempt(func() error {
			if err := s.session.StopSeat(seat); err != nil {
				return err
			}
			return launch()
		})
	}
	if status.State == seats.Cold || status.State == seats.Exited {
		return restart()
	}
	text := tr.T("Stop %s and start a new conversation? It can read the room's history.", status.Name)
	return s.show(dialog.Confirm(s.look, tr.T("Start fresh"), text, tr.T("start fresh"), restart))
}

// launcher returns what starts a seat, to be called off the screen's lock. The
// seat is owed what is posted from now on, and starts at about the size that its
// pane will have, so that its first screen is not wrapped anew at once.
func (s *screen) launcher(topic *room.Topic, accountID string, fresh bool) func() error {
	options := seats.StartOptions{Fresh: fresh, Dir: s.dir, Since: new(topic.End())}
	var a areas
	s.tile(&a, s.canvas.Bounds(), len(s.panes.tiles)+1)
	if body := pane.Body(a.plan.Tiles[len(a.plan.Tiles)-1]); !body.Empty() {
		options.Cols, options.Rows = body.Dx(), body.Dy()
	}
	return func() error {
		account, err := s.session.Config().Find(accountID)
		if err == nil {
			_, err = s.session.StartSeat(topic, account, options)
		}
		return err
	}
}

// startSeat seats an account in the open topic, which is made if this is its first use.
func (s *screen) startSeat(accountID string, fresh bool) tea.Cmd {
	if err := s.session.Need(actions.ManageSeats); err != nil {
		return s.fail(err)
	}
	var opened tea.Cmd
	if s.topic == nil {
		topic, err := s.session.NewTopic("")
		if err != nil {
			return s.fail(err)
		}
		opened = s.open(topic.ID())
	}
	s.view.hidden = false
	return tea.Batch(opened, s.attempt(s.launcher(s.topic, accountID, fresh)))
}

// chooseAccount asks whom to seat.
func (s *screen) chooseAccount() tea.Cmd {
	if err := s.session.Need(actions.ManageSeats); err != nil {
		return s.fail(err)
	}
	candidates := slices.DeleteFunc(s.candidates(), s.running)
	var items []picker.Item
	for i, c := range candidates {
		items = append(items, picker.Item{Label: c.Name, Detail: c.Kind, Icon: s.look.Badge(c.Name, "", c.Hue), Value: strconv.Itoa(i)})
	}
	items = append(items, picker.Item{Label: s.look.Tr.T("add an account") + "…", Dim: true})
	return s.show(dialog.Pick(s.look, s.look.Tr.T("Seat an account"), items, func(value string) tea.Cmd {
		if i, err := strconv.Atoi(value); err == nil {
			return s.seatCandidate(candidates[i])
		}
		return s.editAccount("")
	}))
}
