package copilot

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/seats"
)

func TestALaunchWaitsForTheLastCopilotToLetGo(t *testing.T) {
	const noProcess = math.MaxInt32 - 3
	for name, c := range map[string]struct {
		pid           int
		heldFor, want time.Duration
	}{
		"it has gone":     {noProcess, time.Hour, 0},
		"it goes in time": {os.Getpid(), 2*time.Second - time.Millisecond, 2 * time.Second},
		"it stays":        {os.Getpid(), time.Hour, releaseWait},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a, _, _ := start(t)
				a.Files = t.TempDir()
				folder := t.TempDir()
				lock := filepath.Join(folder, fmt.Sprintf("inuse.%d.lock", c.pid))
				if err := os.WriteFile(lock, nil, 0o600); err != nil {
					t.Fatal(err)
				}
				defer time.AfterFunc(c.heldFor, func() { _ = os.Remove(lock) }).Stop()

				began := time.Now()
				plan := seats.Plan{Session: seats.Session{ID: "two", Transcript: filepath.Join(folder, eventsFile)}}
				if err := a.Prepare(t.Context(), &plan); err != nil || time.Since(began) != c.want {
					t.Errorf("it was ready after %v, want %v; error: %v", time.Since(began), c.want, err)
				}
			})
		})
	}
}
