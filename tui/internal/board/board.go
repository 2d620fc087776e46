// Package board is the tile that shows a topic's tasks and pinned posts, and the dialogs
// that change them.
package board

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/tasks"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/pane"
)

// New returns the commands that open the board and hand a seat's work over.
func New(env *ui.Env) ui.Commands {
	b := &board{env: env}
	return ui.Commands{keys.ShowBoard: b.toggle, keys.HandOver: func() tea.Cmd { return chooseStalled(env) }}
}

// board is the tile. It shows whichever topic is open.
type board struct {
	env       *ui.Env
	list      *tasks.List
	rows      []row
	selected  int
	showEnded bool

	top  int
	area uv.Rectangle // of the rows, as last drawn
}

// row is a task, or else a pinned post.
type row struct {
	task tasks.Task
	pin  tasks.Pin
}

func (r row) key() string { return strconv.Itoa(r.task.Number) + r.pin.ID }

func (b *board) toggle() tea.Cmd {
	if b.env.Focus.Part() == b {
		b.env.RemoveTile(b)
		return nil
	}
	if b.env.Tiles.Find(b.ID()) == nil {
		b.env.AddTile(b)
	}
	b.env.Focus.Set(b)
	b.load()
	return nil
}

func shown(env *ui.Env) *tasks.List { return env.Session.Tasks(env.Topic).Shown() }

// load makes the rows anew, and keeps the selection on its task. Those that have ended come last.
func (b *board) load() {
	before, _ := b.current()
	b.list, b.rows = shown(b.env), nil
	for _, t := range b.list.Tasks {
		if !t.State.Ended() {
			b.rows = append(b.rows, row{task: t})
		}
	}
	for _, pin := range b.list.Pins {
		b.rows = append(b.rows, row{pin: pin})
	}
	for _, t := range slices.Backward(b.list.Tasks) {
		if t.State.Ended() && b.showEnded {
			b.rows = append(b.rows, row{task: t})
		}
	}
	if i := slices.IndexFunc(b.rows, func(r row) bool { return r.key() == before.key() }); i >= 0 {
		b.selected = i
	}
	b.move(0)
}

func (b *board) move(by int) { b.selected = max(min(b.selected+by, len(b.rows)-1), 0) }

func (b *board) current() (row, bool) {
	if b.selected >= len(b.rows) {
		return row{}, false
	}
	return b.rows[b.selected], true
}

func (b *board) ID() string            { return "board" }
func (b *board) Title() pane.Tab       { return pane.Tab{Name: b.env.Look.Tr.T("Tasks")} }
func (b *board) Context() keys.Context { return keys.Board }
func (b *board) Close()                {}

func (b *board) Hints() []look.Hint {
	l := b.env.Look
	menu := look.Hint{Key: l.Keys.Label(keys.ListChoose), Text: l.Tr.T("menu")}
	always := []look.Hint{menu, l.Hint(keys.ListClose)}
	if r, _ := b.current(); r.task.State == tasks.Review {
		return append([]look.Hint{l.Hint(keys.ReviewSeat), {Key: l.Keys.Label(keys.TaskLand), Text: l.Tr.T("land")}}, always...)
	}
	return slices.Concat(l.Hints(keys.Board), always)
}

// SeatAccount makes the room's keys for a seat, such as the one for its changes, mean the selected task's owner.
func (b *board) SeatAccount() string {
	r, _ := b.current()
	return r.task.Owner.ID
}

func (b *board) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Changed:
		if shown(b.env) != b.list {
			b.load()
		}
	case tea.MouseWheelMsg:
		b.move(look.WheelRows(msg))
	case tea.MouseClickMsg:
		i := b.top + msg.Y - b.area.Min.Y
		if !uv.Pos(msg.X, msg.Y).In(b.area) || i >= len(b.rows) {
			return nil
		}
		b.selected = i
		if msg.Button == tea.MouseRight {
			return b.Do(keys.ListChoose)
		}
	}
	return nil
}

func (b *board) Do(action keys.Action) tea.Cmd {
	b.move(keys.ListStep(action, max(b.area.Dy()-1, 1)))
	r, selected := b.current()
	switch {
	case action == keys.ListClose:
		b.env.RemoveTile(b)
	case action == keys.TaskShowEnded:
		b.showEnded = !b.showEnded
		b.load()
	case action == keys.TaskNew, action == keys.ListChoose && !selected:
		return add(b.env)
	case !selected:
	case action == keys.ListChoose:
		return menu(b.env, r)
	default:
		return act(b.env, r, action)
	}
	return nil
}
