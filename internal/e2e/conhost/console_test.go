//go:build unix

package main

import (
	"bytes"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/vterm"
)

func TestItHasTheHabitsOfWindowsConsole(t *testing.T) {
	for _, kind := range []vterm.Console{vterm.Windows11, vterm.Windows10} {
		var program, lateAnswers bytes.Buffer
		terminal := vterm.NewEmulator(20, 3, vterm.EmulatorOptions{Reply: func(p []byte) { lateAnswers.Write(p) }})
		c := newConsole(kind, 20, 3, terminal, &program)
		c.output([]byte("gone\r\n日本語\r\n\x1b[2mhint\x1b[m\r\nend\x1b[?25l\x1b[H\x1b]75"))
		c.output([]byte("01;?\a\x1b[c\x1b[?2004h"))

		screen := terminal.Snapshot()
		if text := terminal.Capture(true, false); text != "gone\n日本語\nhint\nend\n" || screen.Cursor.Y != 2 {
			t.Errorf("%s drew %q and left the cursor at %+v", kind, text, screen.Cursor)
		}
		if faint := screen.Cell(0, 1).Style.Attrs&uv.AttrFaint != 0; faint == kind.DropsFaint() {
			t.Errorf("%s: the hint is faint: %t", kind, faint)
		}
		if !bytes.HasSuffix(program.Bytes(), []byte("c")) || lateAnswers.String() != "\x1b]7501;?\a" {
			t.Errorf("%s answered %q, and the terminal %q", kind, &program, &lateAnswers)
		}

		program.Reset()
		for _, p := range [][]byte{{'\x1b'}, terminal.EncodeKey(uv.Key{Code: uv.KeyEnter}), {'\x1b'}, terminal.EncodePaste("a")} {
			c.input(p)
		}
		want := map[vterm.Console]string{vterm.Windows11: "\x1b\r\x1b[200~a\x1b[201~", vterm.Windows10: "\x1b\ra"}[kind]
		if program.String() != want {
			t.Errorf("%s passed on %q, want %q", kind, &program, want)
		}
	}
}
