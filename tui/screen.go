package tui

import (
	"bytes"
	"image/color"
	"reflect"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/tui/composer"
	"pullcept/tui/dialog"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/panel"
	"pullcept/tui/theme"
	"pullcept/tui/transcript"
	"pullcept/tui/tty"
)

// screen holds the parts of one terminal's screen, and knows which of them has
// the keyboard. The driver's lock guards all of it.
type screen struct {
	session *actions.Session
	look    *look.Look
	dir     string
	leave   func()
	outer
	wakes wakes
	stops []func()
	pace  pace

	topic      *room.Topic // nil until it is first used
	leaveTopic func()

	transcript *transcript.Model
	composer   *composer.Model
	topics     *panel.Topics
	people     *panel.People
	card       *panel.Card
	panes      panes
	offers     offers
	attention  attention
	dialog     dialog.Dialog

	view     view
	areas    areas
	focus    part
	mode     mode
	grab     func(uv.MouseEvent) tea.Cmd // takes the mouse while a button is down
	flash    flash
	problem  string
	settings config.Settings
	copied   string
	stopping bool                    // the person has asked the host to stop, so its end is no error
	pictures map[string][]theme.Line // avatars, by account
}

// outer is what is known of the terminal, and what is to be sent to it.
type outer struct {
	env     uv.Environ
	canvas  *tty.Canvas
	raw     bytes.Buffer // goes out with the next frame
	asked   bool         // raw holds a query
	title   string
	reports uv.MouseMode
	cursor  tty.Cursor // of the last whole frame

	foreground, background color.Color
	light                  bool
	blurred                bool
}

// then is the result of a command: something to do on the screen.
type then func() tea.Cmd

func newScreen(o Options, leave func()) *screen {
	profile := tty.Profile(o.Env)
	l := &look.Look{Theme: theme.New(true, profile), Keys: keys.Default()}
	s := &screen{
		session: o.Session, look: l, dir: o.Dir, leave: leave, wakes: newWakes(), leaveTopic: func() {},
		outer:      outer{env: o.Env, canvas: tty.NewCanvas(0, 0, profile)},
		transcript: transcript.New(o.Session, l.Theme, l.Tr),
		composer:   composer.New(o.Session, l.Theme, l.Tr),
		topics:     panel.NewTopics(l), people: panel.NewPeople(l), card: panel.NewCard(l),
		panes: panes{viewport: o.Session.Viewport()}, pictures: map[string][]theme.Line{},
	}
	s.composer.SetFloor(s.transcript.Seen)
	s.composer.SetDir(o.Dir)
	s.resize(Size{o.Cols, o.Rows})
	return s
}

// start opens the first topic as the person left it, or at one seat's pane.
func (s *screen) start(topicID, seat string) tea.Cmd {
	s.raw.WriteString(tty.Enter)
	s.query()
	s.stops = append(s.stops, s.session.Watch(s.wakes.host), s.session.WatchScreens(s.wakes.host), s.session.WatchServers(s.wakes.host))
	s.configure()
	if topic := s.session.DefaultTopic(); topicID == "" && topic != nil {
		topicID = topic.ID()
	}
	cmd := s.open(topicID)
	s.restore(s.session.Preferences(), seat)
	return tea.Batch(cmd, s.findOffers())
}

func (s *screen) close() {
	for _, stop := range s.stops {
		stop()
	}
	s.closeForm()
	s.closePanes()
	s.leaveTopic()
	s.composer.Flush()
	s.session.SavePreferences()
}

func (s *screen) query() {
	s.raw.WriteString(tty.Query)
	s.asked = true
}

func (s *screen) resize(size Size) {
	if size.Cols < 1 || size.Rows < 1 { // as from a client that does not know
		size = Size{80, 24}
	}
	s.canvas.Resize(min(size.Cols, maxCols), min(size.Rows, maxRows))
	s.areas.wiped, s.panes.claim = true, actions.Arrived
	s.redraw()
}

// redraw asks for a frame at once.
func (s *screen) redraw() { signal(s.wakes.input) }

