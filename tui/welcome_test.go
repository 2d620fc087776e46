package tui

import (
	"fmt"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/project"
	"pullcept/seats"
	"pullcept/tui/internal/parttest"
)

// firstScreen is a stage on a topic that is yet to be made, in a machine with these CLIs.
func firstScreen(t *testing.T, size Size, lang string, installed ...seats.Kind) *stage {
	st := newStage(t, size.Cols, size.Rows, lang, installed...)
	parttest.Run(st.openTopic(""), st)
	st.offers.installed = installed
	st.offers.refresh()
	return st
}

func TestTheFirstScreenSaysWhatItFoundAndWhatToDo(t *testing.T) {
	clis := []seats.Kind{{Name: "claude", Title: "Claude Code"}, {Name: "codex", Title: "Codex"}}
	for _, size := range []Size{{200, 50}, {80, 24}, {40, 12}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			expectText(t, firstScreen(t, size, "en").text(), "one room", "no agent CLI on your PATH", "not in a git", "▸ Ctrl+Q s seat an account")
			expectText(t, firstScreen(t, size, "ja", clis...).text(), "集まるルーム", "Claude Code, Codex", "▸ Alt+1 Claude を起動")

			st := firstScreen(t, size, "en", clis...)
			expectText(t, st.text(), "✓ Claude Code, Codex", "▸ Alt+1 seat Claude", "-Alt+1 seat Claude   Alt+2", "Alt+2 seat Codex")

			st.offers.team.found = foundTeam{project: project.Project{Dir: "/src/shop", Base: "main"}}
			st.offers.team.found.file.Seats = []config.TeamSeat{{Name: "Ada"}, {Name: "Cody"}}
			expectText(t, st.text(), "✓ shop · main", "✓ Ada, Cody · .pullcept.toml", "▸ Alt+T seat the team: Ada, Cody")

			st.seat(t, seats.Status{Name: "Ada", Kind: "claude", State: seats.Idle}, "")
			expectText(t, st.text(), "▸ Write below")
		})
	}
}

func TestTheFirstScreenIsNotForGuestsOrOverPosts(t *testing.T) {
	owner := newStage(t, 200, 50, "en")
	expectText(t, owner.text(), "-one room")
	viewer := attachTo(t, owner, Options{Session: owner.room.Session.ReadOnly()})
	parttest.Run(viewer.openTopic(""), viewer)
	expectText(t, viewer.text(), "No posts yet", "-PATH")
}
