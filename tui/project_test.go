package tui

import (
	"strings"
	"testing"

	"pullcept/seats"
	"pullcept/tui/keys"
)

func TestNoShellOpensInAFolderThatOnlySharesAFarSeatsPath(t *testing.T) {
	st := newStage(t, 200, 50, "en")
	st.Focus.Set(st.seat(t, seats.Status{Name: "Ada", State: seats.Idle, Machine: "box", Dir: t.TempDir()}, ""))

	st.command(keys.OpenShell)
	for _, pane := range st.Session.Panes() {
		t.Errorf("a shell opened in %s", pane.Dir)
		pane.Remove()
	}
	if !strings.Contains(st.Message.Text, "folder is on box") {
		t.Errorf("the message is %q", st.Message.Text)
	}
}
