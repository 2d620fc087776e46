// Package e2e drives the built pullcept as its users do: by commands and in a
// terminal, with real agent CLIs that talk to a scripted model.
//
//	func TestPostWaitsForMyDraft(t *testing.T) {
//		t.Parallel()
//		room := e2e.Start(t)
//		ada := room.Claude("Ada").Start()
//
//		ada.Type("my own thought")
//		room.Say("please review")
//		ada.ExpectHeld("typing")
//
//		ada.Press("Enter")
//		ada.ExpectTurns("my own thought", "please review")
//	}
//
// Every Expect waits for its fact, and ends the test if it does not come. A
// failed test prints each screen, each model's record and the host's log.
//
// PULLCEPT_E2E_BINARY names a binary to test in place of a fresh build, and
// PULLCEPT_E2E_PATIENCE, such as "10s", changes how long a wait may take.
package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"pullcept/internal/e2e/agent"
)

// Patience is how long any one wait may take. It is sized for a loaded machine,
// and costs a passing test nothing.
var Patience = 2 * time.Minute

// runDir holds what the tests of one run share.
var runDir string

// Main runs the tests of a package that uses the harness. Call it from TestMain.
func Main(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == standInArg {
		os.Exit(playStandIn(os.Args[2], os.Args[3:]))
	}
	if d, err := time.ParseDuration(os.Getenv("PULLCEPT_E2E_PATIENCE")); err == nil {
		Patience = d
	}
	dir, err := os.MkdirTemp("", "pullcept-e2e-")
	if err == nil {
		runDir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// The tests mostly wait, so more run at once than there are cores, unless -parallel says otherwise.
	_ = flag.Set("test.parallel", strconv.Itoa(min(runtime.GOMAXPROCS(0)+2, 16)))
	code := m.Run()
	_ = os.RemoveAll(runDir)
	os.Exit(code)
}

// Binary returns the path of pullcept, which is built once per run.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	check(t, err)
	return path
}

var build = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("PULLCEPT_E2E_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	path := filepath.Join(runDir, "bin", "pullcept")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", path, "pullcept").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build pullcept: %w\n%s", err, out)
	}
	return path, nil
})

var system = sync.OnceValues(func() ([]string, error) { return agent.System(filepath.Join(runDir, "path")) })

// Wait returns once ok does, for facts that nothing announces. It asks less
// often as time passes, since asking may cost a process.
func Wait(t testing.TB, what string, ok func() bool) {
	t.Helper()
	if !eventually(ok) {
		t.Fatalf("waited %v for %s", Patience, what)
	}
}

func eventually(ok func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := 10 * time.Millisecond; ; pause = min(pause*3/2, 400*time.Millisecond) {
		asked := time.Now()
		if ok() {
			return true
		}
		if time.Now().After(deadline) {
			return false
		}
		// On a busy machine, asking must not take the processor from what is waited for.
		time.Sleep(max(pause, min(4*time.Since(asked), time.Second)))
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
