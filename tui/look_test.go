package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"pullcept/internal/config"
	"pullcept/seats"
	"pullcept/tui/internal/parttest"
	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

func TestASmallScreensHeadingKeepsWhatNeedsAPerson(t *testing.T) {
	st := newStage(t, 80, 24, "en")
	heading := func() string {
		row, _, _ := strings.Cut(st.text(), "\n")
		return strings.Join(strings.Fields(row), " ")
	}
	st.seat(t, seats.Status{Name: "Claude", State: seats.Working}, "")
	st.seat(t, seats.Status{Name: "Codex", State: seats.Idle}, "")
	if got := heading(); got != "Fix the flaky upload test Cl Claude ● thinking Co Codex ○ idle" || st.layout.areas.room.Dx() != 80 {
		t.Errorf("the heading is %q, of a room at %v", got, st.layout.areas.room)
	}
	st.seat(t, seats.Status{Name: "Copilot", State: seats.Asking}, "")
	if got := heading(); !strings.HasSuffix(got, "Cl Claude ● Co Codex ○ Cp Copilot ! needs you") {
		t.Errorf("the heading is %q", got)
	}
	st.resize(Size{36, 24})
	st.terminal.Resize(36, 24)
	if got := heading(); !strings.HasSuffix(got, "Cp ! +2") {
		t.Errorf("the heading is %q", got)
	}
}

func TestTheFocusedTileIsPlainWithoutColour(t *testing.T) {
	st := busyStage(t, 200, 50, "en")
	*st.Look.Theme = *theme.New(true, colorprofile.ASCII)
	st.command(keys.Pane(2))
	st.text()
	for i, want := range []string{"╭─╮│", "┏━┓┃", "├─┤│"} {
		area, got := st.layout.areas.of[st.Tiles[i]], ""
		left, top := area.Min.X, area.Min.Y
		for _, at := range [][2]int{{left - 1, top}, {left, top}, {area.Max.X, top}, {left - 1, area.Max.Y - 1}} {
			got += st.Outer.CellAt(at[0], at[1]).Content
		}
		if got != want {
			t.Errorf("tile %d is framed by %s", i+1, got)
		}
	}
}

func TestANarrowTitleStillNamesCopyMode(t *testing.T) {
	st := busyStage(t, 40, 12, "en")
	st.command(keys.Pane(1))
	st.text()
	st.command(keys.CopyMode)
	if title, _, _ := strings.Cut(st.text(), "\n"); !strings.Contains(title, "1 Ada") || !strings.Contains(title, "copy mode") {
		t.Errorf("the title is %q", title)
	}
}

func TestPostsThatWaitForAMentionAreNoWarning(t *testing.T) {
	st := newStage(t, 200, 50, "en")
	st.seat(t, seats.Status{Name: "Cy", State: seats.Idle, Held: seats.HeldMention, Pending: 2}, "")
	if text := st.text(); !strings.Contains(text, "2 unread") || strings.Contains(text, "posts wait") {
		t.Errorf("the screen is\n%s", text)
	}
}

func TestANarrowTitleStillNamesAUsageLimit(t *testing.T) {
	st := newStage(t, 40, 12, "en")
	st.seat(t, seats.Status{Name: "Ada", State: seats.Limited, ResetsAt: past}, "")
	st.command(keys.Pane(1))
	if title, _, _ := strings.Cut(st.text(), "\n"); !strings.Contains(title, "◆ limited") {
		t.Errorf("the title is %q", title)
	}
}

func TestACardsPromptSaysThatEnterSends(t *testing.T) {
	st := newStage(t, 80, 24, "en")
	if st.card.prompt("Why?", nil); !strings.Contains(st.text(), "Enter send  Esc cancel") {
		t.Errorf("the screen is\n%s", st.text())
	}
}

func TestAnAbsentNameCanBeReadWhenSelected(t *testing.T) {
	st := newStage(t, 40, 12, "en")
	_, err := st.room.Config.Save(config.Account{Name: "Zed", Kind: "agent"})
	parttest.Must(t, err)
	st.people.refresh()
	st.command(keys.ShowPeople)
	st.people.Do(keys.ListLast)
	above, _, _ := strings.Cut(st.text(), "Zed")
	rows := strings.Split(above, "\n")
	cell := st.Outer.CellAt(theme.Width(rows[len(rows)-1]), len(rows)-1)
	if want := theme.Over(st.Look.Muted, st.Look.Selected); cell == nil || cell.Style != want {
		t.Errorf("the name starts with %+v in\n%s", cell, st.text())
	}
}

func TestAPersonsKindIsInTheReadersLanguage(t *testing.T) {
	st := newStage(t, 80, 24, "ja")
	st.command(keys.ShowPeople)
	if st.people.Do(keys.PersonDetails); !strings.Contains(st.text(), "種類 人") {
		t.Errorf("the screen is\n%s", st.text())
	}
}
