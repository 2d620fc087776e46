package far

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/vterm"
)

const (
	// greeting and the version are the first line that `pullcept far` prints.
	greeting = "pullcept far "
	// dialWait allows for WSL or a container that has to start first.
	dialWait = 45 * time.Second
	// promptWait is how long a line may stay unfinished before it is taken for a prompt.
	promptWait = 2 * time.Second
	// maxOutput is how much of a command's own output is kept for a message.
	maxOutput = 4 << 10
)

// signInError is a failed sign-in. Its back-off grows longer, since servers count failures.
type signInError struct{ error }

func (e signInError) Unwrap() error { return e.error }

// route says how to reach one keeper: the account's --via command, and the keeper's key.
type route struct {
	Via string   `json:"via"`
	Key string   `json:"key"`
	env []string // for the command
}

// dial runs the account's command, and returns the session with the keeper behind it.
func (r route) dial(ctx context.Context) (*yamux.Session, error) {
	words, err := config.SplitArgs(r.Via)
	if err != nil || len(words) == 0 {
		return nil, i18n.Errorf("%q is not a command; give one such as `ssh box` with --via", r.Via)
	}
	process, err := vterm.StartProcess(vterm.Command{
		Path: config.ExpandHome(words[0]), Args: append(words[1:], "pullcept", "far", r.Key),
		Env:       append(slices.Clone(r.env), "SSH_ASKPASS_REQUIRE=never"), // a window must not open at every retry
		MayDetach: true,                                                     // as ssh's shared connection does
	})
	if err != nil {
		return nil, i18n.Errorf("`%s` cannot be run: %w; install it, or correct the account's --via", r.Via, err)
	}
	output := &outputTail{changed: make(chan struct{}, 1)}
	c := &commandConn{bufio.NewReader(io.TeeReader(process.Stdout, output)), process}
	if err := r.awaitGreeting(ctx, c, output); err != nil {
		_ = c.Close()
		return nil, err
	}
	output.close()
	session, err := yamux.Client(c, muxConfig())
	if err != nil {
		_ = c.Close()
	}
	return session, err
}

// commandConn is a command's input and output.
type commandConn struct {
	*bufio.Reader
	process *vterm.Process
}

func (c *commandConn) Write(p []byte) (int, error) { return c.process.Stdin.Write(p) }

func (c *commandConn) Close() error {
	c.process.Close()
	return nil
}

