package far

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/yamux"
	"gopkg.in/natefinch/lumberjack.v2"

	"pullcept/hooks"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

const (
	// lockWait is how long a new keeper waits for the last one to finish.
	lockWait = 3 * time.Second
	// postWait is how long an action on a post waits for that post's copy to arrive.
	postWait = 2 * time.Second
)

// keeper runs one account's seat in one topic, on the far machine. It outlives its
// links, and ends when it has neither a seat nor a connection, or when its lease runs out.
type keeper struct {
	config   *config.Store
	rooms    *room.Store
	seats    *seats.Manager
	address  address
	watchers wake.Set // told of each change under mu

	// changing is held while a seating starts or stops, and importing while posts are added.
	changing, importing sync.Mutex

	mu          sync.Mutex
	seating     *seating       // nil if there is none
	link        *yamux.Session // the connection that has the seating, or nil
	connections int
	served      bool // there has been a connection
	leaving     bool // it is about to exit, and refuses new connections
	reminder    reminder
	script      setupScript
	shown       string // the id of a post that a tool has shown, until its copy comes
}

// runKeeper is the keeper's process. It exits at once if another keeper has this home folder.
func runKeeper(ctx context.Context, home config.Home, kinds []seats.Kind) error {
	if err := home.Ensure(); err != nil {
		return err
	}
	lock := flock.New(home.Path("keeper.lock"))
	locking, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	switch _, err := lock.TryLockContext(locking, lockWait/100); {
	case errors.Is(err, context.DeadlineExceeded):
		fmt.Print(readyLine)
		return nil
	case err != nil:
		return err
	}
	defer lock.Close()
	slog.SetDefault(slog.New(slog.NewTextHandler(&lumberjack.Logger{Filename: home.HostLog(), MaxSize: 2, MaxBackups: 1}, nil)))

	k := new(keeper)
	closeAll, err := k.open(home, kinds)
	if err != nil {
		return err
	}
	defer closeAll()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	k.address = address{Addr: listener.Addr().String(), Secret: rand.Text(), Answer: rand.Text()}
	if err := writeAddress(home, k.address); err != nil {
		return err
	}
	fmt.Print(readyLine)

	// The connections end before the seat does, so that the host takes a shutdown of
	// this machine for a dropped link and not for the CLI's exit.
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go k.serveConn(ctx, newStream(conn))
		}
	}()
	k.awaitEnd(ctx)
	return nil
}

// open opens the stores, and serves hooks and tools to the CLI.
func (k *keeper) open(home config.Home, kinds []seats.Kind) (closeAll func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	k.config, err = config.OpenWith(home, config.Options{})
	if err != nil {
		return nil, err
	}
	k.rooms, err = room.Open(home.Topics())
	if err != nil {
		return nil, err
	}
	web, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	url := "http://" + web.Addr().String()
	k.seats = seats.NewManager(seats.Options{
		Config: k.config, Rooms: k.rooms, Kinds: kinds, Env: os.Environ(), Self: self, MCPURL: url + "/mcp", HookURL: url + hooks.Path,
		SetupScript: k.setupScript,
	})
	k.seats.SetReminder(k.remind)
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", k.serveTools)
	mux.Handle(hooks.Path, hooks.Handler(k.seats.Receiver))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: handshakeWait}
	go func() { _ = server.Serve(web) }()
	return func() {
		k.seats.Close()
		if err := errors.Join(server.Close(), k.rooms.Close(), k.config.Close()); err != nil {
			slog.Warn("the keeper did not close cleanly", "error", err)
		}
	}, nil
}

// change runs edit with mu held, and wakes the watchers.
func (k *keeper) change(edit func()) {
	defer k.watchers.Notify()
	k.mu.Lock()
	defer k.mu.Unlock()
	edit()
}

// awaitEnd returns when the keeper has nothing left to do, or its lease has run out.
func (k *keeper) awaitEnd(ctx context.Context) {
	changed := make(chan struct{}, 1)
	defer k.watchers.Watch(changed)()
	deadline := time.NewTimer(dialWait) // until the relay that started the keeper connects
	defer deadline.Stop()
	for leaseRuns := false; ; {
		select {
		case <-changed:
		case <-deadline.C:
			slog.Info("the keeper ends, since no host has come for it")
			return
		case <-ctx.Done():
			return
		}
		k.mu.Lock()
		k.leaving = k.served && k.connections == 0 && k.seating == nil
		leaving, linked := k.leaving, k.link != nil
		k.mu.Unlock()
		switch {
		case leaving:
			return
		case linked:
			deadline.Stop()
		case !leaseRuns:
			deadline.Reset(lease)
		}
		leaseRuns = !linked
	}
}

