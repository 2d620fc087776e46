// Package gemini seats Google's Gemini CLI. Posts are typed, hooks give the
// receipts, and the title and the screen give the state. It takes no settings by
// flag, so it runs in a home of ours that mirrors the user's.
//
// The quirks noted in this package were measured on Gemini CLI 0.72.0.
package gemini

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"pullcept/hooks"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/vterm"
)

// Kind is Gemini CLI.
var Kind = seats.Kind{
	Name:    "gemini",
	Title:   "Gemini CLI",
	Role:    "gemini_cli",
	Command: "gemini",
	Tested:  "0.72.0",
	Install: "npm install -g @google/gemini-cli",
	MinRows: 16, // its box at its tallest, its frame and its footer
	Traces:  []string{"GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_CLI_IDE_*", "GEMINI_SESSION_ID"},
	New:     func(launch seats.Launch) (seats.Adapter, error) { return &adapter{Launch: launch}, nil },
}

const (
	server = seats.ServerName
	// settle keeps Enter from being read as a line of the paste before it.
	settle = 250 * time.Millisecond
	// startWait is how long a CLI that has gone quiet still counts as starting.
	startWait = 30 * time.Second
	// turnLag is how long a turn counts as running when the title says otherwise.
	// The title flickers between steps, and no hook ends a cancelled turn.
	turnLag = 2 * time.Second
)

// refused are the options that would take the conversation out of our hands.
var refused = []string{"-r", "--resume", "--session-id", "--session-file", "-p", "--prompt", "--acp", "--experimental-acp"}

type adapter struct {
	seats.Base
	seats.Launch

	mu sync.Mutex
	// started is set once the hooks are known to work.
	started bool
	// stepped is the time of the running turn's last report, and zero between turns.
	stepped time.Time
	// tools are the calls that have begun and not ended, oldest first.
	tools     []hooks.Event
	approvals approvals

	// reading guards the chat.
	reading sync.Mutex
	chat    chat
}

func (a *adapter) Plan() (seats.Plan, error) {
	plan := seats.Plan{
		Session: seats.Session{ID: uuid.NewString()},
		Env:     []string{homeVariable + "=" + a.Keep},
		Typing: &seats.Typing{
			Escape: func(text string, _ vterm.Screen) string { return escape(text) },
			Paste:  func(text string, _ vterm.Screen) string { return seats.Bracketed(text) },
			Submit: "\r", Settle: settle,
		},
	}
	plan.Args = []string{"--session-id", plan.Session.ID}
	if path := a.resumable(); path != "" && !a.Fresh {
		plan.Session, plan.Resumed = seats.Session{ID: a.Session.ID, Transcript: path}, true
		plan.Args = []string{"--resume", plan.Session.ID}
	}
	for _, arg := range a.Account.Args {
		name, _, _ := strings.Cut(arg, "=")
		if slices.Contains(refused, name) {
			return plan, i18n.Errorf("%s has no place in a seat, where pullcept chooses the conversation; take it out of the account's options", name)
		}
		if name == "--allowed-mcp-server-names" {
			plan.Args = append(plan.Args, name+"="+server)
		}
	}
	plan.Args = append(plan.Args, a.Account.Args...)
	return plan, nil
}

// escape puts a backslash before each @ that has none. Gemini inlines the file
// that comes nearest to what follows an @, even in the middle of a word.
func escape(text string) string {
	return strings.NewReplacer(`\@`, `\@`, "@", `\@`).Replace(text)
}

func (a *adapter) Prepare(_ context.Context, plan *seats.Plan) error {
	if plan.Resumed {
		a.readChat(plan.Session.Transcript)
	}
	if err := mirror(a.userHome(), a.Keep); err != nil {
		return i18n.Errorf("Gemini's files could not be linked into %s: %w", a.Keep, err)
	}
	return a.writeSettings()
}

// change runs f under the lock, and has the seat look again.
func (a *adapter) change(f func()) {
	defer a.Link.Changed()
	a.mu.Lock()
	defer a.mu.Unlock()
	f()
}

// Hook adds no instructions. Gemini keeps the room's etiquette in its system
// prompt, where it outlasts /clear and a resume; what a hook adds does not.
func (a *adapter) Hook(_ context.Context, event hooks.Event) hooks.Reply {
	switch event.Name {
	case "SessionStart":
		a.Link.Session(seats.Session{ID: event.Session, Transcript: event.Transcript})
		a.change(func() { a.started = true })
	case "BeforeAgent":
		a.Link.Session(seats.Session{ID: event.Session, Transcript: event.Transcript})
		a.change(func() { a.stepped = time.Now() })
		a.Link.Receipt(event.Prompt)
		return a.remind(event)
	case "BeforeTool":
		a.change(func() { a.stepped, a.tools = time.Now(), append(a.tools, event) })
		a.readChat(event.Transcript)
	case "AfterTool":
		a.change(func() {
			same := func(e hooks.Event) bool { return e.Tool == event.Tool && slices.Equal(e.ToolInput, event.ToolInput) }
			if a.stepped, a.tools = time.Now(), slices.DeleteFunc(a.tools, same); len(a.tools) == 0 {
				a.approvals.coming = nil
			}
		})
	case "Notification":
		a.change(func() { a.approvals.expect(event, a.tools) })
	case "AfterAgent":
		a.readChat(event.Transcript)
		a.change(a.endTurn)
		a.Link.TurnEnded()
	}
	return hooks.Reply{}
}

// endTurn forgets what a turn left behind. The caller holds mu.
func (a *adapter) endTurn() {
	a.stepped, a.tools = time.Time{}, nil
	a.approvals.close(nil)
	a.approvals.coming = nil
}

func (a *adapter) Look(sight seats.Sight) seats.View {
	view := readBox(sight.Screen)
	a.mu.Lock()
	defer a.mu.Unlock()
	var dialog dialog
	if view.Box == seats.BoxHidden {
		dialog = readDialog(sight.Screen)
	}
	view.Press = a.follow(dialog)
	if len(a.tools) > 0 {
		view.Activity.Tool = a.tools[len(a.tools)-1].Tool
	}
	// The title reads ready behind the trust dialog and working behind that of a
	// usage limit, so the screen comes first.
	title := sight.Screen.Title
	ready, lag := strings.HasPrefix(title, "◇"), turnLag-min(sight.Quiet, time.Since(a.stepped))
	switch {
	case dialog.text != "", strings.HasPrefix(title, "✋"):
		view.State, view.Activity.Permission = seats.Asking, dialog.keys[seats.Once] != ""
	case (!a.started || !sight.ToolsListed) && sight.Quiet < startWait:
		view.State, view.Again = seats.Starting, startWait-sight.Quiet
	case strings.HasPrefix(title, "✦"), strings.HasPrefix(title, "⏲"):
		view.State = seats.Working
	case ready && !a.stepped.IsZero() && lag > 0:
		view.State, view.Again = seats.Working, lag
	case ready && a.started && sight.ToolsListed && view.Box != seats.BoxHidden:
		view.State, view.Activity = seats.Idle, seats.Activity{}
		a.endTurn()
	default:
		view.State = seats.Unknown
	}
	return view
}
