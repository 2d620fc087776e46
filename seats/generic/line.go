package generic

import (
	"cmp"
	"time"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
)

// inputLine tracks whether a person is in the middle of a line, by counting their keys.
// Where that fails, as after a recalled line or a deleted word, the screen decides.
type inputLine struct {
	typed   int  // characters since the last Enter
	unsure  bool // a key may have changed the line in a way that we cannot count
	pasting bool
	// prompt is the cursor's row before the first key. echoed is set once it differed.
	prompt cursorState
	echoed bool
	// A line that was erased stays open for eraseGrace. graceEnd is the Sight.Age at
	// which that ends, and is set by the first look after the key.
	erased   bool
	graceEnd time.Duration
}

// eraseGrace keeps the echo of the last Backspace from looking like work.
const eraseGrace = 2 * quiet

type cursorState struct {
	row string
	x   int
}

func (l *inputLine) open() bool { return l.typed > 0 || l.unsure || l.erased }

func (l *inputLine) close() { *l = inputLine{pasting: l.pasting, prompt: l.prompt} }

// observe returns when time alone would change the line, or else zero.
func (l *inputLine) observe(now cursorState, age time.Duration) time.Duration {
	if l.erased {
		l.graceEnd = cmp.Or(l.graceEnd, age+eraseGrace)
		if age < l.graceEnd {
			return l.graceEnd - age
		}
		l.close()
	}
	switch {
	case !l.open():
		l.prompt = now
	case now != l.prompt:
		l.echoed = true
	case l.echoed:
		l.close()
	}
	return 0
}

func (l *inputLine) keys(data []byte) {
	var decoder uv.EventDecoder
	for len(data) > 0 {
		n, event := decoder.Decode(data)
		data = data[max(n, 1):]
		switch event := event.(type) {
		case uv.PasteStartEvent:
			l.pasting = true
		case uv.PasteEndEvent:
			l.pasting = false
		case uv.KeyPressEvent:
			l.key(event)
		}
	}
}

func (l *inputLine) key(key uv.KeyPressEvent) {
	if l.erased {
		l.close()
	}
	switch {
	case l.pasting:
		l.typed++
	case key.Text != "":
		l.typed += utf8.RuneCountInString(key.Text)
	case key.MatchString("enter", "ctrl+c", "ctrl+u"):
		l.close()
	case key.MatchString("backspace", "ctrl+h"):
		l.erased = l.typed <= 1 && !l.unsure
		l.typed = max(0, l.typed-1)
	case key.MatchString("up", "ctrl+p", "ctrl+r", "ctrl+y"):
		l.unsure = true
	case l.open():
		l.unsure = true
	}
}
