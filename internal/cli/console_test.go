package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/term"

	"pullcept/tui/tty"
	"pullcept/vterm"
)

// With this variable set, the test binary plays a part in a terminal.
const partVariable = "CONSOLE_TEST_PART"

func init() {
	switch os.Getenv(partVariable) {
	case "":
		return
	case "shell":
		before, _ := term.GetState(int(os.Stdin.Fd()))
		self, _ := os.Executable()
		client := exec.Command(self)
		client.Env = append(os.Environ(), partVariable+"=client")
		client.Stdin, client.Stdout = os.Stdin, os.Stdout
		_ = client.Run()
		after, _ := term.GetState(int(os.Stdin.Fd()))
		fmt.Printf("code=%d restored=%v\n", client.ProcessState.ExitCode(), reflect.DeepEqual(before, after))
		_, _ = fmt.Scanln()
	case "client":
		playClient()
	}
	os.Exit(0)
}

// playClient takes the screen as a host would, and never gives it back.
func playClient() {
	c, err := openConsole(os.Stdin, os.Stdout)
	if err != nil {
		panic(err)
	}
	defer c.restore()
	fmt.Fprintf(c, "%spid=%d.\r\n", tty.Enter, os.Getpid())
	go func() {
		for ok := true; ok; _, ok = <-c.resized {
			size := sizeOf(os.Stdout)
			fmt.Fprintf(c, "size=%dx%d\r\n", size.Cols, size.Rows)
		}
	}()
	for keys := bufio.NewReader(c); ; {
		switch key, _, err := keys.ReadRune(); {
		case err != nil || key == 'q':
			return
		case key == 'p':
			panic("on purpose")
		default:
			fmt.Fprintf(c, "%U ", key)
		}
	}
}

func startShell(t *testing.T) *vterm.Terminal {
	t.Helper()
	self, _ := os.Executable()
	terminal, err := vterm.Start(vterm.Options{Command: vterm.Command{
		Path: self, Env: append(os.Environ(), partVariable+"=shell"), Cols: 90, Rows: 20,
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close() })
	return terminal
}

func waitToShow(t *testing.T, terminal *vterm.Terminal, text string) vterm.Screen {
	t.Helper()
	wake, timeout := make(chan struct{}, 1), time.After(time.Minute)
	defer terminal.Watch(wake)()
	for {
		screen := terminal.Snapshot()
		if strings.Contains(screen.String(), text) {
			return screen
		}
		select {
		case <-wake:
		case <-timeout:
			t.Fatalf("no %q on:\n%s", text, screen)
		}
	}
}

func expectRestored(t *testing.T, terminal *vterm.Terminal, code int) {
	t.Helper()
	screen := waitToShow(t, terminal, fmt.Sprintf("code=%d restored=true", code))
	if screen.Modes.AltScreen || screen.Modes.BracketedPaste || !screen.Cursor.Visible {
		t.Errorf("modes %+v, cursor %+v", screen.Modes, screen.Cursor)
	}
}

func TestARawConsolePassesEveryKeyAndIsRestored(t *testing.T) {
	t.Parallel()
	for key, code := range map[string]int{"q": 0, "p": 2} {
		terminal := startShell(t)
		waitToShow(t, terminal, "size=90x20")
		fmt.Fprint(terminal, "a\x1a\r日🙂")
		waitToShow(t, terminal, "U+0061 U+001A U+000D U+65E5 U+1F642")
		fmt.Fprint(terminal, key)
		expectRestored(t, terminal, code)
	}
}

func TestAFileIsNoConsole(t *testing.T) {
	t.Parallel()
	f, err := os.Create(filepath.Join(t.TempDir(), "file"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if _, err := openConsole(f, f); !errors.Is(err, errNoTerminal) {
		t.Errorf("got %v", err)
	}
}
