package codex

import (
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestOptionsGoWhereTheyBelong(t *testing.T) {
	for _, c := range []struct {
		args                 string
		hooked               bool
		server, fresh, again string
		permits              bool
	}{
		{args: "-m big --search", fresh: "-m big --search", again: "-m big --search"},
		{args: "-c a=1 --enable=x", server: "-c a=1 --enable=x", fresh: "-c a=1 --enable=x", again: "-c a=1 --enable=x"},
		{args: "-sread-only", server: "-c sandbox_mode=read-only", fresh: "-sread-only", permits: true},
		{args: "--ask-for-approval=never", server: "-c approval_policy=never", fresh: "--ask-for-approval=never", permits: true},
		{args: "-c approval_policy=never", server: "-c approval_policy=never", permits: true},
		{args: "--add-dir lib", permits: true},
		{args: "-i a.png hello", fresh: "-i a.png hello"},
		{args: "-m big -- --oss", fresh: "-m big -- --oss", again: "-m big"},
		{args: "--oss -s read-only --new x hello", hooked: true, fresh: "--oss -s read-only --new x hello", again: "--oss -s read-only --new x"},
	} {
		o, err := readOptions(strings.Fields(c.args), c.hooked)
		got := []string{strings.Join(o.server, " "), strings.Join(o.forTUI(false), " "), strings.Join(o.forTUI(true), " ")}
		if want := []string{c.server, c.fresh, c.again}; err != nil || !slices.Equal(got, want) || o.setsPermissions != c.permits {
			t.Errorf("%s: got %q, permits %t, %v; want %q, %t", c.args, got, o.setsPermissions, err, want, c.permits)
		}
	}
}

func TestAnOptionWithNoPlaceIsRefusedByName(t *testing.T) {
	for _, args := range []string{"--oss", "--worktree", "--unheard-of", "--remote=ws://x", "resume", "-m"} {
		name, _, _ := strings.Cut(args, "=")
		if _, err := readOptions([]string{args}, false); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", args, err)
		}
	}
}

func FuzzNoOptionIsDropped(f *testing.F) {
	f.Add("-m big -c a=1 --add-dir=x -sread-only hello -- -x", false)
	f.Add("--new x -", true)
	f.Fuzz(func(t *testing.T, line string, hooked bool) {
		args := strings.Fields(line)
		o, err := readOptions(args, hooked)
		if err != nil || len(o.folders) > 0 {
			return
		}
		placed := slices.Concat(o.server, o.forTUI(false))
		for _, arg := range args {
			if !slices.Contains(placed, arg) {
				t.Errorf("%q went nowhere", arg)
			}
		}
	})
}

func TestQuoteIsTOML(t *testing.T) {
	const path = `'C:\Program Files (x86)\山田 "&<>\pullcept.exe' hook`
	var read struct{ V string }
	if err := toml.Unmarshal([]byte("V = "+quote(path)), &read); err != nil || read.V != path {
		t.Errorf("read back %q, %v", read.V, err)
	}
}
