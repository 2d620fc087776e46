package review

import "slices"

func distance(a, b Line) int { return max(a.Number()-b.Number(), b.Number()-a.Number()) }

// sameLine treats added and context lines alike, since a commit turns one into the other.
func sameLine(a, b Line) bool {
	return a.Text == b.Text && (a.Sign == Removed) == (b.Sign == Removed) && (a.Sign == Hunk) == (b.Sign == Hunk)
}

// FindLine returns the index in f of line i of an earlier reading: the same text among
// most of the same neighbours, or else the line with the nearest number. It returns -1
// if f has no lines.
func (f *File) FindLine(earlier *File, i int) int {
	const reach = 3
	want := earlier.Lines[i]
	best, bestScore := -1, -1
	for j, line := range f.Lines {
		score := 0
		for d := -reach; d <= reach && sameLine(line, want); d++ {
			inRange := min(i, j)+d >= 0 && i+d < len(earlier.Lines) && j+d < len(f.Lines)
			if inRange && sameLine(f.Lines[j+d], earlier.Lines[i+d]) {
				score++
			}
		}
		winsTie := score == bestScore && distance(line, want) <= distance(f.Lines[best], want)
		if score > bestScore || winsTie {
			best, bestScore = j, score
		}
	}
	return best
}

// FindQuote returns the indexes of the first and last line that a comment is about, as
// near as possible to where they were. ok is false if those lines have changed.
func (f *File) FindQuote(c Comment) (first, last int, ok bool) {
	want := c.Subject()
	if len(want) == 0 {
		return 0, 0, false
	}
	onOldSide := want[0].Sign == Removed
	var side []int
	for i, line := range f.Lines {
		if line.Sign != Hunk && (line.Sign == Removed) == onOldSide {
			side = append(side, i)
		}
	}
	for at := 0; at+len(want) <= len(side); at++ {
		matches := slices.EqualFunc(side[at:at+len(want)], want, func(i int, line Line) bool { return f.Lines[i].Text == line.Text })
		if matches && (!ok || distance(f.Lines[side[at]], want[0]) < distance(f.Lines[first], want[0])) {
			first, last, ok = side[at], side[at+len(want)-1], true
		}
	}
	return first, last, ok
}
