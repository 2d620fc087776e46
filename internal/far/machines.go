package far

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/wake"
)

const (
	// lease is how long a keeper runs its CLI with no link to the room.
	lease = 24 * time.Hour
	// stopWait bounds one try to stop a seat.
	stopWait     = 20 * time.Second
	stopsVersion = 1
)

// Machines is a host's side of all its far seats. Fill in the fields, and call Open
// before the first seat starts.
type Machines struct {
	Config *config.Store
	// Env is the environment of the --via command when it sends a stop that an earlier host left.
	Env []string
	// Tools is the room's MCP server.
	Tools http.Handler
	// Command serves one connection of the pullcept command, signed in by a seat's token.
	Command func(token string, conn net.Conn)

	ctx      context.Context
	cancel   context.CancelFunc
	tries    sync.WaitGroup
	watchers wake.Set
	newer    bool // the file of stops is a later version's, and is left as it is

	mu    sync.Mutex
	stops []pendingStop
}

// pendingStop is a stop that has yet to reach the seat's machine.
type pendingStop struct {
	route
	Seating string    `json:"seating"`
	Tidy    bool      `json:"tidy,omitempty"`
	Since   time.Time `json:"since"`
}

type stopsFile struct {
	Version int           `json:"version"`
	Stops   []pendingStop `json:"stops"`
}

// keyOf names the keeper of an account in a topic.
func keyOf(topicID, accountID string) string {
	sum := sha256.Sum256([]byte(topicID + "/" + accountID))
	return hex.EncodeToString(sum[:8])
}

func (m *Machines) stopsPath() string { return m.Config.Home().Path("far-stops.json") }

// Open starts to retry the stops that the last host could not deliver.
func (m *Machines) Open() {
	m.ctx, m.cancel = context.WithCancel(context.Background())
	var file stopsFile
	if err := disk.ReadJSON(m.stopsPath(), stopsVersion, &file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		m.newer = errors.Is(err, disk.ErrNewer)
		slog.Warn("far seats that were stopped offline are left to end by themselves", "error", err)
	}
	m.stops = slices.Clone(file.Stops)
	for _, stop := range file.Stops {
		stop.env = m.Env
		m.tries.Go(func() { m.retryStop(stop) })
	}
}

// Close leaves the pending stops to the next host. Call it after the seats have ended.
func (m *Machines) Close() {
	m.cancel()
	m.tries.Wait()
}

// Busy reports whether a stop has yet to reach its machine.
func (m *Machines) Busy() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.stops) > 0
}

// Watch sends on changed, without blocking, when Busy may have changed.
func (m *Machines) Watch(changed chan<- struct{}) (stop func()) { return m.watchers.Watch(changed) }

// stopLater saves a stop, and tries it until it gets through.
func (m *Machines) stopLater(stop pendingStop) {
	stop.Since = time.Now().Round(0)
	m.editStops(func() { m.stops = append(m.stops, stop) })
	m.tries.Go(func() { m.retryStop(stop) })
}

// retryStop tries a stop until it gets through, and then drops it from the list.
func (m *Machines) retryStop(stop pendingStop) {
	// After the lease the keeper has ended the seat itself.
	for retry := new(backoff); time.Since(stop.Since) < lease; {
		err := m.tryStop(stop)
		if err == nil {
			break
		}
		if !retry.wait(m.ctx, err) {
			return
		}
	}
	m.editStops(func() {
		m.stops = slices.DeleteFunc(m.stops, func(other pendingStop) bool { return other.Seating == stop.Seating && other.Tidy == stop.Tidy })
	})
}

func (m *Machines) tryStop(stop pendingStop) error {
	session, err := stop.dial(m.ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	ctx, cancel := context.WithTimeout(m.ctx, stopWait)
	defer cancel()
	_, err = ask[report](ctx, session, callStop, stopArgs{stop.Seating, stop.Tidy})
	return err
}

func (m *Machines) editStops(edit func()) {
	defer m.watchers.Notify()
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
	if m.newer {
		return
	}
	if err := disk.WriteJSON(m.stopsPath(), stopsFile{stopsVersion, m.stops}); err != nil {
		slog.Error("the stops of far seats were not saved", "error", err)
	}
}

// Check reaches an account's machine, and returns the program that a launch there would
// run, or why there could be none. env is for the account's command.
func Check(ctx context.Context, account config.Account, env []string) (program string, err error) {
	session, err := route{account.Via, keyOf("", account.ID), env}.dial(ctx)
	if err != nil {
		return "", err
	}
	defer session.Close()
	ctx, cancel := context.WithTimeout(ctx, dialWait)
	defer cancel()
	return ask[string](ctx, session, callCheck, forKeeper(account))
}

// forKeeper returns an account as its own machine sees it.
func forKeeper(account config.Account) config.Account {
	account.Via, account.Project, account.Avatar, account.Env = "", "", "", nil
	return account
}
