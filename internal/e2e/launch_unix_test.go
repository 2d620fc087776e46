//go:build unix

package e2e_test

import (
	"os"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

func TestASeatCanBeEndedWhileItsWorktreeIsCheckedOut(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	git := func(args ...string) string {
		t.Helper()
		out, err := h.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %q: %v\n%s", args, err, out)
		}
		return string(out)
	}
	git("init")
	git("commit", "--allow-empty", "--message", "first")
	hook := h.WriteFile(".git/hooks/post-checkout", "#!/bin/sh\ntouch '"+h.Work+"/.git/hooked'\nexec sleep 600\n")
	if err := os.Chmod(hook, 0o700); err != nil {
		t.Fatal(err)
	}
	sam := h.StandIn("Sam", "> ", "--worktree")

	for _, end := range [][]string{{"seat", "stop", "Sam"}, {"stop"}, {"account", "rm", "Sam"}} {
		_ = os.Remove(h.Work + "/.git/hooked")
		start := h.Background("seat", "start", "Sam")
		e2e.Wait(t, "the hook to run", func() bool { return h.Exists(".git/hooked") })
		sam.ExpectState("starting")
		h.Run(end...)
		if r := start.Wait(); r.Code != 1 || !strings.Contains(r.Stderr, "stopped before its CLI started") {
			t.Errorf("after %q: %v", end, r)
		}
		left := git("worktree", "list") + git("branch")
		if seats := h.Status().Seats; len(seats) > 0 || strings.Contains(left, "pullcept/sam") {
			t.Errorf("%q left %+v and\n%s", end, seats, left)
		}
	}
}
