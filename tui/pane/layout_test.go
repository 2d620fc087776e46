package pane

import (
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"pgregory.net/rapid"
)

func TestTilesStayInsideAndApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		area := uv.Rect(3, 0, rapid.IntRange(1, 300).Draw(t, "cols"), rapid.IntRange(1, 90).Draw(t, "rows"))
		weights := rapid.SliceOfN(rapid.IntRange(-200, 200), 0, 5)
		tiling := Tiling{
			rapid.SampledFrom([]Layout{"", layoutBeside, layoutBelow, layoutGrid, layoutTabs}).Draw(t, "layout"), rapid.IntRange(-5, 1200).Draw(t, "share"),
			weights.Draw(t, "columns"), weights.Draw(t, "rows"),
		}
		n := rapid.IntRange(1, 20).Draw(t, "panes")
		plan := tiling.Arrange(area, n, tiling.IsBeside(area.Dx()))
		if len(plan.Tiles) != n && !plan.Tabbed {
			t.Fatalf("%d tiles for %d panes", len(plan.Tiles), n)
		}
		for i, tile := range plan.Tiles {
			if tile.Empty() || !tile.In(area) || (tile.Overlaps(plan.Room) && !plan.Single()) {
				t.Fatalf("tile %v in %v, with the room at %v", tile, area, plan.Room)
			}
			for _, other := range plan.Tiles[:i] {
				if tile.Overlaps(other) {
					t.Fatalf("%v overlaps %v", tile, other)
				}
			}
		}
	})
}

func TestGrowTakesFromNeighboursThenFromTheRoom(t *testing.T) {
	area, even := uv.Rect(0, 0, 160, 48), Tiling{Layout: layoutBeside}
	before := even.Arrange(area, 2, true)
	taller := even.Grow(before, 1, 0, 1).Arrange(area, 2, true)
	if taller.Tiles[1].Dy() <= before.Tiles[1].Dy() || taller.Room != before.Room {
		t.Errorf("taller: %+v", taller)
	}
	wider := even.Grow(before, 1, 1, 0).Arrange(area, 2, true)
	if wider.Tiles[1].Dx() != before.Tiles[1].Dx()+2 || wider.Room.Dx() != before.Room.Dx()-2 {
		t.Errorf("wider: %+v", wider)
	}
}
