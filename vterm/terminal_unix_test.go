//go:build unix

package vterm_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pullcept/vterm"
)

func shell(t *testing.T, script string, onStatus func(vterm.Status)) *vterm.Terminal {
	t.Helper()
	command := vterm.Command{Path: "sh", Args: []string{"-c", script}, Env: []string{"PATH=/usr/bin:/bin"}, Cols: 80, Rows: 10}
	term, err := vterm.Start(vterm.Options{Command: command, MinRows: 7, OnStatus: onStatus})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(term.Close)
	return term
}

func expectText(t *testing.T, term *vterm.Terminal, text string) {
	t.Helper()
	wake, deadline := make(chan struct{}, 1), time.After(time.Minute)
	defer term.Watch(wake)()
	for !strings.Contains(term.Snapshot().String(), text) {
		select {
		case <-wake:
		case <-deadline:
			t.Fatalf("no %q on:\n%s", text, term.Snapshot())
		}
	}
}

func TestTheLastOutputAndTheExitCodeAreKept(t *testing.T) {
	term := shell(t, `seq 20000; printf '\033[?2026hlast'; exit 7`, nil)
	<-term.Done()
	if screen := term.Snapshot(); screen.Row(8) != "20000" || screen.Row(9) != "last" || term.ExitCode() != 7 {
		t.Errorf("exit code %d after:\n%s", term.ExitCode(), screen)
	}
	if _, err := term.Write([]byte("x")); err == nil || !strings.Contains(err.Error(), "has ended") {
		t.Errorf("writing after the end: %v", err)
	}
}

func TestTheProgramGetsAnswersAndItsSize(t *testing.T) {
	term := shell(t, `stty raw -echo; printf 'ab\033[6n'; head -c 6 | tr '\033' E; head -c 1; stty size`, nil)
	expectText(t, term, "abE[1;3R")
	term.Resize(50, 3) // below MinRows
	fmt.Fprint(term, ":")
	expectText(t, term, ":7 50")
}

func TestAHugePasteArrivesWhole(t *testing.T) {
	file, text := filepath.Join(t.TempDir(), "paste"), strings.Repeat("貼り付け paste ", 600_000)
	want := "\x1b[200~" + text + "\x1b[201~"
	term := shell(t, fmt.Sprintf(`stty raw -echo; printf '\033[?2004hready'; head -c %d >%s`, len(want), file), nil)
	expectText(t, term, "ready")
	if _, err := term.Write(term.EncodePaste(text)); err != nil {
		t.Fatal(err)
	}
	<-term.Done()
	if got, err := os.ReadFile(file); err != nil || sha256.Sum256(got) != sha256.Sum256([]byte(want)) {
		t.Errorf("got %d of %d bytes: %v", len(got), len(want), err)
	}
}

func TestAProgramThatDoesNotReadBlocksNobody(t *testing.T) {
	term := shell(t, `stty raw -echo; echo ready; exec sleep 600`, nil)
	expectText(t, term, "ready")
	var err error
	for i := 0; i < 32 && err == nil; i++ {
		_, err = term.Write(make([]byte, 1<<20))
	}
	if err == nil || !strings.Contains(err.Error(), "not reading") {
		t.Errorf("after 32 MiB: %v", err)
	}
}

func TestAPanicEndsThatTerminalAlone(t *testing.T) {
	other := shell(t, "cat", nil)
	failing := shell(t, `printf '\033]7501;state=idle\007'; yes`, func(vterm.Status) { panic("on purpose") })
	<-failing.Done()
	expectText(t, failing, "this terminal failed: on purpose")
	fmt.Fprint(other, "still here")
	expectText(t, other, "still here")
}

func TestBackspaceErasesAWholeCharacterOfALine(t *testing.T) {
	term := shell(t, `read -r line; echo "<$line>"`, nil)
	fmt.Fprint(term, "aあ\x7fb\r")
	<-term.Done()
	if got := term.Snapshot().Row(1); got != "<ab>" {
		t.Errorf("the program read %q", got)
	}
}
