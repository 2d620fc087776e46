package tui

import (
	"image/color"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/actions"
	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/pane"
	"pullcept/vterm"
)

// panes are the terminals of the open topic: its seats', and the editor's.
type panes struct {
	tiles    []*tile
	current  *tile // has the keyboard, or had it last; nil only if there are none
	viewport *actions.Viewport
	claim    actions.Claim // for the next frame
	aging    bool          // a frame is due for a banner's idle time
}

// tile is a pane on this screen.
type tile struct {
	*pane.Pane
	seat     *seats.Seat // nil for the editor
	terminal *vterm.Terminal
	area     uv.Rectangle // empty while it is not shown

	wake    chan struct{} // where its output is announced; nil before its first frame
	unwatch func()
	end     func() // set if its program ends with the screen
}

func (p *panes) find(account string) *tile {
	for _, t := range p.tiles {
		if t.seat != nil && t.Status.Account == account {
			return t
		}
	}
	return nil
}

// place returns which of a plan's tiles a pane has, or -1 for none.
func (p *panes) place(t *tile, plan pane.Plan) int {
	switch {
	case t == nil || len(plan.Tiles) == 0 || (plan.Tabbed && t != p.current):
		return -1
	case plan.Tabbed:
		return 0
	}
	return slices.Index(p.tiles, t)
}

func (s *screen) newTile(seat *seats.Seat, terminal *vterm.Terminal, send func([]byte) error) *tile {
	t := &tile{Pane: pane.New(s.look, terminal.Emulator, send), seat: seat, terminal: terminal}
	s.tellColours(t)
	return t
}

// tellColours lets programs that ask choose colours for this terminal's background.
// The setting speaks for a terminal that does not say what that is.
func (s *screen) tellColours(tiles ...*tile) {
	foreground, background := s.foreground, s.background
	if background == nil && !s.look.Dark {
		foreground, background = color.Black, color.White
	}
	for _, t := range tiles {
		if background != nil && s.session.Can(actions.TypeInPanes) {
			t.terminal.SetColors(foreground, background)
		}
	}
}

// syncPanes gives each seat of the open topic a pane. A seat that was started
// again keeps its place.
func (s *screen) syncPanes() {
	here := slices.DeleteFunc(s.session.Seats(), func(seat *seats.Seat) bool {
		return seat.Topic() != s.topic || seat.Terminal() == nil
	})
	for _, seat := range here {
		status := seat.Status()
		t := s.panes.find(status.Account)
		if old := t; old == nil || old.seat != seat {
			t = s.newTile(seat, seat.Terminal(), func(input []byte) error { return s.session.Type(seat, input) })
			s.replaceTile(old, t)
		}
		account, _ := s.session.Config().Account(status.Account)
		t.Status, t.Hue = status, account.Hue
	}
	for _, t := range slices.Clone(s.panes.tiles) {
		if t.seat != nil && !slices.Contains(here, t.seat) {
			s.replaceTile(t, nil)
		}
	}
}

// replaceTile adds a tile if old is nil, and removes one if t is. The keyboard
// never passes from a pane that goes to another's program.
func (s *screen) replaceTile(old, t *tile) {
	p := &s.panes
	switch i := slices.Index(p.tiles, old); {
	case i < 0:
		p.tiles = append(p.tiles, t)
	case t == nil:
		if old == s.focused() {
			s.setFocus(inComposer)
		}
		p.tiles = slices.Delete(p.tiles, i, i+1)
	default:
		p.tiles[i] = t
	}
	if old != nil {
		s.dropTile(old)
	}
	if p.current == old {
		p.current = t
	}
	if p.current == nil && len(p.tiles) > 0 {
		p.current = p.tiles[0]
	}
}

func (s *screen) closePanes() {
	if t := s.focused(); t != nil {
		t.SetFocus(false)
	}
	for _, t := range s.panes.tiles {
		if s.dropTile(t); t.end != nil {
			t.end()
		}
	}
}

func (s *screen) dropTile(t *tile) {
	if t.wake != nil {
		t.unwatch()
	}
	t.area, t.wake = uv.Rectangle{}, nil
	s.panes.viewport.Drop(t.terminal)
}

// placePanes gives each pane its area, and its program that size.
func (s *screen) placePanes() {
	for _, t := range s.panes.tiles {
		var area uv.Rectangle
		if i := s.panes.place(t, s.areas.plan); i >= 0 && !s.areas.tabbedRoom {
			area = s.areas.plan.Tiles[i]
		}
		s.showTile(t, area)
	}
	s.fitPanes(s.panes.claim)
	s.panes.claim = actions.Shows
}

