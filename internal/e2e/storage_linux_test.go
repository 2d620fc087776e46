package e2e_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"pullcept/internal/e2e"
)

// limitProcess sets a soft resource limit of a running process, and returns how to undo that.
func limitProcess(t *testing.T, pid, resource int, limit uint64) (lift func()) {
	t.Helper()
	var old unix.Rlimit
	set := func(to, from *unix.Rlimit) {
		if err := unix.Prlimit(pid, resource, to, from); err != nil {
			t.Fatal(err)
		}
	}
	set(nil, &old)
	set(&unix.Rlimit{Cur: limit, Max: old.Max}, nil)
	return func() { set(&old, nil) }
}

// A limit on the size of files stops a write half way, as a full disk does, and needs no mount.
func TestAFullDiskRefusesPostsAndLosesNone(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	bot := newProgram(h, "bot")
	lift := limitProcess(t, h.Status().PID, unix.RLIMIT_FSIZE, 50_000)

	var speakers sync.WaitGroup
	confirmed := make([]int, 4)
	for i := range confirmed {
		speakers.Go(func() {
			for ; ; confirmed[i]++ {
				_, err := bot.tool(t.Context(), "", "say_to_room", map[string]any{"content": fmt.Sprint(i, "-", confirmed[i])})
				if err != nil {
					if !strings.Contains(err.Error(), "free some disk space") {
						t.Error(err)
					}
					return
				}
			}
		})
	}
	speakers.Wait()
	long := strings.Repeat("x", 5000)
	if r := h.Try("say", "--id", "late", long); r.Code != 1 || !strings.Contains(r.Stderr, "not saved") {
		t.Fatal(r)
	}
	lift()
	h.Run("say", "--id", "late", long)
	h.KillHost()

	posts, logged := h.Log(), make([]int, len(confirmed))
	for _, post := range posts[:len(posts)-1] {
		i := int(post.Content[0] - '0')
		if post.Content != fmt.Sprint(i, "-", logged[i]) {
			t.Fatalf("%q is out of order", post.Content)
		}
		logged[i]++
	}
	if fmt.Sprint(logged) != fmt.Sprint(confirmed) || posts[len(posts)-1].ID != "late" || h.Exists(topicFile(h, "damaged")) {
		t.Fatalf("confirmed %v, logged %v", confirmed, logged)
	}
}

// unprivileged prepares a pullcept command that file permissions bind, even under root.
func unprivileged(t *testing.T, h *e2e.Home, args ...string) *exec.Cmd {
	if os.Getuid() != 0 {
		return h.Command(e2e.Binary(t), args...)
	}
	return h.Command("setpriv", append([]string{"--bounding-set=-dac_override", "--inh-caps=-dac_override", e2e.Binary(t)}, args...)...)
}

func setWritable(t *testing.T, dir string, writable bool) {
	t.Helper()
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		mode := info.Mode() &^ 0o200
		if writable {
			mode |= 0o200
		}
		return os.Chmod(path, mode)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReadOnlyHomeIsExplainedAndUnharmed(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Say("one")
	h.Run("stop")
	try := func(wantFailure string, args ...string) {
		t.Helper()
		out, err := unprivileged(t, h, args...).CombinedOutput()
		if (err != nil) != (wantFailure != "") || !bytes.Contains(out, []byte(wantFailure)) {
			t.Fatalf("pullcept %q: %v\n%s", args, err, out)
		}
	}

	setWritable(t, h.Dir, false)
	try("make it writable", "say", "refused")
	setWritable(t, h.Dir, true)

	topics := filepath.Join(h.Dir, "topics")
	setWritable(t, topics, false)
	try("make the folder writable", "say", "refused")
	try("permission denied", "topic", "new")
	expectWholeLog(t, h, "one")
	setWritable(t, topics, true)
	try("", "say", "two") // the same host
	expectWholeLog(t, h, "one", "two")
}

func TestAShutdownThatEndsTheSeatsFirstLosesNothing(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	lin, kai := h.StandIn("Lin", "lin> ").Start(), h.StandIn("Kai", "kai> ").Start()
	h.Say("before the shutdown")
	host, hungUp := h.Status().PID, lin.Status().PID

	kai.Exit(1)
	if err := syscall.Kill(hungUp, syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	lin.ExpectState("exited")
	kai.ExpectState("exited")
	if err := syscall.Kill(host, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	e2e.Wait(t, "the host to end", func() bool { return !e2e.Alive(t, host) })

	h.Attach(160, 40).Expect("before the shutdown", "Lin", "Kai")
	for _, seat := range []*e2e.StandIn{lin, kai} {
		seat.Start()
	}
	h.Say("after it")
	lin.ExpectReceived("after it")
	kai.ExpectReceived("after it")
}
