package tui

import (
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/tui/keys"
)

// expectText looks for each piece, or for the lack of one that starts with a minus.
func expectText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		unwanted, isNegative := strings.CutPrefix(want, "-")
		if isNegative && strings.Contains(text, unwanted) || !isNegative && !strings.Contains(text, want) {
			t.Errorf("expected %q in\n%s", want, text)
		}
	}
}

func (st *stage) typeText(text string) {
	for _, r := range text {
		st.press(uv.Key{Code: r, Text: string(r)})
	}
}

func TestHelpOpensOnTheKeysOfThePlace(t *testing.T) {
	for goThere, want := range map[keys.Action][]string{
		keys.FocusComposer:   {"Composer", "send the post"},
		keys.FocusTranscript: {"Transcript", "select the post above"},
		keys.ShowPeople:      {"Participants", "fold or unfold"},
		keys.Pane(1):         {"In a pane", "go to the composer"},
		keys.ShowBoard:       {"Board", "add a task"},
		keys.ShowInbox:       {"Inbox", "take a question"},
		keys.Palette:         {"Pickers", "move up"},
	} {
		st := busyStage(t, 40, 12, "en")
		st.command(goThere)
		under := st.Dialog
		st.press(uv.Key{Code: 'q', Mod: uv.ModCtrl})
		st.typeText("?")
		expectText(t, st.text(), want[0]+" · you are here", want[1])
		if st.press(uv.Key{Code: uv.KeyEscape}); st.Dialog != under {
			t.Errorf("after %s and the help, the screen is\n%s", goThere, st.text())
		}
	}
}

func TestHelpIsFilteredInAnyWidthCaseAndLanguage(t *testing.T) {
	for _, typed := range []string{"ＺＯＯＭ", "ﾍﾟｲﾝ　最大化", "ctrl+q Zoom"} {
		st := newStage(t, 80, 24, "ja")
		st.press(uv.Key{Code: uv.KeyF1})
		st.typeText(typed)
		expectText(t, st.text(), "ペインまたはルームを最大化", "-Ctrl+J", "-Ctrl+Q o")
	}
	st := newStage(t, 80, 24, "en")
	st.command(keys.Help)
	st.typeText("quit") // which begins with the key that closes other lists
	expectText(t, st.text(), "Ctrl+Q q", "-send the post")
	st.toFocused(tea.PasteMsg{Content: "xyz"})
	expectText(t, st.text(), "nothing matches")
	st.press(uv.Key{Code: 'u', Mod: uv.ModCtrl})
	st.typeText("number")
	expectText(t, st.text(), "Ctrl+Q 1…9", "-Ctrl+Q 2")
}

func TestHelpHidesWhatTheRoleCannotUse(t *testing.T) {
	owner := newStage(t, 200, 50, "en")
	viewer := attachTo(t, owner, Options{Session: owner.room.Session.ReadOnly()})
	for st, want := range map[*stage]string{owner: "start a new topic", viewer: "-start a new topic"} {
		st.command(keys.Help)
		st.typeText("topic")
		expectText(t, st.text(), "open the next topic", want)
	}
}

func TestTheBottomLineIsShortAndLeadsToHelp(t *testing.T) {
	const mostHints = 8
	lastRow, gap := regexp.MustCompile(`(.*)\n*$`), regexp.MustCompile(`  +| │ `)
	for _, goThere := range []keys.Action{
		keys.FocusComposer, keys.FocusTranscript, keys.ShowTopics, keys.ShowPeople, keys.Pane(1), keys.Pane(3), keys.ShowBoard,
		keys.ShowInbox, keys.Palette, keys.StartResize,
	} {
		for _, size := range []Size{{200, 50}, {40, 12}} {
			for lang, help := range map[string]string{"en": "Ctrl+Q ▸ ? help", "ja": "Ctrl+Q ▸ ? ヘルプ"} {
				st := busyStage(t, size.Cols, size.Rows, lang)
				st.attention.waiting = nil
				st.command(goThere)
				row := lastRow.FindStringSubmatch(st.text())[1]
				if expectText(t, row, help); len(gap.Split(row, -1)) > mostHints {
					t.Errorf("after %s the line is %q", goThere, row)
				}
			}
		}
	}
}
