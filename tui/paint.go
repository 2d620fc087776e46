package tui

import (
	"context"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/tui/internal/ui"
	"pullcept/tui/tty"
)

const (
	// frameTime is the least time between two frames that no key asked for. A
	// flooding pane is drawn at that rate, and costs its emulator nothing more.
	frameTime = 25 * time.Millisecond
	// blankTime is all that a frame counts for if it found nothing to send.
	blankTime = 3 * time.Millisecond
	// A frame of at most smallFrame bytes counts for smallTime. Those who watch
	// another's quick typing are then drawn just after each key, and not by a timer
	// that may run into the next one.
	smallFrame = 64
	smallTime  = 10 * time.Millisecond
	// burst is how many such frames may follow a quiet spell at once: a post
	// takes one to be noticed and one to be shown.
	burst = 3
	// A key earns so many frames at once, since a program may echo in several writes.
	framesPerKey = 4
	// echoTime is how long other frames wait for the echo of a key.
	echoTime = 4 * time.Millisecond
)

// damage is what a frame has to draw.
type damage uint8

const (
	focusedPane damage = 1 << iota
	allPanes
	everything
	hostState // everything, after reading the host's state again
)

// pace decides when frames are drawn: at once after a quiet spell or a key, and
// at a steady rate under load.
type pace struct {
	busyUntil time.Time // each frame that no key asked for moves this on by its cost
	lastKey   time.Time
	credit    int  // frames that the last key may still draw at once
	yielded   bool // a frame is waiting for an echo
	charged   bool // the last frame counted towards busyUntil
}

func (p *pace) pressed(now time.Time) { p.lastKey, p.credit = now, framesPerKey }

// sent takes back most of the cost of the frame that was last due, if it had few bytes.
func (p *pace) sent(bytes int) {
	switch {
	case p.charged && bytes == 0:
		p.busyUntil = p.busyUntil.Add(blankTime - frameTime)
	case p.charged && bytes <= smallFrame:
		p.busyUntil = p.busyUntil.Add(smallTime - frameTime)
	}
}

// due returns the part of pending to draw now, or else how long to wait.
func (p *pace) due(pending damage, now time.Time) (damage, time.Duration) {
	if pending == 0 {
		return 0, 0
	}
	if pending&focusedPane != 0 && p.credit > 0 {
		p.credit, p.charged = p.credit-1, false
		return focusedPane, 0
	}
	if p.busyUntil.Before(now) {
		p.busyUntil = now
	}
	wait := p.busyUntil.Sub(now) - (burst-1)*frameTime
	if p.credit > 0 && !p.yielded { // only once, or a held key would starve the rest
		if echo := echoTime - now.Sub(p.lastKey); echo > max(wait, 0) {
			wait, p.yielded = echo, true
		}
	}
	if wait > 0 {
		return 0, wait
	}
	p.busyUntil, p.yielded, p.charged = p.busyUntil.Add(frameTime), false, true
	return pending, 0
}

// paint draws until ctx ends, and then restores the terminal. A source of
// changes is not listened to while one of its changes waits, so a flood wakes
// this goroutine once a frame.
func (d *driver) paint(ctx context.Context, out io.Writer, w ui.Wakes) {
	defer func() { _, _ = io.WriteString(out, tty.Leave) }() // a terminal that is gone needs no restoring
	timer := time.NewTimer(time.Hour)
	timer.Stop()
	var pending damage
	unlessPending := func(waiting damage, wake ui.Wake) ui.Wake {
		if pending&waiting != 0 {
			return nil
		}
		return wake
	}
	for {
		urgent := false
		select {
		case <-ctx.Done():
			return
		case <-w.Input:
			urgent = true
		case <-unlessPending(focusedPane, w.Focused):
			pending |= focusedPane
		case <-unlessPending(allPanes, w.Output):
			pending |= allPanes
		case <-unlessPending(everything, w.Result):
			pending |= everything
		case <-unlessPending(hostState, w.Host):
			pending |= hostState
		case <-timer.C:
		}
		var frame []byte
		cmd := d.with(func(s *screen) (cmd tea.Cmd) {
			now := time.Now()
			draw, wait := everything|pending&^hostState, time.Duration(0)
			if !urgent {
				draw, wait = s.pace.due(pending, now)
			}
			pending &^= draw
			if pending != 0 {
				timer.Reset(max(wait, echoTime/4))
			}
			if draw == 0 {
				return nil
			}
			frame, cmd = s.frame(draw)
			if !urgent {
				s.pace.sent(len(frame))
			}
			if s.queried {
				s.queried = false
				d.decoder.Asked(now)
			}
			return cmd
		})
		if len(frame) > 0 {
			if _, err := out.Write(frame); err != nil {
				d.end(errDetached)
			}
		}
		d.run(cmd)
	}
}
