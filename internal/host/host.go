// Package host is the one process that owns a home folder. It opens the stores,
// listens, signs callers in, and ends it all in order.
//
// It has three listeners: ssh on loopback for the local client, HTTP on loopback
// for seats and tokens, and, only where the owner names an address, ssh for
// invited people.
package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pullcept/hooks"
	"pullcept/internal/actions"
	"pullcept/internal/bridge"
	"pullcept/internal/commands"
	"pullcept/internal/config"
	"pullcept/internal/far"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/internal/version"
	"pullcept/internal/wake"
	"pullcept/mcpserver"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/keys"
)

// shutdownGrace is how long a stopping host waits for clients to take their last
// output and hang up. A stalled one is then cut off.
const shutdownGrace = 2 * time.Second

var errStopped = i18n.Errorf("the host has stopped")

// Options say how a host runs.
type Options struct {
	// SSH is where invited people connect. If empty, the setting says.
	SSH string
	// OnDemand makes the host end once it has had no seat, pane or connection for a minute.
	OnDemand bool
	// Handover is set if the host follows another, whose seats it resumes. SuccessorErr is then
	// why the host that was meant to follow did not start, if this is the old one again.
	Handover     *actions.Handover
	SuccessorErr error
	// Ready is called once the host serves.
	Ready func(commands.Endpoints)
}

type host struct {
	home     config.Home
	lock     fs.FileInfo // the lock file at the start; see lostHome
	keys     Keys
	svc      *actions.Service
	mcp      *mcpserver.Server
	machines *far.Machines

	ctx       context.Context // ends when the host begins to stop
	stop      context.CancelCauseFunc
	endSeats  func()
	seatsGone chan struct{}             // closed by endSeats
	successor atomic.Pointer[Successor] // set by a restart
	clients   clients
	web       net.Listener
	guests    guestListener
	closers   []func() // run last to first
}

func newHost(home config.Home) *host {
	h := &host{home: home, seatsGone: make(chan struct{})}
	h.ctx, h.stop = context.WithCancelCause(context.Background())
	return h
}

// Run serves a home folder, whose Lock the caller holds, until ctx ends or the
// host is told to stop. It returns when the seats are gone and the logs are closed.
// After a restart it returns the host that the caller is to start.
//
// If the folder is deleted or moved, Run returns an error at once and closes nothing,
// since closing writes to paths that a new host may own by then. The caller must
// exit, which ends the seats as a crash does.
func Run(ctx context.Context, home config.Home, options Options) (next *Successor, err error) {
	lock, err := os.Stat(home.HostLock())
	if err != nil {
		return nil, unusableHome(home, err)
	}
	h := newHost(home)
	h.lock = lock
	defer context.AfterFunc(ctx, func() { h.stop(errStopped) })()
	defer func() {
		if h.lostHome() {
			next, err = nil, errHomeLost
			return
		}
		h.close()
	}()

	if err := h.open(options); err != nil {
		return nil, err
	}
	h.watchHome(ReadAddress(home))
	slog.Info("started", "version", version.String(), "pid", os.Getpid())
	options.Ready(h.Endpoints())
	if options.OnDemand {
		h.clients.awaitIdle(h.ctx, wake.Any(h.svc.WatchBusy, h.machines.Watch), func() bool { return h.svc.Busy() || h.machines.Busy() })
		h.stop(errStopped)
	}
	<-h.ctx.Done()
	slog.Info("stopping")
	if errors.Is(context.Cause(h.ctx), errRestarting) {
		return h.successor.Load(), nil
	}
	return nil, nil
}

// onClose adds a step to the shutdown, which undoes the start in reverse.
func (h *host) onClose(step func()) { h.closers = append(h.closers, step) }

func (h *host) close() {
	h.stop(errStopped)
	h.clients.refuse()
	for _, step := range slices.Backward(h.closers) {
		step()
	}
}

