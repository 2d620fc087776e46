package codex

import (
	"strings"
	"testing"

	"pullcept/seats"
	"pullcept/vterm"
)

func TestTheBoxIsEmptyOnlyWithItsHintAndCursor(t *testing.T) {
	rule := strings.Repeat("─", 40)
	box := func(rows string) string { return "› a past prompt\r\n" + rule + "\r\n" + rows + "\r\n" + rule }
	for _, c := range []struct {
		name, output string
		box          seats.Box
		folded, menu bool
	}{
		{name: "empty", output: box("› \x1b[2mAsk Codex to do anything\x1b[m") + "\x1b[3;3H", box: seats.BoxEmpty},
		{name: "the hint's words, typed", output: box("› Ask Codex to do anything") + "\x1b[3;3H", box: seats.BoxFilled},
		{name: "spaces", output: box("›   ") + "\x1b[3;5H", box: seats.BoxFilled},
		{name: "shell mode", output: box("! \x1b[2mAsk Codex\x1b[m") + "\x1b[3;3H", box: seats.BoxFilled},
		{name: "a draft like a menu", output: box("› 1. first") + "\x1b[3;11H", box: seats.BoxFilled},
		{name: "folded", output: box("› x[Pasted Content 2000 chars]") + "\x1b[3;31H", box: seats.BoxFilled, folded: true},
		{name: "a dialog", output: "› 1. Yes, proceed (y)\x1b[?25l", menu: true},
		{name: "with no rules", output: "\r\n› \x1b[2mAsk Codex\r\n\r\n  footer\x1b[2;3H", box: seats.BoxEmpty},
		{name: "anything else", output: "› a past prompt\r\n• \x1b[2manswer\x1b[2;3H"},
	} {
		term := vterm.NewEmulator(40, 8, vterm.EmulatorOptions{})
		_, _ = term.Write([]byte(c.output))
		if view := readBox(term.Snapshot()); view.Box != c.box || view.Folded != c.folded || showsMenu(term.Snapshot()) != c.menu {
			t.Errorf("%s: %+v, menu %t", c.name, view, showsMenu(term.Snapshot()))
		}
	}
}
