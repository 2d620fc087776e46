package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/panes"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/forms"
	"pullcept/tui/internal/land"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/picker"
)

// do makes a command of a function that starts no further work.
func do(f func()) func() tea.Cmd { return func() tea.Cmd { f(); return nil } }

// ownCommands returns the commands that involve several parts, or none.
func (s *screen) ownCommands() ui.Commands {
	return ui.Commands{
		keys.Help:            do(s.toggleHelp),
		keys.Palette:         s.palette,
		keys.Jump:            s.jump,
		keys.ShowInbox:       inboxList{s.Env, s.goTo}.open,
		keys.PauseTopic:      s.seats.togglePause,
		keys.FocusNext:       do(func() { s.cycleParts(1) }),
		keys.FocusPrevious:   do(func() { s.cycleParts(-1) }),
		keys.FocusComposer:   do(s.Focus.Reset),
		keys.FocusTranscript: do(func() { s.Focus.Set(s.transcript) }),
		keys.StartResize:     do(func() { s.Focus.Zoomed, s.status.mode = false, resizing }),
		keys.CopyMode:        do(s.copyMode),
		keys.PasteCopied:     s.pasteCopied,
		keys.SeatMenu:        s.seats.forSeat(anySeat, func(seat ui.Seat) tea.Cmd { return s.people.menu(seat.Account) }),
		keys.HideOffers:      func() tea.Cmd { s.attention.missed = missed{}; return s.offers.hide() },
		keys.NewAccount:      func() tea.Cmd { return editAccount(s.Env, "") },
		keys.EditProfile:     func() tea.Cmd { return editAccount(s.Env, s.Session.Account().ID) },
		keys.Settings:        func() tea.Cmd { return openForm(s.Env, actions.ManageAccounts, forms.Settings) },
		keys.Import:          func() tea.Cmd { return openForm(s.Env, actions.ManageAccounts, forms.Import) },
		keys.Redraw:          do(func() { s.resize(Size{s.Outer.Width(), s.Outer.Height()}) }),
		keys.Detach:          do(s.leave),
		keys.Quit:            s.quit,
	}
}

// command runs an action of keys.Room. An open dialog keeps the keyboard, so
// few of them work while there is one.
func (s *screen) command(action keys.Action) tea.Cmd {
	worksInDialog := action == keys.Help || action == keys.Detach || action == keys.Redraw || action == keys.PasteCopied
	if s.commands[action] == nil || (s.Dialog != nil && !worksInDialog) {
		return nil
	}
	defer s.layout.save()
	s.Redraw()
	return s.commands[action]()
}

// palette lists the room's commands and those of the focused part.
func (s *screen) palette() tea.Cmd {
	l := s.Look
	var items, moves []picker.Item // nobody opens the palette to move the focus, so those come last
	for _, b := range slices.Concat(l.Keys.Bindings(keys.Room), l.Keys.Bindings(s.Focus.Part().Context())) {
		name := string(b.Action)
		item := picker.Item{Label: l.Tr.T(b.Help), Also: name, Detail: l.Keys.Label(b.Action), KeepDetail: true, Value: name}
		switch numbered := strings.ContainsAny(name, "0123456789"); {
		case numbered || b.Action == keys.Palette:
		case strings.HasPrefix(name, "focus-") || b.Action == keys.NextPane || b.Action == keys.PreviousPane:
			moves = append(moves, item)
		default:
			items = append(items, item)
		}
	}
	return s.Show(dialog.Pick(l, l.Tr.T("Commands"), append(items, moves...), func(name string) tea.Cmd {
		s.Dialog = nil
		if s.commands[keys.Action(name)] != nil {
			return s.command(keys.Action(name))
		}
		return s.Focus.Part().Do(keys.Action(name))
	}))
}

// cycleParts goes round the parts of the room. It never stops at a tile or a
// card, where the keys that follow a stray Tab could do harm, and does not leave
// a draft.
func (s *screen) cycleParts(step int) {
	order := []ui.Part{s.composer, s.people, s.topics, s.transcript}
	if s.Focus.Part() != s.composer || !s.composer.Typing() {
		s.Focus.Set(order[(max(slices.Index(order, s.Focus.Part()), 0)+step+len(order))%len(order)])
	}
}

