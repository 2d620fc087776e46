package tui

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"pullcept/seats"
	"pullcept/tui/internal/ui"
)

func TestReviewGoesToTheSeatThatHasWork(t *testing.T) {
	for _, c := range []struct {
		adaAhead, codyUncommitted int
		opened, offered           string
	}{
		{1, 0, "Ada", ""},
		{1, 1, "", "Ada Cody"},
		{0, 0, "", "Lin Ada Cody"},
	} {
		st := newStage(t, 80, 24, "en")
		st.seat(t, seats.Status{Name: "Lin"}, "")
		st.seat(t, seats.Status{Name: "Ada", Branch: "a", Ahead: c.adaAhead}, "")
		st.seat(t, seats.Status{Name: "Cody", Branch: "c", Uncommitted: c.codyUncommitted}, "")
		opened := ""
		st.seats.forSeat(reviewable, func(seat ui.Seat) tea.Cmd { opened = seat.Name; return nil })()
		var offered []string
		for i, seat := range st.Seats {
			if st.Dialog != nil && strings.Contains(st.text(), fmt.Sprintf(" %d  %s ", i+1, seat.Name)) {
				offered = append(offered, seat.Name)
			}
		}
		if opened != c.opened || strings.Join(offered, " ") != c.offered {
			t.Errorf("%+v: opened %q and offered %q:\n%s", c, opened, offered, st.text())
		}
	}
}
