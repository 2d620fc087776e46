package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/e2e"
	"pullcept/vterm"
)

// expectRows waits until a seat's program has a terminal of so many rows.
func expectRows(t *testing.T, seat *e2e.StandIn, rows int) {
	t.Helper()
	e2e.Wait(t, fmt.Sprintf("%s to have %d rows", seat.Name, rows), func() bool {
		seat.Print("\x1b7\x1b[999;1H\x1b[6n\x1b8")
		return strings.HasSuffix(seat.Received(), fmt.Sprintf("\x1b[%d;1R", rows))
	})
}

// expectCursorAfter waits until the terminal's own cursor stands just past text.
func expectCursorAfter(s *e2e.Screen, text string) {
	s.Until("the cursor after "+text, func(now vterm.Screen) bool {
		return now.Cursor.Visible && strings.HasSuffix(ansi.Truncate(now.Row(now.Cursor.Y)+" ", now.Cursor.X, ""), text)
	})
}

// placeOf returns the cell at which text starts, counting from 1 as the mouse does.
func placeOf(s *e2e.Screen, text string) (x, y int) {
	s.Expect(text)
	for y, row := range strings.Split(s.Text(), "\n") {
		if before, _, ok := strings.Cut(row, text); ok {
			return ansi.StringWidth(before) + 1, y + 1
		}
	}
	return 0, 0
}

func expectClipboard(s *e2e.Screen, want string) {
	s.Until("the clipboard to hold "+want, func(vterm.Screen) bool {
		text, _ := s.Clipboard()
		return text == want
	})
}

func TestPanesZoomResizeHideAndEnd(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada, bo := h.StandIn("Ada", "ada> ").Start(), h.StandIn("Bo", "bo> ").Start()
	s := h.Attach(200, 51)
	s.Expect("1 Ada", "2 Bo", "ada>", "bo>")
	expectRows(t, ada, 24)

	afterPrefix(s, "Right", "r")
	s.Press("Down", "Down", "Enter")
	expectRows(t, ada, 26)
	afterPrefix(s, "Down", "z")
	s.ExpectGone("ada>")
	expectRows(t, bo, 49)
	afterPrefix(s, "h")
	s.Expect(emptyComposer)
	s.ExpectGone("bo>")

	afterPrefix(s, "2")
	bo.Exit(3)
	s.Expect("Bo exited with code 3.", "bo>")
	s.Press("M-x")
	s.ExpectGone("bo>")
	s.Type("safe")
	expectCursorAfter(s, "safe")
	if strings.Contains(ada.Received(), "safe") {
		t.Error("the keys for a dismissed pane went to its neighbour")
	}
}

func TestKeysArriveAsTheProgramAskedForThem(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "\x1b[?1h\x1b[?2004h\x1b[?1004h\x1b[?1003h\x1b[?1006h\x1b[5 q日本語> ").Start()
	s := h.Attach(120, 40)
	s.Expect(emptyComposer)
	s.Type("入力")
	expectCursorAfter(s, "入力")

	afterPrefix(s, "1")
	expectCursorAfter(s, "日本語> ")
	s.Until("reports of every move", func(now vterm.Screen) bool { return now.Modes.MouseMotion })
	if shape := s.Snapshot().Cursor; !shape.Styled || shape.Shape.Encode(shape.Blink) != 5 {
		t.Errorf("the cursor is %+v", shape)
	}
	s.Press("Up", "C-Left", "Escape", "C-c", "C-q", "C-q", "Tab", "F1")
	x, y := placeOf(s, "日本語>")
	s.Type(fmt.Sprintf("\x1b[<35;%d;%dM\x1b[<0;%[1]d;%[2]dM", x+2, y))
	ada.ExpectReceived("\x1b[I\x1bOA\x1b[1;5D\x1b\x03\x11\t\x1bOP\x1b[<35;3;1M\x1b[<0;3;1M")

	line := strings.Repeat("長い貼り付け ", 10)
	s.Paste(strings.Repeat(line+"\n", 5000))
	afterPrefix(s, "i")
	ada.ExpectReceived("\x1b[200~" + strings.Repeat(line+"\r", 5000) + "\x1b[201~\x1b[O")
}

func TestKeyRecordsFromWindowsTerminalAreDecoded(t *testing.T) {
	t.Parallel()
	key := func(virtual int, char rune, held int) string {
		return fmt.Sprintf("\x1b[%d;0;%d;1;%d;1_\x1b[%[1]d;0;%[2]d;0;%[3]d;1_", virtual, char, held)
	}
	const altGr, ctrl, shift = 9, 8, 16
	typed := key('Q', '@', altGr) + key(0, '語', 0) + key(' ', ' ', 0) + key(13, 13, shift) + key('B', 'b', 0) + key(13, 13, 0)
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "\x1b[>1uada> ").Start()
	s := h.Attach(120, 40, "attach", "--seat", "Ada")
	s.Expect("ada>")
	s.Type(typed + key('Q', 0x11, ctrl) + key('I', 'i', 0))
	ada.ExpectReceived("@語 \x1b[13;2ub\r")
	s.Type(typed)
	h.ExpectPost("", "@語 \nb")
}

func TestCopyModeFindsAndCopiesAfterADetach(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "").Start()
	s := h.Attach(100, 30, "attach", "--seat", "Ada")
	var output strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&output, "row %05d 結果\r\n", i)
	}
	ada.Print(output.String())
	s.Expect("row 09999")
	s.Close()

	s = h.Attach(80, 24, "attach", "--seat", "Ada")
	s.Expect("row 09999")
	afterPrefix(s, "[")
	s.Type("/00001\rvj$y")
	expectClipboard(s, "00001 結果\nrow 00002 結果")
	s.Expect("to your terminal's clipboard", "row 09999")

	x, y := placeOf(s, "09998")
	s.Type(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<32;%[3]d;%[2]dM\x1b[<0;%[3]d;%[2]dm", x, y, x+4))
	expectClipboard(s, "09998")
	if got := ada.Received(); got != "" {
		t.Errorf("the seat got %q", got)
	}
}

func TestPaneHasTheSizeOfTheTerminalThatLastTyped(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "ada> ").Start("--size", "90x33")
	desk := h.Attach(160, 50, "attach", "--seat", "Ada")
	desk.Expect("ada>")
	desk.Type("a")
	ada.ExpectReceived("a")
	phone := h.Attach(40, 12, "attach", "--seat", "Ada")
	phone.Expect("160×48")

	phone.Type("b")
	desk.Expect("40×10")
	desk.Type("c")
	phone.Expect("160×48")
	desk.Close()
	expectRows(t, ada, 10)
	afterPrefix(phone, "d")
	expectRows(t, ada, 33)
}

func TestColoursFollowTheTerminal(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Say("some `code` here")
	h.StandIn("Ada", "\x1b[1;38;2;255;0;0mred\x1b[m> ").Start()
	for _, c := range []struct{ term, noColor, want, unwanted string }{
		{"xterm-256color", "", "38;5;196", "8;2;"},
		{"xterm", "", "91", "8;5;"},
		{"xterm-256color", "yes", "\x1b[1mred", "\x1b[3"},
	} {
		h.Setenv("TERM", c.term)
		h.Setenv("NO_COLOR", c.noColor)
		s := h.Attach(120, 30)
		s.Expect("red>", "code")
		if got := strings.ReplaceAll(s.Capture(false, true), "\x1b[0;", "\x1b["); !strings.Contains(got, c.want) || strings.Contains(got, c.unwanted) {
			t.Errorf("%+v: the screen is %q", c, got)
		}
		s.Close()
	}
}
