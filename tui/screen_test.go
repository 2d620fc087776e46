package tui

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/panes"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/internal/parttest"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/pane"
	"pullcept/vterm"
)

func init() { time.Local = time.UTC }

var past = time.Date(2025, 3, 4, 9, 30, 0, 0, time.UTC)

// stage is a screen without a driver, on a terminal in memory. Its panes show
// emulators with no process, in whatever state a test gives them.
type stage struct {
	*screen
	room     *parttest.Room
	terminal *vterm.Emulator
}

func (st *stage) Update(msg tea.Msg) tea.Cmd { return st.update(msg) }

func newStage(t testing.TB, cols, rows int, lang string, kinds ...seats.Kind) *stage {
	r := parttest.NewRoom(t, append(kinds, seats.Kind{Name: "agent", Title: "Agent", Command: "no-such-agent"})...)
	_, err := r.Topic.Import([]room.Post{
		{ID: "1", Speaker: "Aki", Origin: r.Session.Speaker().Origin, TS: past.Format(time.RFC3339), Content: "Fix the flaky upload test"},
		{ID: "2", Speaker: "Ada", TS: past.Format(time.RFC3339), Content: "It races with the cleanup. 後片付けが先に走っています。"},
	})
	parttest.Must(t, err)
	st := &stage{room: r, terminal: vterm.NewEmulator(cols, rows, vterm.EmulatorOptions{})}
	st.screen = newScreen(Options{Session: r.Session, Env: []string{"TERM=xterm-256color", "LANG=" + lang}, Cols: cols, Rows: rows}, func() {})
	parttest.Run(st.start("", ""), st)
	st.terminals.viewer.ReadOnly = true // they have no process to resize
	t.Cleanup(st.close)
	return st
}

// seat adds a pane. Call it after the last refresh, which would take it away.
func (st *stage) seat(t testing.TB, status seats.Status, output string) *terminalTile {
	account, err := st.room.Config.Save(config.Account{Name: status.Name, Kind: "agent"})
	parttest.Must(t, err)
	status.Account = account.ID
	terminal := &vterm.Terminal{Emulator: vterm.NewEmulator(80, 24, vterm.EmulatorOptions{})}
	_, _ = io.WriteString(terminal.Emulator, output)
	tile := st.terminals.add(account.ID, &panes.Pane{Program: terminal}, func(p []byte) error { _, err := terminal.Emulator.Write(p); return err })
	tile.pane.Status = status
	st.Seats = append(st.Seats, ui.Seat{Status: status})
	st.people.refresh()
	return tile
}

// text draws a whole frame and returns the terminal's text.
func (st *stage) text() string {
	areas := st.layout.arrange().of
	for t := range st.terminals.all() { // with no process to tell, only the emulator can be resized
		if body := pane.Body(areas[t]); !areas[t].Empty() {
			t.terminal.Emulator.Resize(body.Dx(), body.Dy())
		}
	}
	frame, _ := st.frame(everything)
	_, _ = st.terminal.Write(frame)
	return st.terminal.Capture(false, false)
}

func busyStage(t testing.TB, cols, rows int, lang string) *stage {
	st := newStage(t, cols, rows, lang)
	st.seat(t, seats.Status{
		Name: "Ada", State: seats.Working, Activity: seats.Activity{Tool: "Bash", Subagents: 2}, Pending: 2, Held: seats.HeldBusy,
		Branch: "pullcept/ada", Added: 120, Removed: 8, Session: "5f0c2a", Started: past, Dir: "/src/upload", Line: []string{"agent", "--resume"},
		Usage: seats.Usage{Model: "Large 2", Effort: "high", Context: new(42.0), FiveHour: &seats.Window{Used: 93, Resets: past}},
	}, "$ go test ./upload\r\nok  \tupload\t0.4s\r\n$ ")
	st.seat(t, seats.Status{Name: "みどり", State: seats.Limited, ResetsAt: past, ResumeAt: past.Add(time.Minute)}, "利用上限に達しました\r\n> ")
	st.seat(t, seats.Status{Name: "Cy", State: seats.Exited, ExitCode: 2}, "fatal: no such file\r\n")
	st.card.Set([]seats.Approval{{ID: "a", Name: "Ada", Request: seats.Request{Tool: "Bash", Detail: "rm -r tmp/upload\x1b[2K"}}}, true)
	st.attention.waiting = []waiter{{name: "Ada", approval: "a"}}
	return st
}

