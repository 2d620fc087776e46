package ui

import (
	"image/color"
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/tty"
)

// Outer is the terminal that the person sits at.
type Outer struct {
	*tty.Canvas
	Env                    uv.Environ
	Foreground, Background color.Color // nil until the terminal has said
	Light                  bool
	Blurred                bool   // its window has lost the focus
	NotifyBy               string // the "notify" setting

	queued []byte
	title  string
	mouse  uv.MouseMode
}

// Send queues a control sequence for the next frame.
func (o *Outer) Send(sequence string) { o.queued = append(o.queued, sequence...) }

// Flush returns what was queued and the changes to the canvas, valid until the next call.
func (o *Outer) Flush(cursor tty.Cursor) []byte {
	out := o.Frame(cursor)
	if len(o.queued) > 0 {
		out, o.queued = slices.Concat(o.queued, out), nil
	}
	return out
}

// SetTitle names the window.
func (o *Outer) SetTitle(title string) {
	if title != o.title {
		o.title = title
		o.Send(tty.Title(title))
	}
}

// SetMouse chooses which mouse events the terminal reports.
func (o *Outer) SetMouse(mode uv.MouseMode) {
	if mode != o.mouse && o.Env.Getenv(tty.NoMouseVariable) == "" {
		o.mouse = mode
		o.Send(tty.Mouse(mode))
	}
}

const bell = "\a"

// Ring rings the bell, unless notifications are off.
func (o *Outer) Ring() {
	if o.NotifyBy != "off" {
		o.Send(bell)
	}
}

// Notify gets the person's attention in the way that the setting names.
func (o *Outer) Notify(text string) {
	desktop := tty.Notification(o.Env, "pullcept", text)
	if o.NotifyBy == "bell" || o.NotifyBy == "both" || desktop == bell {
		o.Ring()
	}
	if o.NotifyBy != "bell" && o.NotifyBy != "off" && desktop != bell {
		o.Send(desktop)
	}
}

// PassOn is Notify for a program's own notification. That stays a desktop
// notification even if the setting is "bell", where the terminal has them.
func (o *Outer) PassOn(text string) {
	if desktop := tty.Notification(o.Env, "pullcept", text); o.NotifyBy == "bell" && desktop != bell {
		o.Send(desktop)
		return
	}
	o.Notify(text)
}
