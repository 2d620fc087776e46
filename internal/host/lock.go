package host

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
)

// lockWait is how long a lock is tried. Running holds one too, for much less than this.
const lockWait = 300 * time.Millisecond

// ErrRunning means that another host holds the home folder.
var ErrRunning = errors.New("a host is already running")

// Address is host.json: how to reach the host that holds the lock.
type Address struct {
	Version int `json:"version"`
	// Release is the host's own version, for messages.
	Release string `json:"release,omitempty"`
	PID     int    `json:"pid,omitempty"`
	// Local is the ssh listener of the local client. It is empty unless the host serves.
	Local string `json:"local_addr,omitempty"`
	// Restarts is set by a host that has the command `restart`.
	Restarts bool `json:"restarts,omitempty"`
	// HTTPPort outlives the host, so that the next one can keep the URLs that
	// outside agents and socket clients were given.
	HTTPPort int `json:"http_port,omitempty"`
}

// ReadAddress reads host.json, which says something only while Running is true.
// A file that is missing or unreadable gives the zero Address.
func ReadAddress(home config.Home) (address Address) {
	data, _ := os.ReadFile(home.HostInfo())
	_ = json.Unmarshal(data, &address)
	return address
}

func writeAddress(home config.Home, address Address) error {
	address.Version = WireVersion
	return disk.WriteJSON(home.HostInfo(), address)
}

// Running reports whether a host holds the home folder, or is about to after a restart. The
// system drops a lock when its holder ends, however it ends, so the answer is never stale.
func Running(home config.Home) bool {
	// The host's lock is tried twice, since a restart may finish between the first two tries.
	return slices.ContainsFunc([]string{home.HostLock(), restartLock(home), home.HostLock()}, isLocked)
}

func isLocked(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	_ = probe.Close()
	return err == nil && !free
}

// Lock makes this process the one writer of the home folder, which it creates
// if need be. A host keeps the lock until it exits or a successor is to have it,
// so that whoever finds no host Running knows that the process is gone.
func Lock(home config.Home) (*flock.Flock, error) {
	if err := home.Ensure(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(home.HostLock())
	switch _, err := lock.TryLockContext(ctx, lockWait/30); {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, i18n.Errorf("%w on %s (process %d): join it with `pullcept`, end it with `pullcept stop`, or set PULLCEPT_HOME to another folder",
			ErrRunning, string(home), ReadAddress(home).PID)
	case err != nil:
		return nil, unusableHome(home, err)
	}
	return lock, nil
}

func unusableHome(home config.Home, cause error) error {
	return i18n.Errorf("cannot write to the home folder %s: %w; free some space or make it writable, or set PULLCEPT_HOME to another folder", string(home), cause)
}
