package tui

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/land"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
)

// seatActions starts, stops and unlocks the open topic's seats.
type seatActions struct {
	*ui.Env
	layout *layout
	review func(ui.Seat) tea.Cmd
}

// seatFilter says which seats a command is for, and what to say if there is none.
type seatFilter struct {
	matches func(seats.Status) bool
	none    string
	// likely picks, of those that match, the seats that the person probably means. It may be nil.
	likely func(seats.Status) bool
}

func hasWork(s seats.Status) bool { return s.In == "" && s.Ahead+s.Uncommitted > 0 }

var (
	anySeat    = seatFilter{matches: func(seats.Status) bool { return true }, none: i18n.Msg("there is no seat in this topic")}
	reviewable = seatFilter{matches: anySeat.matches, none: anySeat.none, likely: hasWork}
	locked     = seatFilter{
		matches: func(s seats.Status) bool {
			return s.State == seats.Cold || s.State == seats.Limited || s.Held == seats.HeldLoop || s.Held == seats.HeldPaused
		},
		none: i18n.Msg("no seat here is cold, limited or paused"),
	}
	unrecognised = seatFilter{
		matches: func(s seats.Status) bool { return s.State == seats.Unknown || look.Unrecognised(s) },
		none:    i18n.Msg("no seat here shows a screen that we do not recognise"),
	}
	inTurn = seatFilter{
		matches: func(s seats.Status) bool { return s.State == seats.Working || s.State == seats.Asking },
		none:    i18n.Msg("no seat here is working"),
	}
	resuming = seatFilter{
		matches: func(s seats.Status) bool { return !s.ResumeAt.IsZero() },
		none:    i18n.Msg("no seat here is waiting to resume"),
	}
	hasBranch = seatFilter{
		matches: func(s seats.Status) bool { return s.Branch != "" && s.In == "" },
		none:    i18n.Msg("no seat here has a worktree of its own"),
		likely:  hasWork,
	}
)

type seatCommand struct {
	filter seatFilter
	run    func(ui.Seat) tea.Cmd
}

func (a *seatActions) table() map[keys.Action]seatCommand {
	return map[keys.Action]seatCommand{
		keys.ReviewSeat:   {reviewable, a.review},
		keys.StartFresh:   {anySeat, a.startFresh},
		keys.Interrupt:    {inTurn, a.interrupt},
		keys.MarkSafe:     {unrecognised, a.call(a.Session.MarkSafe)},
		keys.Unlock:       {locked, a.call(a.Session.Unlock)},
		keys.CancelResume: {resuming, a.call(a.Session.CancelResume)},
		keys.LandSeat:     {hasBranch, func(seat ui.Seat) tea.Cmd { return land.Ask(a.Env, seat.Account) }},
	}
}

func (a *seatActions) commands() ui.Commands {
	commands := ui.Commands{}
	for action, c := range a.table() {
		commands[action] = a.forSeat(c.filter, c.run)
	}
	return commands
}

// call makes a command of one of the session's methods.
func (a *seatActions) call(method func(*seats.Seat) error) func(ui.Seat) tea.Cmd {
	return func(seat ui.Seat) tea.Cmd { return a.Attempt(func() error { return method(seat.Seat) }) }
}

// focused returns the seat whose pane, row or changes have the keyboard.
func (a *seatActions) focused() (ui.Seat, bool) {
	if part, ok := a.Focus.Part().(interface{ SeatAccount() string }); ok {
		return a.Seat(part.SeatAccount())
	}
	return ui.Seat{}, false
}

// forSeat makes a command for the seat that the person means: the focused one,
// else the only likely one, else one that they pick.
func (a *seatActions) forSeat(filter seatFilter, run func(ui.Seat) tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		if seat, ok := a.focused(); ok && filter.matches(seat.Status) {
			return run(seat)
		}
		matching := seatsWhere(a.Seats, filter.matches)
		if len(matching) == 0 {
			return a.Fail(errors.New(a.Look.Tr.T(filter.none)))
		}
		if filter.likely != nil {
			if likely := seatsWhere(matching, filter.likely); len(likely) > 0 {
				matching = likely
			}
		}
		return a.choose(matching, run)
	}
}

func seatsWhere(all []ui.Seat, keep func(seats.Status) bool) []ui.Seat {
	return slices.DeleteFunc(slices.Clone(all), func(seat ui.Seat) bool { return !keep(seat.Status) })
}

// choose runs a command on one of the seats, and asks which if there are several.
func (a *seatActions) choose(list []ui.Seat, run func(ui.Seat) tea.Cmd) tea.Cmd {
	if len(list) == 1 {
		return run(list[0])
	}
	items := make([]dialog.Item, len(list))
	for i, seat := range list {
		number := slices.Index(a.Tiles, a.Tiles.Find(seat.Account)) + 1
		items[i] = dialog.Item{Key: strconv.Itoa(number), Label: seat.Name, Run: func() tea.Cmd { return run(seat) }}
	}
	return a.Show(dialog.Menu(a.Look, a.Look.Tr.T("Which seat?"), "", items...))
}

