package tui

import (
	"maps"
	"reflect"
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/room"
	"pullcept/tui/composer"
	"pullcept/tui/forms"
	"pullcept/tui/internal/board"
	"pullcept/tui/internal/diffview"
	"pullcept/tui/internal/overview"
	"pullcept/tui/internal/ui"
	"pullcept/tui/internal/worktrees"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/panel"
	"pullcept/tui/theme"
	"pullcept/tui/transcript"
	"pullcept/tui/tty"
	"pullcept/vterm"
)

// features are the views and dialogs that have a package of their own. Each is
// called once per screen, and keeps its state behind the commands that it returns.
var features = []func(*ui.Env) ui.Commands{
	overview.New, board.New,
	worktrees.New,
}

// screen connects the parts of one terminal's screen: it routes input and
// messages to them, and draws them in order. No part refers back to it.
type screen struct {
	*ui.Env
	settings   config.Settings
	commands   ui.Commands
	leave      func()
	leaveTopic func()
	unwatch    []func()
	stopping   bool // the person has asked the host to stop, so its end is no error
	queried    bool // the next frame asks the terminal for its colours
	pace       pace

	transcript *transcriptPart
	composer   *composer.Model
	topics     *topicList
	people     *peopleList
	card       *approvalCard
	terminals  *terminals
	alerts     *alerts
	seats      *seatActions
	offers     *offers
	attention  *attention
	layout     *layout
	status     *statusLine
}

// transcriptPart selects a post when it gets the keyboard.
type transcriptPart struct{ *transcript.Model }

func (t *transcriptPart) SetFocus(focused bool) {
	if focused {
		t.Select()
	}
}

func newScreen(o Options, leave func()) *screen {
	profile := tty.Profile(o.Env)
	l := &look.Look{Theme: theme.New(true, profile), Keys: keys.Default(), Zone: i18n.ChooseZone(func(name string) string { return vterm.Getenv(o.Env, name) })}
	env := &ui.Env{
		Session: o.Session, Look: l, Dir: o.Dir, Here: o.Session.Projects().Here(), Wakes: ui.NewWakes(),
		Outer: ui.Outer{Env: o.Env, Canvas: tty.NewCanvas(0, 0, profile)},
	}
	s := &screen{Env: env, leave: leave, leaveTopic: func() {}}
	s.transcript = &transcriptPart{transcript.New(o.Session, l.Theme, l.Tr)}
	s.composer = composer.New(o.Session, l.Theme, l.Tr)
	s.composer.SetFloor(s.transcript.Seen)
	s.composer.SetDir(o.Dir)
	s.composer.InBackground(env.Wakes.Result.Signal)
	s.transcript.InBackground(env.Wakes.Result.Signal)
	s.layout = &layout{Env: env}
	s.seats = &seatActions{env, s.layout, diffview.New(env)}
	s.topics = &topicList{env, panel.NewTopics(l)}
	s.people = &peopleList{env, panel.NewPeople(l), s.seats, map[string][]theme.Line{}, map[string]string{}}
	s.layout.topics.part, s.layout.people.part = s.topics, s.people
	s.card = &approvalCard{Env: env, Card: panel.NewCard(l)}
	s.terminals = &terminals{Env: env, seats: s.seats, layout: s.layout, viewer: o.Session.Viewer()}
	s.alerts = &alerts{Env: env, terminals: s.terminals}
	s.offers = &offers{Env: env, seats: s.seats, team: &teamOffer{Env: env, layout: s.layout}}
	s.attention = &attention{Env: env, opened: time.Now()}
	s.status = &statusLine{Env: env, attention: s.attention}
	env.OpenTopic, env.Focus.Composer = s.openTopic, s.composer
	env.EditFile = s.terminals.editFile
	env.OpenShell = s.terminals.openShellIn
	env.Focus.Reset()

	s.commands = s.ownCommands()
	for _, more := range []ui.Commands{s.layout.commands(), s.seats.commands(), s.terminals.commands(), s.topics.commands(), s.offers.commands()} {
		maps.Copy(s.commands, more)
	}
	for _, feature := range features {
		maps.Copy(s.commands, feature(env))
	}
	s.resize(Size{o.Cols, o.Rows})
	return s
}

// start opens the first topic as the person left it, or at one seat's pane.
func (s *screen) start(topicID, seat string) tea.Cmd {
	s.Outer.Send(tty.Enter)
	s.queryColours()
	s.unwatch = []func(){s.Session.Watch(s.Wakes.Host), s.Session.WatchScreens(s.Wakes.Host), s.Session.Servers().Watch(s.Wakes.Host)}
	preferences := s.Session.Screen().Preferences()
	s.Outer.Light = preferences.Light
	s.applySettings()
	if topicID == "" {
		topicID = s.Session.Projects().OpeningTopic()
	}
	cmd := s.openTopic(topicID)
	s.layout.restore(preferences, seat)
	return tea.Batch(cmd, s.offers.find())
}

func (s *screen) close() {
	for _, stop := range s.unwatch {
		stop()
	}
	if d, ok := s.Dialog.(interface{ Close() }); ok {
		d.Close()
	}
	for _, t := range s.Tiles {
		s.RemoveTile(t)
	}
	s.alerts.close()
	s.leaveTopic()
	s.composer.Flush()
	s.Session.Screen().Save()
}

func (s *screen) queryColours() {
	s.Outer.Send(tty.Query)
	s.queried = true
	s.Redraw()
}

func (s *screen) resize(size Size) {
	if size.Cols < 1 || size.Rows < 1 { // as from a client that does not know
		size = Size{80, 24}
	}
	s.Outer.Resize(min(size.Cols, maxCols), min(size.Rows, maxRows))
	s.layout.areas.needsFullDraw, s.terminals.claim = true, panes.Arrived
	s.Redraw()
}

