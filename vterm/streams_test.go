package vterm_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// stream is a program's output and the size of its terminal.
type stream struct {
	Name       string
	Cols, Rows int
	Output     []byte
}

// recordings returns what real programs wrote to a terminal of 120×40.
func recordings(t testing.TB) []stream {
	t.Helper()
	var streams []stream
	for _, name := range []string{"claude", "codex", "gemini", "vim", "less", "top"} {
		output, err := os.ReadFile(filepath.Join("..", "testdata", "recordings", name+"-session.raw"))
		if err != nil {
			t.Fatal(err)
		}
		streams = append(streams, stream{name, 120, 40, output})
	}
	return streams
}

// randomStream returns text mixed with the sequences that full-screen programs
// use, on a screen so small that they often meet its edges.
func randomStream(seed uint64) stream {
	const cols, rows, steps = 20, 8, 60
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	var b strings.Builder
	for range steps {
		switch r.IntN(16) {
		case 0, 1, 2, 3:
			b.WriteString(pick("a", "word ", "Hello, world", "0123456789012345678901234", "─│é"))
		case 4:
			b.WriteString(pick("日本語", "한", "かな abc", "e\u0301", "ｶﾞ"))
		case 5, 6:
			b.WriteString(pick("\r\n", "\r\n", "\r\n\r\n\r\n", "\r", "\n", "\t", "\b"))
		case 7:
			fmt.Fprintf(&b, "\x1b[%d;%dH", r.IntN(rows+2), r.IntN(cols+2))
		case 8:
			fmt.Fprintf(&b, "\x1b[%d%s", r.IntN(6), pick("A", "B", "C", "D", "E", "F", "G", "d"))
		case 9:
			fmt.Fprintf(&b, "\x1b[%d%s", r.IntN(3), pick("K", "K", "K", "J"))
		case 10:
			fmt.Fprintf(&b, "\x1b[%d%s", r.IntN(4), pick("@", "P", "X", "L", "M", "S", "T"))
		case 11, 12:
			fmt.Fprintf(&b, "\x1b[%sm", pick("", "0", "0", "1", "2", "3", "4", "7", "9", "22", "24", "27", "31", "92", "44",
				"39", "49", "38;5;200", "48;5;17", "38;2;1;2;3", "48;2;200;100;0"))
		case 13:
			top := 1 + r.IntN(rows-1)
			b.WriteString(pick("\x1b[r", fmt.Sprintf("\x1b[%d;%dr", top, top+1+r.IntN(rows-top))))
		case 14:
			b.WriteString(pick("\x1bM", "\x1bD", "\x1bE", "\x1b7", "\x1b8", "\x1b[Z", "x\x1b[3b"))
		case 15:
			b.WriteString(pick("\x1b[?1049h", "\x1b[?1049l", "\x1b[4hins\x1b[4l", "\r\x1b[?7lno wrap here, however long it is\r\x1b[?7h", "\x1b]0;✳ title\a"))
		}
	}
	return stream{fmt.Sprint("seed ", seed), cols, rows, []byte(b.String())}
}
