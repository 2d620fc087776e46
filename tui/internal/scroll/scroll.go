// Package scroll moves through a list whose items each take one or more rows of the
// screen. It measures only the items that it passes, so a long list costs nothing.
package scroll

// Position is one row of one item.
type Position struct{ Item, Row int }

// Before reports whether p lies above q.
func (p Position) Before(q Position) bool {
	return p.Item < q.Item || p.Item == q.Item && p.Row < q.Row
}

// Step returns the position n rows below p, or above it if n is negative. It stops at
// the ends of the list, which has count items.
func (p Position) Step(n, count int, height func(item int) int) Position {
	p.Row += n
	for p.Row < 0 && p.Item > 0 {
		p.Item--
		p.Row += height(p.Item)
	}
	rows := height(p.Item)
	for p.Row >= rows && p.Item < count-1 {
		p = Position{p.Item + 1, p.Row - rows}
		rows = height(p.Item)
	}
	return Position{p.Item, min(max(p.Row, 0), rows-1)}
}
