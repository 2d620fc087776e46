// Package gemini seats Google's Gemini CLI. Posts are typed. Hooks and the chat
// file give the receipts, and hooks, the title and the screen give the state. It
// takes no settings by flag, so it runs in a home of ours that mirrors the user's.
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
	"pullcept/seats/internal/adapt"
)

// Kind is Gemini CLI.
var Kind = seats.Kind{
	Name:    "gemini",
	Title:   "Gemini CLI",
	Role:    "gemini_cli",
	Command: "gemini",
	Tested:  "0.72.0",
	Oldest:  "0.47.0",
	Version: installedVersion,
	Install: "npm install -g @google/gemini-cli",
	MinRows: 16, // its box at its tallest, its frame and its footer
	Traces:  []string{"GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_CLI_IDE_*", "GEMINI_SESSION_ID"},
	New:     func(launch seats.Launch) (seats.Adapter, error) { return &adapter{Launch: launch}, nil },
}

var (
	// refusedOptions would take the choice of conversation out of our hands.
	refusedOptions = []string{"-r", "--resume", "--session-id", "--session-file", "-p", "--prompt", "--acp", "--experimental-acp"}
	// pathOptions take paths, separated by commas.
	pathOptions = []string{"--include-directories", "--policy", "--admin-policy"}
)

type adapter struct {
	seats.Base
	seats.Launch

	mu        sync.Mutex
	startup   startup
	turn      turn
	approvals approvals
	// overloadDismissed is set once we have chosen Stop in the dialog that is up.
	overloadDismissed bool

	// chatMu guards chat. It is never held together with mu.
	chatMu sync.Mutex
	chat   chat
	// launched and sessionID are set by Prepare, before the CLI starts.
	launched  time.Time
	sessionID string
}

func (a *adapter) Plan() (seats.Plan, error) {
	plan := seats.Plan{
		Session:       seats.Session{ID: uuid.NewString()},
		Env:           append(a.worktreeTrust(), homeVariable+"="+a.Keep),
		Typing:        a.typing(),
		InterruptKeys: "\x1b",
		BriefRoute:    seats.BriefInInstructions,
	}
	plan.Args = []string{"--session-id", plan.Session.ID}
	if path := a.resumableChat(); path != "" && !a.Fresh {
		plan.Session, plan.Resumed = seats.Session{ID: a.Session.ID, Transcript: path}, true
		plan.Args = []string{"--resume", plan.Session.ID}
	}
	plan.Args = append(plan.Args, a.options()...)
	return plan, adapt.RefuseOptions(a.Account.Args, refusedOptions...)
}

// options returns the account's options, adjusted for the seat's home. An option
// that replaces a list of the settings gets our entry of that list too.
func (a *adapter) options() []string {
	var ours []string
	users := slices.Clone(a.Account.Args)
	for i, arg := range a.Account.Args {
		name, value, joined := strings.Cut(arg, "=")
		switch name {
		case "--allowed-mcp-server-names":
			ours = append(ours, name+"="+seats.ServerName)
		case "--policy":
			ours = append(ours, name+"="+a.policyPath())
		}
		if !slices.Contains(pathOptions, name) {
			continue
		}
		expand := func(list string) string { return strings.Join(a.expandHome(strings.Split(list, ",")), ",") }
		if joined {
			users[i] = name + "=" + expand(value)
		} else if i+1 < len(users) {
			users[i+1] = expand(users[i+1])
		}
	}
	return append(ours, users...)
}

func (a *adapter) Prepare(ctx context.Context, plan *seats.Plan) error {
	a.launched, a.sessionID = time.Now(), plan.Session.ID
	paste := a.pasteProblem(ctx)
	a.change(func() { a.startup.paste = paste })
	if plan.Resumed {
		a.readChat(plan.Session.Transcript)
	}
	if err := mirror(a.userHome(), a.Keep); err != nil {
		return i18n.Errorf("Gemini's files could not be linked into %s: %w", a.Keep, err)
	}
	if err := a.writeKeybindings(); err != nil {
		return err
	}
	return a.writeSettings()
}

func (a *adapter) Close() {
	if err := dropSharedLogins(a.Keep); err != nil {
		a.Log.Warn("a copy of Gemini's login is left in the seat's home", "error", err)
	}
}

func (a *adapter) change(f func()) { adapt.Change(a.Link, &a.mu, f) }

// Hook adds no instructions. Gemini puts the room's etiquette at the head of every
// conversation, anew after /clear, a resume and a compression; what a hook adds is lost.
func (a *adapter) Hook(_ context.Context, event hooks.Event) hooks.Reply {
	a.change(func() { a.startup.hookFired = true })
	switch event.Name {
	case "SessionStart":
		a.Link.Session(seats.Session{ID: event.Session, Transcript: event.Transcript})
	case "BeforeAgent":
		a.Link.Session(seats.Session{ID: event.Session, Transcript: event.Transcript})
		a.change(a.turn.step)
		a.Link.Receipt(event.Prompt)
		return a.restoreContext(event)
	case "BeforeTool":
		a.change(func() {
			a.turn.step()
			a.turn.tools = append(a.turn.tools, event)
		})
		a.readChat(event.Transcript)
	case "AfterTool":
		a.reportEdit(event)
		a.followTodos(event)
		a.change(func() {
			a.turn.step()
			a.turn.finishTool(event)
			if len(a.turn.tools) == 0 {
				a.approvals.announced = nil
			}
		})
	case "Notification":
		a.change(func() { a.approvals.announce(event, a.turn.tools) })
	case "AfterAgent":
		a.reportTurnEnd(event.Transcript)
		a.change(a.endTurn)
	}
	return hooks.Reply{}
}
