//go:build unix

package vterm_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/e2e/tools"
)

var seeds = flag.Uint64("seeds", 400, "how many random streams to compare with tmux")

// picture is a screen in a form that all three terminals can give.
type picture struct {
	Rows [][]glyph
	X, Y int
}

type glyph struct{ Text, Style string }

const plainStyle = "//" // foreground/background/attributes

var onlyBackground = regexp.MustCompile(`^/.*/$`)

// lines returns a string for each row, with a note where the style changes,
// and one for the cursor. Spaces at the end of a row are left out even if they
// have a background, since tmux does not print erased cells there.
func (p picture) lines() []string {
	var lines []string
	for _, row := range p.Rows {
		for len(row) > 0 && row[len(row)-1].Text == " " && onlyBackground.MatchString(row[len(row)-1].Style) {
			row = row[:len(row)-1]
		}
		line, style := "", plainStyle
		for _, g := range row {
			if g.Style != style {
				line, style = line+"‹"+g.Style+"›", g.Style
			}
			line += g.Text
		}
		lines = append(lines, line)
	}
	return append(lines, fmt.Sprintf("cursor %d,%d", p.X, p.Y))
}

func describeColor(c color.Color) string {
	switch c := c.(type) {
	case nil:
		return ""
	case ansi.BasicColor, ansi.IndexedColor:
		return fmt.Sprintf("%d", c)
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

func describe(s uv.Style) string {
	flags := ""
	for i, attr := range []uint8{uv.AttrBold, uv.AttrFaint, uv.AttrItalic, uv.AttrBlink, uv.AttrReverse, uv.AttrConceal, uv.AttrStrikethrough} {
		if s.Attrs&attr != 0 {
			flags += "bfikrcs"[i : i+1]
		}
	}
	if s.Underline != uv.UnderlineNone {
		flags += "u"
	}
	return describeColor(s.Fg) + "/" + describeColor(s.Bg) + "/" + flags
}

func onVterm(s stream) picture {
	screen := play(s.Cols, s.Rows, string(s.Output)+"\x1b[?2026l").Snapshot()
	p := picture{Rows: make([][]glyph, s.Rows), X: screen.Cursor.X, Y: screen.Cursor.Y}
	for y, line := range screen.Lines {
		for _, c := range line.Cells() {
			p.Rows[y] = append(p.Rows[y], glyph{c.Content, describe(c.Style)})
		}
		p.Rows[y] = slices.DeleteFunc(p.Rows[y], func(g glyph) bool { return g.Text == "" })
	}
	return p
}

func onXterm(t *testing.T, streams []stream) []picture {
	t.Helper()
	paths, err := tools.Install()
	if err != nil {
		t.Fatal(err)
	}
	input, _ := json.Marshal(append([]stream{}, streams...))
	node := exec.Command(paths.Node, filepath.Join("testdata", "referee.js"))
	node.Env, node.Stdin, node.Stderr = []string{"NODE_PATH=" + paths.Modules}, bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	var pictures []picture
	if err != nil || json.Unmarshal(output, &pictures) != nil {
		t.Fatalf("xterm.js: %v: %.200s", err, output)
	}
	return pictures
}

// tmux is a private tmux server.
type tmux struct {
	t   *testing.T
	dir string
}

func startTmux(t *testing.T) tmux {
	t.Helper()
	dir, err := os.MkdirTemp("", "tmux") // t.TempDir can be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	m := tmux{t, dir}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	m.run("start-server", ";", "set", "-g", "exit-empty", "off", ";", "set", "-g", "status", "off")
	t.Cleanup(func() { m.run("kill-server") })
	return m
}

func (m tmux) run(args ...string) string {
	m.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(m.dir, "socket")}, args...)...)
	cmd.Env, cmd.Dir = []string{"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "HOME=" + m.dir}, m.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("tmux %v: %v: %s", args, err, output)
	}
	return string(output)
}

