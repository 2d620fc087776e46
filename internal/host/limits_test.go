package host

import (
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/internal/wake"
)

func TestAnIdleHostEndsAMinuteAfterItsLastSeatAndConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, seats := &clients{}, &wake.Set{}
		var seated, ended atomic.Bool
		go func() {
			u.awaitIdle(t.Context(), seats.Watch, seated.Load)
			ended.Store(true)
		}()
		after := func(wait time.Duration, want bool, what string) {
			t.Helper()
			time.Sleep(wait)
			if synctest.Wait(); ended.Load() != want {
				t.Fatalf("%s: ended is %v", what, !want)
			}
		}
		after(idleTimeout-time.Second, false, "just started")
		leave, _ := u.enter()
		after(time.Hour, false, "with a connection")
		seated.Store(true)
		leave()
		after(time.Hour, false, "with a seat")
		seated.Store(false)
		seats.Notify()
		after(idleTimeout-time.Second, false, "just after the seat")
		after(time.Second, true, "a minute after the seat")
		if _, ok := u.enter(); ok {
			t.Error("a connection was taken on the way out")
		}
	})
}

func TestAnAddressIsHeldToItsOwnRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &addressLimits{by: map[string]*addressUse{}}
		knock := func(ip byte) string {
			release, refusal := s.admit(&net.TCPAddr{IP: net.IPv4(127, 0, 0, ip)})
			if release != nil {
				release()
			}
			return refusal
		}
		for i := range connectionBurst {
			if refusal := knock(1); refusal != "" {
				t.Fatalf("connection %d: %s", i, refusal)
			}
		}
		if knock(1) == "" || knock(2) != "" {
			t.Error("want the busy address refused, and no other")
		}
		time.Sleep(time.Minute)
		if refusal := knock(1); refusal != "" || len(s.by) != 1 {
			t.Errorf("a minute later: %q, with %d addresses kept", refusal, len(s.by))
		}
	})
}

func TestAFullListenerSaysSoAndRecovers(t *testing.T) {
	listener, err := listenLoopback(0)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	g, accepted := &limitedListener{Listener: listener, limit: 1, refusal: "full"}, make(chan net.Conn)
	go func() {
		for conn, err := g.Accept(); err == nil; conn, err = g.Accept() {
			accepted <- conn
		}
	}()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	dial()
	first := <-accepted
	if text, _ := io.ReadAll(dial()); string(text) != "full" {
		t.Errorf("the second connection read %q", text)
	}
	_ = first.Close()
	dial()
	_ = (<-accepted).Close()
}

func TestOnlyWhatDescribesTheTerminalLeavesTheClient(t *testing.T) {
	got := TerminalEnv([]string{"TERM=xterm", "ANTHROPIC_API_KEY=made-up", "LANG=ja_JP.UTF-8", "TERMINAL_SECRET=x", "EDITOR=vi"})
	if want := "TERM=xterm LANG=ja_JP.UTF-8 EDITOR=vi"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
