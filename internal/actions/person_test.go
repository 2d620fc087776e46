package actions

import (
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/people"
)

func TestWatchingLeavesTheSavedLayoutAlone(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	for who, s := range map[string]*Session{"the owner": svc.Owner(), "a viewer": guest(svc, "Vic", Viewer)} {
		s.SetPreferences(people.Preferences{Layout: "grid"})
		if got := s.Screen().Preferences().Layout; got != "grid" {
			t.Errorf("the layout of %s is %q", who, got)
		}
	}
	svc.Owner().ReadOnly().SetPreferences(people.Preferences{Layout: "tabs"})
	if got := svc.Owner().Screen().Preferences().Layout; got != "grid" {
		t.Errorf("after watching, the layout is %q", got)
	}
}
