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

func TestAPresetThatCannotResumeKeepsItsOptionsWhenTheAccountCan(t *testing.T) {
	account := config.Account{Args: []string{"-m"}, ResumeArgs: []string{"-r", "{session_id}"}}
	got := withPreset(account, preset.Preset{Args: []string{"--mcp"}})
	if want := []string{"--mcp", "-r", "{session_id}"}; !slices.Equal(got.ResumeArgs, want) {
		t.Errorf("it resumes with %q, want %q", got.ResumeArgs, want)
	}
}
