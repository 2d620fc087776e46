package e2e

import (
	"encoding/gob"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"
)

// standInArg makes the test binary play a stand-in.
const standInArg = "-stand-in"

// StandIn is a generic seat whose program is the test's puppet: it prints what
// the test tells it to, echoes nothing, and records each byte that it is sent.
type StandIn struct {
	*Seat

	mu       sync.Mutex
	opening  string
	program  *gob.Encoder
	launch   standInReport
	received string
	react    func(input string) string
}

// standInReport goes from the program to the test: first how it was launched,
// then each piece of input.
type standInReport struct {
	Args, Env []string
	Input     string
}

// standInOrder goes from the test to the program.
type standInOrder struct {
	Print string
	Exit  bool
	Code  int
}

// StandIn adds a generic account whose program prints opening each time that it
// starts: "\x1b[?2004h> ", say, asks for bracketed paste and draws a prompt. The
// flags are further ones of "account add"; any after "--" reach the program.
func (h *Home) StandIn(name, opening string, flags ...string) *StandIn {
	h.t.Helper()
	self, err := os.Executable()
	check(h.t, err)
	listener, err := new(net.ListenConfig).Listen(h.t.Context(), "tcp", "127.0.0.1:0")
	check(h.t, err)
	s := &StandIn{Seat: h.Seat(name), opening: opening}
	h.track(func() string { return fmt.Sprintf("%s received %.4000q", name, s.Received()) }, func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(conn)
		}
	}()
	var args []string
	if at := slices.Index(flags, "--"); at >= 0 {
		flags, args = flags[:at], flags[at+1:]
	}
	h.Run(slices.Concat([]string{"account", "add", name, "--kind", "generic", "--dir", h.Work, "--command", self},
		flags, []string{"--", standInArg, listener.Addr().String()}, args)...)
	return s
}

// Start starts the seat, and waits until it can take a post.
func (s *StandIn) Start(flags ...string) *StandIn {
	s.home.t.Helper()
	s.Seat.Start(flags...)
	return s
}

func (s *StandIn) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	in, out := gob.NewDecoder(conn), gob.NewEncoder(conn)
	for {
		var r standInReport
		if in.Decode(&r) != nil {
			break
		}
		s.mu.Lock()
		if r.Env != nil {
			s.program, s.launch = out, r
			_ = out.Encode(standInOrder{Print: s.opening})
		} else {
			s.received += r.Input
			if s.react != nil {
				_ = out.Encode(standInOrder{Print: s.react(r.Input)})
			}
		}
		s.mu.Unlock()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.program == out {
		s.program = nil
	}
}

// whenRunning calls f, under the lock, once the program runs.
func (s *StandIn) whenRunning(f func()) {
	s.home.t.Helper()
	Wait(s.home.t, s.Name+"'s program to run", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.program != nil {
			f()
		}
		return s.program != nil
	})
}

// Print has the program write text. Its terminal is raw: end lines with "\r\n".
func (s *StandIn) Print(text string) {
	s.home.t.Helper()
	s.whenRunning(func() { check(s.home.t, s.program.Encode(standInOrder{Print: text})) })
}

// Exit has the program end with the code.
func (s *StandIn) Exit(code int) {
	s.home.t.Helper()
	s.whenRunning(func() { check(s.home.t, s.program.Encode(standInOrder{Exit: true, Code: code})) })
}

// React has the program print what f returns for each piece of input. f must not
// call the stand-in's methods.
func (s *StandIn) React(f func(input string) string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.react = f
}

// Args returns the arguments that the running program got from its account.
func (s *StandIn) Args() (args []string) {
	s.home.t.Helper()
	s.whenRunning(func() { args = s.launch.Args })
	return args
}

// Getenv returns a variable of the running program, such as PULLCEPT_TOKEN.
func (s *StandIn) Getenv(name string) (value string) {
	s.home.t.Helper()
	s.whenRunning(func() { value = lookup(s.launch.Env, name) })
	return value
}

// Received returns every byte that the program has been sent, over all its runs.
func (s *StandIn) Received() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received
}

// ExpectReceived waits until the program has been sent text.
func (s *StandIn) ExpectReceived(text string) {
	s.home.t.Helper()
	Wait(s.home.t, fmt.Sprintf("%s to receive %.200q", s.Name, text), func() bool { return strings.Contains(s.Received(), text) })
}

// playStandIn is the program's side. It ends when the test hangs up.
func playStandIn(addr string, args []string) int {
	conn, err := new(net.Dialer).Dial("tcp", addr)
	if err == nil {
		_, err = term.MakeRaw(int(os.Stdin.Fd()))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	go func() {
		out, buf := gob.NewEncoder(conn), make([]byte, 64<<10)
		for report := (standInReport{Args: args, Env: os.Environ()}); out.Encode(report) == nil; {
			n, err := os.Stdin.Read(buf)
			if err != nil {
				return
			}
			report = standInReport{Input: string(buf[:n])}
		}
	}()
	for in := gob.NewDecoder(conn); ; {
		var order standInOrder
		if in.Decode(&order) != nil || order.Exit {
			return order.Code
		}
		_, _ = os.Stdout.WriteString(order.Print)
	}
}
