package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Home is one user's machine: a pullcept home folder, an empty environment and
// a folder to work in. When the test ends its host is stopped, and the test
// fails if any process outlives that.
type Home struct {
	// Root holds all the folders of the test.
	Root string
	// Dir is PULLCEPT_HOME. Like a new user's, it does not exist at first.
	Dir string
	// Work is the folder that commands and seats run in.
	Work string
	// Topic is the id of the topic that Start made.
	Topic string

	t testing.TB

	mu  sync.Mutex
	env []string
	// seen are the host's processes at the times when they were to end.
	seen map[int]process
	// reports describe the test's parts if it fails; closers end them.
	reports []func() string
	closers []func()
}

// NewHome returns a machine on which pullcept has never run.
func NewHome(t testing.TB) *Home {
	t.Helper()
	env, err := system()
	check(t, err)
	root, err := os.MkdirTemp(runDir, "")
	check(t, err)
	h := &Home{Root: root, Dir: filepath.Join(root, "pullcept"), Work: filepath.Join(root, "work"), t: t, seen: map[int]process{}}
	user := filepath.Join(root, "user")
	check(t, os.Mkdir(user, 0o700))
	check(t, os.Mkdir(h.Work, 0o700))
	h.env = slices.Clone(env)
	h.Setenv("PULLCEPT_HOME", h.Dir)
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		h.Setenv(name, user)
	}
	h.Setenv("PATH", filepath.Dir(Binary(t))+string(os.PathListSeparator)+h.Getenv("PATH"))
	h.Setenv("TERM", "xterm-256color")
	h.Setenv("LANG", "C.UTF-8")
	h.Setenv("PULLCEPT_KEYRING", "off")
	h.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+filepath.Join(root, "race"))
	t.Cleanup(h.close)
	return h
}

// Start returns a home with a running host and one topic.
func Start(t testing.TB) *Home {
	t.Helper()
	h := NewHome(t)
	h.Topic = strings.TrimSpace(h.Run("topic", "new", "test"))
	return h
}

// Env returns the whole environment of what the test starts.
func (h *Home) Env() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.env)
}

// Getenv returns one variable of Env.
func (h *Home) Getenv(name string) string { return lookup(h.Env(), name) }

// Setenv sets a variable for all that the test starts from now on. An empty
// value removes it.
func (h *Home) Setenv(name, value string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.env = slices.DeleteFunc(h.env, func(v string) bool { return strings.HasPrefix(v, name+"=") })
	if value != "" {
		h.env = append(h.env, name+"="+value)
	}
}

func lookup(env []string, name string) string {
	for _, v := range env {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

// Settings writes config.toml.
func (h *Home) Settings(toml string) {
	h.t.Helper()
	h.WriteFile(filepath.Join(h.Dir, "config.toml"), toml)
}

// EditAccount adds lines to an account in accounts.toml, as an editor would.
func (h *Home) EditAccount(name, lines string) {
	h.t.Helper()
	path := filepath.Join(h.Dir, "accounts.toml")
	text, err := os.ReadFile(path)
	check(h.t, err)
	at := regexp.MustCompile(`(?m)^name = ['"]` + regexp.QuoteMeta(name) + `['"]\n`).FindIndex(text)
	if at == nil {
		h.t.Fatalf("no account is named %s in\n%s", name, text)
	}
	check(h.t, os.Rename(h.WriteFile(path+".new", string(text[:at[1]])+lines+"\n"+string(text[at[1]:])), path))
}

// WriteFile writes a file and any missing folders, and returns its full path. A
// relative path starts at Work.
func (h *Home) WriteFile(path, text string) string {
	h.t.Helper()
	path = h.path(path)
	check(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(h.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Exists reports whether a file does. A relative path starts at Work.
func (h *Home) Exists(path string) bool {
	_, err := os.Stat(h.path(path))
	return err == nil
}

func (h *Home) path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(h.Work, path)
}

// HostLog returns what the host has logged so far.
func (h *Home) HostLog() string {
	data, _ := os.ReadFile(filepath.Join(h.Dir, "host.log"))
	return string(data)
}

// KillHost ends the host as a crash would, and returns when it is gone. The next
// command starts a new one.
func (h *Home) KillHost() {
	h.t.Helper()
	pid := h.Status().PID
	if pid == 0 {
		h.t.Fatal("there is no host to kill")
	}
	h.remember(pid)
	Kill(h.t, pid)
}

func (h *Home) remember(pid int) {
	tree := family(h.t, pid)
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.Copy(h.seen, tree)
}

// track has a part of the test described on failure, and ended with the test.
func (h *Home) track(report func() string, closer func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reports, h.closers = append(h.reports, report), append(h.closers, closer)
}

func (h *Home) close() {
	if h.t.Failed() {
		h.describe()
	}
	if status, err := h.status(); err == nil && status.PID != 0 {
		h.remember(status.PID)
	}
	if r := h.Try("stop"); r.Code != 0 {
		h.t.Logf("at the end of the test: %v", r)
	}
	for _, closer := range slices.Backward(h.closers) {
		closer()
	}
	expectGone(h.t, h.seen)
	races, _ := filepath.Glob(filepath.Join(h.Root, "race.*"))
	for _, path := range races {
		report, _ := os.ReadFile(path)
		h.t.Errorf("%s", report)
	}
	_ = os.RemoveAll(h.Root)
}

func (h *Home) describe() {
	for _, report := range h.reports {
		h.t.Log(report())
	}
	if status, err := h.status(); err == nil && status.Running {
		h.t.Logf("seats: %+v\nposts:\n%s", status.Seats, tail(h.Try("log", "--tail", "20").Stdout, 40))
	}
	h.t.Logf("host.log:\n%s", tail(h.HostLog(), 40))
}

// tail returns the last n lines of text that come before its trailing blanks.
func tail(text string, n int) string {
	lines := strings.Split(strings.TrimRight(text, "\n "), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
