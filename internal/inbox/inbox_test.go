package inbox

import (
	"context"
	"errors"
	"testing"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/question"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

var ada = room.Speaker{Origin: room.SeatOrigin("ada"), Account: "ada", Name: "Ada", Role: "cli"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// start runs an inbox until stop is called.
func start(home config.Home, sources ...Source) (in *Inbox, stop func()) {
	settings, rooms := must(config.Open(home)), must(room.Open(home.Topics()))
	in = New(home.Path("inbox.json"), rooms, seats.NewManager(seats.Options{Config: settings, Rooms: rooms}), sources...)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		in.Run(ctx)
	}()
	return in, func() {
		cancel()
		<-done
		_, _ = rooms.Close(), settings.Close()
	}
}

func TestQuestionsOutliveTheHostAndClearTopicsAreNotReadAgain(t *testing.T) {
	home := config.Home(t.TempDir())
	in, stop := start(home)
	one, two, chat := must(in.rooms.Create("one")), must(in.rooms.Create("two")), must(in.rooms.Create("chat"))
	must(chat.Post(ada, room.Draft{Content: "hello"}))
	ids := map[string]string{one.ID(): must(question.Ask(one, ada, "Which?", []string{"red"})), two.ID(): must(question.Ask(two, ada, "Why?", nil))}
	if err := wake.Until(t.Context(), in.Watch, func() (bool, error) { return len(in.Items()) == 2, nil }); err != nil {
		t.Fatal(err)
	}
	stop()

	in, stop = start(home, func(topic *room.Topic) ([]Item, error) {
		if topic.ID() == chat.ID() {
			t.Error("a topic in which nothing waited was read")
		}
		return nil, nil
	})
	defer stop()
	in.Refresh()
	items := in.Items()
	if len(items) != 2 || items[0].ID != ids[items[0].Topic] || items[1].ID != ids[items[1].Topic] || items[1].Since.Before(items[0].Since) {
		t.Fatalf("after a restart: %+v", items)
	}
	if err := in.rooms.Delete(one.ID()); err != nil {
		t.Fatal(err)
	}
	if in.Refresh(); len(in.Items()) != 1 {
		t.Errorf("after deleting a topic: %+v", in.Items())
	}
}

func TestASeatsItemKeepsItsIDWhileItsCauseLasts(t *testing.T) {
	var list seatItems
	look := func(status seats.Status, approvals ...seats.Approval) (item Item) {
		status.Launch, status.Account = "1", "ada"
		if items := list.update([]seats.Status{status}, approvals, time.Now()); len(items) > 0 {
			item = items[0]
		}
		return item
	}
	asking := seats.Status{State: seats.Asking}
	first := look(asking)
	if again := look(asking); first.Kind != Dialog || again.ID != first.ID || list.dismiss(first.ID) {
		t.Errorf("a dialog is %+v, then %+v", first, again)
	}
	if item := look(asking, seats.Approval{Account: "ada"}); item.ID != "" {
		t.Errorf("a request is listed twice: %+v", item)
	}
	if next := look(asking); next.ID == first.ID {
		t.Error("the next dialog has the last one's id")
	}
	failed := seats.Status{State: seats.Idle, FailedAt: time.Unix(1, 0), Problem: seats.Problem{Code: seats.ProblemFailedTurn, Cause: errors.New("no")}}
	if item := look(failed); item.Kind != Failed || !list.dismiss(item.ID) || look(failed).ID != "" {
		t.Errorf("a failure cannot be dismissed: %+v", item)
	}
	failed.FailedAt = time.Unix(2, 0)
	if look(failed).Kind != Failed {
		t.Error("the next failure is not listed")
	}
	if item := look(seats.Status{State: seats.Exited, ExitCode: 143, Stopped: true}); item.ID != "" {
		t.Errorf("a stopped seat is listed: %+v", item)
	}
}

func TestAFinishedTurnStaysUntilItIsSeenOrTheSeatSpeaks(t *testing.T) {
	var list seatItems
	look := func(state seats.State, turn seats.Turn) []Item {
		return list.update([]seats.Status{{Launch: "1", State: state, Turns: turn.Number, LastTurn: turn}}, nil, time.Now())
	}
	unheard := seats.Turn{Number: 1, Words: "done", Unheard: true}
	first := look(seats.Idle, unheard)
	if len(first) != 1 || first[0].Kind != Finished || len(look(seats.Working, unheard)) != 0 {
		t.Fatalf("the items are %+v", first)
	}
	if later := look(seats.Idle, seats.Turn{Number: 2}); len(later) != 1 || later[0].ID != first[0].ID {
		t.Errorf("after a turn that nobody asked for: %+v", later)
	}
	if later := look(seats.Idle, seats.Turn{Number: 3, Spoke: true}); len(later) != 0 {
		t.Errorf("after a post: %+v", later)
	}
	unheard.Number = 4
	if !list.dismiss(look(seats.Idle, unheard)[0].ID) || len(look(seats.Idle, unheard)) != 0 {
		t.Error("it cannot be dismissed")
	}
}
