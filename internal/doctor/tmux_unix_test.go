//go:build unix

package doctor

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func TestFollowingTheAdviceOnTmuxClearsIt(t *testing.T) {
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket, conf := filepath.Join(dir, "s"), filepath.Join(dir, "conf")
	o := healthy(t, "PATH="+os.Getenv("PATH"), "TMUX="+socket+",0,0")
	tmux := func(args ...string) {
		t.Helper()
		cmd := exec.Command("tmux", append([]string{"-S", socket, "-f", conf}, args...)...)
		cmd.Env = healthy(t, "PATH="+os.Getenv("PATH")).Env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", cmd, err, out)
		}
	}
	expect(t, o, true, "tmux cannot be asked")

	write(t, conf, "set -s escape-time 500\nset -g prefix C-q\n")
	tmux("new-session", "-d", "cat")
	t.Cleanup(func() { tmux("kill-server") })
	report := expect(t, o, true, "500 ms", "Shift+Enter", "clipboard", "focus-events", "takes ctrl+q")

	var advice string
	for _, m := range regexp.MustCompile(`tmux.conf: (.*\n)`).FindAllStringSubmatch(report, -1) {
		advice += m[1]
	}
	write(t, conf, advice)
	tmux("source-file", conf)
	write(t, o.Home.Settings(), "[keys]\nprefix = 'ctrl+t'\n")
	expect(t, o, true, "is set up well")
}
