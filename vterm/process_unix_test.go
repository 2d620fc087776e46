//go:build unix

package vterm

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	// Under nohup our programs would inherit an ignored hang-up. One that is caught,
	// as the host catches it, is back to its default in them.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	m.Run()
}

// detachFromTree makes cmd as hard to find as the system lets us follow.
func detachFromTree(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if runtime.GOOS == "linux" {
		cmd.Env = cmd.Env[len(cmd.Env)-1:] // only its role
	}
}

func ignoreRequestsToEnd() { signal.Ignore(syscall.SIGHUP, syscall.SIGTERM) }

// awaitMark lets a new program's mark arrive, which on Linux takes a moment.
func awaitMark() {
	for deadline := time.Now().Add(processPatience); markOf(os.Getpid())>>61 != 1 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

func TestWhatOthersStartMeanwhileIsNotMarked(t *testing.T) {
	t.Parallel()
	var starting sync.WaitGroup
	defer starting.Wait()
	starting.Go(func() {
		for range 50 {
			if p, err := StartProcess(Command{Path: "true"}); err == nil {
				p.Close()
			}
		}
	})
	var bystanders []*exec.Cmd
	ours := markOf(os.Getpid())
	for range 50 {
		cmd := exec.CommandContext(t.Context(), "sleep", "600")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() })
		bystanders = append(bystanders, cmd)
	}
	starting.Wait()
	for _, cmd := range bystanders {
		pid := cmd.Process.Pid
		if markOf(pid) != ours || !slices.ContainsFunc(listProcesses(), func(p processInfo) bool { return p.pid == pid }) {
			t.Errorf("process %d was taken for part of a tree", pid)
		}
	}
}

func underWine() bool { return false }

func TestAStoppedProgramMaySaveItsWork(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := startOnTerminal(t, Command{
		Path: "sh", Args: []string{"-c", `trap 'echo saved >work; exit 5' HUP; echo ready; read -r line`},
		Dir: dir, Cols: 80, Rows: 24,
	})
	readUntil(t, p, "ready")
	go func() { _, _ = io.Copy(io.Discard, p) }()
	p.kill()
	if work, _ := os.ReadFile(filepath.Join(dir, "work")); string(work) != "saved\n" || p.wait() != 5 {
		t.Errorf("work %q, exit code %d", work, p.wait())
	}
}

func TestAProgramThatTakesNoSignalOfOursIsHungUpOn(t *testing.T) {
	t.Parallel()
	p := startOnTerminal(t, Command{Path: "sleep", Args: []string{"600"}, Cols: 80, Rows: 24})
	// A sweep passes over a program of another user, such as sudo.
	foreign := ptyProcess{tree: &tree{end: func() {}, done: p.done}, master: p.master}
	defer time.AfterFunc(processPatience, func() { _ = syscall.Kill(p.pid(), syscall.SIGKILL) }).Stop()
	if foreign.kill(); p.wait() != 128+int(syscall.SIGHUP) {
		t.Errorf("exit code %d", p.wait())
	}
}

func TestCtrlCInterruptsTheProgram(t *testing.T) {
	t.Parallel()
	p := startOnTerminal(t, roleCommand("terminal", ""))
	fmt.Fprint(p, "ready\r")
	readUntil(t, p, "<ready:")
	fmt.Fprint(p, "\x03")
	_, _ = io.Copy(io.Discard, p)
	if code := p.wait(); code != 128+int(syscall.SIGINT) {
		t.Errorf("exit code %d", code)
	}
}