func (s *screen) copyMode() {
	if t := s.terminals.focused(); t != nil {
		t.pane.StartCopy()
	} else {
		s.Focus.Set(s.transcript)
	}
}

// jump goes from one who waits to the next. From anywhere else it goes to the open
// topic's card, which is what the person has been reading, or to the first who waits.
func (s *screen) jump() tea.Cmd {
	waiting := slices.Concat(s.attention.waiting, s.attention.news)
	if len(waiting) == 0 {
		return s.Say(s.Look.Tr.T("Nobody is waiting for you"))
	}
	request, hasCard := s.card.Shown()
	isCard := func(w waiter) bool { return hasCard && w.approval == request.ID }
	seat, hasSeat := s.seats.focused()
	onTileOf := func(account string) bool { return hasSeat && seat.Account == account && s.Focus.Tile() != nil }
	at := slices.IndexFunc(waiting, func(w waiter) bool {
		isPane := w.approval == "" && w.topic == s.TopicID() && onTileOf(w.account)
		return isPane || (isCard(w) && s.Focus.Part() == s.card)
	})
	// One seat may have several items, and one that has no pane leaves the keyboard where it was.
	if last := s.attention.visited; last.item != "" && last.approval == "" && last.topic == s.TopicID() && slices.Contains(waiting, last) {
		if s.Tiles.Find(last.account) == nil && at < 0 || onTileOf(last.account) {
			at = slices.Index(waiting, last)
		}
	}
	next := waiting[(at+1)%len(waiting)]
	if card := slices.IndexFunc(waiting, isCard); at < 0 && card >= 0 {
		next = waiting[card]
	}
	return s.goTo(next)
}

// goTo opens the topic of one who waits, at their card, the changes that they want landed, or their pane.
func (s *screen) goTo(next waiter) tea.Cmd {
	s.attention.visited = next
	s.Focus.Reset()
	opened := s.openTopic(next.topic)
	if text := s.attention.describe(next); text != "" && !next.hasWork { // it would hide the keys of the changes
		s.Message = ui.Message{Text: text, Style: s.Look.Accent}
	}
	seat, isSeated := s.Seat(next.account)
	switch tile := s.Tiles.Find(next.account); {
	case s.card.Card.Show(next.approval):
		s.Focus.Set(s.card)
	case next.hasWork && isSeated:
		return tea.Batch(opened, s.seats.review(seat))
	case next.hasWork:
		return tea.Batch(opened, land.Ask(s.Env, next.account))
	case tile != nil:
		s.Focus.Set(tile)
	default:
		return tea.Batch(opened, s.transcript.Follow())
	}
	return opened
}

// quit asks first if that would leave seats or shells running which the person could stop.
func (s *screen) quit() tea.Cmd {
	running := len(slices.DeleteFunc(s.Session.Seats(), func(seat *seats.Seat) bool { return seat.Status().State == seats.Exited }))
	shells := len(slices.DeleteFunc(s.Session.Panes(), func(p *panes.Pane) bool { return p.Account != "" || !p.Running() }))
	if running+shells == 0 || !s.Session.Can(actions.StopHost) {
		s.leave()
		return nil
	}
	tr := s.Look.Tr
	var lines []string
	if running > 0 {
		lines = append(lines, tr.N(running, "%d seat is running.", "%d seats are running.", running))
	}
	if shells > 0 {
		lines = append(lines, tr.N(shells, "%d shell pane is open.", "%d shell panes are open.", shells))
	}
	return s.Show(dialog.Menu(s.Look, tr.T("Quit"), strings.Join(lines, "\n"),
		dialog.Item{Key: "d", Label: tr.T("detach, and leave them working"), Run: do(s.leave)},
		dialog.Item{Key: "s", Label: tr.T("stop all seats and quit"), Danger: true, Run: func() tea.Cmd {
			s.stopping = true
			s.composer.Flush()
			s.Session.Screen().Save()
			return tea.Batch(s.Say(tr.T("Stopping…")), s.Attempt(func() error {
				defer s.leave()
				return s.Session.StopHost()
			}))
		}},
		dialog.Item{Key: "c", Label: tr.T("cancel")}))
}

func (s *screen) pasteCopied() tea.Cmd {
	if s.Copied == "" {
		return nil // an empty paste would ask for the clipboard's image
	}
	return s.toFocused(tea.PasteMsg{Content: s.Copied})
}
