//go:build unix

package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/tools"
	"pullcept/room"
)

// graphemes has, for each script, those on whose width terminals disagree.
var graphemes = strings.Fields("a Z 7 é e\u0301 a\u0308\u0323 ệ ß й ω ｽ ﾊﾟ ﾄﾞ ｰ 語 か\u3099 ぱ 𠮷 葛\U000E0100 한 \u1112\u1161\u11ab " +
	"कि क्षि स्ते हिं কো க் கொ ಕೀ ന്ത ශ්\u200dරී น้ำ ที่ ກຳ ខ្មែ မြ བོ ع لَ שָׁ ሰ ა " +
	"👍 👍🏽 ❤️ ☺ ✓ ★ 🇯🇵 👩\u200d💻 1️⃣ ① → ½")

// onXterm is a script that prints the rows of xterm.js after each of the offsets that it is given.
const onXterm = `
const { Terminal } = require('@xterm/headless');
const bytes = require('fs').readFileSync(0), term = new Terminal({ cols: 100, rows: 50, allowProposedApi: true, logLevel: 'off' });
(async () => {
  let from = 0;
  for (const to of process.argv.slice(1).map(Number)) {
    await new Promise(done => term.write(bytes.subarray(from, to), done));
    from = to;
    for (let y = 0; y < term.rows; y++) console.log(term.buffer.active.getLine(y).translateToString());
    console.log('\f');
  }
})();`

// ink drops what no terminal draws.
var ink = strings.NewReplacer(" ", "", "\u200d", "", "\ufe0f", "")

func TestEveryGraphemeReachesTmuxAndXterm(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.StandIn("Ada", "") // so that no guide is seated
	socket, recording := filepath.Join(h.Root, "tmux"), filepath.Join(h.Root, "recording")
	tmux := func(args ...string) string {
		t.Helper()
		cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", socket}, args...)...)
		cmd.Env, cmd.Dir = append(h.Env(), "LC_ALL=", "LC_CTYPE=C.UTF-8"), h.Work
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("tmux %q: %v: %s", args, err, out)
		}
		return string(out)
	}
	tmux("new", "-d", "-x", "100", "-y", "50", "read go; exec "+e2e.Binary(t), ";", "pipe-pane", "cat >"+recording, ";", "send-keys", "Enter")
	t.Cleanup(func() { tmux("kill-server") })

	var wanted [][]string
	var offsets []string
	expect := func(marker string, lines []string) {
		t.Helper()
		var screen string
		defer func() {
			if t.Failed() {
				t.Logf("tmux lacks %q:\n%s", missing(screen, lines), screen)
			}
		}()
		e2e.Wait(t, "the text in tmux", func() bool {
			screen = tmux("capture-pane", "-p")
			return strings.Contains(screen, marker) && missing(screen, lines) == nil
		})
		// A key that is typed now is drawn after all that the screen shows.
		mark := string(rune('Ａ' + len(wanted)))
		tmux("send-keys", "-l", mark)
		e2e.Wait(t, "the recording", func() bool {
			raw, _ := os.ReadFile(recording)
			at := strings.Index(string(raw), mark)
			if at >= 0 {
				wanted, offsets = append(wanted, lines), append(offsets, fmt.Sprint(at))
			}
			return at >= 0
		})
		tmux("send-keys", "BSpace")
	}
	expect(emptyComposer, nil)
	random := rand.New(rand.NewPCG(1, 1))
	for range 6 {
		lines := make([]string, 8)
		for i := range lines {
			for range 12 {
				lines[i] += graphemes[random.IntN(len(graphemes))]
			}
		}
		tmux("set-buffer", strings.Join(lines, "\n"), ";", "paste-buffer", "-p")
		expect("", lines)
		tmux("send-keys", "Enter")
		expect(emptyComposer, lines)
	}

	paths, err := tools.Install()
	if err != nil {
		t.Fatal(err)
	}
	raw, _ := os.ReadFile(recording)
	node := exec.Command(paths.Node, append([]string{"-e", onXterm}, offsets...)...)
	node.Env, node.Stdin = []string{"NODE_PATH=" + paths.Modules}, strings.NewReader(string(raw))
	out, err := node.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for i, screen := range strings.Split(string(out), "\f")[:len(wanted)] {
		if lost := missing(screen, wanted[i]); lost != nil {
			t.Errorf("xterm.js lacks %q:\n%s", lost, screen)
		}
	}
}

func missing(screen string, lines []string) (lost []string) {
	for _, line := range lines {
		if !strings.Contains(ink.Replace(screen), ink.Replace(line)) {
			lost = append(lost, line)
		}
	}
	return lost
}

// How soon the echo comes is for the benchmark named "code" to say.
func TestKeysAreEchoedWhilePostsAreDrawn(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.StandIn("Ada", "")
	h.Say("first")
	screen := h.Attach(100, 500)
	screen.Expect("first", emptyComposer)
	units := []string{"*a **b ", "[a](", "> - ", "|a", "`a``", "\u0301", "語", "\n", "    x := 1\n", "```\n"}
	random := rand.New(rand.NewPCG(2, 2))
	var posts []string
	for size := room.MaxContent - 100; size > 1000; size /= 4 {
		unit := units[random.IntN(len(units))] + units[random.IntN(len(units))]
		posts = append(posts, strings.Repeat(unit, size/len(unit)))
	}
	var slow strings.Builder // each block keeps its lexer busy for a quarter of a second
	for i := range 90 {
		fmt.Fprintf(&slow, "```json\n\"%s%d\n```\n", strings.Repeat(`\`, 40), i)
	}
	posts = append(posts, slow.String())
	typed := ""
	for i, post := range posts {
		marker := fmt.Sprintf("post%d", i)
		h.Say(marker + "\n" + post)
		screen.Expect(marker)
		typed += string(rune('あ' + i))
		screen.Type(string(rune('あ' + i)))
		screen.Expect(typed)
	}
}
