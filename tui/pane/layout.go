package pane

import (
	"slices"

	uv "github.com/charmbracelet/ultraviolet"
)

// Layout is a way to share the screen between the room and the panes.
type Layout string

// The layouts. The zero value is beside or below, whichever suits the window.
const (
	layoutBeside Layout = "beside" // panes stacked to the right of the room
	layoutBelow  Layout = "below"  // panes side by side under the room
	layoutGrid   Layout = "grid"   // a narrow room, and panes in rows and columns
	layoutTabs   Layout = "tabs"   // the room and one pane at a time
)

// The smallest tile, title included, that is better than a tab, and the smallest room.
const (
	minTileCols, minTileRows = 48, 9
	minRoomCols, minRoomRows = 36, 8

	// besideFrom is the width from which panes fit beside the room.
	besideFrom = 112
	evenWeight = 20
)

// Tiling is a person's choice of layout and sizes. Its zero value is the default.
type Tiling struct {
	Layout Layout
	// Share is the room's part of the screen, in thousandths; 0 lets the layout choose.
	Share int
	// Columns and Rows are how much each differs from an even size.
	Columns, Rows []int
}

// Plan is a Tiling worked out for one window.
type Plan struct {
	// Room and Panes are the same area when the window can show only one of them.
	Room, Panes uv.Rectangle
	// Tiles has an area for each pane, title row included, or just one if the
	// panes are tabs.
	Tiles  []uv.Rectangle
	Tabbed bool
	Beside bool

	columns int
}

// Single reports whether the room and the panes take turns.
func (p Plan) Single() bool { return len(p.Tiles) > 0 && p.Room == p.Panes }

// IsBeside reports whether panes go beside the room in an area this wide.
func (t Tiling) IsBeside(width int) bool {
	if t.Layout == "" || t.Layout == layoutTabs {
		return width >= besideFrom
	}
	return t.Layout != layoutBelow && width > minRoomCols+minRoomCols
}

// Arrange shares area between the room and n panes. Areas side by side have a
// column between them, for a rule.
func (t Tiling) Arrange(area uv.Rectangle, n int, beside bool) Plan {
	p := Plan{Room: area, Panes: area, Beside: beside, columns: 1}
	switch {
	case n == 0:
		return Plan{Room: area}
	case beside:
		p.Room.Max.X = area.Min.X + t.roomSize(area.Dx(), minRoomCols, beside)
		p.Panes.Min.X = p.Room.Max.X + 1
	case area.Dy() >= minRoomRows+minTileRows:
		p.Room.Max.Y = area.Min.Y + t.roomSize(area.Dy(), minRoomRows, beside)
		p.Panes.Min.Y = p.Room.Max.Y
	}
	mostColumns, mostRows := max((p.Panes.Dx()+1)/(minTileCols+1), 1), max(p.Panes.Dy()/minTileRows, 1)
	if p.Room == p.Panes || t.Layout == layoutTabs || n > mostColumns*mostRows {
		p.Tiles, p.Tabbed = []uv.Rectangle{p.Panes}, n > 1 || p.Room == p.Panes
		return p
	}
	switch {
	case !beside:
		p.columns = n
	case t.Layout == layoutGrid:
		for p.columns*p.columns < n {
			p.columns++
		}
	}
	p.columns = min(max(p.columns, ceilDiv(n, mostRows)), mostColumns)
	rows := ceilDiv(n, p.columns)
	p.columns = ceilDiv(n, rows)
	ys := edgesByWeight(p.Panes.Min.Y, p.Panes.Max.Y, rows, t.Rows)
	for row := range rows {
		xs := edgesByWeight(p.Panes.Min.X, p.Panes.Max.X+1, min(p.columns, n-row*p.columns), t.Columns)
		for i := range len(xs) - 1 {
			p.Tiles = append(p.Tiles, uv.Rect(xs[i], ys[row], xs[i+1]-xs[i]-1, ys[row+1]-ys[row]))
		}
	}
	return p
}

func (t Tiling) roomSize(total, least int, beside bool) int {
	share := t.Share
	switch {
	case share > 0:
	case t.Layout == layoutGrid && beside:
		share = 270
	case beside:
		share = 490
	default:
		share = 560
	}
	return min(max((total*share+500)/1000, least), total-least/2)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// edgesByWeight returns the n+1 edges that divide lo..hi by weight.
func edgesByWeight(lo, hi, n int, extra []int) []int {
	least := min(3, (hi-lo)/n)
	sums := make([]int, n+1)
	for i := range n {
		sums[i+1] = sums[i] + evenWeight
		if i < len(extra) {
			sums[i+1] += clampWeight(extra[i])
		}
	}
	edges := make([]int, n+1)
	for i := range edges {
		edges[i] = lo + i*least + max(hi-lo-n*least, 0)*sums[i]/sums[n]
	}
	return edges
}

func clampWeight(extra int) int { return min(max(extra, 2-evenWeight), 4*evenWeight) }

// Next returns the next layout, with even sizes.
func (t Tiling) Next(now Plan) Tiling {
	order := []Layout{layoutBeside, layoutBelow, layoutGrid, layoutTabs}
	if t.Layout == "" {
		t.Layout = layoutBelow
		if now.Beside {
			t.Layout = layoutBeside
		}
	}
	return Tiling{Layout: order[(slices.Index(order, t.Layout)+1)%len(order)]}
}

// Grow makes a tile a step wider or taller, or with a negative step the
// opposite. Tile -1 is the room. A tile takes from its neighbours, and from the
// room if it has none that way.
func (t Tiling) Grow(now Plan, tile, wider, taller int) Tiling {
	addWeight := func(extra []int, i, step int) []int {
		extra = append(slices.Clone(extra), make([]int, max(i+1-len(extra), 0))...)
		extra[i] = clampWeight(extra[i] + 2*step)
		return extra
	}
	sign := 1
	switch {
	case len(now.Tiles) == 0 || now.Single():
		return t
	case tile < 0:
	case wider != 0 && now.columns > 1:
		t.Columns = addWeight(t.Columns, tile%now.columns, wider)
		return t
	case taller != 0 && len(now.Tiles) > now.columns:
		t.Rows = addWeight(t.Rows, tile/now.columns, taller)
		return t
	default:
		sign = -1
	}
	const columnsPerStep = 2
	return t.Divide(now, now.Room.Max.Add(uv.Pos(columnsPerStep*wider*sign, taller*sign)))
}

// Divide moves the line between the room and the panes to a position.
func (t Tiling) Divide(now Plan, at uv.Position) Tiling {
	whole := now.Room.Union(now.Panes)
	size, total := at.Y-whole.Min.Y, whole.Dy()
	if now.Beside {
		size, total = at.X-whole.Min.X, whole.Dx()
	}
	t.Share = min(max(size*1000/max(total, 1), 1), 1000)
	return t
}
