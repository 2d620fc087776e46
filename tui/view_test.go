package tui

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/seats"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/pane"
	"pullcept/tui/theme"
)

// counter is a view, written as one in a package of its own would be.
type counter struct {
	env    *ui.Env
	count  int
	closed bool
}

func (c *counter) ID() string             { return "counter" }
func (c *counter) Title() pane.Tab        { return pane.Tab{Name: "Counter"} }
func (c *counter) Context() keys.Context  { return keys.List }
func (c *counter) Hints() []look.Hint     { return c.env.Look.Hints(keys.List) }
func (c *counter) Update(tea.Msg) tea.Cmd { return nil }
func (c *counter) Close()                 { c.closed = true }

func (c *counter) Do(action keys.Action) tea.Cmd {
	c.count += keys.ListStep(action, 10)
	if action == keys.ListClose {
		c.env.RemoveTile(c)
	}
	return nil
}

func (c *counter) Draw(scr uv.Screen, area uv.Rectangle, _ bool) (uv.Position, bool) {
	body := pane.Body(area)
	theme.Put(scr, body.Min.X, body.Min.Y, body.Max.X, fmt.Sprintf("%d in %d columns", c.count, body.Dx()), uv.Style{})
	return uv.Position{}, false
}

func TestAViewIsTiledLikeAPane(t *testing.T) {
	view, before := &counter{}, features
	t.Cleanup(func() { features = before })
	features = []func(*ui.Env) ui.Commands{func(env *ui.Env) ui.Commands {
		view.env = env
		return ui.Commands{"count": do(func() { env.AddTile(view); env.Focus.Set(view) })}
	}}
	st := newStage(t, 200, 50, "en")
	st.seat(t, seats.Status{Name: "Ada", State: seats.Idle}, "ada> ")
	st.command("count")
	st.input([]uv.Event{letter('j'), letter('j')})
	if text := st.text(); !strings.Contains(text, "2 Counter") || !strings.Contains(text, "2 in 70 columns") || !strings.Contains(text, "ada>") {
		t.Fatalf("the screen is\n%s", text)
	}
	st.command(keys.Zoom)
	if text := st.text(); !strings.Contains(text, "2 in 200 columns") {
		t.Fatalf("zoomed, the screen is\n%s", text)
	}
	st.input([]uv.Event{letter('q')})
	if text := st.text(); !view.closed || strings.Contains(text, "Counter") || st.Focus.Part() != st.composer {
		t.Errorf("after closing it, the screen is\n%s", text)
	}
}
