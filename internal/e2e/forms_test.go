package e2e_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/vterm"
)

func TestAnAccountIsMadeInTheFormByKeysSentAtOnce(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	s := h.Attach(80, 24)
	s.Expect("Guide")
	s.Press("C-q", "A")
	s.Expect("New account")
	s.Type("小林")
	s.Until("the cursor after the name", func(screen vterm.Screen) bool {
		return screen.Cursor.Visible && screen.Cell(max(screen.Cursor.X-2, 0), screen.Cursor.Y).Content == "林"
	})
	s.Type("\t\t\t\t\t\t" + e2e.Binary(t) + "\t--model 'a b'\t")
	s.Paste("export TOKEN=\"hunter2\"\r\n")
	s.Press("C-s")
	s.Expect("Save 小林?", "TOKEN=********")
	if _, early := listAccounts(h)["小林"]; early {
		t.Error("it was saved before it was confirmed")
	}
	s.Press("Enter")
	s.Expect("Saved 小林.")
	if a := listAccounts(h)["小林"]; a.Kind != "claude" || !slices.Equal(a.Args, []string{"--model", "a b"}) || !slices.Equal(a.Env, []string{"TOKEN"}) {
		t.Errorf("saved as %+v", a)
	}
}

func TestTheSettingsScreenChangesTheLanguageAndAHandEditIsShown(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	s := h.Attach(40, 12)
	s.Expect("Guide")
	s.Press("C-q", ",")
	s.Expect("Language")
	s.Press("Left", "C-s")
	s.ExpectGone("Language")
	e2e.Wait(t, "the setting", func() bool { return strings.TrimSpace(h.Run("settings", "language")) == "ja" })

	wide := h.Attach(200, 40)
	wide.Expect("参加者")
	h.Settings("language = 'en'\ntheem = 'dark'\n")
	wide.Expect("config.toml:2", "theem", "参加者")
	h.Settings("language = 'en'\n")
	wide.Expect("Participants")
	s.Press("C-q", ",")
	s.Expect("‹ English ›")
}

func TestTheFirstRunOffersToMoveInOnce(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	h.Setenv("APPDATA", filepath.Dir(desktopSample(t, h)))
	s := h.Attach(120, 30)
	s.Expect("bring in the desktop app's data")
	s.Press("M-i")
	s.Expect("Import from the desktop app")
	s.Press("Enter")
	s.Expect("‹ Aki ›")
	s.Press("C-s")
	s.Expect("posts 9", "WIDGETS_MODE")
	s.Press("Enter")
	s.Expect("Parser bug")
	again := h.Attach(120, 30)
	again.Expect("Parser bug")
	if strings.Contains(again.Text(), "bring in") || !listAccounts(h)["Aki"].Me {
		t.Errorf("the second terminal shows:\n%s", again.Text())
	}
}