func (k *keeper) serveConn(ctx context.Context, s *stream) {
	defer s.Close()
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	_ = s.SetDeadline(time.Now().Add(handshakeWait))
	var first handshake
	if s.receive(&first) != nil || subtle.ConstantTimeCompare([]byte(first.Secret), []byte(k.address.Secret)) != 1 {
		return
	}
	_ = s.SetDeadline(time.Time{})
	var leaving bool
	k.change(func() {
		k.connections++
		k.served = true
		leaving = k.leaving
	})
	defer k.change(func() { k.connections-- })
	if leaving || s.send(k.address.Answer) != nil {
		return
	}
	if first.Command {
		k.passCommand(ctx, s)
		return
	}
	session, err := yamux.Server(s, muxConfig())
	if err != nil {
		return
	}
	defer session.Close()
	serve(ctx, session, map[call]handler{
		callSeat: streamHandler(func(ctx context.Context, s *stream, args seatArgs) error {
			return k.serveSeat(ctx, session, s, args)
		}),
		callPane:      streamHandler(k.servePane),
		callPutFile:   streamHandler(k.servePutFile),
		callGetFile:   streamHandler(serveGetFile),
		callWork:      streamHandler(k.serveWork),
		callBase:      streamHandler(k.serveBase),
		callStop:      replyHandler(k.stop),
		callAct:       replyHandler(k.act),
		callLastWords: replyHandler(k.lastWords),
		callSignals:   replyHandler(k.signals),
		callCheck:     replyHandler(k.check),
	})
}

var errLinkDown = i18n.Errorf("nothing was done or posted: the link to the room is down; it comes back by itself, so try again later")

// awaitLink returns the connection to the room once there is one.
func (k *keeper) awaitLink(ctx context.Context) (session *yamux.Session, err error) {
	err = wake.Until(ctx, k.watchers.Watch, func() (bool, error) {
		k.mu.Lock()
		defer k.mu.Unlock()
		session = k.link
		return session != nil && !session.IsClosed(), nil
	})
	if err != nil {
		return nil, errLinkDown
	}
	return session, nil
}

// passCommand joins a command that was run inside the seat to the room's host.
func (k *keeper) passCommand(ctx context.Context, command *stream) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	waiting, stopWaiting := context.WithTimeout(ctx, linkWait)
	defer stopWaiting()
	var host *stream
	session, err := k.awaitLink(waiting)
	if err == nil {
		host, err = open(ctx, session, callCommand, none{})
	}
	if sendReply(command, none{}, err) == nil && err == nil {
		splice(command, host)
	}
}

func (k *keeper) act(ctx context.Context, act seats.FarAct) (supported bool, err error) {
	seat, err := k.seat()
	if err != nil {
		return true, err
	}
	if act.PostID != "" { // the post travels on another stream, and may not be here yet
		waiting, cancel := context.WithTimeout(ctx, postWait)
		defer cancel()
		_ = wake.Until(waiting, seat.Topic().Watch, func() (bool, error) {
			_, err := seat.Topic().Locate(act.PostID)
			return err == nil, nil
		})
	}
	err = seat.Do(ctx, act)
	if errors.Is(err, errors.ErrUnsupported) {
		return false, nil
	}
	return true, err
}

func (k *keeper) lastWords(ctx context.Context, _ none) (string, error) {
	seat, err := k.seat()
	if err != nil {
		return "", err
	}
	return seat.LastWords(ctx)
}

func (k *keeper) signals(context.Context, none) ([]seats.Signal, error) {
	seat, err := k.seat()
	if err != nil {
		return nil, err
	}
	return seat.Explain(), nil
}

func (k *keeper) check(_ context.Context, account config.Account) (program string, err error) {
	line, err := k.seats.Preview(account)
	if err != nil {
		return "", err
	}
	return line[0], nil
}
