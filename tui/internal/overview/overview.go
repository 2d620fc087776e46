// Package overview lists every seat in every project: what it is doing and for how
// long, its task, its changes, what it has spent and its last words.
package overview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/bill"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/panel"
	"pullcept/tui/theme"
)

// New returns the command that opens the overview.
func New(env *ui.Env) ui.Commands {
	return ui.Commands{keys.ShowOverview: func() tea.Cmd {
		v := &view{env: env}
		v.List = dialog.List{Look: env.Look, Title: env.Look.Tr.T("Overview"), Context: keys.Overview, Rows: v.rows, Do: v.do}
		env.Show(v)
		return tea.Batch(v.load(), v.tick())
	}}
}

type view struct {
	dialog.List
	env                *ui.Env
	topics             []topic
	loading, loadAgain bool
}

type topic struct {
	*room.Topic
	bill  bill.Bill
	seats []seat
}

// seat is an account that sits in a topic, or has spent something there.
type seat struct {
	seats.Status
	seat  *seats.Seat // nil if it is not seated
	task  string
	spent seats.Spending
}

func (t topic) key(s seat) string { return t.ID() + "/" + s.Account }

func (v *view) Update(msg tea.Msg) (bool, tea.Cmd) {
	if _, changed := msg.(ui.Changed); changed {
		return false, v.load()
	}
	return v.List.Update(msg)
}

// tick draws the times anew for as long as the overview is open.
func (v *view) tick() tea.Cmd {
	return ui.After(time.Minute, func() tea.Cmd {
		if v.env.Dialog != v {
			return nil
		}
		return v.tick()
	})
}

func (v *view) load() tea.Cmd {
	v.loadAgain = v.loading
	if v.loading {
		return nil
	}
	v.loading = true
	session, open := v.env.Session, v.env.Topic
	return func() tea.Msg {
		topics := read(session, open)
		return ui.Then(func() tea.Cmd {
			v.topics, v.loading, v.Empty = topics, false, v.Look.Tr.T("No seat is running.")
			if v.loadAgain {
				return v.load()
			}
			return nil
		})
	}
}

// read returns the open topic and those with seats, by project.
func read(session *actions.Session, open *room.Topic) (topics []topic) {
	if open != nil {
		topics = []topic{{Topic: open}}
	}
	for _, s := range session.Seats() {
		i := slices.IndexFunc(topics, func(t topic) bool { return t.Topic == s.Topic() })
		if i < 0 {
			i, topics = len(topics), append(topics, topic{Topic: s.Topic()})
		}
		row := seat{Status: s.Status(), seat: s}
		if task, ok := session.Tasks(s.Topic()).Shown().Current(row.Account); ok {
			row.task = fmt.Sprintf("#%d %s", task.Number, room.OneLine(task.Title))
		}
		topics[i].seats = append(topics[i].seats, row)
	}
	for i := range topics {
		t := &topics[i]
		t.bill, _ = session.SavedBill(t.Topic) // `pullcept usage` says why one cannot be read
		for _, line := range t.bill.Lines {
			at := slices.IndexFunc(t.seats, func(s seat) bool { return s.Account == line.Account })
			if at < 0 {
				at, t.seats = len(t.seats), append(t.seats, seat{Status: seats.Status{Account: line.Account, Name: line.Name}})
			}
			t.seats[at].spent = line.Spending
		}
	}
	slices.SortStableFunc(topics, func(a, b topic) int {
		return cmp.Or(cmp.Compare(a.Info().Dir, b.Info().Dir), b.Info().Created.Compare(a.Info().Created))
	})
	return slices.DeleteFunc(topics, func(t topic) bool { return len(t.seats) == 0 })
}

func (v *view) rows(width int) (rows []dialog.Row) {
	for i, t := range v.topics {
		if i > 0 {
			rows = append(rows, dialog.Row{Lines: []theme.Line{nil}})
		}
		rows = append(rows, dialog.Row{Lines: v.heading(t, width)})
		for _, s := range t.seats {
			rows = append(rows, dialog.Row{Key: t.key(s), Lines: v.seatLines(s, width)})
		}
	}
	return rows
}

