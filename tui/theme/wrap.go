package theme

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// Breaks returns the byte offsets at which the rows of s start, the first
// being 0, when s is wrapped to width cells. It follows Unicode's rules, so
// Japanese breaks between characters but not before closing punctuation. A
// word wider than a row is cut. Spaces at a break stay at the end of their
// row, past the width if need be. s must be free of control characters.
func Breaks(s string, width int) []int {
	starts := []int{0}
	if len(s) <= width {
		return starts
	}
	used, at, state := 0, 0, -1
	for rest := s; rest != ""; {
		var word string
		word, rest, _, state = uniseg.FirstLineSegmentInString(rest, state)
		ink := strings.TrimRight(word, " ")
		w := Width(ink)
		switch {
		case w > width:
			for cell, w := range cells(ink) {
				if used > 0 && used+w > width {
					starts, used = append(starts, at), 0
				}
				used, at = used+w, at+len(cell)
			}
		case ink != "" && used+w > width:
			starts, used = append(starts, at), 0
			fallthrough
		default:
			used, at = used+w, at+len(ink)
		}
		used, at = used+len(word)-len(ink), at+len(word)-len(ink)
	}
	return starts
}

// Wrap breaks the line into rows of at most width cells, by [Breaks]. It
// returns at least one row.
func (l Line) Wrap(width int) []Line {
	clean := make(Line, len(l))
	for i, s := range l {
		s.Text = Clean(s.Text)
		clean[i] = s
	}
	text := clean.String()
	starts := append(Breaks(text, width), len(text))
	rows := make([]Line, len(starts)-1)
	for i := range rows {
		row := text[starts[i]:starts[i+1]]
		ink := len(strings.TrimRight(row, " "))
		rows[i], clean = clean.cut(ink)
		_, clean = clean.cut(len(row) - ink)
	}
	return rows
}

// cut splits the line after n bytes of its text. The tail reuses l's memory,
// so l must not be used afterwards.
func (l Line) cut(n int) (head, tail Line) {
	for ; n > 0 && len(l) > 0; l = l[1:] {
		s := l[0]
		if len(s.Text) > n {
			s.Text, l[0].Text = s.Text[:n], s.Text[n:]
			return append(head, s), l
		}
		head, n = append(head, s), n-len(s.Text)
	}
	return head, l
}

// Wrap breaks text into rows of at most width cells, and at its line breaks.
func Wrap(text string, width int) []string {
	var rows []string
	for line := range strings.SplitSeq(text, "\n") {
		for _, row := range (Line{{Text: line}}).Wrap(width) {
			rows = append(rows, row.String())
		}
	}
	return rows
}

// WrapIndented is [Wrap] for text in which all rows of an indented line keep its indent.
func WrapIndented(text string, width int) (rows []string) {
	for line := range strings.SplitSeq(text, "\n") {
		words := strings.TrimLeft(line, " ")
		indent := strings.Repeat(" ", min(len(line)-len(words), width/2))
		for _, row := range Wrap(words, width-len(indent)) {
			rows = append(rows, indent+row)
		}
	}
	return rows
}

// Flow sets phrases two spaces apart in rows of at most width cells. Only a phrase that
// is wider than a row is broken.
func Flow(phrases []Line, width int) (rows []Line) {
	gap := Line{{Text: "  "}}
	for _, phrase := range phrases {
		if last := len(rows) - 1; last >= 0 && rows[last].Width()+gap.Width()+phrase.Width() <= width {
			rows[last] = slices.Concat(rows[last], gap, phrase)
		} else {
			rows = append(rows, phrase.Wrap(width)...)
		}
	}
	return rows
}

// Slice returns the part of the line between two byte offsets of its text.
func (l Line) Slice(from, to int) Line {
	var part Line
	for _, s := range l {
		n := len(s.Text)
		if from < n && to > 0 {
			s.Text = s.Text[max(from, 0):min(to, n)]
			part = append(part, s)
		}
		from, to = from-n, to-n
	}
	return part
}

// Restyle returns the line with change applied to the spans within each of
// the byte ranges, which are in order and do not overlap.
func (l Line) Restyle(ranges [][]int, change func(*Span)) Line {
	if len(ranges) == 0 {
		return l
	}
	var out, part Line
	rest, at := slices.Clone(l), 0
	for _, r := range ranges {
		part, rest = rest.cut(r[0] - at)
		out = append(out, part...)
		part, rest = rest.cut(r[1] - r[0])
		for i := range part {
			change(&part[i])
		}
		out, at = append(out, part...), r[1]
	}
	return append(out, rest...)
}

// HardBreaks is [Breaks] for code: each row is filled, whatever the words.
func HardBreaks(s string, width int) []int {
	starts := []int{0}
	if len(s) <= width {
		return starts
	}
	used, at := 0, 0
	for cell, w := range cells(s) {
		if used > 0 && used+w > width {
			starts, used = append(starts, at), 0
		}
		used, at = used+w, at+len(cell)
	}
	return starts
}
