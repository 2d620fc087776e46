package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// Result is how a command ended.
type Result struct {
	Args           []string
	Stdout, Stderr string
	// Code is the exit code, or -1 for a command that had to be killed.
	Code int
}

func (r Result) String() string {
	return fmt.Sprintf("pullcept %.200q exited %d\nstdout: %s\nstderr: %s", r.Args, r.Code, tail(r.Stdout, 40), tail(r.Stderr, 40))
}

// Run runs a pullcept command that must succeed, and returns its output.
func (h *Home) Run(args ...string) string {
	h.t.Helper()
	r := h.Try(args...)
	if r.Code != 0 {
		h.t.Fatal(r)
	}
	return r.Stdout
}

// Try runs a pullcept command that may fail. Any goroutine may call it.
func (h *Home) Try(args ...string) Result { return h.Pipe("", args...) }

// Pipe is Try with standard input.
func (h *Home) Pipe(stdin string, args ...string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	return h.launch(ctx, stdin, args).Wait()
}

// JSON runs a command that must succeed, and decodes its output into v.
func (h *Home) JSON(v any, args ...string) {
	h.t.Helper()
	out := h.Run(args...)
	if err := json.Unmarshal([]byte(out), v); err != nil {
		h.t.Fatalf("pullcept %q: %v in\n%s", args, err, out)
	}
}

// Command prepares any program to run in Work with the test's environment. It
// is killed if it still runs when the test ends.
func (h *Home) Command(path string, args ...string) *exec.Cmd {
	return h.command(h.t.Context(), path, args)
}

func (h *Home) command(ctx context.Context, path string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = h.Work, h.Env(), 10*time.Second
	return cmd
}

// Job is a pullcept command that runs while the test goes on.
type Job struct {
	// PID is its process id.
	PID int

	home           *Home
	args           []string
	stdout, stderr syncBuffer
	done           chan struct{}
	code           int
}

// Background starts a pullcept command, such as "serve" or "log --follow".
func (h *Home) Background(args ...string) *Job {
	ctx, cancel := context.WithCancel(context.Background())
	j := h.launch(ctx, "", args)
	h.track(
		func() string {
			return fmt.Sprintf("pullcept %q printed:\n%s\n%s", args, tail(j.Stdout(), 40), tail(j.Stderr(), 40))
		},
		func() { cancel(); <-j.done },
	)
	return j
}

func (h *Home) launch(ctx context.Context, stdin string, args []string) *Job {
	j := &Job{home: h, args: args, done: make(chan struct{}), code: -1}
	cmd := h.command(ctx, Binary(h.t), args)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &j.stdout, &j.stderr
	if err := cmd.Start(); err != nil {
		_, _ = fmt.Fprint(&j.stderr, err)
		close(j.done)
		return j
	}
	j.PID = cmd.Process.Pid
	go func() {
		_ = cmd.Wait()
		j.code = cmd.ProcessState.ExitCode()
		close(j.done)
	}()
	return j
}

// Stdout returns what the job has printed so far.
func (j *Job) Stdout() string { return j.stdout.String() }

// Stderr returns the job's messages so far.
func (j *Job) Stderr() string { return j.stderr.String() }

// Expect waits for the job to print text, on either stream.
func (j *Job) Expect(text string) {
	j.home.t.Helper()
	Wait(j.home.t, fmt.Sprintf("%q from pullcept %q", text, j.args), func() bool { return strings.Contains(j.Stdout()+j.Stderr(), text) })
}

// Wait waits for the job to end.
func (j *Job) Wait() Result {
	r := Result{Args: j.args, Code: -1}
	select {
	case <-j.done:
		r.Code = j.code
	case <-time.After(Patience):
	}
	r.Stdout, r.Stderr = j.Stdout(), j.Stderr()
	return r
}

type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
