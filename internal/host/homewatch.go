package host

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"pullcept/internal/i18n"
)

var errHomeLost = i18n.Errorf("the home folder was deleted or moved, so its host has ended")

// repairDelay lets a deletion of the whole folder reach the lock before host.json
// is put back, which would make that deletion fail.
const repairDelay = time.Second

// lostHome reports whether the lock file is gone or is another's. The path may then
// belong to a new host, and nothing more may be written under it.
func (h *host) lostHome() bool {
	now, err := os.Stat(h.home.HostLock())
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, h.lock)
}

// watchHome stops the host if it loses its home folder, and puts host.json back
// if only that is deleted or overwritten.
func (h *host) watchHome(address Address) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		logFailure("watch the home folder", err) // the shutdown still checks
		return
	}
	logFailure("watch the home folder", watcher.Add(string(h.home)))
	names := []string{filepath.Base(string(h.home)), filepath.Base(h.home.HostLock()), filepath.Base(h.home.HostInfo())}
	var watching sync.WaitGroup
	h.onClose(watching.Wait)
	watching.Go(func() {
		defer watcher.Close()
		var repair <-chan time.Time
		for !h.lostHome() {
			select {
			case <-h.ctx.Done():
				return
			case <-watcher.Errors: // events were lost
			case event := <-watcher.Events:
				if slices.Contains(names, filepath.Base(event.Name)) {
					repair = time.After(repairDelay)
				}
			case <-repair:
				if ReadAddress(h.home).Local != address.Local && !h.lostHome() {
					logFailure("put host.json back", writeAddress(h.home, address))
				}
			}
		}
		h.stop(errHomeLost)
	})
}
