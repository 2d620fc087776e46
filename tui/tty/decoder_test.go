package tty

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/vterm"
)

var epoch = time.Unix(1e9, 0)

func describe(events []uv.Event) string {
	var words []string
	for _, e := range events {
		switch e := e.(type) {
		case uv.KeyPressEvent:
			words = append(words, e.String())
		case uv.PasteEvent:
			words = append(words, fmt.Sprintf("paste%q", e.Content))
		default:
			words = append(words, strings.TrimPrefix(fmt.Sprintf("%T", e), "uv."))
		}
	}
	return strings.Join(words, " ")
}

func feed(d *Decoder, reads ...string) string {
	var all []uv.Event
	for _, r := range reads {
		events, _ := d.Feed([]byte(r), epoch)
		all = append(all, events...)
	}
	return describe(all)
}

// press spells a key as Windows Terminal does, down and then up.
func press(virtual int, char rune, held int) string {
	return fmt.Sprintf("\x1b[%d;0;%d;1;%d;1_\x1b[%[1]d;0;%[2]d;0;%[3]d;1_", virtual, char, held)
}

func spelled(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		b.WriteString(press(0, rune(unit), 0))
	}
	return b.String()
}

var inputs = map[string]struct{ bytes, want string }{
	"text":             {"aあ", "a あ"},
	"arrows":           {"\x1b[A\x1bOB\x1b[1;5C", "up down ctrl+right"},
	"alt":              {"\x1bb", "alt+b"},
	"kitty":            {"\x1b[13;2u\x1b[113;133u\x1b[27u", "shift+enter ctrl+q esc"},
	"kitty in Russian": {"\x1b[1081::113;5u", "ctrl+q"},
	"modifyOtherKeys":  {"\x1b[27;2;13~\x1b[27;2;64~", "shift+enter @"},
	"colour":           {"\x1b]11;rgb:ffff/ffff/ffff\x1b\\x", "BackgroundColorEvent x"},
	"other answers":    {"\x1bP>|term 1\x1b\\\x1b[?62;4c\x1b]52;c;aGk=\ax", "x"},
	"mouse":            {"\x1b[<0;3;4M", "MouseClickEvent"},
	"paste":            {"\x1b[200~a\r\nb\rc\x1b[A\x11日\x1b[201~z", `paste"a\nb\nc\x1b[A\x11日" z`},
	"windows keys":     {press(0x10, 0, 0x10) + press(13, 13, 0x10) + press(13, 13, 0x20) + press('Q', 0x11, 8) + press(0x1b, 0x1b, 0) + press(0x26, 0, 0x100) + press(8, 8, 0) + press('J', 10, 8), "shift+enter enter ctrl+q esc up backspace ctrl+j"},
	"windows AltGr":    {press(0x11, 0, 8) + press(0x12, 0, 0x109) + press('Q', '@', 9), "@"},
	"windows dead key": {press(0xdc, 0, 0) + press('E', 'ê', 0), "ê"},
	"windows IME":      {press(0xe5, 0, 0) + spelled("日𠮷"), "日 𠮷"},
	"windows paste":    {spelled("\x1b[200~") + press(0x10, 0, 0x10) + press('A', 'A', 0x10) + press(13, 13, 0) + press('B', 'b', 0) + spelled("\x1b[201~"), `paste"A\nb"`},
	"windows mouse":    {spelled("\x1b[<64;3;4M"), "MouseWheelEvent"},
}

func TestInputIsTheSameWhereverItIsCut(t *testing.T) {
	for name, c := range inputs {
		for cut := range len(c.bytes) {
			var d Decoder
			d.Asked(epoch)
			if got := feed(&d, c.bytes[:cut], c.bytes[cut:]); got != c.want {
				t.Errorf("%s cut at %d: got %s, want %s", name, cut, got, c.want)
				break
			}
		}
	}
}

