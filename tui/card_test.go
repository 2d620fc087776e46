package tui

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/config"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/internal/parttest"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/vterm"
)

// timedStage is a stage whose reading timers run on a clock of its own.
type timedStage struct {
	*stage
	now    time.Duration
	timers []fakeTimer
}

type fakeTimer struct {
	due  time.Duration
	then ui.Then
}

func withClock(t *testing.T, st *stage) *timedStage {
	ts, before := &timedStage{stage: st}, afterReadingTime
	afterReadingTime = func(then ui.Then) tea.Cmd {
		ts.timers = append(ts.timers, fakeTimer{ts.now + readingTime, then})
		return nil
	}
	t.Cleanup(func() { afterReadingTime = before })
	return ts
}

// wait lets time pass and returns the screen's text.
func (ts *timedStage) wait(d time.Duration) string {
	ts.now += d
	for len(ts.timers) > 0 && ts.timers[0].due <= ts.now {
		ts.timers[0].then()
		ts.timers = ts.timers[1:]
	}
	return ts.text()
}

func letter(r rune) uv.KeyPressEvent { return uv.KeyPressEvent{Code: r, Text: string(r)} }

var (
	prefixKey = uv.KeyPressEvent{Code: 'q', Mod: uv.ModCtrl}
	enterKey  = uv.KeyPressEvent{Code: tea.KeyEnter}
)

// asker is a seat without a pane, which only asks for permission.
type asker struct {
	seats.Adapter
	link seats.Link
}

func (asker) Plan() (seats.Plan, error) {
	return seats.Plan{NoPane: true, Send: func(context.Context, seats.Input) error { return nil }}, nil
}
func (asker) Prepare(context.Context, *seats.Plan) error { return nil }
func (asker) Look(seats.Sight) seats.View                { return seats.View{State: seats.Working} }
func (asker) Close()                                     {}

// request is an open request, and what the terminal has shown of it.
type request struct {
	name     string
	rows     int
	withdraw context.CancelFunc
	answer   chan seats.Decision

	seen   map[string]bool
	inView bool
	since  time.Duration
}

// asking is a screen with two topics, in each of which a real seat can ask.
type asking struct {
	*timedStage
	t      *testing.T
	links  []seats.Link
	topics []string
	open   []*request
	count  int
}

func newAsking(t *testing.T, cols, rows int) *asking {
	a := &asking{t: t}
	a.timedStage = withClock(t, newStage(t, cols, rows, "en", seats.Kind{Name: "asker", New: func(l seats.Launch) (seats.Adapter, error) {
		a.links = append(a.links, l.Link)
		return asker{link: l.Link}, nil
	}}))
	account, err := a.room.Config.Save(config.Account{Name: "Bo", Kind: "asker", Command: os.Args[0]})
	parttest.Must(t, err)
	other, err := a.Session.NewTopic("other")
	parttest.Must(t, err)
	for _, topic := range []*room.Topic{a.room.Topic, other} {
		_, err := a.room.Seats.Start(topic, account, seats.StartOptions{Dir: t.TempDir()})
		parttest.Must(t, err)
		a.topics = append(a.topics, topic.ID())
	}
	a.openTopic(a.topics[0])
	return a
}

// settle waits until the host lists as many requests as are open, and shows them.
func (a *asking) settle() {
	parttest.Must(a.t, wake.Until(a.t.Context(), a.Session.Watch, func() (bool, error) { return len(a.Session.Approvals()) == len(a.open), nil }))
	a.refresh()
}

func (a *asking) ask(topic, rows int) *request {
	a.count++
	ctx, withdraw := context.WithCancel(a.t.Context())
	r := &request{name: fmt.Sprintf("r%d.", a.count), rows: rows, withdraw: withdraw, answer: make(chan seats.Decision, 1), seen: map[string]bool{}}
	var lines []string
	for i := range rows {
		lines = append(lines, fmt.Sprintf("%s%d;", r.name, i))
	}
	go func() {
		r.answer <- a.links[topic].Ask(ctx, seats.Request{Tool: "Bash", Detail: strings.Join(lines, "\n")})
	}()
	a.open = append(a.open, r)
	a.settle()
	return r
}

func (a *asking) forget(r *request) {
	a.open = slices.DeleteFunc(a.open, func(other *request) bool { return other == r })
	a.settle()
}

// cardRow matches a row of a request within a card's frame.
var cardRow = regexp.MustCompile(`│ (r\d+\.)(\d+);`)

