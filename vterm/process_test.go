package vterm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/term"
)

// The test binary doubles as each program that these tests start.
const (
	roleVariable = "VTERM_TEST_ROLE"
	// processPatience is generous, since a passing test never waits it out.
	processPatience = time.Minute
)

func init() {
	role, addr, _ := strings.Cut(os.Getenv(roleVariable), " ")
	if role != "" {
		playRole(role, addr)
		os.Exit(0)
	}
}

func roleCommand(role, addr string, args ...string) Command {
	self, _ := os.Executable()
	return Command{Path: self, Args: args, Env: append(os.Environ(), roleVariable+"="+role+" "+addr), Cols: 100, Rows: 30}
}

func playRole(role, addr string) {
	start := func(role string, detach bool) *exec.Cmd {
		c := roleCommand(role, addr)
		cmd := exec.Command(c.Path)
		cmd.Env = c.Env
		if detach {
			detachFromTree(cmd)
		}
		if err := cmd.Start(); err != nil {
			panic(err)
		}
		return cmd
	}
	switch role {
	case "report":
		dir, _ := os.Getwd()
		_ = json.NewEncoder(os.Stdout).Encode(launchReport{os.Args[1:], os.Getenv("VALUE"), dir})
	case "copy":
		_, _ = io.Copy(os.Stdout, os.Stdin)
		fmt.Fprint(os.Stderr, "done")
		os.Exit(7)
	case "terminal":
		for lines := bufio.NewScanner(os.Stdin); lines.Scan() && lines.Text() != "quit"; {
			cols, rows, _ := term.GetSize(int(os.Stdout.Fd()))
			fmt.Printf("<%s:%dx%d>\n", lines.Text(), cols, rows)
		}
		fmt.Println("goodbye")
		os.Exit(3)
	case "owner":
		p, err := startPTY(roleCommand("family", addr))
		if err != nil {
			panic(err)
		}
		if _, err := StartProcess(roleCommand("family", addr)); err != nil {
			panic(err)
		}
		_, _ = io.Copy(io.Discard, p)
	case "family":
		awaitMark()
		start("stubborn", false)
		start("stubborn", true)
		_ = start("daemon", true).Wait()
		linger(addr, "leader")
	case "editor":
		start("stubborn", true)
		linger(addr, "leader")
	case "daemon":
		start("stubborn", true)
	case "stubborn":
		ignoreRequestsToEnd()
		linger(addr, role)
	}
}

// linger holds a connection to the test for as long as the process lives, and
// exits when the test closes it.
func linger(addr, name string) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		panic(err)
	}
	fmt.Fprintln(conn, name)
	_, _ = io.Copy(io.Discard, conn)
}

// familySize counts a leader, its child, a child that has left its session, and
// a grandchild that has left it and lost its parent.
const familySize = 4

// census knows which processes live by their connections, so it needs no
// process ids, and a failed test leaves none of them behind.
type census struct {
	t        *testing.T
	listener *net.TCPListener
	leader   net.Conn
	others   []net.Conn
}

func newCensus(t *testing.T) *census {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return &census{t: t, listener: listener}
}

func (c *census) command(role string) Command { return roleCommand(role, c.listener.Addr().String()) }

func (c *census) expect(n int) {
	c.t.Helper()
	_ = c.listener.SetDeadline(time.Now().Add(processPatience))
	for i := range n {
		conn, err := c.listener.Accept()
		if err != nil {
			c.t.Fatalf("%d of %d processes started: %v", i, n, err)
		}
		c.t.Cleanup(func() { _ = conn.Close() })
		if name, _ := bufio.NewReader(conn).ReadString('\n'); name == "leader\n" && c.leader == nil {
			c.leader = conn
		} else {
			c.others = append(c.others, conn)
		}
	}
}

// living counts the processes that are still there after wait.
func (c *census) living(wait time.Duration) (n int) {
	for _, conn := range append(c.others, c.leader) {
		if lives(conn, wait) {
			n++
			wait = min(wait, time.Second) // the rest have had their time too
		}
	}
	return n
}

