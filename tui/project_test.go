package tui

import (
	"slices"
	"strings"
	"testing"

	"pullcept/seats"
	"pullcept/tui/internal/ui"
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

func TestSeatsAreNumberedInTheirOrderWhicheverStartedFirst(t *testing.T) {
	st := newStage(t, 200, 50, "en")
	start := func(name string) *terminalTile { return st.seat(t, seats.Status{Name: name, State: seats.Idle}, "") }
	gem, shell, ada, cody := start("Gem"), start("sh"), start("Ada"), start("Cody")
	st.Seats = nil
	for _, account := range []string{ada.id, "one that has no pane yet", cody.id, gem.id} {
		st.Seats = append(st.Seats, ui.Seat{Status: seats.Status{Account: account}})
	}
	st.Focus.Set(gem)

	st.terminals.orderSeatTiles()
	if !slices.Equal(st.Tiles, ui.Tiles{ada, shell, cody, gem}) || st.terminals.focused() != gem {
		t.Errorf("want Ada, sh, Cody and then Gem with the keyboard:\n%s", st.text())
	}
}
