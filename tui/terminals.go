package tui

import (
	"cmp"
	"image/color"
	"iter"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/actions"
	"pullcept/internal/panes"
	"pullcept/seats"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/pane"
	"pullcept/vterm"
)

// terminals looks after the tiles that show a terminal: it keeps them in step
// with the host, and sizes their programs.
type terminals struct {
	*ui.Env
	seats     *seatActions
	layout    *layout
	viewer    *panes.Viewer
	claim     panes.Claim // how strongly the next frame asks for their sizes
	idleTimer bool        // a frame is scheduled to update a cold banner's idle time
}

// terminalTile is the tile of a pane.
type terminalTile struct {
	*terminals
	id       string
	pane     *pane.Pane
	program  *panes.Pane
	terminal *vterm.Terminal // program's
	area     uv.Rectangle    // empty while it is not shown
	wake     ui.Wake         // where its output is announced; nil while it is not shown
	unwatch  func()
	onClose  func() // set if its program ends with the screen

	shown   paneView // in the last whole frame
	reading readingTimer
}

// paneView is where a pane is drawn, and at what size its program runs.
type paneView struct {
	area       uv.Rectangle
	cols, rows int
}

func (ts *terminals) all() iter.Seq[*terminalTile] {
	return func(yield func(*terminalTile) bool) {
		for _, tile := range ts.Tiles {
			if t, ok := tile.(*terminalTile); ok && !yield(t) {
				return
			}
		}
	}
}

func (ts *terminals) focused() *terminalTile {
	t, _ := ts.Focus.Part().(*terminalTile)
	return t
}

func (ts *terminals) add(id string, program *panes.Pane, send func([]byte) error) *terminalTile {
	t := &terminalTile{terminals: ts, id: id, program: program, terminal: program.Terminal(), unwatch: func() {}}
	t.pane = pane.New(ts.Look, t.terminal.Emulator, func(input []byte) error {
		isFocusReport := string(input) == ansi.Focus || string(input) == ansi.Blur
		if t.asking() && !isFocusReport && ts.Session.Can(actions.TypeInPanes) && !t.dialogWasSeen() {
			t.reading.reset() // or a key that is held down would answer in the end
			ts.Redraw()
			return errJustAppeared
		}
		return send(input)
	})
	t.setColours()
	ts.AddTile(t)
	return t
}

// refresh gives each pane of the open topic a tile. They keep the host's order,
// so a pane has the same number on every visit.
func (ts *terminals) refresh() {
	here := slices.DeleteFunc(ts.Session.Panes(), func(p *panes.Pane) bool { return p.Topic != ts.TopicID() })
	newest := map[string]*panes.Pane{} // while a seat restarts it has two
	for _, p := range here {
		newest[tileID(p)] = p
	}
	for t := range ts.all() {
		if t.id != editorID && (newest[t.id] == nil || t.program.Topic != ts.TopicID()) {
			ts.RemoveTile(t)
		}
	}
	for _, p := range here {
		if p != newest[tileID(p)] {
			continue
		}
		t, _ := ts.Tiles.Find(tileID(p)).(*terminalTile)
		if t == nil || t.program != p {
			t = ts.add(tileID(p), p, func(input []byte) error { return ts.Session.TypeInPane(p, input) })
		}
		t.refreshTitle()
	}
	ts.orderSeatTiles()
}

// orderSeatTiles puts the seats' tiles in the order of the seats, which for a team is that
// of its file, whichever CLI started first. Other tiles stay where they are.
func (ts *terminals) orderSeatTiles() {
	var tiles []ui.Tile
	var indexes []int
	for _, seat := range ts.Seats {
		if t := ts.Tiles.Find(seat.Account); t != nil {
			tiles, indexes = append(tiles, t), append(indexes, slices.Index(ts.Tiles, t))
		}
	}
	slices.Sort(indexes)
	for i, t := range tiles {
		ts.Tiles[indexes[i]] = t
	}
}

func tileID(p *panes.Pane) string { return cmp.Or(p.Account, p.ID) }

func (t *terminalTile) refreshTitle() {
	if seat, ok := t.Seat(t.id); ok {
		account, _ := t.Session.Config().Account(seat.Account)
		t.pane.Status, t.pane.Hue = seat.Status, account.Hue
	} else if t.program.Account == "" {
		t.pane.Shell, t.pane.Status.Name = true, t.program.Title.In(t.Look.Tr)
		if !t.program.Running() {
			t.pane.Status.State, t.pane.Status.ExitCode = seats.Exited, t.program.ExitCode()
		}
	}
}

// place gives each terminal its area, and its program that size. Output asks
// for frames only while its tile is shown.
func (ts *terminals) place(areas map[ui.Part]uv.Rectangle) {
	for t := range ts.all() {
		t.area = areas[t]
		switch {
		case t.area.Empty():
			ts.viewer.Hide(t.program)
			t.watch(nil)
		case t == ts.focused():
			t.watch(ts.Wakes.Focused)
		default:
			t.watch(ts.Wakes.Output)
		}
		t.fit(ts.claim)
	}
	ts.claim = panes.Shows
}

// redrawRows draws the rows that changed, and reports whether that was enough.
func (ts *terminals) redrawRows(d damage) bool {
	for t := range ts.all() {
		if t.damaged(d) && !t.pane.Refresh(ts.Outer.Canvas) {
			return false
		}
	}
	return true
}