// configure follows the settings.
func (s *screen) configure() {
	now := s.session.Config().Settings()
	if reflect.DeepEqual(now, s.settings) {
		return
	}
	s.settings = now
	s.look.Tr = i18n.New(i18n.Choose(now.Language, s.env.Getenv))
	s.look.Keys, _ = keys.New(now.Keys.Prefix, now.Keys.Bind) // the store has reported any mistake
	s.composer.Configure(s.look.Tr, s.look.Keys)
	s.transcript.Configure(s.look.Tr, s.look.Keys)
	s.shade()
}

// shade follows the setting for dark or light, and else the terminal.
func (s *screen) shade() {
	dark := s.settings.Theme == "dark" || (s.settings.Theme != "light" && !s.light)
	if dark != s.look.Dark {
		*s.look.Theme = *theme.New(dark, s.look.Profile)
		s.redraw()
	}
}

// refresh reads the host's state into the parts.
func (s *screen) refresh() tea.Cmd {
	s.configure()
	if s.topic != nil && s.topic.Closed() {
		return s.open("")
	}
	s.syncPanes()
	scan := s.attend()
	s.listTopics()
	s.listPeople()
	s.listOffers()
	s.problem = ""
	if err := s.session.Problem(); err != nil {
		s.problem = s.look.Tr.Error(err)
	}
	return tea.Batch(scan, s.transcript.Refresh(), s.composer.Refresh())
}

// update takes the result of a command.
func (s *screen) update(msg tea.Msg) tea.Cmd {
	defer signal(s.wakes.result)
	switch msg := msg.(type) {
	case then:
		return msg()
	case transcript.CopyMsg:
		return s.copy(msg.Text)
	case transcript.JumpMsg:
		return s.open(msg.Topic)
	case transcript.QuoteMsg:
		s.setFocus(inComposer)
		return s.composer.Insert(msg.Text)
	case transcript.LeaveMsg:
		s.setFocus(inComposer)
		return nil
	case composer.ReadMsg:
		return s.read(msg)
	case composer.SentMsg:
		return s.sent(msg)
	case composer.UnlockMsg:
		return s.unlockNamed(msg.Name)
	case composer.EditMsg:
		return s.edit(msg)
	case tea.WindowSizeMsg: // Bubble Tea's own, which has no terminal
		return nil
	}
	return tea.Batch(s.transcript.Update(msg), s.composer.Update(msg), s.toDialog(msg), s.serve())
}

// serve does what the composer and the transcript ask, before the next key is read.
func (s *screen) serve() (cmd tea.Cmd) {
	for _, part := range []interface{ Request() tea.Msg }{s.composer, s.transcript} {
		if request := part.Request(); request != nil {
			cmd = tea.Batch(cmd, s.update(request))
		}
	}
	return cmd
}

func (s *screen) read(msg composer.ReadMsg) tea.Cmd {
	if msg.Focus {
		s.setFocus(inTranscript)
	}
	if msg.Action == "" {
		return nil
	}
	return s.transcript.Do(msg.Action)
}

func (s *screen) sent(msg composer.SentMsg) tea.Cmd {
	var cmd tea.Cmd
	if s.topic == nil && msg.Topic != nil {
		cmd = s.open(msg.Topic.ID())
	}
	s.attention.away = away{}
	s.offers.posted = true
	return tea.Batch(cmd, s.transcript.Answered(msg.Refused, msg.Floor))
}

// show opens a dialog in place of any other.
func (s *screen) show(d dialog.Dialog) tea.Cmd {
	s.dialog = d
	return nil
}

func (s *screen) toDialog(msg tea.Msg) tea.Cmd {
	d := s.dialog
	if d == nil {
		return nil
	}
	closed, cmd := d.Update(msg)
	if closed && s.dialog == d { // else it has opened the next
		s.dialog = nil
	}
	return cmd
}

// attempt does work that may block as a command, and shows its error.
func (s *screen) attempt(work func() error) tea.Cmd {
	return func() tea.Msg {
		err := work()
		return then(func() tea.Cmd { return s.fail(err) })
	}
}

// after does something on the screen later.
func after(d time.Duration, do then) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return do })
}
