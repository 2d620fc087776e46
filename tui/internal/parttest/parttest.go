// Package parttest runs a part of the screen against real stores, without a
// terminal.
package parttest

import (
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/theme"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

// Room is a home with one topic, whose owner is Aki.
type Room struct {
	*actions.Service
	Session *actions.Session
	Topic   *room.Topic
	Theme   *theme.Theme
	t       testing.TB
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// NewRoom makes a room that is closed when the test ends.
func NewRoom(t testing.TB, kinds ...seats.Kind) *Room {
	t.Helper()
	home := config.Home(t.TempDir())
	settings, err := config.Open(home)
	Must(t, err)
	t.Cleanup(func() { _ = settings.Close() })
	_, err = settings.Save(config.Account{Name: "Aki", Kind: config.KindPerson})
	Must(t, err)
	rooms, err := room.Open(home.Topics())
	Must(t, err)
	t.Cleanup(func() { _ = rooms.Close() })
	r := &Room{Service: &actions.Service{Home: home, Config: settings, Rooms: rooms}, Theme: theme.New(true, colorprofile.TrueColor), t: t}
	self := home.Path("program") // the manager copies it for its seats
	Must(t, os.WriteFile(self, nil, 0o600))
	r.Seats = seats.NewManager(seats.Options{Config: settings, Rooms: rooms, Self: self, Kinds: kinds, Log: slog.New(slog.DiscardHandler)})
	Must(t, r.Open())
	t.Cleanup(r.Close)
	t.Cleanup(r.Seats.Close)
	r.Session = r.Owner()
	r.Topic, err = r.Session.NewTopic("")
	Must(t, err)
	return r
}

// Guest is a speaker without an account.
func Guest(name string) room.Speaker {
	return room.Speaker{Origin: "conn:" + name, Name: name, Role: room.RoleUnknown}
}

// Say posts as a guest.
func (r *Room) Say(name, text string) room.Post {
	r.t.Helper()
	result, err := r.Topic.Post(Guest(name), room.Draft{Content: text})
	Must(r.t, err)
	return result.Post
}

// Run runs a command and all that follow from it, one at a time, and returns
// every message that it gave to the part.
func Run(cmd tea.Cmd, part interface{ Update(tea.Msg) tea.Cmd }) (msgs []tea.Msg) {
	for queue := []tea.Cmd{cmd}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == nil {
			continue
		}
		switch msg := queue[0]().(type) {
		case nil:
		case tea.BatchMsg:
			queue = append(queue, msg...)
		default:
			msgs, queue = append(msgs, msg), append(queue, part.Update(msg))
		}
	}
	return msgs
}

// Last returns the last of the messages that is a T.
func Last[T any](t testing.TB, msgs []tea.Msg) (last T) {
	t.Helper()
	found := false
	for _, msg := range msgs {
		if m, ok := msg.(T); ok {
			last, found = m, true
		}
	}
	if !found {
		t.Fatalf("no %T among %d messages", last, len(msgs))
	}
	return last
}

// Key is the press that types a character.
func Key(r rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: r, Text: string(r)} }

// Text returns what a screen shows, a line per row.
func Text(scr uv.ScreenBuffer) string {
	var b strings.Builder
	for y := range scr.Height() {
		b.WriteString(strings.TrimRight(scr.Line(y).String(), " ") + "\n")
	}
	return b.String()
}

// Golden compares a screen with testdata/name.txt; -update rewrites that.
func Golden(t testing.TB, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		Must(t, disk.WriteFile(path, []byte(got)))
	}
	want, err := os.ReadFile(path)
	Must(t, err)
	if got != strings.ReplaceAll(string(want), "\r\n", "\n") {
		t.Errorf("%s differs (-update rewrites it)\ngot:\n%s\nwant:\n%s", path, got, want)
	}
}
