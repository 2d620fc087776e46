package panel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/config"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// Person is a row of the list of participants: an account, or someone who is
// connected without one.
type Person struct {
	// Key tells the row from all others: the account's id, else the origin.
	Key string
	config.Account
	// Group is the heading that the row stands under.
	Group string
	Here  bool
	You   bool
	// Note is said after the name of one who has no seat, such as a role.
	Note string
	// Seat is the account's seat in this topic, if it has one.
	Seat *seats.Status
	// Elsewhere names the seat's own folder, if that is outside the topic's project.
	Elsewhere string
	// Task is the seat's task and the step of its plan, in lines that are cut to fit.
	Task []theme.Line
	// Landing says how far the landing of the seat's work is, while there is one.
	Landing string
	// Metered says that the seat's CLI reports usage, so a missing figure is shown as missing.
	Metered bool
	// Picture is the avatar in half blocks.
	Picture []theme.Line
}

// People is the list of participants.
type People struct {
	list
	rows     []Person
	unfolded map[string]bool
}

// NewPeople returns an empty list.
func NewPeople(l *look.Look) *People {
	return &People{list: list{look: l}, unfolded: map[string]bool{}}
}

// Set replaces the rows. Groups keep the order in which they first occur, and
// within each those who are here come first.
func (p *People) Set(rows []Person) {
	rank := map[string]int{}
	for _, r := range rows {
		if _, ok := rank[r.Group]; !ok {
			rank[r.Group] = len(rank)
		}
	}
	absent := func(r Person) int {
		if r.Here || r.Seat != nil {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(rows, func(a, b Person) int {
		return cmp.Or(cmp.Compare(rank[a.Group], rank[b.Group]), cmp.Compare(absent(a), absent(b)))
	})
	keys := make([]string, len(rows))
	for i, r := range rows {
		keys[i] = r.Key
	}
	p.rows = rows
	p.setKeys(keys)
}

// Rows returns the participants in the order shown.
func (p *People) Rows() []Person { return p.rows }

// Find returns the row with a key.
func (p *People) Find(key string) (Person, bool) {
	if i := slices.Index(p.keys, key); i >= 0 {
		return p.rows[i], true
	}
	return Person{}, false
}

// Selected returns the selected participant, if there is any.
func (p *People) Selected() (Person, bool) { return p.Find(p.selected) }

// ToggleDetails folds or unfolds a row's details.
func (p *People) ToggleDetails(key string) { p.unfolded[key], p.showSelected = !p.unfolded[key], true }

// Draw draws the list. Where the figures of all seats do not fit, only an
// unfolded row shows them.
func (p *People) Draw(scr uv.Screen, area uv.Rectangle, focused bool) {
	entries, lines := p.entries(area.Dx()-1, true)
	if lines >= area.Dy() {
		entries, _ = p.entries(area.Dx()-1, false)
	}
	p.draw(scr, area, p.look.Tr.T("Participants"), entries, focused)
}

func (p *People) entries(width int, spacious bool) (entries []entry, lines int) {
	for i, r := range p.rows {
		if i == 0 || r.Group != p.rows[i-1].Group {
			heading := []theme.Line{{{Text: " " + r.Group, Style: p.look.Faint}}}
			if spacious {
				heading = append([]theme.Line{nil}, heading...)
			}
			entries, lines = append(entries, entry{lines: heading}), lines+len(heading)
		}
		row := p.row(r, width, spacious)
		if spacious && len(row) > 2 && i+1 < len(p.rows) && p.rows[i+1].Group == r.Group {
			row = append(row, nil)
		}
		entries, lines = append(entries, entry{r.Key, row}), lines+len(row)
	}
	return entries, lines
}

func (p *People) row(r Person, width int, spacious bool) []theme.Line {
	const indent = "   "
	l, inner := p.look, max(width-len(indent), 1)
	head, below := p.head(r, width)
	say := func(text string, style uv.Style) {
		if text != "" {
			below = append(below, theme.Line{{Text: text, Style: style}}.Wrap(inner)...)
		}
	}
	if s := r.Seat; s != nil {
		say(l.Problem(*s), l.Warn)
		if s.Held != seats.HeldMention {
			say(l.Held(*s), l.Warn)
		} else if s.Pending > 0 { // as its account asks, so no warning
			say(l.Tr.T("%d unread", s.Pending), l.Muted)
		}
		if s.Machine != "" {
			say(l.Tr.T("runs on %s", s.Machine), l.Muted)
		}
		if r.Elsewhere != "" {
			say(l.Tr.T("works elsewhere: %s", r.Elsewhere), l.Warn)
		}
		switch {
		case !look.Resumes(*s):
		case s.ResumeAt.Before(s.ResetsAt): // only a question to its server
			say(l.Tr.T("checks again at %s", l.Clock(s.ResumeAt)), l.Muted)
		default:
			say(l.Tr.T("resumes at %s", l.Clock(s.ResumeAt)), l.Muted)
		}
		if way, ok := l.WayOn(*s); ok {
			below = append(below, l.HintLine([]look.Hint{way}, 2*inner).Wrap(inner)...)
		}
		for _, line := range r.Task {
			below = append(below, line.Truncate(inner))
		}
		if s.Branch != "" {
			changed := theme.Line{{Text: fmt.Sprintf("+%d", s.Added), Style: l.Good}, {Text: fmt.Sprintf(" -%d", s.Removed), Style: l.Bad}}
			below = append(below, look.Spread(theme.Line{{Text: s.Branch, Style: l.Muted}}, changed, inner))
			if s.In != "" {
				say(l.Tr.T("in %s's worktree", s.In), l.Muted)
			}
			below = append(below, work(l, *s, inner)...)
		}
		say(r.Landing, l.Accent)
		if r.Metered && (p.unfolded[r.Key] || (spacious && s.State != seats.Exited)) {
			below = append(below, usage(l, s.Usage, inner, p.unfolded[r.Key])...)
		}
	}
	if p.unfolded[r.Key] {
		below = append(append(below, r.Picture...), details(l, r, inner)...)
	}
	lines := []theme.Line{head}
	for _, line := range below {
		lines = append(lines, append(theme.Line{{Text: indent}}, line...))
	}
	return lines
}

// work says how a seat's branch stands. A phrase is not split across lines.
func work(l *look.Look, s seats.Status, width int) (lines []theme.Line) {
	phrases := s.DescribeWork(l.Tr)
	for i, phrase := range phrases {
		span := theme.Span{Text: phrase, Style: l.Muted}
		if s.Conflict && i == len(phrases)-1 {
			span.Style = l.Bad
		}
		if last := len(lines) - 1; last >= 0 && lines[last].Width()+2+(theme.Line{span}).Width() <= width {
			lines[last] = append(lines[last], theme.Span{Text: ", ", Style: l.Muted}, span)
		} else {
			lines = append(lines, theme.Line{span})
		}
	}
	return lines
}

func (p *People) badgeAndName(r Person) (badge, name theme.Span) {
	l := p.look
	badge, name = l.Badge(r.Name, r.Avatar, r.Hue), theme.Span{Text: r.Name, Style: theme.Bold(l.Speaker(r.Name, r.Hue))}
	if !r.Here {
		badge.Style, name.Style = l.Faint, l.Faint
	}
	return badge, name
}

// head returns a row's first line, and a second if the state does not fit on it.
func (p *People) head(r Person, width int) (theme.Line, []theme.Line) {
	l := p.look
	badge, name := p.badgeAndName(r)
	left := theme.Line{{Text: " "}, badge, {Text: " "}, name}
	if r.Seat == nil {
		note := r.Note
		if r.You {
			note = l.Tr.T("you")
		}
		return look.Spread(left, theme.Line{{Text: note, Style: l.Muted}}, width), nil
	}
	sign, words := l.State(*r.Seat)
	if state := (theme.Line{words, {Text: " "}, sign}); left.Width()+1+state.Width() <= width {
		return look.Spread(left, state, width), nil
	}
	return look.Spread(left, theme.Line{sign}, width), theme.Line{words}.Wrap(max(width-3, 1))
}

func details(l *look.Look, r Person, width int) []theme.Line {
	var lines []theme.Line
	add := func(label, value string) {
		const mostLines = 8
		if value != "" {
			wrapped := theme.Line{{Text: label + " ", Style: l.Muted}, {Text: value}}.Wrap(width)
			lines = append(lines, wrapped[:min(len(wrapped), mostLines)]...)
		}
	}
	add(l.Tr.T("name"), r.FullName)
	add(l.Tr.T("kind"), l.Kind(r.Account))
	add(l.Tr.T("character"), r.Character)
	add(l.Tr.T("brief"), room.OneLine(r.Brief))
	s := r.Seat
	if s == nil {
		add(l.Tr.T("folder"), r.Dir)
		return lines
	}
	add(l.Tr.T("session"), s.Session)
	if s.Session != "" {
		lines = append(lines, l.HintLine([]look.Hint{{Key: l.Keys.Label(keys.PersonCopySession), Text: l.Tr.T("copy")}}, width))
	}
	add(l.Tr.T("folder"), s.Dir)
	add(l.Tr.T("started"), l.Clock(s.Started))
	if s.State == seats.Exited && !s.Stopped {
		add(l.Tr.T("exit code"), fmt.Sprint(s.ExitCode))
	}
	add(l.Tr.T("launch"), strings.Join(s.Line, " "))
	return lines
}