func TestAPanesFrameAfterAResizeDrawsEverything(t *testing.T) {
	st := newStage(t, 120, 30, "en")
	st.seat(t, seats.Status{Name: "Ada", State: seats.Idle}, "ada> ")
	before := st.text()
	st.resize(Size{120, 30})
	frame, _ := st.frame(allPanes)
	if _, _ = st.terminal.Write(frame); st.terminal.Capture(false, false) != before {
		t.Errorf("the screen is\n%s", st.terminal.Capture(false, false))
	}
}

func TestGoldenScreens(t *testing.T) {
	for _, size := range []Size{{200, 50}, {80, 24}, {40, 12}} {
		for _, lang := range []string{"en", "ja"} {
			name := fmt.Sprintf("%dx%d-%s", size.Cols, size.Rows, lang)
			t.Run(name, func(t *testing.T) {
				st := busyStage(t, size.Cols, size.Rows, lang)
				screens := []string{st.text()}
				st.command(keys.Pane(3))
				screens = append(screens, st.text())
				st.command(keys.ShowPeople)
				st.people.Do(keys.ListDown)
				st.people.Do(keys.PersonDetails)
				parttest.Golden(t, name, strings.Join(append(screens, st.text()), "\n"))
			})
		}
	}
}

func TestEveryKeyOfTheRoomDoesSomething(t *testing.T) {
	st := newStage(t, 80, 24, "en")
	for _, b := range st.Look.Keys.Bindings(keys.Room) {
		if st.commands[b.Action] == nil {
			t.Errorf("%s has no command", b.Action)
		}
	}
}

func TestEveryPartDrawsInAnyWindow(t *testing.T) {
	st := busyStage(t, 80, 24, "ja")
	steps := []keys.Action{
		keys.FocusComposer, keys.FocusTranscript, keys.ShowTopics, keys.ShowPeople, keys.Pane(1), keys.CopyMode, keys.Zoom, keys.Pane(3),
		keys.CycleLayout, keys.Help, keys.Palette, keys.FindTopic, keys.Settings,
	}
	for _, cols := range []int{1, 2, 5, 19, 77, 130} {
		for _, rows := range []int{1, 2, 4, 6, 19} {
			st.resize(Size{cols, rows})
			st.terminal.Resize(cols, rows)
			for _, action := range steps {
				st.command(action)
				if got, want := strings.Fields(st.text()), strings.Fields(st.Outer.String()); strings.Join(got, "") != strings.Join(want, "") {
					t.Fatalf("%dx%d after %s: the terminal shows %q, not %q", cols, rows, action, got, want)
				}
				if form, ok := st.Dialog.(*formDialog); ok {
					form.Close()
				}
				st.Dialog = nil
			}
		}
	}
}

func TestTimeAwayIsSummedUpAtTheNextKey(t *testing.T) {
	st := newStage(t, 100, 24, "en")
	st.room.Say("Lin", "one")
	st.room.Say("Lin", "two")
	if parttest.Run(st.attention.noteActivity(), st); strings.Contains(st.text(), "While you were away") {
		t.Fatal("a summary for someone who never left")
	}
	st.room.Say("Lin", "three")
	st.attention.lastKey = st.attention.lastKey.Add(-2 * awayAfter)
	if parttest.Run(st.attention.noteActivity(), st); !strings.Contains(st.text(), "While you were away: 1 post · nobody waits on you") {
		t.Errorf("the screen is\n%s", st.text())
	}

	st.room.Say("Lin", "four")
	_, err := st.room.Topic.Import([]room.Post{
		{ID: "limit-1", Role: room.RoleApp, TS: past.Format(time.RFC3339), Content: "Lin has reached its usage limit"},
		{ID: "other", Role: room.RoleApp, TS: past.Format(time.RFC3339), Content: "Lin is back"},
	})
	parttest.Must(t, err)
	st.attention.lastKey, st.attention.waiting = past, []waiter{{name: "Ada"}}
	if parttest.Run(st.attention.noteActivity(), st); !strings.Contains(st.text(), "While you were away: 1 post · 1 usage limit · Ada needs you") {
		t.Errorf("the screen is\n%s", st.text())
	}
}

