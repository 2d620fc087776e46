package e2e_test

import (
	"runtime"
	"testing"

	"pullcept/internal/e2e"
)

func TestAnAccountsPresetIsChangedAndTakenOff(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	type account struct{ Name, Kind, Preset, Command string }
	edit := func(want account, flags ...string) {
		t.Helper()
		h.Run(append([]string{"account", "edit", "Ada"}, flags...)...)
		var all []account
		h.JSON(&all, "account", "list", "--json")
		for _, got := range all {
			if got.Name == "Ada" && got != want {
				t.Errorf("%q gave %+v", flags, got)
			}
		}
	}
	h.Run("account", "add", "Ada", "--kind", "claude")
	edit(account{"Ada", "generic", "qwen", ""}, "--preset", "qwen")
	edit(account{"Ada", "generic", "pi", ""}, "--preset", "pi")
	expectComplaint(t, h.Try("account", "edit", "Ada", "--preset", "none"), 2, "qwen")
	edit(account{"Ada", "generic", "", "cat"}, "--preset", "", "--command", "cat")
}

func TestWaitingForASeatReportsItsProblem(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	shell := "sh"
	if runtime.GOOS == "windows" {
		shell = "cmd"
	}
	h.Run("account", "add", "Box", "--kind", "generic", "--command", shell)
	expectComplaint(t, h.Try("seat", "start", "Box", "--wait"), 0, "would run a post as a command", "--ready")
}
