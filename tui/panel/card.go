package panel

import (
	"fmt"
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/inbox"
	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// Card shows a topic's open permission requests and questions, one at a time. It has keys
// only after the person has gone to it.
type Card struct {
	// Dir is the folder of the seat whose request is shown. Paths in it are shortened.
	Dir string
	// HideDeny and HideAllow leave out the keys that do not work yet.
	HideDeny, HideAllow bool

	look       *look.Look
	requests   []seats.Approval // with one for each question, after the others
	questions  []inbox.Item
	answerable bool

	shown     string // a request's id
	drawn     string // the one last drawn
	top, page int
	read      int // how many rows, from the first, have been in view

	rows    []theme.Line // kept, because a request can be long
	rowsFor rowsKey
}

// rowsKey is all that a request's rows depend on.
type rowsKey struct {
	id, lang string
	theme    theme.ID
	width    int
}

// NewCard returns a card with nothing to show.
func NewCard(l *look.Look) *Card { return &Card{look: l} }

// Set replaces the requests, and reports whether the one shown is still among them.
func (c *Card) Set(requests []seats.Approval, answerable bool) bool {
	return c.SetWithQuestions(requests, nil, answerable)
}

// SetWithQuestions is Set for a card that also shows questions, after the requests.
func (c *Card) SetWithQuestions(requests []seats.Approval, questions []inbox.Item, answerable bool) bool {
	for _, q := range questions {
		requests = append(requests, seats.Approval{ID: q.ID, Topic: q.Topic, Account: q.Account, Name: q.Name})
	}
	c.requests, c.questions, c.answerable = requests, questions, answerable
	if c.index() >= 0 {
		return true
	}
	c.shown, c.top = "", 0
	if len(requests) > 0 {
		c.shown = requests[0].ID
	}
	return false
}

func (c *Card) index() int {
	return slices.IndexFunc(c.requests, func(a seats.Approval) bool { return a.ID == c.shown })
}

// Show turns to the request with an id, and reports whether there is one.
func (c *Card) Show(id string) bool {
	open := slices.ContainsFunc(c.requests, func(a seats.Approval) bool { return a.ID == id })
	if open && id != c.shown {
		c.shown, c.top = id, 0
	}
	return open
}

// Shown returns the request on the card.
func (c *Card) Shown() (seats.Approval, bool) {
	if i := c.index(); i >= 0 {
		return c.requests[i], true
	}
	return seats.Approval{}, false
}

// Drawn reports whether the last Draw had room for the request on the card.
func (c *Card) Drawn() bool { return c.drawn == c.shown }

// MarkRead notes that the rows last drawn were in view. Rows that follow skipped
// ones do not count.
func (c *Card) MarkRead() {
	if c.Drawn() && c.top <= c.read {
		c.read = max(c.read, c.top+c.page)
	}
}

// AllRead reports whether every row of the request has been in view.
func (c *Card) AllRead() bool { return c.Drawn() && c.read >= len(c.rows) }

// ReadOn scrolls to the first row that has not been in view.
func (c *Card) ReadOn() { c.top = c.read }

// Several reports whether other requests wait behind the one on the card.
func (c *Card) Several() bool { return len(c.requests) > 1 }

// Scroll moves through a long command.
func (c *Card) Scroll(rows int) { c.top += rows }

// Do scrolls, or turns to the next request. Paging down first goes back to rows that were skipped.
func (c *Card) Do(a keys.Action) {
	if a == keys.CardNext && len(c.requests) > 0 {
		c.Show(c.requests[(c.index()+1)%len(c.requests)].ID)
	}
	if a == keys.ListPageDown && c.top > c.read {
		c.ReadOn()
		return
	}
	c.Scroll(keys.ListStep(a, c.page))
}

func (c *Card) title(request seats.Approval) (title, count string) {
	if c.Several() {
		count = fmt.Sprintf(" (%d/%d)", c.index()+1, len(c.requests))
	}
	if _, ok := c.question(request.ID); ok {
		return c.look.Tr.T("%s asks a person", request.Name), count
	}
	return c.look.Tr.T("%s asks to use %s", request.Name, seats.SpellOut(request.Tool)), count
}

func (c *Card) wrap(request seats.Approval, width int) []theme.Line {
	key := rowsKey{request.ID, c.look.Tr.Lang(), c.look.ID(), max(width, minCardWidth)}
	if key == c.rowsFor {
		return c.rows
	}
	wasAllRead := key.id == c.rowsFor.id && c.read >= len(c.rows)
	c.rows, c.rowsFor, c.read = requestRows(c.look, request.Request, c.Dir, key.width), key, 0
	if q, ok := c.question(request.ID); ok {
		c.rows = questionRows(c.look, q, key.width)
	}
	const besideTitle = len("  (10/10)")
	if title, _ := c.title(request); theme.Width(title) > key.width-besideTitle { // the frame may cut the tool's name
		c.rows = append(theme.Line{{Text: title, Style: c.look.Muted}}.Wrap(key.width), c.rows...)
	}
	if wasAllRead {
		c.read = len(c.rows)
	}
	return c.rows
}

// minCardWidth is the narrowest text: a diff's sign and a wide character, with one to spare.
const minCardWidth = 4

// cardMargins are the columns of the frame and a space inside it.
const cardMargins = 4

func (c *Card) footer(width int, focused bool) []theme.Line {
	l := c.look
	switch {
	case !c.answerable:
		return []theme.Line{{{Text: l.Tr.T("An admin can answer this."), Style: l.Muted}}}
	case !focused:
		return []theme.Line{l.HintLine([]look.Hint{{Key: l.Keys.Label(keys.Jump), Text: l.Tr.T("answer")}}, width)}
	}
	deny, readOn := l.Hint(keys.Deny), l.Tr.T("read on to allow")
	all := []look.Hint{deny, l.Hint(keys.AllowOnce), l.Hint(keys.AllowAlways)}
	if q, ok := c.Question(); ok {
		deny, readOn, all = l.Hint(keys.DismissQuestion), l.Tr.T("read on to answer"), questionHints(l, q)
	}
	var phrases []theme.Line
	for _, hint := range all {
		if hint.Key != "" {
			phrases = append(phrases, l.HintLine([]look.Hint{hint}, 4*width))
		}
	}
	answers := theme.Flow(phrases, width)
	if !c.HideAllow || len(answers) == 0 {
		return answers
	}
	var hints []look.Hint
	if !c.HideDeny {
		hints = append(hints, deny)
	}
	if c.top+c.page < len(c.rows) || c.top > c.read {
		hints = append(hints, look.Hint{Key: l.Keys.Label(keys.ListPageDown), Text: readOn})
	}
	clear(answers) // the card keeps its height
	answers[0] = l.HintLine(hints, 4*width).Truncate(width)
	return answers
}

// Height returns the rows that the card wants, at most limit: none without a request.
func (c *Card) Height(width, limit int, focused bool) int {
	request, ok := c.Shown()
	if !ok {
		return 0
	}
	const glimpse = 6
	rows := len(c.wrap(request, width-cardMargins))
	if !focused {
		rows = min(rows, glimpse)
	}
	return min(2+rows+len(c.footer(max(width-cardMargins, 1), focused)), limit)
}

// Draw draws the card.
func (c *Card) Draw(scr uv.Screen, area uv.Rectangle, focused bool) {
	request, ok := c.Shown()
	c.drawn = ""
	if !ok || area.Dy() < 3 || area.Dx() < cardMargins+minCardWidth {
		return
	}
	l, style := c.look, c.look.Warn
	if focused {
		style = l.Focus
	}
	const corners = 6
	title, count := c.title(request)
	in := theme.Box(scr, area, theme.Truncate(title, area.Dx()-corners-len(count))+count, style)
	in.Min.X, in.Max.X = in.Min.X+1, in.Max.X-1
	rows := c.wrap(request, in.Dx())
	c.drawn, c.page = request.ID, max(in.Dy()-len(c.footer(in.Dx(), focused)), 1)
	c.top = max(min(c.top, len(rows)-c.page), 0)
	end := min(c.top+c.page, len(rows))
	for i, row := range rows[c.top:end] {
		row.Draw(scr, in.Min.X, in.Min.Y+i, in.Max.X)
	}
	footer := c.footer(in.Dx(), focused) // again, since it depends on the scrolling
	footer = footer[:min(len(footer), in.Dy()-c.page)]
	for i, line := range footer {
		line.Draw(scr, in.Min.X, in.Min.Y+c.page+i, in.Max.X)
	}
	if more := len(rows) - end; more > 0 {
		label := " ↓ " + l.Tr.N(more, "%d more line", "%d more lines", more) + " "
		theme.Put(scr, max(in.Max.X-theme.Width(label), in.Min.X), area.Max.Y-1, in.Max.X, label, theme.Bold(l.Warn))
	}
}
