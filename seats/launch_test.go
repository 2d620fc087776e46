package seats

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"pullcept/internal/config"
)

// slowToPrepare is an adapter whose launch never gets past Prepare.
type slowToPrepare struct{ Adapter }

func (slowToPrepare) Prepare(ctx context.Context, _ *Plan) error {
	<-ctx.Done()
	return ctx.Err()
}

// startSlowly returns the listed seat of a launch that hangs, and where Start's error goes.
func (w *world) startSlowly() (*Seat, <-chan error) {
	kind := &w.manager.options.Kinds[0]
	quick := kind.New
	kind.New = func(launch Launch) (Adapter, error) { return slowToPrepare{must(quick(launch))}, nil }
	failure := make(chan error, 1)
	go func() {
		_, err := w.manager.Start(w.topic, w.account, StartOptions{})
		failure <- err
	}()
	w.pass(time.Second)
	kind.New = quick
	return w.manager.Seat(w.topic.ID(), w.account.ID), failure
}

func TestASeatIsListedAndCanBeStoppedDuringItsLaunch(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		old := w.say("before it came")
		seat, failure := w.startSlowly()
		if seat.Status().State != Starting || seat.Pane() != nil || seat.Input("Aki", []byte("x")) == nil || seat.Mark(old) != NotOwed {
			t.Errorf("during the launch: %+v", seat.Status())
		}
		if _, err := w.manager.Start(w.topic, w.account, StartOptions{}); !errors.Is(err, ErrRunning) {
			t.Errorf("a second start: %v", err)
		}
		before := time.Now()
		seat.Stop()
		if err := <-failure; !errors.Is(err, errStopped) || time.Since(before) > 0 || seat.WaitReady(t.Context()) == nil {
			t.Errorf("the launch ended with %v after %v", err, time.Since(before))
		}
		if len(w.manager.Seats())+len(w.manager.Resumable(w.topic.ID()))+len(w.manager.options.Panes.All()) > 0 {
			t.Error("a seat that never ran left something behind")
		}
	})
}

func TestACancelledLaunchGivesWayToTheEndedSeatAndLosesNoPost(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		ended := w.start()
		w.say("owed")
		ended.Stop()
		seat, _ := w.startSlowly()
		seat.Stop()
		if !slices.Equal(w.manager.Seats(), []*Seat{ended}) || len(w.manager.options.Panes.All()) != 1 {
			t.Errorf("the seats are %v", w.manager.Seats())
		}

		seat, _ = w.startSlowly()
		must(0, seat.Dismiss())
		if len(w.manager.Seats())+len(w.manager.options.Panes.All()) > 0 {
			t.Errorf("a dismissal left %v", w.manager.Seats())
		}
		w.start()
		w.pass(time.Minute)
		w.expectPrompts("owed")
	})
}

func TestASlowLaunchKeepsItsPlaceAmongTheSeatsToResume(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		kind, slow := &w.manager.options.Kinds[0], w.account
		quick, mayGoOn := kind.New, make(chan struct{})
		kind.New = func(launch Launch) (Adapter, error) {
			<-mayGoOn
			return quick(launch)
		}
		go func() { must(w.manager.Start(w.topic, slow, StartOptions{})) }()
		w.pass(time.Second)

		kind.New = quick
		w.account = must(w.config.Save(config.Account{Name: "Bo", Kind: "fake", Dir: slow.Dir}))
		w.start()
		w.pass(time.Second)
		close(mayGoOn)
		w.pass(time.Second)

		w.crashHost()
		want := []Place{{w.topic.ID(), slow.ID}, {w.topic.ID(), w.account.ID}}
		if got := w.manager.Interrupted(); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