// showTile moves a pane, whose output asks for frames only while it is shown.
func (s *screen) showTile(t *tile, area uv.Rectangle) {
	var wake chan struct{}
	switch {
	case area.Empty():
		wake = s.wakes.hidden
		s.panes.viewport.Hide(t.terminal)
	case t == s.focused():
		wake = s.wakes.focused
	default:
		wake = s.wakes.output
	}
	if t.area = area; wake == t.wake {
		return
	}
	if t.wake != nil {
		t.unwatch()
	}
	if t.wake == nil || t.wake == s.wakes.hidden {
		t.SkipSignals() // those from before it was shown are stale
	}
	if t.wake, t.unwatch = wake, t.terminal.Watch(wake); area.Empty() {
		signal(wake) // for a bell that came after its last frame
	}
}

func (s *screen) fitPanes(claim actions.Claim) {
	for _, t := range s.panes.tiles {
		s.fit(t, claim)
	}
}

func (s *screen) fit(t *tile, claim actions.Claim) {
	body := pane.Body(t.area)
	s.panes.viewport.Fit(t.terminal, body.Dx(), body.Dy(), claim)
}

// damaged reports whether a frame has to look at a pane.
func (s *screen) damaged(t *tile, d damage) bool {
	return !t.area.Empty() && (d != focusedPane || t == s.focused())
}

// refreshPanes draws the rows that changed, and reports whether that was enough.
func (s *screen) refreshPanes(d damage) bool {
	for _, t := range s.panes.tiles {
		if s.damaged(t, d) && !t.Refresh(s.canvas) {
			return false
		}
	}
	return true
}

// relaySignals passes on a program's bell, and what it copied if this person
// could have asked it to.
func (s *screen) relaySignals(d damage) {
	for _, t := range s.panes.tiles {
		if !s.damaged(t, d) {
			continue
		}
		bell, copied := t.Signals()
		if bell && s.settings.Notify != "off" {
			s.raw.WriteByte(ansi.BEL)
		}
		if copied != "" && s.session.Can(actions.TypeInPanes) {
			s.raw.WriteString(ansi.SetSystemClipboard(copied))
		}
	}
}

// ringHidden passes on the bell of a pane that is out of sight, and says whose it was.
func (s *screen) ringHidden() (cmd tea.Cmd) {
	for _, t := range s.panes.tiles {
		if t.wake == s.wakes.hidden && t.Rang() && s.settings.Notify != "off" {
			s.raw.WriteByte(ansi.BEL)
			cmd = s.say(s.look.Tr.T("%s rang the bell", t.Status.Name))
			s.redraw()
		}
	}
	return cmd
}

// ageBanners keeps the idle time of a cold pane true while one is shown.
func (s *screen) ageBanners() tea.Cmd {
	cold := func(t *tile) bool { return !t.area.Empty() && t.Status.State == seats.Cold }
	if s.panes.aging || !slices.ContainsFunc(s.panes.tiles, cold) {
		return nil
	}
	s.panes.aging = true
	return after(time.Minute, func() tea.Cmd { s.panes.aging = false; return nil })
}

// bannersOffering returns the panes in view whose banner names an action's key,
// which therefore works from the room too. An offer above the composer comes first.
func (s *screen) bannersOffering(action keys.Action) []*tile {
	if action == keys.StoppedResume && len(s.offers.resume) > 0 && !s.offers.hidden {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.panes.tiles), func(t *tile) bool {
		return t.area.Empty() || !slices.Contains(t.Offers(), action)
	})
}

func (s *screen) doPane(t *tile, action keys.Action) tea.Cmd {
	switch action {
	case keys.StoppedResume, keys.StoppedUnlock:
		if t.Status.State == seats.Cold {
			return s.unlock(t.seat)
		}
		return s.startSeat(t.Status.Account, false)
	case keys.StoppedFresh:
		return s.startFresh(t.seat)
	case keys.StoppedDismiss:
		return s.stopSeat(t.seat)
	}
	return s.copy(t.Do(action))
}

// copy sends text to the clipboard at the terminal's end. Nothing says whether
// it arrived, so the message does not claim that.
func (s *screen) copy(text string) tea.Cmd {
	if text == "" {
		return nil
	}
	s.copied = text
	s.raw.WriteString(ansi.SetSystemClipboard(text))
	n := len([]rune(text))
	return s.say(s.look.Tr.N(n, "Sent %d character to your terminal's clipboard", "Sent %d characters to your terminal's clipboard", n))
}