func (s *screen) applySettings() {
	now := s.Session.Config().Settings()
	if reflect.DeepEqual(now, s.settings) {
		return
	}
	s.settings, s.Outer.NotifyBy = now, now.Notify
	s.Look.Tr = i18n.New(i18n.Choose(now.Language, s.Outer.Env.Getenv))
	bindings, _ := keys.New(now.Keys.Prefix, now.Keys.Bind) // the store has reported any mistake
	s.Look.Keys, s.transcript.Zone = usableKeys(bindings, s.Session), s.Look.Zone
	s.composer.Configure(s.Look.Tr, s.Look.Keys)
	s.transcript.Configure(s.Look.Tr, s.Look.Keys)
	s.applyTheme()
}

// applyTheme follows the setting for dark or light, and else the terminal.
func (s *screen) applyTheme() {
	dark := s.settings.Theme == "dark" || (s.settings.Theme != "light" && !s.Outer.Light)
	if dark != s.Look.Dark {
		next := theme.New(dark, s.Look.Profile)
		next.Legend = s.Look.Legend
		*s.Look.Theme = *next
		s.Redraw()
	}
}

// openTopic is Env.OpenTopic. The seats of the topic that is left keep running.
func (s *screen) openTopic(id string) tea.Cmd {
	if id != "" && id == s.TopicID() {
		return nil
	}
	var topic *room.Topic
	var read room.Pos
	leave := func() {}
	if id != "" {
		var err error
		topic, leave, err = s.Session.OpenTopic(id)
		if err != nil {
			return s.Fail(err)
		}
		read = s.Session.Screen().ReadMark(topic.Info())
	}
	s.leaveTopic()
	if justMade := s.Topic == nil && topic != nil; !justMade {
		s.offers.reset()
	}
	s.Topic, s.leaveTopic, s.attention.missed = topic, leave, missed{}
	s.Look.Legend = nil
	s.terminals.claim = panes.Arrived
	s.card.resetTimers()
	s.Redraw()
	opened := s.transcript.Open(topic)
	s.transcript.MarkNew(read)
	return tea.Batch(opened, s.composer.Open(topic), s.refresh(), s.attention.countMissed(read))
}

// refresh reads the host's state into the parts.
func (s *screen) refresh() tea.Cmd {
	s.applySettings()
	if s.Topic != nil && s.Topic.Closed() {
		return s.openTopic("")
	}
	s.Seats = nil
	for _, seat := range s.Session.Seats() {
		if seat.Topic() == s.Topic {
			s.Seats = append(s.Seats, ui.Seat{Status: seat.Status(), Seat: seat})
		}
	}
	s.terminals.refresh()
	s.card.refresh()
	cmds := []tea.Cmd{s.attention.refresh(), s.alerts.refresh(), s.transcript.Refresh(), s.composer.Refresh(), s.toDialog(ui.Changed{})}
	s.topics.refresh(s.attention.waiting)
	s.people.refresh()
	s.offers.refresh()
	cmds = append(cmds, s.offers.team.refresh())
	for _, t := range s.Tiles {
		cmds = append(cmds, t.Update(ui.Changed{}))
	}
	return tea.Batch(cmds...)
}

// update takes the result of a command, or a request of the composer or the transcript.
func (s *screen) update(msg tea.Msg) tea.Cmd {
	defer s.Wakes.Result.Signal()
	switch msg := msg.(type) {
	case ui.Then:
		return msg()
	case transcript.CopyMsg:
		return s.Copy(msg.Text)
	case transcript.JumpMsg:
		return s.openTopic(msg.Topic)
	case transcript.QuoteMsg:
		s.Focus.Reset()
		return s.composer.Insert(msg.Text)
	case transcript.TaskMsg:
		return board.FromPost(s.Env, msg.Post)
	case transcript.PinMsg:
		return board.TogglePin(s.Env, msg.Post)
	case transcript.LeaveMsg:
		s.Focus.Reset()
		return nil
	case composer.ReadMsg:
		if msg.Focus {
			s.Focus.Set(s.transcript)
		}
		if msg.Action == "" {
			return nil
		}
		return s.transcript.Do(msg.Action)
	case composer.SentMsg:
		var opened tea.Cmd
		if s.Topic == nil && msg.Topic != nil {
			opened = s.openTopic(msg.Topic.ID())
		}
		s.attention.missed, s.offers.posted = missed{}, true
		return tea.Batch(opened, s.transcript.Answered(msg.Refused, msg.Floor))
	case composer.UnlockMsg:
		return s.seats.unlockNamed(msg.Name)
	case composer.EditMsg:
		return s.terminals.openEditor(msg)
	case forms.ClosedMsg:
		delete(s.people.pictures, msg.Account)
		s.Wakes.Host.Signal()
		return tea.Batch(s.toDialog(msg), s.offers.find())
	case tea.WindowSizeMsg: // Bubble Tea's own, which has no terminal
		return nil
	}
	return tea.Batch(s.transcript.Update(msg), s.composer.Update(msg), s.toDialog(msg), s.runRequests())
}

// runRequests does what the composer and the transcript ask, before the next key is read.
func (s *screen) runRequests() (cmd tea.Cmd) {
	for _, part := range []interface{ Request() tea.Msg }{s.composer, s.transcript} {
		if request := part.Request(); request != nil {
			cmd = tea.Batch(cmd, s.update(request))
		}
	}
	return cmd
}

func (s *screen) toDialog(msg tea.Msg) tea.Cmd {
	d := s.Dialog
	if d == nil {
		return nil
	}
	closed, cmd := d.Update(msg)
	if closed && s.Dialog == d { // else it has opened the next
		s.Dialog = nil
	}
	return cmd
}
