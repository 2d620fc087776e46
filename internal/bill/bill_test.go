package bill

import (
	"slices"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/room"
	"pullcept/seats"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestBudgetsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]Budget{
		"$5": {Cost: 5}, "0.25 USD": {Cost: 0.25}, "＄５": {Cost: 5}, "1.5M tokens": {Tokens: 1_500_000}, "200,000 tokens": {Tokens: 200_000},
		"1 turn": {Turns: 1}, " Off ": {}, "$5, 200k tokens 40 turns": {5, 200_000, 40},
	} {
		got, err := ParseBudget(text)
		if err != nil || got != want || must(ParseBudget(got.String())) != want {
			t.Errorf("%q is %+v (%v)", text, got, err)
		}
	}
	for _, text := range []string{"", "5", "$5 tokens", "-1 usd", "0 turns", "1,5 usd", "5 usd and more"} {
		if got, err := ParseBudget(text); err == nil {
			t.Errorf("%q is %+v", text, got)
		}
	}
}

func TestABudgetWarnsOnceAndPausesUntilItIsRaised(t *testing.T) {
	home := config.Home(t.TempDir())
	settings, rooms := must(config.Open(home)), must(room.Open(home.Topics()))
	t.Cleanup(func() { _, _ = rooms.Close(), settings.Close() })
	topic := must(rooms.Create("work"))
	lines := []Line{{"a", "Ada", seats.Spending{Turns: 3, Cost: new(4.0)}}, {"c", "Cody", seats.Spending{Turns: 1}}}
	must(0, disk.WriteJSON(path(topic), file{Version: formatVersion, Bill: Bill{Lines: lines}}))
	var book *Book
	restart := func() { book = New(seats.NewManager(seats.Options{Config: settings, Rooms: rooms})) }
	expect := func(budget Budget, paused bool, kinds ...string) {
		t.Helper()
		end := topic.End()
		must(0, book.SetBudget(topic, budget, "Aki"))
		restart()
		must(0, book.save(topic, must(book.load(topic))))
		var got []string
		for _, p := range must(topic.After(end, 0)) {
			got = append(got, p.Kind)
		}
		if !slices.Equal(got, kinds) || book.seats.Paused(topic).ByBudget != paused {
			t.Errorf("with %v the room is told %q, and the pause is %+v", budget, got, book.seats.Paused(topic))
		}
		if items := must(Inbox(topic)); (len(items) == 1) != paused {
			t.Errorf("with %v the inbox has %+v", budget, items)
		}
	}
	restart()
	expect(Budget{Cost: 5.01}, false, "budget.set")
	expect(Budget{Cost: 5}, false, "budget.set", "budget.warned")
	if got := must(book.Of(topic)).Uncounted(); !slices.Equal(got, []string{"Cody"}) {
		t.Errorf("uncounted are %q", got)
	}
	expect(Budget{Cost: 50, Turns: 4}, true, "budget.set", "budget.spent")
	must(topic.Post(room.Speaker{Origin: "person:aki", Name: "Aki", Role: room.RoleAdmin}, room.Draft{Content: "go on"}))
	must(0, book.seats.Resume(topic, "Aki"))
	expect(Budget{Cost: 50, Turns: 4}, true)
	expect(Budget{Turns: 1}, true, "budget.set", "budget.spent")
	expect(Budget{}, false, "budget.set")
}
