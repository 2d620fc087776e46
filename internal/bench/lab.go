package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// patience is how long any one wait may take.
const patience = 2 * time.Minute

// lab is to a benchmark what testing.T is to a test: it ends the benchmark on an
// error and undoes what it set up. Use it from the benchmark's goroutine only.
type lab struct {
	*run
	cleanups []func()
}

// run is what the benchmarks of one run share.
type run struct {
	ctx    context.Context // ends on an interrupt
	root   *lab
	built  string
	misses int
}

// failure is the panic by which check leaves a benchmark.
type failure struct{ error }

func newLab(ctx context.Context) *lab {
	l := &lab{run: &run{ctx: ctx}}
	l.root = l
	return l
}

// check ends the benchmark if err is not nil.
func (l *lab) check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// cleanup has f called when the lab closes, last added first.
func (l *lab) cleanup(f func()) {
	l.cleanups = append(l.cleanups, f)
}

func (l *lab) close() {
	for _, f := range slices.Backward(l.cleanups) {
		f()
	}
}

// try runs f in a lab of its own, which is closed when f returns.
func (l *lab) try(f func(*lab)) (err error) {
	inner := &lab{run: l.run}
	defer inner.close()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	f(inner)
	return nil
}

// tempDir returns a folder that is removed when the lab closes.
func (l *lab) tempDir() string {
	dir, err := os.MkdirTemp("", "pullcept-bench-")
	l.check(err)
	l.cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// binary returns the path of pullcept, which is built once, as for a release.
func (l *lab) binary() string {
	if *binaryFlag != "" {
		path, err := filepath.Abs(*binaryFlag)
		l.check(err)
		return path
	}
	if l.built == "" {
		path := filepath.Join(l.root.tempDir(), "pullcept")
		build := exec.CommandContext(l.ctx, "go", "build", "-o", path, "pullcept")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		l.output(build)
		l.built = path
	}
	return l.built
}

// output runs cmd and returns what it printed, trimmed.
func (l *lab) output(cmd *exec.Cmd) string {
	var messages strings.Builder
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		l.check(fmt.Errorf("%s: %w: %s", cmd, err, messages.String()))
	}
	return strings.TrimSpace(string(out))
}

func (l *lab) sleep(d time.Duration) {
	time.Sleep(d)
	l.check(l.ctx.Err())
}

// wait returns once ok does. It is for setting up, never for timing.
func (l *lab) wait(what string, ok func() bool) {
	for deadline := time.Now().Add(patience); !ok(); l.sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.check(fmt.Errorf("waited %v for %s", patience, what))
		}
	}
}
