//go:build unix

package actions

import (
	"errors"
	"testing"

	"pullcept/internal/config"
)

func TestOnlyAnAdminSeesAShellPaneWhichKeepsTheHostBusy(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	t.Cleanup(svc.Panes.Close)
	owner := svc.Owner().In(t.TempDir())
	topic := must(owner.NewTopic("one"))
	pane := must(owner.OpenPane(PaneOptions{Topic: topic}))
	for _, s := range []*Session{guest(svc, "Mio", Member), guest(svc, "Kai", Viewer), owner.ReadOnly()} {
		if _, err := s.FindPane(pane.ID); err == nil || len(s.Panes()) > 0 {
			t.Errorf("a %s sees the pane", s.Role())
		}
		for _, err := range []error{second(s.OpenPane(PaneOptions{Topic: topic})), s.TypeInPane(pane, []byte("x")), s.ClosePane(pane)} {
			if !errors.Is(err, ErrDenied) {
				t.Errorf("a %s got %v", s.Role(), err)
			}
		}
	}

	svc.archiveDue(0)
	if !svc.Busy() || owner.Topics()[0].Archived {
		t.Error("a running shell left the host or its topic idle")
	}
	if err := guest(svc, "Ann", Admin).ClosePane(pane); err != nil || svc.Busy() || pane.Running() {
		t.Errorf("the shell was not closed: %v", err)
	}
}
