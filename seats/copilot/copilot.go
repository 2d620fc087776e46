// Package copilot seats GitHub Copilot CLI. Posts are typed. Hooks in a plugin folder
// of ours announce a prompt, a dialog and the end of a turn; the conversation's event
// file has the details, and the screen decides the state.
//
// The quirks noted in this package were measured on Copilot CLI 1.0.102.
package copilot

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/uuid"

	"pullcept/hooks"
	"pullcept/internal/disk"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

// Kind is GitHub Copilot CLI.
var Kind = seats.Kind{
	Name:    "copilot",
	Title:   "Copilot CLI",
	Role:    "copilot_cli",
	Command: "copilot",
	Tested:  "1.0.102",
	Oldest:  "1.0.102",
	Install: "npm install -g @github/copilot",
	MinRows: 16, // the choices of a dialog, when they wrap
	Traces:  []string{"COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"},
	New:     newAdapter,
}

// refusedOptions would take the choice of conversation out of our hands.
var refusedOptions = []string{"-r", "--resume", "--continue", "--session-id", "--connect", "-p", "--prompt", "--acp"}

type adapter struct {
	seats.Base
	seats.Launch
	launched time.Time

	mu         sync.Mutex
	transcript transcript
	turn       turn
	approvals  approvals
	hookFired  bool
}

func newAdapter(launch seats.Launch) (seats.Adapter, error) {
	return &adapter{Launch: launch, launched: time.Now()}, adapt.RefuseOptions(launch.Account.Args, refusedOptions...)
}

// sessionsRoot returns the folder that has a folder for each conversation.
func (a *adapter) sessionsRoot() string {
	home := cmp.Or(vterm.Getenv(a.Env, "COPILOT_HOME"), filepath.Join(seats.UserHome(a.Env), ".copilot"))
	return filepath.Join(home, "session-state")
}

func (a *adapter) session(id string) seats.Session {
	return seats.Session{ID: id, Transcript: filepath.Join(a.sessionsRoot(), id, eventsFile)}
}

// exists reports whether Copilot has saved a conversation.
func exists(session seats.Session) bool {
	_, err := os.Stat(session.Transcript)
	return uuid.Validate(session.ID) == nil && err == nil
}

func (a *adapter) pluginDir() string { return filepath.Join(a.Files, "plugin") }
func (a *adapter) mcpPath() string   { return filepath.Join(a.Files, "mcp.json") }

func (a *adapter) Plan() (seats.Plan, error) {
	plan := seats.Plan{
		Session: a.session(uuid.NewString()), Typing: typing, InterruptKeys: escapeKey,
		FetchesTools: true, BriefRoute: seats.BriefInInstructions,
		Env: []string{"COPILOT_HOOK_ALLOW_LOCALHOST=1"}, // else a hook's address has to be https
	}
	if last := a.session(a.Session.ID); exists(last) && !a.Fresh {
		plan.Session, plan.Resumed = last, true
	}
	plan.Args = append([]string{
		"--session-id", plan.Session.ID, "--plugin-dir", a.pluginDir(),
		"--additional-mcp-config", "@" + a.mcpPath(), "--allow-tool=" + seats.ServerName,
		"--allow-all-mcp-server-instructions", // no option allows the instructions of one server alone
	}, a.Account.Args...)
	return plan, nil
}

// The hooks that we take. None of them can hold up a tool. permissionRequest is of no
// use, since it also fires for what is allowed already.
const (
	promptHook = "userPromptSubmitted"
	stopHook   = "agentStop"
	dialogHook = "notification"
)

func (a *adapter) hookSettings(token string) ([]byte, error) {
	type hook struct {
		Type    string            `json:"type"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}
	byEvent := map[string][]hook{}
	for _, name := range []string{promptHook, stopHook, dialogHook} {
		byEvent[name] = []hook{{"http", a.HookURL + "?event=" + name, map[string]string{"Authorization": "Bearer " + token}}}
	}
	return json.Marshal(struct {
		Version int               `json:"version"`
		Hooks   map[string][]hook `json:"hooks"`
	}{1, byEvent})
}

func (a *adapter) Prepare(ctx context.Context, plan *seats.Plan) error {
	awaitRelease(ctx, plan.Session)
	a.follow(plan.Session)
	token := vterm.Getenv(a.Env, "PULLCEPT_TOKEN")
	servers, serversErr := seats.MCPConfig(a.MCPURL, token)
	settings, settingsErr := a.hookSettings(token)
	return cmp.Or(serversErr, settingsErr,
		disk.WriteFile(a.mcpPath(), servers),
		disk.WriteFile(filepath.Join(a.pluginDir(), "plugin.json"), []byte(`{"name":"pullcept","version":"1.0.0","hooks":"hooks.json"}`)),
		disk.WriteFile(filepath.Join(a.pluginDir(), "hooks.json"), settings),
	)
}

func (a *adapter) change(f func()) { adapt.Change(a.Link, &a.mu, f) }

func (a *adapter) Hook(_ context.Context, event hooks.Event) hooks.Reply {
	var report struct{ SessionID string }
	_ = json.Unmarshal(event.Raw, &report) // the handler has read it as JSON
	session := a.session(report.SessionID)
	_, err := os.Stat(filepath.Dir(session.Transcript))
	isConversation := report.SessionID != "" && err == nil // a subagent has no folder
	if event.Name == promptHook {
		if isConversation {
			a.follow(session) // it is another after /clear or /resume
			a.change(a.turn.start)
		}
		a.Link.Receipt(event.Prompt)
	}
	a.change(func() {
		a.hookFired = true
		if event.Name == stopHook && report.SessionID == a.transcript.sessionID {
			a.turn.stopped = true
		}
	})
	return hooks.Reply{}
}
