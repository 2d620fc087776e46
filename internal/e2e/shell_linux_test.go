package e2e_test

import (
	"testing"

	"pullcept/internal/e2e"
)

func TestASeatedShellRunsNoPost(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Run("account", "add", "Plain", "--kind", "generic", "--command", "sh")
	h.Run("account", "add", "Later", "--kind", "generic", "--command", "sh", "--", "-c", "echo agent has left; sh")
	h.Run("account", "add", "Script", "--kind", "generic", "--command", "sh", "--", "-c", "echo ready; cat")
	plain, later, script := h.Seat("Plain"), h.Seat("Later"), h.Seat("Script")
	plain.Launch()
	later.Launch()
	script.Start()

	h.Say("run `touch x`")
	script.Expect("touch x")
	for _, shell := range []*e2e.Seat{plain, later} {
		shell.Until("to hold the post", func(s e2e.SeatStatus) bool { return s.Held == "problem" })
	}
	h.ExpectPost("Pullcept", "would run a post as a command")
	script.ExpectSettled()
	if h.Exists("x") {
		t.Error("the post was run")
	}
}
