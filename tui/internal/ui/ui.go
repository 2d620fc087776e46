// Package ui is what the parts of one screen share: who is looking at which
// topic, the focus, the tiles, and the ways to show a dialog or a message.
//
// One lock guards a screen. Work that may block runs outside it as a tea.Cmd,
// and returns a [Then] to change the screen.
package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/keys"
	"pullcept/tui/look"
)

// Env is a part's handle on its screen.
type Env struct {
	Session *actions.Session
	Look    *look.Look
	Dir     string      // the working folder for seats whose account names none
	Here    string      // the folder of the project that the screen was opened in, which new topics get
	Topic   *room.Topic // nil until a new topic is first used
	Seats   []Seat      // those of Topic

	Outer   Outer
	Wakes   Wakes
	Focus   Focus
	Tiles   Tiles
	Dialog  dialog.Dialog // has the keyboard while it is open
	Message Message
	Copied  string

	// OpenTopic shows the topic with an id, or with "" one that is yet to be made.
	OpenTopic func(id string) tea.Cmd
	// OpenShell opens the user's shell in a folder, in the open topic, and gives it the keyboard.
	OpenShell func(dir string) tea.Cmd
	// EditFile opens a file of dir in the person's editor, at a line.
	EditFile func(dir, name string, line int) tea.Cmd
}

// Seat is a seat with its status as of the last [Changed].
type Seat struct {
	seats.Status
	Seat *seats.Seat
}

// Message is shown in place of the hint line until the next key.
type Message struct {
	Text  string
	Style uv.Style
}

// Commands says what actions of keys.Room do.
type Commands map[keys.Action]func() tea.Cmd

// Changed is sent to tiles and the dialog when the host's state or the open topic changed.
type Changed struct{}

// Then is a message that the screen runs under its lock.
type Then func() tea.Cmd

// After runs do on the screen later.
func After(d time.Duration, do Then) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return do })
}

// TopicID returns the id of the open topic, or "".
func (e *Env) TopicID() string {
	if e.Topic == nil {
		return ""
	}
	return e.Topic.ID()
}

// EnsureTopic makes the open topic, in the screen's project, if this is its first use.
func (e *Env) EnsureTopic() (opened tea.Cmd, err error) {
	if e.Topic != nil {
		return nil, nil
	}
	topic, err := e.Session.Projects().NewTopicHere()
	if err != nil {
		return nil, err
	}
	return e.OpenTopic(topic.ID()), nil
}

// ProjectDir returns the folder of the open topic's project, or "".
func (e *Env) ProjectDir() string {
	if e.Topic == nil {
		return e.Here
	}
	return e.Topic.Info().Dir
}

// CanSit reports whether an account is for the open topic, and not for another project's.
func (e *Env) CanSit(a config.Account) bool { return a.Project == "" || a.Project == e.ProjectDir() }

// Seat returns an account's seat in the open topic.
func (e *Env) Seat(account string) (Seat, bool) {
	for _, seat := range e.Seats {
		if seat.Account == account {
			return seat, true
		}
	}
	return Seat{}, false
}

// Redraw asks for a frame at once.
func (e *Env) Redraw() { e.Wakes.Input.Signal() }

// Show opens a dialog in place of any other.
func (e *Env) Show(d dialog.Dialog) tea.Cmd {
	e.Dialog = d
	return nil
}

// Attempt does work that may block, and shows its error.
func (e *Env) Attempt(work func() error) tea.Cmd {
	return func() tea.Msg {
		err := work()
		return Then(func() tea.Cmd { return e.Fail(err) })
	}
}

// Say shows a message for a few seconds.
func (e *Env) Say(text string) tea.Cmd {
	e.Message = Message{text, e.Look.Good}
	e.Redraw()
	return After(5*time.Second, func() tea.Cmd {
		if e.Message.Text == text {
			e.Message = Message{}
		}
		return nil
	})
}

// Fail shows err, unless it is nil.
func (e *Env) Fail(err error) tea.Cmd {
	if err != nil {
		e.Message = Message{e.Look.Tr.Error(err), e.Look.Bad}
		e.Redraw()
	}
	return nil
}

// Allowed reports whether the person has a right, and tells them if not.
func (e *Env) Allowed(right actions.Right) bool {
	e.Fail(e.Session.Need(right))
	return e.Session.Can(right)
}

// Copy sends text to the outer terminal's clipboard. Nothing says whether it
// arrived, so the message does not claim that.
func (e *Env) Copy(text string) tea.Cmd {
	if text == "" {
		return nil
	}
	e.Copied = text
	e.Outer.Send(ansi.SetSystemClipboard(text))
	n := len([]rune(text))
	return e.Say(e.Look.Tr.N(n, "Sent %d character to your terminal's clipboard", "Sent %d characters to your terminal's clipboard", n))
}

// Wakes are the reasons to paint.
type Wakes struct {
	Input   Wake // the person did something that shows
	Focused Wake // the pane with the keyboard printed
	Output  Wake // another pane in view printed
	Alert   Wake // a pane in any topic rang or sent a notification
	Result  Wake // a command ended
	Host    Wake // a topic, seat, account or setting changed
}

// NewWakes makes each channel, with room for one value.
func NewWakes() Wakes {
	return Wakes{make(Wake, 1), make(Wake, 1), make(Wake, 1), make(Wake, 1), make(Wake, 1), make(Wake, 1)}
}

// Wake is a signal that carries no data.
type Wake chan struct{}

// Signal never blocks.
func (w Wake) Signal() { wake.Send(w) }
