//go:build unix

package copilot

import (
	"os"
	"syscall"
	"testing"
	"time"
)

func TestKeysDoNotWaitForTheEventFile(t *testing.T) {
	a, _, _ := start(t)
	path := a.transcript.Path
	if err := syscall.Mkfifo(path, 0o600); err != nil { // like a stalled disk, it keeps its reader waiting
		t.Fatal(err)
	}
	looked, pressed := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(looked)
		a.Look(sight(idle))
	}()
	go func() {
		defer close(pressed)
		for range 100 { // the first may come before the look
			a.Keys([]byte("x"))
			time.Sleep(time.Millisecond)
		}
	}()
	select {
	case <-pressed:
	case <-time.After(20 * time.Second):
		t.Error("a key waits for the file")
	}
	writer, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	_ = writer.Close()
	<-looked
}