func lives(conn net.Conn, wait time.Duration) bool {
	_ = conn.SetReadDeadline(time.Now().Add(wait))
	_, err := conn.Read(make([]byte, 1))
	return errors.Is(err, os.ErrDeadlineExceeded)
}

func (c *census) expectNone() {
	c.t.Helper()
	if n := c.living(processPatience); n > 0 {
		c.t.Errorf("%d processes are left", n)
	}
}

func startOnTerminal(t *testing.T, c Command) *ptyProcess {
	t.Helper()
	p, err := startPTY(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.kill(); p.close() })
	return p
}

func startOnPipes(t *testing.T, c Command) *Process {
	t.Helper()
	p, err := StartProcess(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func TestStopEndsTheWholeTreeAndNoOther(t *testing.T) {
	t.Parallel()
	onTerminal, onPipes := newCensus(t), newCensus(t)
	p := startOnTerminal(t, onTerminal.command("family"))
	go func() { _, _ = io.Copy(io.Discard, p) }()
	neighbour := startOnPipes(t, onPipes.command("family"))
	onTerminal.expect(familySize)
	onPipes.expect(familySize)

	p.kill()
	onTerminal.expectNone()
	if n := onPipes.living(100 * time.Millisecond); n != familySize {
		t.Errorf("%d of the neighbour's %d processes are left", n, familySize)
	}
	neighbour.Close()
	onPipes.expectNone()
}

func TestATreeEndsWithItsLeader(t *testing.T) {
	t.Parallel()
	c := newCensus(t)
	p := startOnPipes(t, c.command("family"))
	c.expect(familySize)
	_ = c.leader.Close()
	if code := p.ExitCode(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	c.expectNone()
}

func TestOnlyDetachedProcessesOutliveATreeThatAllowsIt(t *testing.T) {
	t.Parallel()
	c := newCensus(t)
	command := c.command("editor")
	command.MayDetach = true
	p := startOnTerminal(t, command)
	go func() { _, _ = io.Copy(io.Discard, p) }()
	c.expect(2)
	p.kill()
	if lives(c.leader, processPatience) || !lives(c.others[0], 300*time.Millisecond) {
		t.Error("want the editor gone and its window left")
	}
}

func TestNoProcessOutlivesAKilledOwner(t *testing.T) {
	t.Parallel()
	c := newCensus(t)
	command := c.command("owner")
	owner := exec.Command(command.Path)
	owner.Env, owner.Stderr = command.Env, os.Stderr
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = owner.Process.Kill(); _ = owner.Wait() })
	c.expect(2 * familySize)
	if err := owner.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	c.expectNone()
}

func TestPipesCarryEverythingAndTheExitCode(t *testing.T) {
	t.Parallel()
	p := startOnPipes(t, roleCommand("copy", ""))
	sent := bytes.Repeat([]byte("日本語\r\n\x00\x1a"), 100_000)
	go func() { _, _ = p.Stdin.Write(sent); _ = p.Stdin.Close() }()
	got, _ := io.ReadAll(p.Stdout)
	said, _ := io.ReadAll(p.Stderr)
	if !bytes.Equal(got, sent) || string(said) != "done" || p.ExitCode() != 7 {
		t.Errorf("got %d of %d bytes, %q on stderr, exit code %d", len(got), len(sent), said, p.ExitCode())
	}
}

// readUntil reads p's output until it has shown want.
func readUntil(t *testing.T, p *ptyProcess, want string) {
	t.Helper()
	defer time.AfterFunc(processPatience, p.close).Stop()
	var seen []byte
	for buf := make([]byte, 4096); !bytes.Contains(seen, []byte(want)); {
		n, err := p.Read(buf)
		if seen = append(seen, buf[:n]...); err != nil {
			t.Fatalf("no %q in %q: %v", want, seen, err)
		}
	}
}

func TestATerminalCarriesTextBothWaysAndEnds(t *testing.T) {
	t.Parallel()
	p := startOnTerminal(t, roleCommand("terminal", ""))
	fmt.Fprint(p, "こんにちは\r")
	readUntil(t, p, "<こんにちは:100x30>")
	fmt.Fprint(p, "quit\r")
	readUntil(t, p, "goodbye")
	if _, err := io.Copy(io.Discard, p); err != nil || p.wait() != 3 {
		t.Errorf("output ended with %v, exit code %d", err, p.wait())
	}
}

func TestAProgramSeesItsTerminalResized(t *testing.T) {
	if underWine() {
		t.Skip("Wine cannot resize a pseudo-console")
	}
	t.Parallel()
	p := startOnTerminal(t, roleCommand("terminal", ""))
	if err := p.resize(61, 17); err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(p, "size\r")
	readUntil(t, p, "<size:61x17>")
}

func TestClosingATerminalEndsAWaitingRead(t *testing.T) {
	t.Parallel()
	p := startOnTerminal(t, roleCommand("terminal", ""))
	fmt.Fprint(p, "ready\r")
	readUntil(t, p, "<ready:")
	ended := make(chan struct{})
	go func() { _, _ = io.Copy(io.Discard, p); close(ended) }()
	p.close()
	select {
	case <-ended:
	case <-time.After(processPatience):
		t.Error("the read goes on")
	}
}

type launchReport struct {
	Args       []string
	Value, Dir string
}

var awkwardArgs = []string{
	"", "two words", `say "hi" twice`, `"`, `%PATH%`, `100%`, `a&b|c`, `(x)^<y>`, `!VALUE!`, `$HOME`, "日本語 🙂",
	`C:\Program Files (x86)\`, `\\"\`, `{"a":"b c","d":["%e%"]}`, "two\nlines", "--flag=a,b;c",
}

// reportOf runs c, whose program must play the role "report".
func reportOf(t *testing.T, c Command) (report launchReport) {
	t.Helper()
	p := startOnPipes(t, c)
	out, _ := io.ReadAll(p.Stdout)
	if err := json.Unmarshal(out, &report); err != nil {
		said, _ := io.ReadAll(p.Stderr)
		t.Fatalf("%v in %q; on stderr %q", err, out, said)
	}
	return report
}

func TestArgumentsVariablesAndFolderArriveIntact(t *testing.T) {
	t.Parallel()
	c := roleCommand("report", "", awkwardArgs...)
	c.Env = append(c.Env, "VALUE=first", `VALUE=%a% "b" 値`)
	c.Dir = filepath.Join(t.TempDir(), "作業 (x86) & co")
	if err := os.Mkdir(c.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	got := reportOf(t, c)
	if !slices.Equal(got.Args, awkwardArgs) || got.Value != `%a% "b" 値` || filepath.Base(got.Dir) != filepath.Base(c.Dir) {
		t.Errorf("the program got %q", got)
	}
}

func TestAFailedStartNamesItsCause(t *testing.T) {
	t.Parallel()
	if _, err := startPTY(Command{Path: "no-such-program"}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("missing program: %v", err)
	}
	c := roleCommand("report", "")
	c.Dir = filepath.Join(t.TempDir(), "gone")
	if _, err := StartProcess(c); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "working folder") {
		t.Errorf("missing folder: %v", err)
	}
	if _, err := startPTY(roleCommand("report", "", "a\x00b")); err == nil {
		t.Error("an argument with a NUL was cut short instead of refused")
	}
}

func TestLookPathUsesTheGivenPathAndNeverTheCurrentFolder(t *testing.T) {
	dir, file := t.TempDir(), "tool"
	if runtime.GOOS == "windows" {
		file += ".exe"
	}
	want := filepath.Join(dir, file)
	if err := os.WriteFile(want, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	list := t.TempDir() + string(filepath.ListSeparator) + dir
	if got, err := LookPath("tool", []string{"PATH=", "PATH=" + list}); got != want {
		t.Errorf("got %q, %v", got, err)
	}
	t.Chdir(dir)
	if got, err := LookPath("tool", []string{"PATH=." + string(filepath.ListSeparator)}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("in the current folder: got %q, %v", got, err)
	}
}
