package e2e_test

import (
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/vterm"
)

func TestAPanesBellAndNotificationsReachThePersonFromAnyTopic(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Setenv("TERM_PROGRAM", "WezTerm")
	h.Run("topic", "new", "nightly")
	ada := h.StandIn("Ada", "ada> \a").Start()
	s := h.Attach(120, 30)
	s.Expect("ada>")
	ada.Print("\x1b]9;4;1;50\a\x1b]9;tests pass\a")
	s.Expect("Ada: tests pass")
	if got := s.Alerts(); got != (vterm.Alerts{Notifications: 1, Text: "pullcept: Ada: tests pass"}) {
		t.Errorf("the terminal got %+v", got)
	}

	afterPrefix(s, "c")
	s.ExpectGone("ada>")
	ada.Print("\a")
	s.Until("one bell and its name", func(now vterm.Screen) bool {
		return now.Bells == 1 && strings.Contains(now.String(), "Ada (nightly) rang the bell")
	})
	ada.Print("\x1b]777;notify;Make;done\x1b\\")
	s.Expect("Ada (nightly): Make: done")
	if got := s.Alerts(); got.Text != "pullcept: Ada (nightly): Make: done" {
		t.Errorf("the terminal got %+v", got)
	}
}
