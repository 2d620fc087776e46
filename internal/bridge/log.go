package bridge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/config"
	"pullcept/room"
)

const (
	// maxLogLines is how much of a server's log is kept.
	maxLogLines = 1000
	maxLogLine  = 4 << 10 // bytes
	// A shorter value, such as "true", is no secret, and hiding it would garble the log.
	minSecret = 6
)

// A Line is something that a server wrote on its stderr, or a remark of ours.
type Line struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

type log struct {
	changed func()

	mu      sync.Mutex
	lines   []Line
	secrets []string // longest first
}

// hide keeps the values of env out of the lines that follow.
func (l *log) hide(env []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.secrets = nil
	for _, entry := range env {
		_, value, _ := strings.Cut(entry, "=")
		for part := range strings.Lines(value) {
			part = strings.TrimSpace(part)
			if len(part) >= minSecret {
				l.secrets = append(l.secrets, part)
			}
		}
	}
	slices.SortFunc(l.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

func (l *log) add(text string) {
	defer l.changed()
	l.mu.Lock()
	defer l.mu.Unlock()
	// Masked once it is plain and before it is cut, since either could split a secret.
	text = room.Plain(ansi.Strip(text))
	for _, secret := range l.secrets {
		text = strings.ReplaceAll(text, secret, config.Mask)
	}
	text = strings.ReplaceAll(strings.ToValidUTF8(strings.Clone(text[:min(len(text), maxLogLine)]), ""), "\n", " ")
	l.lines = append(l.lines[max(0, len(l.lines)+1-maxLogLines):], Line{time.Now(), text})
}

func (l *log) remark(format string, args ...any) { l.add("pullcept: " + fmt.Sprintf(format, args...)) }

func (l *log) all() []Line {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.lines)
}
