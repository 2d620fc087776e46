package panel

import (
	"cmp"
	"fmt"
	"slices"

	"pullcept/internal/config"
	"pullcept/seats"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// How much the strip says, from most to least.
const (
	allStates = iota // every state in words
	troubles         // words only for a seat in trouble
	names            // states as signs
	marksOnly        // no names
)

// Strip returns the others who are here as one line, for a screen that does not show the
// list. It says as much as fits in width, and counts those for whom there is no room.
func (p *People) Strip(width int) theme.Line {
	var others []Person
	for _, r := range p.rows {
		if !r.You && r.Kind != config.KindMCP && (r.Here || r.Seat != nil) {
			others = append(others, r)
		}
	}
	for detail := allStates; detail <= marksOnly; detail++ {
		if line := p.strip(others, detail); line.Width() <= width {
			return line
		}
	}
	var troubled, well []Person // the well are left out first
	for _, r := range others {
		if r.Seat != nil && trouble(p.look, *r.Seat).Text != "" {
			troubled = append(troubled, r)
		} else {
			well = append(well, r)
		}
	}
	others = slices.Concat(troubled, well)
	const leastCells = len(" Cl  ")
	for shown := min(len(others)-1, width/leastCells); shown > 0; shown-- {
		more := theme.Span{Text: fmt.Sprintf("+%d ", len(others)-shown), Style: p.look.Muted}
		if line := append(p.strip(others[:shown], marksOnly), more); line.Width() <= width {
			return line
		}
	}
	return nil
}

func (p *People) strip(rows []Person, detail int) (line theme.Line) {
	l, space := p.look, theme.Span{Text: " "}
	for _, r := range rows {
		badge, name := p.badgeAndName(r)
		line = append(line, badge, space)
		if detail < marksOnly {
			line = append(line, name, space)
		}
		if r.Seat == nil {
			continue
		}
		sign, words := l.State(*r.Seat)
		line = append(line, sign, space)
		switch trouble := trouble(l, *r.Seat); {
		case detail <= troubles && trouble.Text != "":
			line = append(line, trouble, space)
		case detail == allStates:
			line = append(line, words, space)
		}
	}
	return line
}

// trouble says what keeps a seat from its work, if anything does.
func trouble(l *look.Look, s seats.Status) theme.Span {
	_, state := l.State(s)
	stuck := s.State == seats.Asking || s.State == seats.Limited || s.State == seats.Cold
	died := s.State == seats.Exited && !s.Stopped
	switch {
	case l.Problem(s) != "":
		return theme.Span{Text: l.Problem(s), Style: l.Warn}
	case stuck, died, s.AsksInPane(), !s.Problem.Code.IsWarning():
		return state
	case look.NeedsPerson(s):
		return theme.Span{Text: cmp.Or(l.Held(s), state.Text), Style: l.Warn}
	}
	return theme.Span{}
}
