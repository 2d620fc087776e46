package vterm

import (
	"slices"
	"strconv"
	"strings"
)

// maxNotification bounds a notification's text, in characters. The rest is cut.
const maxNotification = 256

// Alerts counts what a program has done to get a person's attention.
type Alerts struct {
	Bells, Notifications uint64
	// Text is that of the last notification, without control characters.
	Text string
}

// Alerts returns the counts since the start.
func (e *Emulator) Alerts() Alerts {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.alerts
}

// WatchAlerts is [Emulator.Watch] for bells and notifications alone.
func (e *Emulator) WatchAlerts(c chan<- struct{}) (stop func()) { return e.alertWatchers.Watch(c) }

// notify takes a desktop notification in one of the three forms that terminals know.
func (e *Emulator) notify(command, arg string) {
	first, rest, _ := strings.Cut(arg, ";")
	var text string
	switch command {
	case "9":
		if n, err := strconv.Atoi(first); err == nil && n >= 1 && n <= 12 {
			return // one of ConEmu's commands, such as 4 for progress and 9 for the working folder
		}
		text = arg
	case "777":
		if title, body, _ := strings.Cut(rest, ";"); first == "notify" {
			text = strings.Trim(title+": "+body, ": ")
		}
	case "99":
		text = kittyNotification(strings.Split(first, ":"), rest)
	}
	if characters := []rune(Printable(text)); len(characters) > 0 {
		e.alerts.Text = string(characters[:min(len(characters), maxNotification)])
		e.alerts.Notifications++
		e.alertWatchers.Notify()
	}
}

// kittyNotification returns a title or a body. Each counts as a notification of its own.
func kittyNotification(keys []string, payload string) string {
	isOther := func(key string) bool { return strings.HasPrefix(key, "p=") && key != "p=title" && key != "p=body" }
	switch {
	case slices.ContainsFunc(keys, isOther):
		return ""
	case slices.Contains(keys, "e=1"):
		return unbase64(payload)
	}
	return payload
}