func echo(st *stage, key uv.Key) []byte {
	st.event(uv.KeyPressEvent(key))
	draw, _ := st.pace.due(focusedPane, time.Now())
	frame, _ := st.frame(draw)
	return frame
}

func TestEchoIsDrawnAtOnceAndAlone(t *testing.T) {
	st := busyStage(t, 200, 50, "ja")
	st.Focus.Set(st.Tiles[0])
	st.text()
	echo(st, uv.Key{Code: 'w', Text: "w"})        // sets the pen
	st.pace.busyUntil = time.Now().Add(time.Hour) // as if another pane were flooding
	_, _ = io.WriteString(st.Tiles[1].(*terminalTile).terminal.Emulator, "noise")
	if got := string(echo(st, uv.Key{Code: 'x', Text: "x"})); got != "x" {
		t.Errorf("sent %q", got)
	}
}

func BenchmarkEcho(b *testing.B) {
	st := busyStage(b, 200, 50, "en")
	st.Focus.Set(st.Tiles[0])
	st.text()
	for i := 0; b.Loop(); i++ {
		echo(st, uv.Key{Code: 'x', Text: []string{"x\b", "y\b"}[i%2]})
	}
}

func BenchmarkWholeFrame(b *testing.B) {
	st := busyStage(b, 200, 50, "en")
	st.text()
	for b.Loop() {
		st.frame(everything)
	}
}

func TestNotificationFollowsTheSettingAndTheTerminal(t *testing.T) {
	const desktop = "\x1b]9;pullcept: hi\a"
	st := newStage(t, 80, 24, "en")
	for _, c := range []struct{ setting, program, want string }{
		{"bell", "WezTerm", "\a"}, {"desktop", "WezTerm", desktop}, {"both", "WezTerm", "\a" + desktop}, {"off", "WezTerm", ""},
		{"desktop", "tmux", "\a"}, {"both", "", "\a"},
	} {
		st.text()
		st.Outer.NotifyBy, st.Outer.Env = c.setting, []string{"TERM_PROGRAM=" + c.program}
		st.Outer.Notify("hi")
		if sent, _ := st.frame(everything); string(sent) != c.want {
			t.Errorf("%+v: sent %q", c, sent)
		}
	}
}

func TestPreferencesOfANewerVersionAreLeftAlone(t *testing.T) {
	const newer = `{"version": 99, "screen": {"topics_folded": true}}`
	r := parttest.NewRoom(t)
	path := r.Home.Person(r.OwnerID())
	parttest.Must(t, disk.WriteFile(path, []byte(newer)))
	s := newScreen(Options{Session: r.Session}, func() {})
	s.start("", "")
	s.command(keys.Zoom)
	s.close()
	if text, _ := config.ReadText(path); string(text) != newer || s.layout.topics.folded {
		t.Errorf("the file is now %s, and the topics %+v", text, s.layout.topics)
	}
}

func TestNarrowCardStillCountsTheRequests(t *testing.T) {
	st := newStage(t, 40, 12, "ja")
	request := seats.Request{Tool: "mcp__tracker__create_issue", Detail: "x"}
	st.card.Set([]seats.Approval{{ID: "a", Name: "Ada", Request: request}, {ID: "b", Name: "Lin", Request: request}}, true)
	if !strings.Contains(st.text(), "… (1/2) ") {
		t.Errorf("the screen is\n%s", st.text())
	}
}

func TestLightThemeSpeaksForASilentTerminal(t *testing.T) {
	st := newStage(t, 80, 24, "en")
	st.settings.Theme = "light"
	st.applyTheme()
	var reply string
	program := vterm.NewEmulator(80, 24, vterm.EmulatorOptions{Reply: func(p []byte) { reply = string(p) }})
	st.terminals.add("program", &panes.Pane{Program: &vterm.Terminal{Emulator: program}}, nil)
	if _, _ = io.WriteString(program, "\x1b]11;?\a"); !strings.Contains(reply, "ffff/ffff/ffff") {
		t.Errorf("the program was told %q", reply)
	}
}