// doBanner runs an action of keys.Stopped.
func (a *seatActions) doBanner(seat ui.Seat, action keys.Action) tea.Cmd {
	switch {
	case action == keys.StoppedFresh:
		return a.startFresh(seat)
	case action == keys.StoppedDismiss:
		return a.stop(seat)
	case seat.State == seats.Cold:
		return a.call(a.Session.Unlock)(seat)
	}
	return a.start(seat.Account)
}

// unlockNamed is the composer's /unlock: for one seat of this topic, or with no
// name for all that are locked.
func (a *seatActions) unlockNamed(name string) tea.Cmd {
	var names []string
	for _, seat := range a.Seats {
		if meant := config.SameName(name, seat.Name) || (name == "" && locked.matches(seat.Status)); !meant {
			continue
		}
		if err := a.Session.Unlock(seat.Seat); err != nil {
			return a.Fail(err)
		}
		names = append(names, seat.Name)
	}
	switch {
	case len(names) > 0:
		return a.Say(a.Look.Tr.T("Unlocked %s", strings.Join(names, ", ")))
	case name != "":
		return a.Fail(i18n.Errorf("%s has no seat in this topic", name))
	}
	return a.Fail(errors.New(a.Look.Tr.T(locked.none)))
}

func (a *seatActions) interrupt(seat ui.Seat) tea.Cmd {
	return a.Attempt(func() error { return a.Session.Interrupt(context.Background(), seat.Seat) })
}

func (a *seatActions) togglePause() tea.Cmd {
	topic := a.Topic
	switch {
	case len(a.Seats) == 0:
		return a.Fail(errors.New(a.Look.Tr.T(anySeat.none)))
	case slices.ContainsFunc(a.Seats, func(s ui.Seat) bool { return s.Held == seats.HeldPaused }):
		return a.Attempt(func() error { return a.Session.Resume(topic) })
	}
	return a.Attempt(func() error { return errors.Join(a.Session.Pause(context.Background(), topic)) })
}

// stop dismisses an ended seat, and asks before it stops a running one.
func (a *seatActions) stop(seat ui.Seat) tea.Cmd {
	if !a.Allowed(actions.ManageSeats) {
		return nil
	}
	if seat.State == seats.Exited {
		return a.call(a.Session.DismissSeat)(seat)
	}
	tr := a.Look.Tr
	text := tr.T("Stop %s and all that it started? Its conversation can be resumed.", seat.Name)
	return a.Show(dialog.Confirm(a.Look, tr.T("Stop the seat"), text, tr.T("stop"), func() tea.Cmd { return a.call(a.Session.StopSeat)(seat) }))
}

// startFresh restarts a seat with no conversation. It asks first only if that
// would cut work short.
func (a *seatActions) startFresh(seat ui.Seat) tea.Cmd {
	launch := a.launcher(seats.Place{Topic: seat.Topic, Account: seat.Account}, true)
	restart := a.Attempt(func() error {
		if err := a.Session.StopSeat(seat.Seat); err != nil {
			return err
		}
		return launch()
	})
	if seat.State == seats.Cold || seat.State == seats.Exited {
		return restart
	}
	tr := a.Look.Tr
	text := tr.T("Stop %s and start a new conversation? It can read the room's history.", seat.Name)
	return a.Show(dialog.Confirm(a.Look, tr.T("Start fresh"), text, tr.T("start fresh"), func() tea.Cmd { return restart }))
}

// launcher returns what starts a seat, to be called off the screen's lock. The
// seat is owed what is posted from now on, and starts at about the size that its
// pane will have, so that its first screen is not rewrapped at once.
func (a *seatActions) launcher(place seats.Place, fresh bool) func() error {
	topic, err := a.Session.Topic(place.Topic)
	if err != nil {
		return func() error { return err }
	}
	options := seats.StartOptions{Fresh: fresh, Dir: a.Dir, Since: new(topic.End())}
	if area := a.layout.nextPane(); !area.Empty() {
		options.Cols, options.Rows = area.Dx(), area.Dy()
	}
	return func() error {
		account, err := a.Session.Config().Find(place.Account)
		if err == nil {
			_, err = a.Session.StartSeat(topic, account, options)
		}
		return err
	}
}

// start seats an account in the open topic.
func (a *seatActions) start(accountID string) tea.Cmd {
	if !a.Allowed(actions.ManageSeats) {
		return nil
	}
	opened, err := a.EnsureTopic()
	if err != nil {
		return a.Fail(err)
	}
	a.Focus.TilesHidden = false
	return tea.Batch(opened, a.Attempt(a.launcher(seats.Place{Topic: a.TopicID(), Account: accountID}, false)))
}