// A terminal with kitty's protocol reports a chord by its unshifted key, and
// names the others only if it was asked to.
func TestChordsReachAProgramAsOnItsOwnTerminal(t *testing.T) {
	outer := vterm.NewEmulator(10, 2, vterm.EmulatorOptions{})
	fmt.Fprint(outer, Enter)
	for name, c := range map[string]struct{ report, want string }{
		"Alt+>":            {string(outer.EncodeKey(uv.Key{Code: '.', ShiftedCode: '>', Mod: uv.ModAlt | uv.ModShift})), "\x1b>"},
		"German Alt+?":     {"\x1b[223:63:45;4u", "\x1b?"},
		"Russian Ctrl+C":   {"\x1b[1089::99;5u", "\x03"},
		"Russian Shift+Ef": {"\x1b[1092:1060:97;2u", "Ф"},
		"Dvorak Ctrl+J":    {"\x1b[106::99;5u", "\n"},
	} {
		events, _ := new(Decoder).Feed([]byte(c.report), epoch)
		key, _ := events[0].(uv.KeyPressEvent)
		if got := vterm.NewEmulator(10, 2, vterm.EmulatorOptions{}).EncodeKey(uv.Key(key)); string(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLoneEscIsNotDelayed(t *testing.T) {
	var d Decoder
	d.Asked(epoch)
	feed(&d, "\x1b]11;rgb:0/0/0\a\x1b[?62c")
	if got := feed(&d, "\x1b"); got != "esc" {
		t.Errorf("got %q", got)
	}
	if got := feed(&d, "]11;rgb:0/0/0\a", "\x1b", "[", "x"); got != "BackgroundColorEvent esc [ x" {
		t.Errorf("a late answer, then typing: got %q", got)
	}
}

func TestEscWaitsOnlyWhileAnAnswerIsDue(t *testing.T) {
	var d Decoder
	d.Asked(epoch)
	if events, wait := d.Feed([]byte("\x1b"), epoch); len(events) > 0 || wait == 0 || describe(d.Expire()) != "esc" {
		t.Errorf("got %v after %v", events, wait)
	}
	d.Feed([]byte("\x1b"), epoch)
	if events, _ := d.Feed([]byte("x"), epoch.Add(2*altWait)); describe(events) != "esc x" {
		t.Errorf("got %s", describe(events))
	}
	if events, _ := d.Feed([]byte("\x1b"), epoch.Add(answerTime)); describe(events) != "esc" {
		t.Errorf("a terminal that never answers: got %s", describe(events))
	}
}

func TestPasteOverTheLimitIsDroppedWhole(t *testing.T) {
	var d Decoder
	feed(&d, "\x1b[200~")
	chunk := strings.Repeat("line\r", 1<<16)
	for range MaxPaste/len(chunk) + 1 {
		if got := feed(&d, chunk); got != "" {
			t.Fatalf("got %.40s", got)
		}
	}
	if got := feed(&d, "\x1b[201~x"); got != "tty.PasteTooLarge x" {
		t.Errorf("got %.40s", got)
	}
}

func FuzzDecoder(f *testing.F) {
	for _, c := range inputs {
		f.Add([]byte(c.bytes), uint8(3))
	}
	f.Fuzz(func(t *testing.T, input []byte, cut uint8) {
		var d Decoder
		n := min(int(cut), len(input))
		d.Feed(input[:n:n], epoch)
		d.Feed(input[n:], epoch)
		if d.Expire(); len(d.buf) > 0 && !d.pasting {
			t.Errorf("%q is held for ever", d.buf)
		}
	})
}

func BenchmarkPasteFromWindowsTerminal(b *testing.B) {
	paste := []byte(spelled("\x1b[200~" + strings.Repeat("a line of sixty characters, or near enough to it for this\r", 5000) + "\x1b[201~"))
	for b.Loop() {
		var d Decoder
		for read := range slices.Chunk(paste, 32<<10) {
			d.Feed(read, epoch)
		}
	}
}