// awaitGreeting returns once pullcept has answered on the other machine, or with an error
// that says what stands in the way. A prompt counts as a failure, since nobody can answer it.
func (r route) awaitGreeting(ctx context.Context, c *commandConn, output *outputTail) error {
	stderrEnded, lines := make(chan none), make(chan string, 1)
	go func() {
		defer close(stderrEnded)
		_, _ = io.Copy(output, c.process.Stderr)
	}()
	var banner string // text before the greeting; read it only after receiving from lines
	go func() {
		defer close(lines)
		for read := 0; read < maxMessage; {
			line, err := c.ReadSlice('\n')
			before, release, found := strings.Cut(string(line), greeting)
			banner, read = cmp.Or(banner, strings.TrimSpace(before)), read+len(line)
			if found && err == nil {
				lines <- release
				return
			}
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return
			}
		}
	}()

	timeout := time.After(dialWait)
	var prompted <-chan time.Time // fires if the output ends in a prompt, and no more comes
	for {
		select {
		case release, greeted := <-lines:
			if greeted {
				return r.checkGreeting(release, banner)
			}
			select {
			case <-stderrEnded:
			case <-time.After(promptWait):
			}
			return r.explain(output.String())
		case <-output.changed:
			prompted = nil
			if endsInPrompt.MatchString(output.String()) {
				prompted = time.After(promptWait)
			}
		case <-prompted:
			return r.explain(output.String())
		case <-timeout:
			return i18n.Errorf("`%s` did not answer within %s; check that `%s pullcept --version` prints a version and asks nothing", r.Via, dialWait, r.Via)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r route) checkGreeting(release, banner string) error {
	switch {
	case strings.HasSuffix(release, "\r\n"):
		return i18n.Errorf("`%s` puts a terminal in the way; take -t out of the account's --via, or give ssh -T", r.Via)
	case banner != "":
		return i18n.Errorf("`%s` prints a login banner or other text before pullcept starts (%s); make the shell's start-up files there print only in an interactive shell", r.Via, excerpt(banner))
	case strings.TrimSpace(release) != version.String():
		return i18n.Errorf("`%s` reaches pullcept version %s, and this is version %s; install the same version on both machines", r.Via, excerpt(release), version.String())
	}
	return nil
}

// What ssh, shells, WSL and container runtimes say of each cause.
var (
	endsInPrompt   = regexp.MustCompile(`(?i)(password|passphrase|verification code|continue connecting)[^\n]*[:?] *$`)
	saysKeyChanged = regexp.MustCompile(`HOST IDENTIFICATION HAS CHANGED`)
	saysHostKey    = regexp.MustCompile(`(?i)host key verification failed|authenticity of host`)
	saysSignIn     = regexp.MustCompile(`(?i)password|passphrase|verification code|permission denied \(|too many authentication failures`)
	saysNotFound   = regexp.MustCompile(`(?i)pullcept.*(not found|not recognized|no such file|見つかりません)|(not found|unknown command):? pullcept`)
	saysUsage      = regexp.MustCompile("Run `pullcept.* --help`")
)

// explain returns why a command gave no greeting, judging by what it printed.
func (r route) explain(output string) error {
	switch {
	case saysKeyChanged.MatchString(output):
		return signInError{i18n.Errorf("the host key behind `%s` has changed; run `%s` in a terminal, and find out why before you accept the new one", r.Via, r.Via)}
	case saysHostKey.MatchString(output):
		return signInError{i18n.Errorf("the host key behind `%s` is unknown; run `%s` once in a terminal, check the key and accept it", r.Via, r.Via)}
	case saysNotFound.MatchString(output):
		return i18n.Errorf("`%s` finds no pullcept; install version %s there, in a folder such as /usr/local/bin that is on the PATH of a shell that is not interactive", r.Via, version.String())
	case saysUsage.MatchString(output):
		return i18n.Errorf("`%s` reaches an older version of pullcept; install version %s there", r.Via, version.String())
	case saysSignIn.MatchString(output):
		return signInError{i18n.Errorf("`%s` wants a password or was refused, and pullcept cannot type one; set up a key with `ssh-copy-id`, and load it with `ssh-add`", r.Via)}
	}
	output = strings.TrimSpace(output)
	lastLine := output[strings.LastIndexByte(output, '\n')+1:]
	return i18n.Errorf("`%s` ended before pullcept answered (%s); check that `%s pullcept --version` prints a version", r.Via, cmp.Or(excerpt(lastLine), "-"), r.Via)
}

// excerpt returns the start of another program's words, on one line.
func excerpt(text string) string {
	const most = 200
	runes := []rune(room.OneLine(text))
	return string(runes[:min(len(runes), most)])
}

// outputTail keeps the end of what a command has printed, until it is closed.
type outputTail struct {
	changed chan struct{}

	mu     sync.Mutex
	text   []byte
	closed bool
}

func (t *outputTail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed {
		t.text = append(t.text, p...)
		t.text = t.text[max(0, len(t.text)-maxOutput):]
		wake.Send(t.changed)
	}
	return len(p), nil
}

// String drops NULs, since wsl.exe writes its own messages in UTF-16.
func (t *outputTail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ReplaceAll(string(t.text), "\x00", "")
}

func (t *outputTail) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
}

// backoff is the wait between tries to connect.
type backoff struct{ last time.Duration }

const (
	firstWait, longestWait = 200 * time.Millisecond, 20 * time.Second
	signInWait             = 2 * time.Minute
)

// wait sleeps after a try that failed with err. It reports false if ctx has ended.
func (b *backoff) wait(ctx context.Context, err error) bool {
	limit := longestWait
	if errors.As(err, new(signInError)) {
		limit = signInWait
	}
	b.last = min(max(2*b.last, firstWait), limit)
	return wake.Sleep(ctx, b.last)
}
