//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/e2e"
	"pullcept/vterm"
)

// cellOf returns where text first stands on a screen, or -1, -1.
func cellOf(s vterm.Screen, text string) (x, y int) {
	for y, line := range s.Lines {
		cells := line.Cells()
		for x := range cells {
			if cells[x].Width > 0 && strings.HasPrefix(cells[x:].String(), text) {
				return x, y
			}
		}
	}
	return -1, -1
}

func TestLinesAboveAFixedInputBoxCanBeScrolledBackTo(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	cli := room.StandIn("Cli", "started").Start()
	screen := room.Attach(100, 30, "attach", "--seat", "Cli")
	screen.Expect("started")

	output, want := "\x1b[H\x1b[K\x1b[12H> input box\x1b[1;10r\x1b[10H", []string{}
	for i := range 300 {
		want = append(want, fmt.Sprintf("line %03d", i+1))
		output += "\r\n" + want[i]
	}
	cli.Print(output)
	screen.Expect("line 300", "> input box")

	kept := slices.DeleteFunc(strings.Split(cli.Text("--scrollback"), "\n"), func(l string) bool { return !strings.HasPrefix(l, "line") })
	if !slices.Equal(kept, want) {
		t.Errorf("the scrollback has %q", kept)
	}
	screen.Press("C-q", "[", "g")
	screen.Expect("line 001", "line 002")
}

func TestAwkwardTextLeavesBordersStraight(t *testing.T) {
	t.Parallel()
	const awkward = "👨‍👩‍👧‍👦 🇯🇵🇫🇷 e\u0301a\u0308\u0323 ❤️ 👍🏽 ｶﾞ 한글 \u200d\u202e\xf0\x9f "
	room := e2e.Start(t)
	odd := room.StandIn("Odd", strings.Repeat(awkward, 12)+"printed")
	plain := room.StandIn("Plain", "waiting")

	for run := range 2 {
		odd.Start()
		plain.Start()
		screen := room.Attach(200, 30)
		screen.Expect("printed", "waiting")
		if run == 0 {
			screen.Press("C-q", "l") // side by side, so that a rule runs along the text
		}
		screen.Until("a straight rule to the right of the text", func(s vterm.Screen) bool {
			_, top := cellOf(s, "👨‍👩‍👧‍👦 🇯🇵🇫🇷 e\u0301")
			x, y := cellOf(s, "waiting")
			for row := top; top >= 0 && row < top+3; row++ {
				if s.Cell(x-1, row).Content != "│" {
					return false
				}
			}
			return top >= 0 && y == top
		})
		plain.Print(" and carrying on")
		screen.Expect("waiting and carrying on")
		screen.Press("C-q", "d")
		screen.ExpectExit(0)
		room.Run("stop")
	}
}

func TestAPanesOutputReachesTheTerminalOnlyAsCells(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	cli := room.StandIn("Cli", "started").Start()
	sent := filepath.Join(room.Work, "sent")
	record := []string{"-qfc", e2e.Binary(t) + " attach --seat Cli", sent}
	if runtime.GOOS == "darwin" { // BSD's script has other options
		record = []string{"-qF", sent, e2e.Binary(t), "attach", "--seat", "Cli"}
	}
	screen := room.Terminal(100, 30, "script", record...)
	screen.Expect("started")

	unwanted := []string{
		"\x1b]52;c;?", "\x1b]1337;File=", "\x1b]7;file:", "\x1b]4;1;rgb:", "\x1b]10;#123456",
		"\x1bPtmux;", "\x1b_Gf=100;", "\x1b[8;5;5t", "\x1b[21t", "\x1b[?3h", "\x1b[5i", "\u009b",
	}
	cli.Print(strings.Join(unwanted, "\x1b\\") + "\x1b]52;c;44Kz44OU44O8\a\r\n\x1b[5nfinished")
	screen.Expect("finished")
	screen.Until("the copy to be passed on", func(vterm.Screen) bool {
		text, _ := screen.Clipboard()
		return text == "コピー"
	})
	cli.ExpectReceived("\x1b[0n")
	if got := cli.Received(); got != "\x1b[0n" {
		t.Errorf("the program was sent %q", got)
	}

	screen.Press("C-q", "d")
	screen.ExpectExit(0)
	raw, err := os.ReadFile(sent)
	if err != nil || !strings.Contains(string(raw), "finished") {
		t.Fatalf("recorded %q: %v", raw, err)
	}
	for _, sequence := range unwanted {
		if strings.Contains(string(raw), sequence) {
			t.Errorf("%q reached the terminal", sequence)
		}
	}
}

func TestStylesLinksAndTheCursorShowThrough(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	room.Setenv("COLORTERM", "truecolor")
	room.StandIn("Cli", "\x1b[1;4:3;38;2;1;2;3m\x1b]8;;https://example.com/\a日本語\x1b]8;;\a\x1b[m\x1b[6 q").Start()
	screen := room.Attach(100, 30, "attach", "--seat", "Cli")
	screen.Until("a styled link with a bar cursor after it", func(s vterm.Screen) bool {
		x, y := cellOf(s, "日本語")
		c := s.Cell(x, y)
		return c.Style.String() == "\x1b[1;4:3;38;2;1;2;3m" && c.Link.URL == "https://example.com/" &&
			s.Cursor == vterm.Cursor{X: x + 6, Y: y, Visible: true, Shape: uv.CursorBar, Styled: true}
	})
}

func TestVimEditsAFileInAPane(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	file := room.WriteFile(filepath.Join(room.Work, "notes.txt"), "first\nlast\n")
	room.Run("account", "add", "Vim", "--kind", "generic", "--dir", room.Work, "--command", "vim", "--", "--clean", "-n", file)
	room.Seat("Vim").Launch()
	screen := room.Attach(100, 30, "attach", "--seat", "Vim")
	screen.Expect("first", "last")

	screen.Press("Down", "O")
	screen.Expect("-- INSERT --")
	screen.Type("日本語 ")
	screen.Paste("one\n  two")
	screen.Expect("日本語 one", "  two")
	screen.Press("Escape")
	screen.ExpectGone("-- INSERT --")
	screen.Resize(70, 20)
	screen.Until("vim to draw at the new size", func(s vterm.Screen) bool { return strings.Contains(s.String(), "All") && s.Cols == 70 })
	screen.Type(":wq\r")
	room.Seat("Vim").ExpectState("exited")

	if text, err := os.ReadFile(file); string(text) != "first\n日本語 one\n  two\nlast\n" {
		t.Errorf("saved %q: %v", text, err)
	}
}
