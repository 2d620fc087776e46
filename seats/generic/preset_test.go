package generic

import (
	"slices"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/preset"
)

func TestAnAccountAddsToItsPresetsOptionsAndReplacesItsPatterns(t *testing.T) {
	p := preset.Preset{Args: []string{"new"}, ResumeArgs: []string{"resume"}, Ready: "theirs", Busy: "theirs"}
	got := withPreset(config.Account{Args: []string{"-m"}, Ready: "mine"}, p)
	if !slices.Equal(got.Args, []string{"new", "-m"}) || !slices.Equal(got.ResumeArgs, []string{"resume", "-m"}) || got.Ready != "mine" || got.Busy != "theirs" {
		t.Errorf("%+v", got)
	}
	p.ResumeArgs = nil
	if got := withPreset(config.Account{Args: []string{"-m"}}, p); len(got.ResumeArgs) > 0 {
		t.Errorf("a CLI that cannot resume would be started with %q", got.ResumeArgs)
	}
}
