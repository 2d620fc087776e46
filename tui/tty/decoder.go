package tty

import (
	"bytes"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const (
	// MaxPaste is the largest paste, in bytes. A larger one is dropped whole.
	MaxPaste = 64 << 20
	// maxSequence is the longest reply that is waited for, in bytes.
	maxSequence = 4096

	// answerTime is how long after a query its answers are still expected.
	answerTime = 3 * time.Second
	// splitWait is how long the rest of a sequence may take on a bad link.
	splitWait = time.Second
	// altWait tells Alt+[ from the start of a sequence, and Alt+x from Esc, then x.
	altWait = 50 * time.Millisecond
)

// PasteTooLarge is the event for a paste of more than MaxPaste bytes.
type PasteTooLarge struct{}

// Decoder turns a terminal's bytes into events, wherever they are cut.
//
// An escape byte with nothing after it is the Esc key, at once, unless it is
// known to be something else: an answer is due, or the terminal has said that it
// spells that key differently. If such a byte turns out to have begun a report,
// the rest of the report is still not typed as text.
type Decoder struct {
	events       uv.EventDecoder
	windows      win32Decoder
	buf          []byte
	lastInput    time.Time // when bytes last came
	tookEscAsKey bool      // the last bytes ended in an escape that was taken for the key

	pasting  bool
	paste    []byte
	overflow bool

	asked                           time.Time
	awaitsColour, awaitsDeviceAttrs bool
	kitty                           bool
}

// Asked says that Query has been sent.
func (d *Decoder) Asked(now time.Time) {
	d.asked, d.awaitsColour, d.awaitsDeviceAttrs = now, true, true
}

// reportTail is how a report goes on after its escape byte. Nobody types these
// within one read.
var reportTail = regexp.MustCompile(`^(\]1[01];|\[\?\d|\[<\d+;|\[20[01]~)`)

// Feed takes the bytes of one read. If wait is not zero, some of them are held
// back, and Expire is due after that time unless Feed is called first.
func (d *Decoder) Feed(p []byte, now time.Time) (events []uv.Event, wait time.Duration) {
	switch {
	case len(p) == 0 || d.pasting || d.windows.seen:
	case d.tookEscAsKey && reportTail.Match(p):
		p = append([]byte{ansi.ESC}, p...)
	case string(d.buf) == "\x1b" && now.Sub(d.lastInput) > altWait && !strings.ContainsRune("[]P", rune(p[0])):
		events, d.buf = append(events, uv.KeyPressEvent{Code: uv.KeyEscape}), d.buf[:0]
	case len(d.buf) > 0: // perhaps the start of the first record
		p, d.buf = append(d.buf, p...), nil
	}
	d.buf, d.lastInput, d.tookEscAsKey = append(d.buf, d.windows.unwrap(p)...), now, false
	return d.decode(events, false)
}

// Expire gives up waiting for the rest of a sequence.
func (d *Decoder) Expire() []uv.Event {
	events, _ := d.decode(nil, true)
	return events
}

func (d *Decoder) decode(events []uv.Event, expired bool) (_ []uv.Event, wait time.Duration) {
	rest := d.buf
	for len(rest) > 0 {
		if d.pasting {
			rest, events = d.collectPaste(rest, events)
			if d.pasting {
				break
			}
			continue
		}
		if rest[0] >= utf8.RuneSelf && rest[0] < 0xc0 {
			rest = rest[1:] // no character starts so, and terminals in UTF-8 send no 8-bit controls
			continue
		}
		// The library measures a cluster by looking at all that follows; the cap keeps a long read linear.
		head := rest[:min(len(rest), maxSequence)]
		n, event := d.next(head)
		wait = d.waitForMore(rest, n, event)
		if wait > 0 && !expired {
			break
		}
		d.tookEscAsKey = string(rest) == "\x1b"
		rest, wait = rest[max(n, 1):], 0
		events = d.emit(events, event)
	}
	d.buf = append(d.buf[:0], rest...)
	return events, wait
}

// baseLayoutKey is a kitty report that names a key three times: unshifted,
// shifted, and as on a US keyboard.
var baseLayoutKey = regexp.MustCompile(`^(\x1b\[\d+:\d*):\d+(.*u)$`)

// next decodes the first event of p. The library takes the last of a kitty key's
// three names for the shifted one, so such a report is read again without it.
func (d *Decoder) next(p []byte) (int, uv.Event) {
	n, event := d.events.Decode(p)
	if first, ok := event.(uv.KeyPressEvent); ok && first.BaseCode != 0 && baseLayoutKey.Match(p[:n]) {
		_, again := d.events.Decode(baseLayoutKey.ReplaceAll(p[:n], []byte("$1$2")))
		if key, ok := again.(uv.KeyPressEvent); ok {
			key.BaseCode = first.BaseCode
			return n, key
		}
	}
	return n, event
}

// waitForMore returns how long to wait for more of rest, whose first n bytes were
// decoded as event.
func (d *Decoder) waitForMore(rest []byte, n int, event uv.Event) time.Duration {
	answerExpected := (d.awaitsColour || d.awaitsDeviceAttrs) && d.lastInput.Sub(d.asked) < answerTime
	_, unknown := event.(uv.UnknownEvent)
	switch {
	case len(rest) >= maxSequence:
	case !utf8.FullRune(rest):
		return splitWait
	case rest[0] != ansi.ESC:
	case len(rest) == 1:
		if answerExpected || d.kitty || d.windows.seen {
			return splitWait
		}
	case len(rest) == 2 && strings.ContainsRune("[]OP", rune(rest[1])):
		if answerExpected {
			return splitWait
		}
		return altWait
	case (rest[1] == '[' || rest[1] == 'O') && n >= len(rest) && unknown: // cut short
		return splitWait
	case rest[1] == ']' || rest[1] == 'P':
		if !bytes.ContainsRune(rest, ansi.BEL) && !bytes.Contains(rest, []byte("\x1b\\")) {
			return splitWait
		}
	}
	return 0
}

func (d *Decoder) emit(events []uv.Event, event uv.Event) []uv.Event {
	switch e := event.(type) {
	case uv.MultiEvent:
		for _, one := range e {
			events = d.emit(events, one)
		}
		return events
	case uv.KeyPressEvent:
		if key, ok := withoutLockKeys(uv.Key(e)); ok {
			return append(events, uv.KeyPressEvent(key))
		}
	case uv.PasteStartEvent:
		d.pasting = true
	case uv.PrimaryDeviceAttributesEvent:
		d.awaitsDeviceAttrs = false
	case uv.KeyboardEnhancementsEvent:
		d.kitty = e.SupportsKeyDisambiguation()
	case uv.BackgroundColorEvent:
		d.awaitsColour = false
		if e.Color != nil {
			return append(events, e)
		}
	case uv.ForegroundColorEvent, uv.MouseEvent, uv.FocusEvent, uv.BlurEvent, uv.DarkColorSchemeEvent, uv.LightColorSchemeEvent:
		return append(events, e)
	}
	return events
}

// withoutLockKeys drops what no part of the screen wants to know of a key: the lock
// keys, and presses of a modifier alone.
func withoutLockKeys(k uv.Key) (uv.Key, bool) {
	k.Mod &^= uv.ModCapsLock | uv.ModNumLock | uv.ModScrollLock
	modifier := k.Code >= uv.KeyLeftShift && k.Code <= uv.KeyIsoLevel5Shift
	lock := k.Code == uv.KeyCapsLock || k.Code == uv.KeyNumLock || k.Code == uv.KeyScrollLock
	return k, k.Code != 0 && !modifier && !lock
}

// collectPaste adds to the paste, and returns what lies past its end or may be the
// start of its end mark. A paste has no time limit: giving up on a slow one
// would turn its next line break into Enter.
func (d *Decoder) collectPaste(rest []byte, events []uv.Event) ([]byte, []uv.Event) {
	const end = ansi.BracketedPasteEnd
	text, after, ended := bytes.Cut(rest, []byte(end))
	if !ended {
		keep := min(len(rest), len(end)-1)
		text, after = rest[:len(rest)-keep], rest[len(rest)-keep:]
	}
	d.overflow = d.overflow || len(d.paste)+len(text) > MaxPaste
	if d.overflow {
		d.paste = nil
	} else {
		d.paste = append(d.paste, text...)
	}
	if !ended {
		return after, events
	}
	var event uv.Event = PasteTooLarge{}
	if !d.overflow {
		event = uv.PasteEvent{Content: pastedBreaks.Replace(strings.ToValidUTF8(string(d.paste), "\ufffd"))}
	}
	d.pasting, d.paste, d.overflow = false, nil, false
	return after, append(events, event)
}

// pastedBreaks makes each line break of a paste a line feed. Terminals send a
// carriage return, and tmux with extended keys on may spell it as a key.
var pastedBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x1b[27;5;106~", "\n", "\x1b[106;5u", "\n")