// look lets time pass, draws, and records what the terminal shows of each request.
func (a *asking) look(d time.Duration) string {
	text := a.wait(d)
	for _, r := range a.open {
		was := r.inView
		r.inView = false
		for _, row := range cardRow.FindAllStringSubmatch(text, -1) {
			if row[1] == r.name {
				r.seen[row[2]], r.inView = true, true
			}
		}
		if r.inView = r.inView || (was && a.status.mode == afterPrefix); !was {
			r.since = a.now
		}
	}
	return text
}

// press sends keys in one read, and returns the request that they answered, if any.
func (a *asking) press(presses ...uv.KeyPressEvent) (*request, seats.Decision) {
	for _, key := range presses {
		inCard := a.Focus.Part() == a.card && a.status.mode == normal
		if cmd := a.screen.press(uv.Key(key)); inCard && cmd != nil {
			cmd()
		}
	}
	for _, r := range a.open {
		if !slices.ContainsFunc(a.Session.Approvals(), func(open seats.Approval) bool { return strings.HasPrefix(open.Detail, r.name) }) {
			a.forget(r)
			return r, <-r.answer
		}
	}
	return nil, seats.Unanswered
}

func TestOnlyTheCardInViewIsEverAnswered(t *testing.T) {
	strokes := [][]uv.KeyPressEvent{
		{letter('y')}, {letter('y')}, {letter('A')}, {letter('n')}, {letter('G')}, {letter('p')},
		{prefixKey, letter('a')}, {prefixKey, letter('a')}, {prefixKey, letter('a'), letter('y')}, {{Code: tea.KeyF3}}, {prefixKey},
		{{Code: tea.KeyRight}}, {{Code: tea.KeyRight}, letter('y')}, {{Code: tea.KeyPgDown}}, {{Code: tea.KeyPgDown}}, {{Code: tea.KeyEscape}},
		{prefixKey, letter(')')}, {prefixKey, letter(')'), prefixKey, letter('a'), letter('y')},
		{prefixKey, letter('?')}, {prefixKey, letter('t')}, {prefixKey, letter('z')},
	}
	allowed := 0
	for seed, size := range []Size{{60, 20}, {40, 12}, {100, 24}} {
		a, random := newAsking(t, size.Cols, size.Rows), rand.New(rand.NewPCG(uint64(seed), 1))
		for step := range 350 {
			switch n := random.IntN(12); {
			case n == 0 && len(a.open) < 4, len(a.open) == 0:
				a.ask(random.IntN(2), []int{1, 1, 9, 30}[random.IntN(4)])
			case n == 1 && random.IntN(3) == 0:
				r := a.open[random.IntN(len(a.open))]
				r.withdraw()
				a.forget(r)
			case a.Focus.Part() == a.screen.topics, a.Dialog != nil && n < 9:
				a.press(uv.KeyPressEvent{Code: tea.KeyEscape})
			default:
				stroke := strokes[random.IntN(len(strokes))]
				if n > 7 && a.Focus.Part() == a.card { // so that enough runs get as far as an answer
					stroke = strokes[0]
				} else if n > 7 {
					stroke = []uv.KeyPressEvent{{Code: tea.KeyF3}}
				}
				before := a.terminal.Capture(false, false)
				r, decision := a.press(stroke...)
				if r == nil {
					break
				}
				unread := decision != seats.Deny && len(r.seen) < r.rows
				if !r.inView || a.now-r.since < readingTime || unread {
					t.Fatalf("seed %d, step %d: %q for %+v at %v, on the screen\n%s", seed, step, decision, r, a.now, before)
				}
				if decision != seats.Deny {
					allowed++
				}
			}
			if random.IntN(5) > 0 { // else the next key comes before a frame
				a.look(0)
				a.look([]time.Duration{0, 150 * time.Millisecond, readingTime}[random.IntN(3)])
			}
		}
	}
	if allowed < 10 {
		t.Errorf("only %d requests were allowed, which tests too little", allowed)
	}
}

func TestJumpGoesToTheCardInViewBeforeAnOlderOne(t *testing.T) {
	a := newAsking(t, 100, 30)
	older, inView := a.ask(1, 1), a.ask(0, 1)
	a.look(0)
	a.look(time.Second)
	for _, key := range []uv.KeyPressEvent{prefixKey, letter('a')} {
		a.press(key)
		a.look(150 * time.Millisecond)
	}
	if r, decision := a.press(letter('y')); r != inView || decision != seats.Once || a.Focus.Part() != a.composer {
		t.Fatalf("%q for %+v", decision, r)
	}
	a.press(prefixKey, letter('a'))
	a.look(0)
	for range 20 { // a key held down
		if r, _ := a.press(letter('y')); r != nil {
			t.Fatal("a card that had just appeared took a key")
		}
		a.look(150 * time.Millisecond)
	}
	a.look(readingTime)
	if r, _ := a.press(letter('y')); r != older {
		t.Errorf("answered %+v", r)
	}
}