func TestATryBeforeTheResetIsNotCalledAResume(t *testing.T) {
	st := newStage(t, 200, 50, "en")
	st.seat(t, seats.Status{Name: "Cy", State: seats.Limited, ResetsAt: past.Add(time.Hour), ResumeAt: past}, "")
	if text := st.text(); !strings.Contains(text, "checks again at Mar 4") || strings.Contains(text, "resumes at") {
		t.Errorf("the screen is\n%s", text)
	}
}

func TestAStoppedSeatIsNotShownAsFailed(t *testing.T) {
	st := newStage(t, 200, 50, "en")
	cy := st.seat(t, seats.Status{Name: "Cy", State: seats.Exited, ExitCode: 129, Stopped: true}, "")
	st.people.ToggleDetails(cy.pane.Status.Account)
	text := st.text()
	if _, words := st.Look.State(cy.pane.Status); words.Style == st.Look.Bad || !strings.Contains(text, "Cy  × stopped") || strings.Contains(text, "129") {
		t.Errorf("the screen is\n%s", text)
	}
}

func TestABannersKeysWorkFromTheComposer(t *testing.T) {
	st := newStage(t, 200, 50, "en")
	for _, name := range []string{"Ada", "Bo"} {
		st.seat(t, seats.Status{Name: name, State: seats.Cold}, "")
	}
	st.seat(t, seats.Status{Name: "Cy", State: seats.Exited}, "")
	st.toFocused(tea.PasteMsg{Content: "my draft"})
	for key, want := range map[rune][]string{'u': {"1  Ada", "2  Bo"}, 'n': {"1  Ada", "2  Bo", "3  Cy"}} {
		st.text()
		st.press(uv.Key{Code: key, Mod: uv.ModAlt})
		text := st.text()
		if got := regexp.MustCompile(`\d  (Ada|Bo|Cy)`).FindAllString(text, -1); !slices.Equal(got, want) || !strings.Contains(text, "my draft") {
			t.Errorf("after Alt+%c the screen is\n%s", key, text)
		}
		st.Dialog = nil
	}
	st.command(keys.HidePanes)
	st.text()
	if st.press(uv.Key{Code: 'n', Mod: uv.ModAlt}); st.Dialog != nil {
		t.Error("a banner out of sight took the key")
	}
}

func TestCopyModeShowsItsWayOutInANarrowWindow(t *testing.T) {
	st := busyStage(t, 40, 12, "en")
	st.command(keys.Pane(1))
	st.text()
	if st.command(keys.CopyMode); !strings.Contains(st.text(), "q leave │ Ctrl+Q ▸ ? help") {
		t.Errorf("the screen is\n%s", st.text())
	}
}

func TestALongRowOfANarrowPaletteKeepsItsKey(t *testing.T) {
	for _, lang := range []string{"en", "ja"} {
		st := newStage(t, 40, 12, lang)
		st.command(keys.Palette)
		for _, action := range []keys.Action{keys.ShowInbox, keys.ShowOverview, keys.OpenShell} {
			if text := st.text(); !strings.Contains(text, st.Look.Keys.Label(action)+" │") {
				t.Errorf("%s has no key on\n%s", action, text)
			}
		}
	}
}

func TestTheWarningOfAFailedRestartCanBePutAway(t *testing.T) {
	st := newStage(t, 40, 12, "en")
	st.room.TakeOver(actions.Handover{}, errors.New("broken"))
	parttest.Run(st.refresh(), st)
	if text := st.text(); !strings.Contains(text, "broken") || !strings.Contains(text, " dismiss it") {
		t.Fatalf("the screen is\n%s", text)
	}
	parttest.Run(st.command(keys.HideOffers), st)
	parttest.Run(st.refresh(), st)
	if text := st.text(); strings.Contains(text, "broken") || st.Session.RestartProblem() != nil {
		t.Errorf("the screen is\n%s", text)
	}
	if _, err := st.Session.RestartOutcome(t.Context()); err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("`pullcept restart` is told: %v", err)
	}
}
