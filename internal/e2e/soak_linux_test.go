package e2e_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"pullcept/internal/e2e"
)

var soakFlag = flag.Duration("soak", 0, "run TestSoak at full size for this long: 20m makes 100,000 posts")

// soakRate is in posts a second.
const soakRate = 100_000.0 / (20 * 60)

// vitals are what a leak in the host would make grow.
type vitals struct {
	Goroutines int    `json:"goroutines"`
	Live       uint64 `json:"live_bytes"`
	handles    int
	resident   uint64
}

func (v vitals) String() string {
	return fmt.Sprintf("%d goroutines, %d handles, %.1f MB live, %.1f MB resident", v.Goroutines, v.handles, float64(v.Live)/1e6, float64(v.resident)/1e6)
}

func takeVitals(t *testing.T, h *e2e.Home, pid int) (v vitals) {
	t.Helper()
	programClient.CloseIdleConnections()
	h.JSON(&v, "health")
	handles, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	if err != nil {
		t.Fatal(err)
	}
	v.handles, v.resident = len(handles), processBytes(t, pid, "VmRSS")
	return v
}

// soakSeat fills its scrollback at once, so that filling it later does not look like
// a leak. Then it prints all that it is sent, and keeps a copy in the file $0.
const soakSeat = `stty -icanon -echo; yes "$(printf '%0100d' 0)" | head -n 11000; printf '\033[?2004h'; exec tee -a "$0"`

// The long run, with 32 seats and 8 terminals:
//
//	go test ./internal/e2e -run TestSoak -v -timeout 0 -soak 20m
func TestSoak(t *testing.T) {
	t.Parallel()
	seatCount, terminalCount, rounds, length := 4, 2, 4, 4*time.Second
	if *soakFlag > 0 {
		seatCount, terminalCount, rounds, length = 32, 8, max(int(*soakFlag/time.Minute), 2), *soakFlag
	}
	perRound := int(soakRate*length.Seconds())/rounds + 1
	h := e2e.Start(t)
	h.Settings("[guards]\nloop_posts = 0\n")
	bot := newProgram(h, "bot")
	var seats []*e2e.Seat
	for i := range seatCount {
		name := fmt.Sprint("seat", i)
		h.Run("account", "add", name, "--kind", "generic", "--command", "/bin/sh", "--", "-c", soakSeat, name+".txt")
		seats = append(seats, h.Seat(name))
		seats[i].Launch()
	}
	var terminals []*e2e.Screen
	for range terminalCount {
		terminals = append(terminals, h.Attach(160, 48))
	}
	host := h.Status().PID

	var base vitals
	for round := range rounds {
		for _, seat := range seats {
			seat.ExpectSettled()
		}
		ctx, hangUp := context.WithCancel(t.Context())
		var pushed []string
		var clients errgroup.Group
		clients.Go(func() error { followPushes(ctx, bot, h.Topic, &pushed); return nil })
		start := time.Now()
		pace := time.NewTicker(length / time.Duration(rounds*perRound))
		say := func(i int) error {
			_, err := bot.tool(ctx, "", "say_to_room", map[string]any{"content": fmt.Sprintf("投稿 <%d> with `code` and **bold**", round*perRound+i)})
			return err
		}
		var speakers errgroup.Group // several, so that a slow answer does not slow the pace
		speakers.SetLimit(16)
		for i := range perRound - 1 {
			<-pace.C
			speakers.Go(func() error { return say(i) })
		}
		if err := errors.Join(speakers.Wait(), say(perRound-1)); err != nil {
			t.Fatal(err)
		}
		pace.Stop()
		rate := float64(perRound) / time.Since(start).Seconds()
		hangUp()
		_ = clients.Wait()
		for _, terminal := range terminals {
			terminal.Expect(fmt.Sprintf("<%d>", (round+1)*perRound-1))
		}
		for _, seat := range seats {
			seat.ExpectSettled()
		}

		// Each round a seat and a terminal go and come back.
		seats[round%seatCount].Stop()
		seats[round%seatCount].Start()
		terminals[round%terminalCount].Close()
		terminals[round%terminalCount] = h.Attach(160, 48)
		terminals[round%terminalCount].Expect(fmt.Sprintf("<%d>", (round+1)*perRound-1))

		now := takeVitals(t, h, host)
		t.Logf("after %d posts, at %.0f a second: %v", (round+1)*perRound, rate, now)
		if round == rounds/4 { // caches are warm by now
			base = now
		}
	}

	e2e.Wait(t, fmt.Sprint("the host to be back at ", base), func() bool {
		now := takeVitals(t, h, host)
		return now.Goroutines <= base.Goroutines+2 && now.handles <= base.handles+1 && now.Live <= base.Live+base.Live/10+2<<20
	})
	numbered := regexp.MustCompile(`投稿 <\d+>`)
	logged := numbered.FindAllString(h.Run("log"), -1)
	for _, seat := range seats {
		text, _ := os.ReadFile(filepath.Join(h.Work, seat.Name+".txt"))
		if got := numbered.FindAllString(string(text), -1); len(logged) != rounds*perRound || !slices.Equal(got, logged) {
			t.Fatalf("of %d posts the log has %d, and %s got %d, or in another order", rounds*perRound, len(logged), seat.Name, len(got))
		}
	}
	tree := e2e.Tree(t, host)
	h.Run("stop")
	for _, pid := range tree {
		if e2e.Alive(t, pid) {
			t.Errorf("process %d is left after stop", pid)
		}
	}
}