// relayCopies passes on what a program copied, if this person could have asked it to.
func (ts *terminals) relayCopies(d damage) {
	for t := range ts.all() {
		if !t.damaged(d) {
			continue
		}
		if _, copied := t.pane.Signals(); copied != "" && ts.Session.Can(actions.TypeInPanes) {
			ts.Outer.Send(ansi.SetSystemClipboard(copied))
		}
	}
}

// tickIdleTime keeps the idle time in a cold pane's banner true while it is shown.
func (ts *terminals) tickIdleTime() tea.Cmd {
	for t := range ts.all() {
		if !ts.idleTimer && !t.area.Empty() && t.pane.Status.State == seats.Cold {
			ts.idleTimer = true
			return ui.After(time.Minute, do(func() { ts.idleTimer = false }))
		}
	}
	return nil
}

// bannersOffering returns the seats in view whose banner names an action's key,
// which therefore works from the room too.
func (ts *terminals) bannersOffering(action keys.Action) []ui.Seat {
	return slices.DeleteFunc(slices.Clone(ts.Seats), func(seat ui.Seat) bool {
		t, _ := ts.Tiles.Find(seat.Account).(*terminalTile)
		return t == nil || t.area.Empty() || !slices.Contains(t.pane.Offers(), action)
	})
}

func (t *terminalTile) ID() string            { return t.id }
func (t *terminalTile) SeatAccount() string   { return t.pane.Status.Account }
func (t *terminalTile) Title() pane.Tab       { return pane.Tab{Pane: t.pane} }
func (t *terminalTile) Context() keys.Context { return t.pane.Context() }
func (t *terminalTile) Hints() []look.Hint    { return t.pane.Hints() }
func (t *terminalTile) SetFocus(focused bool) { t.pane.SetFocus(focused) }

func (t *terminalTile) Close() {
	t.unwatch()
	t.area = uv.Rectangle{}
	t.viewer.Drop(t.program)
	if t.onClose != nil {
		t.onClose()
	}
}

// Draw returns no cursor: the screen asks the pane for it after every echo.
func (t *terminalTile) Draw(scr uv.Screen, area uv.Rectangle, focused bool) (uv.Position, bool) {
	t.pane.Draw(scr, area, focused)
	return uv.Position{}, false
}

func (t *terminalTile) Do(action keys.Action) tea.Cmd {
	if t.pane.Shell && action == keys.StoppedDismiss {
		return t.closeShell()
	}
	if seat, ok := t.Seat(t.id); ok && t.Context() == keys.Stopped {
		return t.seats.doBanner(seat, action)
	}
	return t.Copy(t.pane.Do(action))
}

// Update types into the program. That draws no frame: the program's echo brings one.
func (t *terminalTile) Update(msg tea.Msg) tea.Cmd {
	switch _, changed := msg.(ui.Changed); {
	case changed:
		return nil
	case t.pane.Live():
		t.fit(panes.Typed)
		t.terminal.Favor(t.Wakes.Focused)
	default:
		t.Redraw()
	}
	return t.Fail(t.pane.Type(msg))
}

func (t *terminalTile) mouse(event uv.MouseEvent) tea.Cmd {
	text, err := t.pane.Mouse(event, t.Session.Can(actions.TypeInPanes))
	return tea.Batch(t.Fail(err), t.Copy(text))
}

// setColours lets a program that asks choose colours for this terminal's
// background. The setting speaks for a terminal that does not say what that is.
func (t *terminalTile) setColours() {
	foreground, background := t.Outer.Foreground, t.Outer.Background
	if background == nil && !t.Look.Dark {
		foreground, background = color.Black, color.White
	}
	if background != nil && t.Session.Can(actions.TypeInPanes) {
		t.terminal.SetColors(foreground, background)
	}
}

func (t *terminalTile) watch(wake ui.Wake) {
	if wake == t.wake {
		return
	}
	t.unwatch()
	if t.wake == nil {
		t.pane.SkipSignals() // copies from before it was shown are stale
	}
	t.wake, t.unwatch = wake, func() {}
	if wake != nil {
		t.unwatch = t.terminal.Watch(wake)
	}
}

func (t *terminalTile) asking() bool { return t.pane.Status.State == seats.Asking }

// noteShown takes whether the frame just drawn has the pane with nothing over it.
func (t *terminalTile) noteShown(uncovered bool) tea.Cmd {
	cols, rows := t.terminal.Size()
	if now := (paneView{t.area, cols, rows}); now != t.shown {
		t.shown = now
		t.reading.reset()
	}
	return t.reading.update(uncovered && t.pane.Live()) // copy mode may have scrolled a dialog out of view
}

// dialogWasSeen reports whether the pane has been in view as it is now for
// readingTime. It has not if it is about to be enlarged, or if it was cropped to
// another terminal's size until the key in hand gave it this one's.
func (t *terminalTile) dialogWasSeen() bool {
	cols, rows := t.terminal.Size()
	wasCropped := cols < t.shown.cols || rows < t.shown.rows
	return t.reading.done() && !wasCropped && t.layout.arrange().of[t] == t.shown.area
}

func (t *terminalTile) fit(claim panes.Claim) {
	body := pane.Body(t.area)
	t.viewer.Fit(t.program, body.Dx(), body.Dy(), claim)
}

// damaged reports whether a frame has to look at the pane.
func (t *terminalTile) damaged(d damage) bool {
	return !t.area.Empty() && (d != focusedPane || t == t.focused())
}
