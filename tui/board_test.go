package tui

import (
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/config"
	"pullcept/internal/tasks"
	"pullcept/internal/wake"
	"pullcept/tui/internal/parttest"
	"pullcept/tui/keys"
)

// boardStage types into a screen, and waits for the board to follow.
type boardStage struct {
	*stage
	t *testing.T
}

// press types text, in which "\r" is Enter.
func (st boardStage) press(text string) {
	for _, r := range text {
		key := letter(r)
		if r == '\r' {
			key = uv.KeyPressEvent{Code: uv.KeyEnter}
		}
		parttest.Run(st.input([]uv.Event{key}), st)
	}
}

func (st boardStage) expect(texts ...string) {
	st.t.Helper()
	all := st.Session.Tasks(st.Topic)
	now, err := all.List()
	parttest.Must(st.t, err)
	states := func(list *tasks.List) (text string) {
		for _, t := range list.Tasks {
			text += string(t.State) + t.Owner.ID + t.Title
		}
		return text + strings.Repeat("pin", len(list.Pins))
	}
	parttest.Must(st.t, wake.Until(st.t.Context(), st.Session.Watch, func() (bool, error) { return states(all.Shown()) == states(now), nil }))
	parttest.Run(st.refresh(), st)
	screen := strings.Join(strings.Fields(st.text()), " ")
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			st.t.Fatalf("no %q in\n%s", text, st.text())
		}
	}
}

func TestTheBoardDoesWhatTheCommandsDo(t *testing.T) {
	st := boardStage{newStage(t, 200, 50, "en"), t}
	_, err := st.room.Config.Save(config.Account{Name: "Bo", Kind: config.KindPerson})
	parttest.Must(t, err)

	st.command(keys.FocusTranscript)
	st.press("kPts")
	st.command(keys.ShowBoard)
	st.expect("○ 1 Fix the flaky upload test unclaimed", "⚑ Fix the flaky upload test pinned", "0 of 1 done")

	st.press("nテストを書く\ra９\roBo\rs")
	st.expect("there is no task 9", "Task owner: Bo") // nothing typed is lost
	st.press("a")
	parttest.Run(st.input([]uv.Event{uv.KeyPressEvent{Code: uv.KeyBackspace}}), st)
	st.press("1\rs")
	st.expect("… 2 テストを書く Bo after 1")

	st.press("gc")
	st.expect("● 1 Fix the flaky upload test Aki claimed")
	st.press("dall green\r")
	st.expect("1 of 2 done", "● 2 テストを書く Bo claimed")
	st.press("r")
	st.expect("○ 2 テストを書く unclaimed")
	st.press("aAki\ret!\rs")
	st.expect("● 2 テストを書く! Aki claimed")
	st.press("xy")
	st.expect("1 of 1 done")
	st.press("PA")
	st.expect("× 2 テストを書く! Aki dropped", "✓ 1 Fix the flaky upload test Aki completed")
	if pins := st.Session.Tasks(st.Topic).Shown().Pins; len(pins) > 0 {
		t.Errorf("the pins are %v", pins)
	}
	for cols := 1; cols < 100; cols += 7 {
		st.resize(Size{cols, 1 + cols/7})
		st.text()
	}
	st.press("q")
	if len(st.Tiles) > 0 {
		t.Error("the board is still open")
	}
}

func TestAPersonIsOfferedAsOwnerInTheReadersLanguage(t *testing.T) {
	st := boardStage{newStage(t, 80, 24, "ja"), t}
	st.command(keys.FocusTranscript)
	st.press("kts")
	st.command(keys.ShowBoard)
	st.expect("○ 1 Fix the flaky upload test")
	st.press("a")
	st.expect("Aki 人 │")
}
