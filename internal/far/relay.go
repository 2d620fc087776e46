package far

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/seats"
)

const (
	addressFile    = "keeper.json"
	addressVersion = 1
	// handshakeWait bounds the exchange of secrets with a keeper.
	handshakeWait = 10 * time.Second
)

// address is the contents of addressFile: how to reach a keeper. Other users can connect to
// its loopback port, or listen there once it has gone. So a client proves itself with Secret
// and the keeper with Answer, which only this private file holds.
type address struct {
	Version int    `json:"version"`
	Release string `json:"release"`
	PID     int    `json:"pid"`
	Addr    string `json:"addr"`
	Secret  string `json:"knock"`
	Answer  string `json:"answer"`
}

// handshake is the first line to a keeper.
type handshake struct {
	Secret string
	// Command is set by a pullcept command that runs inside the seat, and wants its
	// connection passed on to the host. A relay leaves it unset.
	Command bool
}

// Options are what `pullcept far` needs of the program around it.
type Options struct {
	Home  config.Home
	Kinds []seats.Kind
	// Spawn starts this program with args, detached, and writing to output.
	Spawn func(args []string, output *os.File) error
}

var keyPattern = regexp.MustCompile(`^[0-9a-f]{16}$`)

// Main is `pullcept far KEY`, which joins its input and output to a seat's keeper, and
// `pullcept far KEY keep`, which is that keeper.
func Main(ctx context.Context, args []string, o Options) error {
	if len(args) == 0 || !keyPattern.MatchString(args[0]) {
		return i18n.Errorf("`pullcept far` is what a host runs on another machine; to put a seat there, use `pullcept account add NAME --via 'ssh box'`")
	}
	if err := o.Home.Ensure(); err != nil {
		return err
	}
	home := config.Home(o.Home.Path("far", args[0]))
	if len(args) > 1 {
		return runKeeper(ctx, home, o.Kinds)
	}
	keeper, release, err := reachKeeper(home, func(output *os.File) error { return o.Spawn([]string{"far", args[0], "keep"}, output) })
	if err != nil {
		return err
	}
	defer keeper.Close()
	fmt.Println(greeting + release)
	splice(keeper, struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stdout})
	return nil
}

// reachKeeper connects to the keeper of a home, and starts one if there is none.
func reachKeeper(home config.Home, spawn func(*os.File) error) (s *stream, release string, err error) {
	const tries = 5 // each may meet a keeper that is on its way out
	for range tries {
		s, release, err = dialKeeper(home, false)
		if err == nil {
			break
		}
		if err := startKeeper(spawn); err != nil {
			return nil, "", err
		}
	}
	return s, release, err
}

// readyLine is what a keeper prints once it listens, or has found another that does.
const readyLine = "ready\n"

func startKeeper(spawn func(*os.File) error) error {
	reader, output, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	err = spawn(output)
	_ = output.Close()
	if err != nil {
		return err
	}
	start := make([]byte, len(readyLine))
	n, _ := io.ReadFull(reader, start)
	if string(start) == readyLine {
		return nil
	}
	rest, _ := io.ReadAll(io.LimitReader(reader, maxOutput))
	return errors.New(excerpt(string(start[:n]) + string(rest)))
}

func dialKeeper(home config.Home, command bool) (_ *stream, release string, err error) {
	var at address
	if err := disk.ReadJSON(home.Path(addressFile), addressVersion, &at); err != nil {
		return nil, "", err
	}
	conn, err := net.DialTimeout("tcp", at.Addr, handshakeWait)
	if err != nil {
		return nil, "", err
	}
	s := newStream(conn)
	_ = s.SetDeadline(time.Now().Add(handshakeWait))
	var answer string
	if s.send(handshake{at.Secret, command}) != nil || s.receive(&answer) != nil || answer != at.Answer {
		_ = s.Close()
		return nil, "", errDropped
	}
	_ = s.SetDeadline(time.Time{})
	return s, at.Release, nil
}

// IsSeatHome reports whether a home folder is a keeper's, as PULLCEPT_HOME is inside a far seat.
func IsSeatHome(home config.Home) bool {
	_, err := os.Stat(home.Path(addressFile))
	return err == nil
}

// DialRoom connects a command inside a far seat to its room's host, which serves ssh
// there with the seat signed in already. It waits a while for a link that is down.
func DialRoom(home config.Home) (net.Conn, error) {
	s, _, err := dialKeeper(home, true)
	if err != nil {
		return nil, i18n.Errorf("the seat of %s has ended; unset PULLCEPT_HOME to act as yourself", string(home))
	}
	if _, err := receiveReply[none](s); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func writeAddress(home config.Home, at address) error {
	at.Version, at.Release, at.PID = addressVersion, version.String(), os.Getpid()
	return disk.WriteJSON(home.Path(addressFile), at)
}