func TestALongCardIsAllowedOnlyOnceAllOfItWasShown(t *testing.T) {
	a := newAsking(t, 60, 20)
	long := a.ask(0, 50)
	a.press(prefixKey, letter('a'))
	a.look(0)
	a.press(letter('G'))
	if text := a.look(time.Second); !strings.Contains(text, "n deny  PgDn read on to allow") || !strings.Contains(text, "r1.49;") {
		t.Fatalf("the screen is\n%s", text)
	}
	for range 5 {
		r, _ := a.press(letter('y'))
		if r != nil && len(long.seen) == 50 {
			return
		} else if r != nil {
			t.Fatalf("allowed after %d rows", len(long.seen))
		}
		a.look(0)
		a.look(time.Second)
	}
	t.Errorf("never allowed:\n%s", a.text())
}

func TestAFocusedPanesDialogIsShownWholeBeforeItTakesAKey(t *testing.T) {
	st := withClock(t, newStage(t, 60, 20, "en"))
	ada := st.seat(t, seats.Status{Name: "Ada", State: seats.Asking}, "Do you want to proceed?"+strings.Repeat("\r\n.", 12))
	st.text()
	st.wait(time.Second)
	typed := func() bool { return strings.Contains(ada.terminal.Capture(false, false), "Z") }
	st.input([]uv.Event{prefixKey, letter('1'), letter('Z')})
	st.text()
	st.input([]uv.Event{letter('Z')})
	if st.text(); typed() {
		t.Fatal("a dialog that had just appeared took a key")
	}
	st.command(keys.CopyMode)
	st.text()
	st.wait(readingTime)
	st.input([]uv.Event{letter('q'), letter('Z')})
	if st.text(); typed() {
		t.Fatal("a dialog that copy mode had hidden took a key")
	}
	st.wait(readingTime)
	if st.input([]uv.Event{letter('Z'), enterKey}); !typed() || ada.area.Dy() != 19 {
		t.Fatalf("the pane has %v:\n%s", ada.area, st.text())
	}
	ada.pane.Status.State = seats.Working
	if text := st.text(); !strings.Contains(text, "Write to everyone") {
		t.Errorf("the room did not come back:\n%s", text)
	}
}

func TestAPatchIsAColouredDiffWithARelativePath(t *testing.T) {
	st, dir := newStage(t, 60, 24, "en"), t.TempDir()
	ada := st.seat(t, seats.Status{Name: "Ada", State: seats.Working, Dir: dir}, "")
	st.command(keys.HidePanes)
	st.card.Set([]seats.Approval{{ID: "a", Name: "Ada", Account: ada.ID(), Request: seats.Request{Tool: "Edit", Detail: "{raw}", Always: "Edit(/" + filepath.Join(dir, "a.go") + ")", Patch: &seats.Patch{Files: []seats.FileChange{
		{Path: filepath.Join(dir, "a.go"), Hunks: seats.Hunks("old\r\n", "new\x1b[2K\r\n")},
		{Kind: seats.DeleteFile, Path: dir + string(filepath.Separator) + filepath.Join("..", "b\n+c")},
	}}}}}, true)
	st.Focus.Set(st.card)
	text := st.text()
	for _, want := range []string{"│ Edit a.go ", "│ -old ", `│ +new\x1b[2K `, `b\n+c`, "always: Edit(a.go)"} {
		if !strings.Contains(text, want) || strings.Contains(text, "raw") || strings.Contains(text, "file ..") {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	colour := func(row string) any {
		lines := st.terminal.Snapshot().Lines
		return lines[slices.IndexFunc(lines, func(l vterm.Line) bool { return strings.Contains(l.Text(), row) })].Cells()[2].Style.Fg
	}
	if added, removed := colour("+new"), colour("-old"); added == nil || removed == nil || added == removed {
		t.Errorf("added is %v, and removed %v", added, removed)
	}
}

func TestACardDoesNotRepeatItsCommand(t *testing.T) {
	st := newStage(t, 60, 24, "en")
	st.card.Set([]seats.Approval{{ID: "a", Name: "Cody", Request: seats.Request{Tool: "shell", Detail: "make all", Always: "make all"}}}, true)
	if text := st.text(); strings.Count(text, "make all") != 1 || !strings.Contains(text, "always: this same request") {
		t.Errorf("the card is\n%s", text)
	}
}
