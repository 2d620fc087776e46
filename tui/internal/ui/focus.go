package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/pane"
)

// Part is a piece of the screen that can have the keyboard. One that also has
// a method SetFocus(bool) is told when it gains or loses it.
type Part interface {
	// Context names the key bindings that apply now, and Do runs one of them.
	Context() keys.Context
	Do(keys.Action) tea.Cmd
	// Update takes a key that has no binding, a paste, the mouse or [Changed].
	Update(tea.Msg) tea.Cmd
	Draw(scr uv.Screen, area uv.Rectangle, focused bool) (cursor uv.Position, ok bool)
}

// Tile is a part that is laid out next to the room: a terminal, or a view such
// as a diff. The screen draws its title over the first row of its area.
type Tile interface {
	Part
	// ID is unique among the tiles. For a seat's pane it is the account's id.
	ID() string
	// Title returns a tab with only Name or Pane set.
	Title() pane.Tab
	Hints() []look.Hint
	// Close is called when the tile is removed or the screen ends.
	Close()
}

// Focus says which part has the keyboard.
type Focus struct {
	Composer    Part // gets the keyboard when another part gives it up
	Zoomed      bool // the focused tile, or else the room, fills the window
	TilesHidden bool

	part     Part
	lastTile Tile
}

// Part returns the part that has the keyboard.
func (f *Focus) Part() Part { return f.part }

// Tile returns the tile that has the keyboard, or nil.
func (f *Focus) Tile() Tile {
	t, _ := f.part.(Tile)
	return t
}

// Reset gives the keyboard to the composer.
func (f *Focus) Reset() { f.Set(f.Composer) }

// Set moves the keyboard. A move between the room and a tile ends a zoom.
func (f *Focus) Set(to Part) {
	if to == f.part {
		return
	}
	tile, isTile := to.(Tile)
	if wasTile := f.Tile() != nil; isTile != wasTile {
		f.Zoomed = false
	}
	if isTile {
		f.lastTile, f.TilesHidden = tile, false
	}
	f.tell(false)
	f.part = to
	f.tell(true)
}

func (f *Focus) tell(focused bool) {
	if part, ok := f.part.(interface{ SetFocus(bool) }); ok {
		part.SetFocus(focused)
	}
}

// Tiles are a screen's tiles, in the order of their numbers.
type Tiles []Tile

// Find returns the tile with an id, or nil.
func (list Tiles) Find(id string) Tile {
	if i := slices.IndexFunc(list, func(t Tile) bool { return t.ID() == id }); i >= 0 {
		return list[i]
	}
	return nil
}

// CurrentTile returns the tile that had the keyboard last, else the first, else nil.
func (e *Env) CurrentTile() Tile {
	if len(e.Tiles) == 0 {
		return nil
	}
	return e.Tiles[max(slices.Index(e.Tiles, e.Focus.lastTile), 0)]
}

// SetCurrentTile chooses the tab in front without moving the keyboard.
func (e *Env) SetCurrentTile(t Tile) { e.Focus.lastTile = t }

// AddTile adds a tile at the end, or in place of the one with the same id.
func (e *Env) AddTile(t Tile) {
	old := e.Tiles.Find(t.ID())
	if old == nil {
		e.Tiles = append(e.Tiles, t)
		return
	}
	e.Tiles[slices.Index(e.Tiles, old)] = t
	switch old {
	case e.Focus.part:
		e.Focus.Set(t)
	case e.Focus.lastTile:
		e.Focus.lastTile = t
	}
	old.Close()
}

// RemoveTile closes a tile. The keyboard goes to the composer, never to another
// tile's program.
func (e *Env) RemoveTile(t Tile) {
	if t == e.Focus.part {
		e.Focus.Reset()
	}
	e.Tiles = slices.DeleteFunc(slices.Clone(e.Tiles), func(other Tile) bool { return other == t }) // a caller may be ranging over it
	t.Close()
}
