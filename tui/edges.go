package tui

import uv "github.com/charmbracelet/ultraviolet"

// joints are where a rule meets a title on its left, its right or both: first at
// the top of the rule, and then on its way down.
var joints = map[[2]bool][2]string{
	{true, false}: {"╮", "┤"},
	{false, true}: {"╭", "├"},
	{true, true}:  {"┬", "┼"},
}

// drawEdges draws the rules beside the tiles and joins them to the titles, so that each tile
// is framed at no cost in rows or columns. The frame of the one with the focus is heavy.
func (s *screen) drawEdges() {
	a := &s.layout.areas
	titleAt := func(x, y int) bool {
		for _, tile := range a.plan.Tiles {
			if tile.Min.Y == y && uv.Pos(x, y).In(tile) {
				return true
			}
		}
		return false
	}
	var shown []uv.Rectangle
	for _, t := range s.Tiles {
		if area := a.of[t]; !area.Empty() {
			shown = append(shown, area)
			s.drawRule(area.Min.X-1, area)
			s.drawRule(area.Max.X, area)
		}
	}
	for _, area := range shown {
		y := area.Min.Y
		for _, x := range []int{area.Min.X - 1, area.Max.X} {
			joint := joints[[2]bool{titleAt(x-1, y), titleAt(x+1, y)}]
			if y == a.plan.Panes.Min.Y {
				s.putEdge(x, y, joint[0], s.Look.Border)
			} else {
				s.putEdge(x, y, joint[1], s.Look.Border)
			}
		}
	}
	if area := a.of[s.Focus.Tile()]; !area.Empty() {
		for x, corner := range map[int]string{area.Min.X - 1: "┏", area.Max.X: "┓"} {
			s.putEdge(x, area.Min.Y, corner, s.Look.Focus)
			for y := area.Min.Y + 1; y < area.Max.Y; y++ {
				s.putEdge(x, y, "┃", s.Look.Focus)
			}
		}
	}
}

// drawRule draws a line down column x, along an area.
func (s *screen) drawRule(x int, along uv.Rectangle) {
	for y := along.Min.Y; y < along.Max.Y; y++ {
		s.putEdge(x, y, "│", s.Look.Border)
	}
}

func (s *screen) putEdge(x, y int, edge string, style uv.Style) {
	s.Outer.SetCell(x, y, &uv.Cell{Content: edge, Width: 1, Style: style})
}
