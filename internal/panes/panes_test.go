package panes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/vterm"
)

// longLine has a space on each side of some fold, at any width.
var longLine = strings.Repeat("a ", 60) + "日本語"

// TestMain lets the test binary play the program in a pane.
func TestMain(m *testing.M) {
	switch os.Getenv("PANE_TEST") {
	case "fail":
		for i := range 100 {
			fmt.Println("line", i)
		}
		fmt.Println(longLine)
		os.Exit(3)
	case "pwd":
		fmt.Println(filepath.Base(os.Getenv("PWD")))
		os.Exit(0)
	case "hang":
		time.Sleep(time.Hour)
	}
	os.Exit(m.Run())
}

func open(t *testing.T, list *List, play string) *Pane {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pane, err := list.Open(Options{Options: vterm.Options{Command: vterm.Command{
		Path: self, Dir: filepath.Dir(self), Env: append(os.Environ(), "PANE_TEST="+play), Cols: 40, Rows: 10,
	}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pane.Remove)
	return pane
}

func TestWaitAndTailGiveACommandsOutcome(t *testing.T) {
	list := new(List)
	pane := open(t, list, "fail")
	if code, err := pane.Wait(t.Context()); code != 3 || err != nil {
		t.Errorf("got code %d and %v", code, err)
	}
	if got := pane.Tail(2); got != "line 99\n"+longLine && runtime.GOOS != "windows" {
		t.Errorf("the last lines are %q", got)
	}
	if got := pane.Tail(1000); !strings.HasPrefix(got, "line 0\nline 1\n") {
		t.Errorf("all lines start with %.40q", got)
	}
	if len(list.All()) != 1 {
		t.Error("the pane did not stay")
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	hanging := open(t, list, "hang")
	if _, err := hanging.Wait(ctx); !errors.Is(err, context.Canceled) || hanging.Running() {
		t.Errorf("a cancelled wait gave %v", err)
	}
}

func TestPWDNamesThePanesOwnFolder(t *testing.T) {
	pane := open(t, new(List), "pwd")
	<-pane.Done()
	if got, want := pane.Tail(1), filepath.Base(pane.Dir); got != want {
		t.Errorf("PWD ends in %q, not %q", got, want)
	}
}

func TestThePaneHasTheSizeOfTheStrongestClaim(t *testing.T) {
	pane := open(t, new(List), "hang")
	aki, akiElsewhere, mio, watcher := &Viewer{Account: "aki"}, &Viewer{Account: "aki"}, &Viewer{Account: "mio"}, &Viewer{ReadOnly: true}
	for i, step := range []struct {
		do   func()
		cols int
	}{
		{func() { watcher.Fit(pane, 10, 10, Typed) }, 40},
		{func() { aki.Fit(pane, 50, 10, Shows) }, 50},
		{func() { mio.Fit(pane, 60, 10, Shows) }, 50},
		{func() { mio.Fit(pane, 60, 10, Arrived) }, 60},
		{func() { aki.Fit(pane, 50, 10, Typed) }, 50},
		{func() { mio.Fit(pane, 60, 10, Used) }, 50},
		{func() { akiElsewhere.Fit(pane, 70, 10, Used) }, 70},
		{func() { akiElsewhere.Drop(pane); mio.Fit(pane, 60, 10, Shows) }, 60},
		{func() { mio.Drop(pane) }, 60},
		{func() { aki.Drop(pane) }, 40},
	} {
		step.do()
		if cols, _ := pane.Terminal().Size(); cols != step.cols {
			t.Fatalf("after step %d the pane has %d columns, want %d", i, cols, step.cols)
		}
	}
}

// recorder is a program that runs for ever and keeps its input.
type recorder struct {
	Program
	input strings.Builder
}

func (r *recorder) Write(p []byte) (int, error) { return r.input.Write(p) }
func (r *recorder) Done() <-chan struct{}       { return nil }

func TestHeldKeysFollowInOrderAndNeverAnswerADialog(t *testing.T) {
	program := &recorder{}
	pane := &Pane{Program: program}
	for _, step := range []struct {
		mode      GateMode
		key, want string
	}{{Closed, "a", ""}, {Dialog, "y", "y"}, {Closed, "b", "y"}, {MaybeDialog, "n", "yn"}, {Open, "c", "ynabc"}} {
		pane.SetGate(func(lastKey time.Time) GateMode {
			if counted := !lastKey.IsZero(); counted != (step.mode == Open) {
				t.Errorf("before %q, the last key was at %v", step.key, lastKey)
			}
			return step.mode
		})
		if err := pane.Type("Aki", []byte(step.key)); err != nil || program.input.String() != step.want {
			t.Fatalf("after %q the program has %q, want %q (%v)", step.key, program.input.String(), step.want, err)
		}
	}
	pane.SetGate(func(time.Time) GateMode { return Closed })
	if pane.Type("Aki", make([]byte, maxHeldKeys+1)) == nil {
		t.Error("a paste past the limit was held")
	}
}

func TestEnvironDescribesOurTerminalAlone(t *testing.T) {
	got := Environ([]string{"TMUX=1", "TERM=screen", "wt_session=1", "PULLCEPT_TOKEN=x", "CLAUDECODE=1", "EDITOR=vi"}, "CLAUDECODE")
	if want := []string{"EDITOR=vi", "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=pullcept"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
