package seats

import (
	"testing"
	"time"
)

// The seat's lock is held while its record is synced, which a slow disk drags out.
func TestKeysDoNotWaitForTheSeatsLock(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.pass(time.Second)
		w.seat.mu.Lock()
		must(0, w.seat.Input("Aki", []byte("mine\r")))
		w.seat.mu.Unlock()
		w.pass(5 * time.Second)
		w.expectPrompts("mine")
	})
}
