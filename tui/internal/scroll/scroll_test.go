package scroll

import "testing"

func TestStepVisitsEveryRowAndStopsAtTheEnds(t *testing.T) {
	heights := []int{2, 1, 3}
	rows := []Position{{0, 0}, {0, 1}, {1, 0}, {2, 0}, {2, 1}, {2, 2}}
	for i, from := range rows {
		for n := -8; n <= 8; n++ {
			j := min(max(i+n, 0), len(rows)-1)
			got := from.Step(n, len(heights), func(item int) int { return heights[item] })
			if got != rows[j] || got.Before(from) != (j < i) {
				t.Errorf("%d rows from %v is %v, want %v", n, from, got, rows[j])
			}
		}
	}
}