func (h *host) open(options Options) (err error) {
	// Until the new address is written, clients must not try that of a host that crashed.
	address := Address{HTTPPort: ReadAddress(h.home).HTTPPort}
	if err := writeAddress(h.home, address); err != nil {
		return unusableHome(h.home, err)
	}
	h.onClose(openLog(h.home))
	defer func() { logFailure("start", err) }()
	h.keys, err = ensureKeys(h.home)
	if err != nil {
		return err
	}
	h.web, err = listenLoopback(address.HTTPPort)
	if err != nil {
		return err
	}
	h.onClose(func() { _ = h.web.Close() })
	address.HTTPPort = h.web.Addr().(*net.TCPAddr).Port

	if err := h.openService(); err != nil {
		return err
	}
	h.serveWeb()
	h.machines.Tools = h.mcp
	if options.Handover != nil {
		logFailure("start the new host", options.SuccessorErr)
		h.svc.TakeOver(*options.Handover, options.SuccessorErr)
	}
	h.svc.Seats.RejoinFarSeats()
	if err := h.serveGuests(options.SSH); err != nil {
		return err
	}
	local, err := h.serveLocal()
	if err != nil {
		return err
	}
	h.onClose(func() {
		_ = writeAddress(h.home, address)
		h.endSeats()
		h.clients.awaitNone(shutdownGrace)
	})
	return writeAddress(h.home, Address{Release: version.String(), PID: os.Getpid(), Local: local, Restarts: true, HTTPPort: address.HTTPPort})
}

// ConfigOptions returns what config needs to check a home folder's files.
func ConfigOptions() config.Options {
	return config.Options{
		Kinds:   KindNames(),
		Keyring: config.SystemKeyring(os.Getenv),
		CheckKeys: func(prefix string, bind map[string][]string) error {
			_, err := keys.New(prefix, bind)
			return err
		},
	}
}

func (h *host) openService() (err error) {
	svc := &actions.Service{Home: h.home, Panes: new(panes.List)}
	svc.Stop = func() {
		svc.Seats.EndFarSeats() // which any other end of the host leaves running
		h.stop(errStopped)
		<-h.seatsGone
	}
	svc.Config, err = config.OpenWith(h.home, ConfigOptions())
	if err != nil {
		return err
	}
	h.onClose(func() { logFailure("close the settings", svc.Config.Close()) })
	svc.Rooms, err = room.Open(h.home.Topics())
	if err != nil {
		return err
	}
	h.onClose(func() { logFailure("close the topics", svc.Rooms.Close()) })
	logFailure("read all topics", errors.Join(svc.Rooms.Problems()...))

	self, err := os.Executable()
	if err != nil {
		return err
	}
	h.machines = &far.Machines{Config: svc.Config, Env: os.Environ(), Command: h.serveFarCommand}
	h.machines.Open()
	h.onClose(h.machines.Close)
	svc.Seats = seats.NewManager(seats.Options{
		Config: svc.Config, Rooms: svc.Rooms, Panes: svc.Panes, Kinds: Kinds, Env: os.Environ(), Self: self, Log: slog.Default(),
		MCPURL: h.Endpoints().MCPURL, HookURL: fmt.Sprintf("http://%s%s", h.web.Addr(), hooks.Path), Link: h.machines.Link,
	})
	svc.Bridge = bridge.Start(svc.Config, bridge.Options{Topics: svc.SeatedTopics, Env: os.Environ()})
	h.svc = svc
	h.endSeats = sync.OnceFunc(func() {
		svc.Bridge.Close()
		svc.EndLandings()
		svc.Seats.Close()
		svc.Panes.Close()
		close(h.seatsGone)
	})
	h.onClose(h.endSeats)
	if err := svc.Open(); err != nil {
		return err
	}
	h.onClose(svc.Close)
	return nil
}

// Endpoints says where the host listens.
func (h *host) Endpoints() commands.Endpoints {
	addr, _ := h.guests.state()
	return commands.Endpoints{
		SocketURL: fmt.Sprintf("ws://%s", h.web.Addr()),
		MCPURL:    fmt.Sprintf("http://%s%s", h.web.Addr(), mcpPath),
		SSHAddr:   addr,
	}
}
