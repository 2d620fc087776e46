package vterm_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pullcept/vterm"
)

const awkward = "👨‍👩‍👧‍👦 🇯🇵🇰🇷🇫 e\u0301\u0302 ❤️ 👍🏽 1️⃣ \xe6\x97 \xf0\x9f\xff \xe0\x80\x80 \ufffd\x80 \uffff\u009c \u200d" +
	"\x1b]0;✳\x1b\\\x1b]8;;http://a\a日\x1b]8;;\a\x1b[38:2::1:2:3m\x1b[6n\x1bP$qm\x1b\\\x1b]52;c;YQ==\a\r\n\n\n\n"

// outcome is all that can be seen of an emulator.
type outcome struct {
	screen       vterm.Screen
	all, replies string
}

// playPieces writes a stream in pieces whose sizes next gives.
func playPieces(s stream, next func() int) (o outcome) {
	e := vterm.NewEmulator(s.Cols, s.Rows, vterm.EmulatorOptions{Reply: func(p []byte) { o.replies += string(p) }})
	for rest := s.Output; len(rest) > 0; {
		n := min(next(), len(rest))
		_, _ = e.Write(rest[:n])
		if rest = rest[n:]; n%5 == 0 {
			e.Snapshot() // looking must change nothing
		}
	}
	fmt.Fprint(e, "\x1b[?2026l")
	o.screen, o.all = e.Snapshot(), e.Capture(true, true)
	return o
}

func TestBytesSplitAnywhereGiveTheSameScreen(t *testing.T) {
	streams := append(recordings(t), stream{"awkward", 9, 3, []byte(awkward + awkward)})
	for seed := range uint64(200) {
		streams = append(streams, randomStream(seed))
	}
	r := rand.New(rand.NewPCG(1, 1))
	for _, s := range streams {
		whole := playPieces(s, func() int { return len(s.Output) })
		for _, most := range []int{1, 4, 100} {
			if got := playPieces(s, func() int { return 1 + r.IntN(most) }); !reflect.DeepEqual(got, whole) {
				t.Fatalf("%s in pieces of up to %d:\n%+v\nwant\n%+v", s.Name, most, got, whole)
			}
		}
	}
}

// checkCells fails if a row is too wide, or if anything that a viewer passes on
// to its own terminal holds a control character.
func checkCells(t *testing.T, s vterm.Screen) {
	t.Helper()
	if len(s.Lines) != s.Rows || s.Cursor.X < 0 || s.Cursor.X >= s.Cols || s.Cursor.Y < 0 || s.Cursor.Y >= s.Rows {
		t.Fatalf("%d lines and cursor %+v in %d×%d", len(s.Lines), s.Cursor, s.Cols, s.Rows)
	}
	shown := s.Title
	for y, l := range s.Lines {
		cells := l.Cells()
		if len(cells) > s.Cols {
			t.Fatalf("row %d has %d of %d columns: %q", y, len(cells), s.Cols, l.Text())
		}
		for _, c := range cells {
			shown += c.Content + c.Link.URL + c.Link.Params
		}
	}
	if !utf8.ValidString(shown) || strings.ContainsFunc(shown, unicode.IsControl) {
		t.Fatalf("shows %q", shown)
	}
}

func FuzzEmulator(f *testing.F) {
	f.Add([]byte(awkward), uint8(9), uint8(3), uint8(1))
	f.Add([]byte("\x1b[?6h\x1b[2;3r\x1b7\x1b[?1049h\x1b#8\x1b[4h日\x1b[9b\x1b[?7l❤️\x1b[?2026h\x1b[3J\x1bc\x1b8"), uint8(2), uint8(4), uint8(3))
	for seed := range uint64(20) {
		f.Add(randomStream(seed).Output, uint8(20), uint8(8), uint8(seed))
	}
	f.Fuzz(func(t *testing.T, output []byte, cols, rows, piece uint8) {
		s := stream{"", 1 + int(cols%24), 1 + int(rows%10), output}
		whole := playPieces(s, func() int { return len(output) })
		checkCells(t, whole.screen)
		if split := playPieces(s, func() int { return 1 + int(piece) }); !reflect.DeepEqual(split, whole) {
			t.Fatalf("split:\n%+v\nwhole:\n%+v", split, whole)
		}
		e := play(s.Cols, s.Rows, "")
		for part := range slices.Chunk(output, 8+int(piece)) {
			_, _ = e.Write(part)
			checkCells(t, e.Snapshot())
			e.Resize(1+int(part[0]%24), 1+int(part[len(part)-1]%10))
			checkCells(t, e.Snapshot())
		}
	})
}

func TestEndlessOutputTakesBoundedMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("takes 200 MB of output")
	}
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	link := "\x1b]8;;http://" + strings.Repeat("x", 4000)
	for _, c := range []struct {
		name, start, repeated string
		megabytes, limit      int
	}{
		{"an endless title", "\x1b]0;", "x", 32, 6},
		{"an endless DCS", "\x1bP", "x", 32, 6},
		{"an endless APC", "\x1b_", "x", 8, 1},
		{"endless parameters", "\x1b[", "1;", 8, 1},
		{"an endless line", "", "x", 48, 20},
		{"endless accents", "e", "\u0301", 1, 1},
		{"a long link on each cell", "", link + "a\a1" + link + "b\a2", 48, 20},
		{"pushes of titles and flags", "", "\x1b[22t\x1b[>1u", 8, 1},
	} {
		chunk := bytes.Repeat([]byte(c.repeated), 1<<16/len(c.repeated))
		before := heap()
		e := play(80, 5, c.start)
		for range c.megabytes << 4 {
			_, _ = e.Write(chunk)
		}
		if grown := heap() - before; grown > int64(c.limit)<<20 {
			t.Errorf("%s: holds %d kB", c.name, grown>>10)
		}
		fmt.Fprint(e, "\x18\x1bcalive")
		if got := e.Snapshot().Row(0); got != "alive" {
			t.Errorf("after %s: %q", c.name, got)
		}
	}
}

func BenchmarkEmulator(b *testing.B) {
	streams := recordings(b)
	for _, s := range [][2]string{
		{"ascii", "The quick brown fox jumps over the lazy dog, again and again, all day long.\r\n"},
		{"colour", strings.Repeat("\x1b[1;31mquick \x1b[38;2;10;200;30mbrown\x1b[m fox ", 5) + "\r\n"},
		{"cjk", "素早い茶色の狐がのろまな犬を飛び越える。それを一日じゅう何度も繰り返す。\r\n"},
		{"emoji", "done 👍🏽 and ❤️ with e\u0301 in a line of some ordinary length\r\n"},
	} {
		streams = append(streams, stream{s[0], 120, 40, bytes.Repeat([]byte(s[1]), 1000)})
	}
	for _, s := range streams {
		b.Run(s.Name, func(b *testing.B) {
			e := play(s.Cols, s.Rows, "")
			b.SetBytes(int64(len(s.Output)))
			for b.Loop() {
				_, _ = e.Write(s.Output)
				e.Snapshot()
			}
		})
	}
}