// play shows each stream in a session of its own, and reads the screens when
// the title that follows each stream has arrived.
func (m tmux) play(streams []stream) []picture {
	m.t.Helper()
	const atOnce, end = 40, "<end of screen>\n"
	var pictures []picture
	for batch := range slices.Chunk(streams, atOnce) {
		var start, capture []string
		for i, s := range batch {
			name := "s" + strconv.Itoa(i)
			if err := os.WriteFile(filepath.Join(m.dir, name), slices.Concat(s.Output, []byte("\x1b]2;played\a")), 0o600); err != nil {
				m.t.Fatal(err)
			}
			start = append(start, "new-session", "-d", "-s", name, "-x", strconv.Itoa(s.Cols), "-y", strconv.Itoa(s.Rows),
				"sh", "-c", "stty raw -echo; cat "+name+"; exec sleep 600", ";")
			pane := "=" + name + ":"
			capture = append(capture, "display", "-p", "-t", pane, "#{cursor_x} #{cursor_y}", ";",
				"capture-pane", "-p", "-e", "-N", "-t", pane, ";", "display", "-p", strings.TrimSpace(end), ";", "kill-session", "-t", pane, ";")
		}
		m.run(start...)
		for deadline := time.Now().Add(time.Minute); strings.Count(m.run("list-panes", "-a", "-F", "#{pane_title}"), "played") < len(batch); {
			if time.Now().After(deadline) {
				m.t.Fatal("tmux did not play the streams")
			}
			time.Sleep(20 * time.Millisecond)
		}
		for i, text := range strings.Split(m.run(capture...), end)[:len(batch)] {
			pictures = append(pictures, readCapture(text, batch[i].Cols))
		}
	}
	return pictures
}

// readCapture reads a line with the cursor, then the rows. It uses none of the
// code under test.
func readCapture(text string, cols int) (p picture) {
	cursor, text, _ := strings.Cut(text, "\n")
	_, _ = fmt.Sscan(cursor, &p.X, &p.Y)
	p.X = min(p.X, cols-1)
	var (
		pen uv.Style
		row []glyph
	)
	for parser := ansi.NewParser(); text != ""; {
		piece, _, n, _ := ansi.DecodeSequence(text, 0, parser)
		switch text = text[n:]; {
		case piece == "\n":
			p.Rows, row = append(p.Rows, row), nil
		case ansi.HasCsiPrefix(piece):
			uv.ReadStyle(parser.Params(), &pen)
		case piece[0] >= ' ':
			row = append(row, glyph{piece, describe(pen)})
		}
	}
	return p
}

// compare checks each stream's screen against tmux's and, if they differ,
// against that of xterm.js. It returns how many match neither as a whole. In
// those, a row on which tmux and xterm.js agree must still be the same here.
func compare(t *testing.T, streams []stream) (undecided int) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts tmux and Node.js")
	}
	var disputed []stream
	var inTmux []picture
	for i, p := range startTmux(t).play(streams) {
		if !slices.Equal(onVterm(streams[i]).lines(), p.lines()) {
			disputed, inTmux = append(disputed, streams[i]), append(inTmux, p)
		}
	}
	for i, p := range onXterm(t, disputed) {
		s := disputed[i]
		ours, theirs, referee := onVterm(s).lines(), inTmux[i].lines(), p.lines()
		if slices.Equal(ours, referee) {
			continue
		}
		undecided++
		for y := range ours {
			report := t.Logf
			if theirs[y] == referee[y] {
				report = t.Errorf
			}
			if ours[y] != theirs[y] {
				report("%s, row %d:\nvterm %q\ntmux  %q\nxterm %q", s.Name, y, ours[y], theirs[y], referee[y])
			}
		}
	}
	t.Logf("of %d screens, %d are tmux's and %d more are xterm.js's", len(streams), len(streams)-len(disputed), len(disputed)-undecided)
	return undecided
}

func TestRecordingsLookAsInTmux(t *testing.T) {
	t.Parallel()
	const stops = 20
	var streams []stream
	for _, whole := range recordings(t) {
		for stop := 1; stop <= stops; stop++ {
			s, end := whole, len(whole.Output)*stop/stops
			// Stop before a control sequence, so as not to be within one.
			if next := bytes.Index(s.Output[end:], []byte("\x1b[")); next >= 0 {
				s.Output = s.Output[:end+next]
			}
			s.Name = fmt.Sprintf("%s up to byte %d", s.Name, len(s.Output))
			streams = append(streams, s)
		}
	}
	if n := compare(t, streams); n > 0 {
		t.Errorf("%d screens are like neither", n)
	}
}

func TestRandomStreamsLookAsInTmux(t *testing.T) {
	t.Parallel()
	var streams []stream
	for seed := range *seeds {
		streams = append(streams, randomStream(seed))
	}
	// tmux 3.3 leaves half of a wide character behind an erase, and overwrites a
	// cell when it wraps in insert mode. A stream that meets such a flaw, and also
	// one of the many points on which xterm.js differs from tmux, has no judge.
	if n := compare(t, streams); n > len(streams)*3/100 {
		t.Errorf("%d screens are like neither", n)
	}
}
