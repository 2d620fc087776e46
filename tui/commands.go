package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/keys"
	"pullcept/tui/picker"
)

// commands returns what each action of keys.Room does.
func (s *screen) commands() map[keys.Action]func() tea.Cmd {
	do := func(f func()) func() tea.Cmd { return func() tea.Cmd { f(); return nil } }
	move := func(x, y int) func() tea.Cmd { return do(func() { s.moveFocus(uv.Pos(x, y)) }) }
	table := map[keys.Action]func() tea.Cmd{
		keys.Help:    func() tea.Cmd { return s.show(dialog.Help(s.look, s.helpContext())) },
		keys.Palette: s.palette,

		keys.NextPane:        do(func() { s.cyclePanes(1) }),
		keys.PreviousPane:    do(func() { s.cyclePanes(-1) }),
		keys.FocusNext:       do(func() { s.cycleParts(1) }),
		keys.FocusPrevious:   do(func() { s.cycleParts(-1) }),
		keys.FocusLeft:       move(-1, 0),
		keys.FocusRight:      move(1, 0),
		keys.FocusUp:         move(0, -1),
		keys.FocusDown:       move(0, 1),
		keys.FocusComposer:   do(func() { s.setFocus(inComposer) }),
		keys.FocusTranscript: do(func() { s.setFocus(inTranscript) }),
		keys.Jump:            s.jump,
		keys.ShowTopics:      do(func() { s.togglePanel(inTopics, &s.view.topicsFolded, s.arrange().topicsDocked) }),
		keys.ShowPeople:      do(func() { s.togglePanel(inPeople, &s.view.peopleFolded, s.arrange().peopleDocked) }),

		keys.NewTopic:      s.newTopic,
		keys.FindTopic:     s.findTopic,
		keys.NextTopic:     func() tea.Cmd { return s.stepTopic(1) },
		keys.PreviousTopic: func() tea.Cmd { return s.stepTopic(-1) },

		keys.Zoom:        do(func() { s.view.zoomed = !s.view.zoomed }),
		keys.HidePanes:   do(s.hidePanes),
		keys.CycleLayout: s.cycleLayout,
		keys.StartResize: do(func() { s.view.zoomed = false; s.setMode(resizing) }),
		keys.CopyMode:    s.copyMode,
		keys.PasteCopied: func() tea.Cmd { return s.deliver(tea.PasteMsg{Content: s.copied}) },

		keys.SeatAccount:  s.chooseAccount,
		keys.ResumeSeats:  s.resumeSeats,
		keys.SeatMenu:     s.withSeat(anySeat, func(seat *seats.Seat) tea.Cmd { return s.personMenu(seat.Status().Account) }),
		keys.StopSeat:     s.withSeat(anySeat, s.stopSeat),
		keys.MarkSafe:     s.withSeat(unrecognised, s.markSafe),
		keys.Unlock:       s.withSeat(locked, s.unlock),
		keys.StartFresh:   s.withSeat(anySeat, s.startFresh),
		keys.CancelResume: s.withSeat(resuming, s.cancelResume),
		keys.HideOffers:   s.hideOffers,

		keys.NewAccount:  func() tea.Cmd { return s.editAccount("") },
		keys.EditProfile: func() tea.Cmd { return s.editAccount(s.session.Account().ID) },
		keys.Settings:    s.editSettings,
		keys.Import:      s.importDesktop,

		keys.Redraw: do(func() { s.resize(Size{s.canvas.Width(), s.canvas.Height()}) }),
		keys.Detach: do(s.leave),
		keys.Quit:   s.quit,
	}
	for n := 1; n <= keys.PaneKeys; n++ {
		table[keys.Pane(n)] = do(func() { s.goToPane(n) })
	}
	for n := 1; n <= keys.OfferKeys; n++ {
		table[keys.Offer(n)] = func() tea.Cmd { return s.takeOffer(n - 1) }
	}
	return table
}

// command runs an action of keys.Room. An open dialog stays, and keeps the
// keyboard, so only leaving works while there is one.
func (s *screen) command(action keys.Action) tea.Cmd {
	run := s.commands()[action]
	if run == nil || (s.dialog != nil && action != keys.Detach && action != keys.Redraw && action != keys.PasteCopied) {
		return nil
	}
	cmd := run()
	s.remember()
	s.redraw()
	return cmd
}

func (s *screen) helpContext() keys.Context {
	if s.focus == inComposer {
		return keys.Room
	}
	return s.contexts()[0]
}

// palette lists the room's commands and those of the focused part.
func (s *screen) palette() tea.Cmd {
	l := s.look
	var items []picker.Item
	for _, c := range []keys.Context{keys.Room, s.contexts()[0]} {
		for _, b := range l.Keys.Bindings(c) {
			if name := string(b.Action); b.Action != keys.Palette && !strings.ContainsAny(name, "0123456789") {
				items = append(items, picker.Item{Label: l.Tr.T(b.Help), Also: name, Detail: l.Keys.Label(b.Action), Value: name})
			}
		}
	}
	return s.show(dialog.Pick(l, l.Tr.T("Commands"), items, func(name string) tea.Cmd {
		s.dialog = nil
		if _, ok := s.commands()[keys.Action(name)]; ok {
			return s.command(keys.Action(name))
		}
		return s.do(keys.Action(name))
	}))
}

func (s *screen) hidePanes() {
	if s.focus == inPane {
		s.setFocus(inComposer)
	}
	s.view.hidden, s.view.zoomed = !s.view.hidden, false
}

var layoutNames = map[string]string{
	"beside": i18n.Msg("panes beside the room"),
	"below":  i18n.Msg("panes below the room"),
	"grid":   i18n.Msg("panes in a grid"),
	"tabs":   i18n.Msg("panes as tabs"),
}

func (s *screen) cycleLayout() tea.Cmd {
	s.view.hidden, s.view.zoomed = false, false
	s.view.tiling = s.view.tiling.Next(s.arrange().plan)
	return s.say(s.look.Tr.T("Layout: %s", s.look.Tr.T(layoutNames[string(s.view.tiling.Layout)])))
}

func (s *screen) copyMode() tea.Cmd {
	if t := s.focused(); t != nil {
		t.StartCopy()
	} else {
		s.setFocus(inTranscript)
	}
	return nil
}

// quit asks first if that would leave seats running which the person could stop.
func (s *screen) quit() tea.Cmd {
	running := 0
	for _, seat := range s.session.Seats() {
		if seat.Status().State != seats.Exited {
			running++
		}
	}
	if running == 0 || !s.session.Can(actions.StopHost) {
		s.leave()
		return nil
	}
	tr := s.look.Tr
	return s.show(dialog.Menu(s.look, tr.T("Quit"), tr.N(running, "%d seat is running.", "%d seats are running.", running),
		dialog.Item{Key: "d", Label: tr.T("detach, and leave them working"), Run: func() tea.Cmd { s.leave(); return nil }},
		dialog.Item{Key: "s", Label: tr.T("stop all seats and quit"), Danger: true, Run: func() tea.Cmd {
			s.stopping = true
			s.composer.Flush()
			s.session.SavePreferences()
			return tea.Batch(s.say(tr.T("Stopping…")), s.attempt(func() error {
				defer s.leave()
				return s.session.StopHost()
			}))
		}},
		dialog.Item{Key: "c", Label: tr.T("cancel")}))
}
