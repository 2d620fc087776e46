package copilot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"pullcept/internal/wake"
	"pullcept/seats"
)

const (
	// releaseWait is how long a launch waits for another Copilot to let go of its conversation.
	releaseWait    = 10 * time.Second
	releaseRecheck = 50 * time.Millisecond
)

// awaitRelease waits until no process holds a conversation, because Copilot would ask
// whether to resume it anyway, and posts would wait for a person to answer.
//
// The Copilot of a host that was killed holds it for a moment: it leaves its lock file
// behind, and its process id counts as in use until the system has collected it.
func awaitRelease(ctx context.Context, session seats.Session) {
	ctx, cancel := context.WithTimeout(ctx, releaseWait)
	defer cancel()
	for inUse(session) && wake.Sleep(ctx, releaseRecheck) {
	}
}

// inUse applies Copilot's own test: a lock file names a process that exists.
func inUse(session seats.Session) bool {
	files, _ := os.ReadDir(filepath.Dir(session.Transcript))
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		var pid int
		_, err := fmt.Sscanf(file.Name(), "inuse.%d.lock", &pid)
		return err == nil && processExists(pid)
	})
}

func processExists(pid int) bool {
	process, err := os.FindProcess(pid) // which on Windows is the whole test
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
