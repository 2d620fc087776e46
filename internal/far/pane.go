package far

import (
	"context"
	"io"
	"sync"

	"pullcept/internal/wake"
	"pullcept/vterm"
)

// maxBacklog is how much output may wait for a slow link. Past it the pane is sent afresh.
const maxBacklog = 1 << 20

// farProgram is the far CLI as its pane here sees it.
type farProgram struct{ *link }

// Write drops keys that are typed while the link is down. Sent later, they could answer a
// dialog that the person never saw.
func (p farProgram) Write(keys []byte) (int, error) {
	c, err := p.online()
	if err != nil {
		return 0, err
	}
	if pane := c.pane.Load(); pane != nil {
		return pane.Write(keys)
	}
	return 0, errDropped
}

func (p farProgram) Resized() { p.watchers.Notify() }
func (p farProgram) PID() int { return p.mirror.Seat().Status().PID }

// openPane starts to copy the far terminal's output to the pane here, until either ends.
func (c *connection) openPane(ctx context.Context) {
	s, err := open(ctx, c.session, callPane, c.size())
	if err != nil {
		return
	}
	c.pane.Store(s)
	go func() {
		defer close(c.paneEnded)
		_, _ = io.Copy(c.terminal.Output(), s)
	}()
}

// servePane sends the CLI's terminal as it is, then its output, and takes people's keys.
func (k *keeper) servePane(ctx context.Context, s *stream, to size) error {
	seat, err := k.seat()
	if err != nil || seat.Terminal() == nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for buf := make([]byte, 32<<10); ; {
			n, err := s.Read(buf)
			if err != nil {
				return
			}
			_ = seat.Input("a person", buf[:n]) // the host has already refused keys for a cold or ended seat
		}
	}()
	terminal := seat.Terminal()
	terminal.Resize(to.Cols, to.Rows)
	for {
		fellBehind, err := sendOutput(ctx, s, terminal)
		if !fellBehind {
			return err
		}
	}
}

// sendOutput returns when the program or ctx has ended, or the link cannot keep up.
func sendOutput(ctx context.Context, to io.Writer, terminal *vterm.Terminal) (fellBehind bool, err error) {
	var (
		mu       sync.Mutex
		waiting  []byte
		overflow bool
	)
	ready := make(chan struct{}, 1)
	defer terminal.Follow(func(output []byte, isRedraw bool) {
		mu.Lock()
		defer mu.Unlock()
		overflow = overflow || !isRedraw && len(waiting) > maxBacklog
		if !overflow {
			waiting = append(waiting, output...)
		}
		wake.Send(ready)
	})()
	for ended := false; !ended; {
		select {
		case <-ready:
		case <-terminal.Done():
			ended = true
		case <-ctx.Done():
			return false, nil
		}
		mu.Lock()
		output, isBehind := waiting, overflow
		waiting = nil
		mu.Unlock()
		if _, err := to.Write(output); err != nil {
			return false, errDropped
		}
		if isBehind {
			return true, nil
		}
	}
	return false, nil
}