func (v *view) heading(t topic, width int) []theme.Line {
	l, info := v.Look, t.Info()
	title := theme.Line{{Text: panel.Title(l, info), Style: l.Title}}
	if info.Dir != "" {
		title = append(title, theme.Span{Text: "  " + project.Project{Dir: info.Dir}.Name(), Style: l.Muted})
	}
	lines := spread(title, theme.Line{{Text: spending(l, t.bill.Total()), Style: l.Muted}}, width)
	if b := t.bill; b.Budget != (bill.Budget{}) {
		budget := theme.Line{{Text: l.Tr.T("Budget: %s, %d%% used", b.Budget, b.Percent()), Style: l.Warn}}
		if names := b.Uncounted(); len(names) > 0 {
			budget = append(budget, theme.Span{Text: "  " + l.Tr.T("Not counted, for lack of such figures: %s", strings.Join(names, ", ")), Style: l.Muted})
		}
		lines = append(lines, budget.Wrap(width)...)
	}
	return lines
}

// spread puts left and right on one line, or on two if they do not fit.
func spread(left, right theme.Line, width int) []theme.Line {
	if right.Width() > 0 && left.Width()+2+right.Width() > width {
		return []theme.Line{left, append(theme.Line{{Text: indent}}, right...)}
	}
	return []theme.Line{look.Spread(left, right, width)}
}

const indent = "  "

func (v *view) seatLines(s seat, width int) []theme.Line {
	l := v.Look
	head := theme.Line{{Text: indent + s.Name + "  " + l.Tr.T("not seated"), Style: l.Faint}}
	if s.seat != nil {
		sign, words := l.State(s.Status)
		head = theme.Line{
			sign, {Text: " " + s.Name + "  ", Style: theme.Bold(l.Speaker(s.Name, s.seat.Speaker().Hue))}, words,
			{Text: " · " + l.Span(time.Since(s.Since)), Style: l.Muted},
		}
	}
	lines := spread(head, theme.Line{{Text: spending(l, s.spent), Style: l.Muted}}, width)
	var changes theme.Line
	if s.Branch != "" {
		changes = theme.Line{{Text: s.Branch, Style: l.Muted}, {Text: fmt.Sprintf(" +%d", s.Added), Style: l.Good}, {Text: fmt.Sprintf(" -%d", s.Removed), Style: l.Bad}}
	}
	switch {
	case s.task != "":
		lines = append(lines, spread(theme.Line{{Text: indent + s.task}}, changes, width)...)
	case changes != nil:
		lines = append(lines, look.Spread(nil, changes, width))
	}
	if words := s.LastTurn.Words; words != "" {
		lines = append(lines, theme.Line{{Text: indent + "> " + look.LastLine(words), Style: l.Muted}})
	}
	return lines
}

func spending(l *look.Look, s seats.Spending) string {
	var parts []string
	if s.Turns > 0 {
		parts = append(parts, l.Tr.N(s.Turns, "%d turn", "%d turns", s.Turns))
	}
	if s.Input != nil && s.Output != nil {
		parts = append(parts, l.Tr.T("%s in, %s out", look.Tokens(int(*s.Input)), look.Tokens(int(*s.Output))))
	}
	if s.Cost != nil {
		parts = append(parts, fmt.Sprintf("$%.2f", *s.Cost))
	}
	return strings.Join(parts, " · ")
}

func (v *view) do(action keys.Action, key string) (closed bool, _ tea.Cmd) {
	env := v.env
	for _, t := range v.topics {
		i := slices.IndexFunc(t.seats, func(s seat) bool { return t.key(s) == key })
		switch {
		case i < 0:
		case action == keys.ListChoose:
			opened := env.OpenTopic(t.ID())
			if tile := env.Tiles.Find(t.seats[i].Account); tile != nil {
				env.Focus.Set(tile)
			}
			return true, opened
		case action == keys.OverviewInterrupt && t.seats[i].seat != nil:
			return false, env.Attempt(func() error { return env.Session.Interrupt(context.Background(), t.seats[i].seat) })
		case action == keys.OverviewBudget && env.Allowed(actions.SetBudgets):
			return true, v.askBudget(t)
		}
	}
	return false, nil
}

func (v *view) askBudget(t topic) tea.Cmd {
	env, current := v.env, ""
	if t.bill.Budget != (bill.Budget{}) {
		current = t.bill.Budget.String()
	}
	return env.Show(dialog.Prompt(v.Look, v.Look.Tr.T("Budget, such as $5, 2M tokens, 40 turns or off"), current, func(text string) tea.Cmd {
		env.Show(v)
		return env.Attempt(func() error {
			budget, err := bill.ParseBudget(cmp.Or(strings.TrimSpace(text), "off"))
			if err != nil {
				return err
			}
			return env.Session.SetBudget(t.Topic, budget)
		})
	}))
}
