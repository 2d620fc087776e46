// Package opencode seats opencode. Its TUI runs in the pane and serves an HTTP API on
// loopback. Posts and answers go by that API, and its event stream gives the receipts,
// the state and the figures. Nothing is typed.
//
// The quirks noted in this package were measured on opencode 1.19.5.
package opencode

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

const tested = "1.19.5"

// Kind is opencode.
var Kind = seats.Kind{
	Name:    "opencode",
	Title:   "opencode",
	Role:    "opencode",
	Command: "opencode",
	Tested:  tested,
	Oldest:  tested,
	Install: "npm install -g opencode-ai",
	MinRows: 12, // its input box and a permission dialog
	Traces:  []string{"OPENCODE", "OPENCODE_PID"},
	New:     newAdapter,
}

// refusedOptions would choose the conversation, or move or switch off the server.
var refusedOptions = []string{"-s", "--session", "-c", "--continue", "--fork", "--port", "--hostname", "--mdns", "--mini"}

// The variables in which opencode takes settings on top of the user's files.
const (
	settingsVariable     = "OPENCODE_CONFIG_CONTENT"
	settingsFileVariable = "OPENCODE_CONFIG"
)

// roomSettings give opencode the room's tools, to be used with no prompt.
var roomSettings = fmt.Sprintf(`{"mcp":{%[1]q:{"type":"remote","url":"{env:PULLCEPT_MCP_URL}","oauth":false,`+
	`"headers":{"Authorization":"Bearer {env:PULLCEPT_TOKEN}"}}},"permission":{"%[1]s_*":"allow"}}`, seats.ServerName)

// settingsWithPlugin are roomSettings, and our plugin.
var settingsWithPlugin = strings.TrimSuffix(roomSettings, "}") + `,"plugin":["{env:` + pluginVariable + `}"]}`

type adapter struct {
	seats.Base
	seats.Launch
	launched time.Time
	settings string // roomSettings or settingsWithPlugin
	// api is set by Prepare. ctx ends with Close.
	api    client
	ctx    context.Context
	cancel context.CancelFunc
	// follow starts the goroutine that reads the events.
	follow sync.Once

	mu        sync.Mutex
	connected bool
	// lostAt is since when the server has been out of reach, and lostErr is why.
	lostAt  time.Time
	lostErr error
	// session is the seat's conversation. It has no ID before the first prompt.
	session session
	turn    turn
	// lastPrompt is when the newest prompt of any conversation was made, in Unix milliseconds.
	lastPrompt int64
	// children are the conversations of subagents, by id.
	children map[string]bool
	// paneInSession is set while the title says that the pane shows a conversation.
	paneInSession bool
	// drawn is set once the TUI has drawn its input box. Until then it may miss events.
	drawn bool
	// cards are the open permission requests, and questions the open dialogs of the
	// question tool, by id. Both include those of subagents.
	cards     map[string]context.CancelFunc
	questions map[string]bool
	// inputs are the arguments of all running tools, by call id. A request may not have them.
	inputs map[string]json.RawMessage
	// contextSizes are the models' windows, in tokens.
	contextSizes map[model]int
	spent        spending
}

func newAdapter(launch seats.Launch) (seats.Adapter, error) {
	a := &adapter{
		Launch: launch, launched: time.Now(), children: map[string]bool{},
		cards: map[string]context.CancelFunc{}, questions: map[string]bool{}, inputs: map[string]json.RawMessage{},
	}
	a.settings = roomSettings
	if a.hasPluginAPI() {
		a.settings = settingsWithPlugin
	}
	a.lastPrompt = a.launched.UnixMilli()
	a.ctx, a.cancel = context.WithCancel(context.Background())
	if !launch.Fresh {
		a.session.ID = launch.Session.ID
	}
	return a, adapt.RefuseOptions(launch.Account.Args, refusedOptions...)
}

func (a *adapter) settingsPath() string { return filepath.Join(a.Files, "opencode.json") }

func (a *adapter) Plan() (seats.Plan, error) {
	plan := seats.Plan{Send: a.send, Interrupt: a.interrupt, FetchesTools: true, BriefRoute: seats.BriefInInstructions}
	if id := a.session.ID; id != "" {
		plan.Args, plan.Session, plan.Resumed = []string{"--session", id}, seats.Session{ID: id}, true
	}
	plan.Args = append(plan.Args, a.Account.Args...)
	switch own := vterm.Getenv(a.Env, settingsVariable); {
	case own == "", own == roomSettings, own == settingsWithPlugin: // the host may have been started from a seat
		plan.Env = []string{settingsVariable + "=" + a.settings}
	case vterm.Getenv(a.Env, settingsFileVariable) == "":
		plan.Env = []string{settingsFileVariable + "=" + a.settingsPath()}
	default:
		return plan, i18n.Errorf("pullcept needs either %s or %s to give opencode the room's tools, and both are set; move the settings of one into opencode.json",
			settingsVariable, settingsFileVariable)
	}
	return plan, nil
}

func (a *adapter) Prepare(ctx context.Context, plan *seats.Plan) error {
	// opencode can choose a port, but tells nobody which.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := listener.Addr().String()
	if err := listener.Close(); err != nil {
		return err
	}
	host, port, _ := strings.Cut(address, ":")
	a.api = client{url: "http://" + address, password: rand.Text()}
	plan.Args = append([]string{"--hostname", host, "--port", port}, plan.Args...)
	plan.Env = append(plan.Env, "OPENCODE_SERVER_USERNAME="+username, "OPENCODE_SERVER_PASSWORD="+a.api.password, pluginVariable+"="+a.pluginURL())
	return errors.Join(disk.WriteFile(a.pluginPath(), plugin), disk.WriteFile(a.settingsPath(), []byte(a.settings)))
}

func (a *adapter) Close() { a.cancel() }

func (a *adapter) change(f func()) { adapt.Change(a.Link, &a.mu, f) }

// reachWait is how long the server may be out of reach before the room is told.
const reachWait = 30 * time.Second

// Look takes the state from the events. Nothing is typed, so a draft or a menu in the pane holds no post.
func (a *adapter) Look(sight seats.Sight) seats.View {
	// The server listens before the TUI takes the screen.
	if sight.Screen.Modes.AltScreen || sight.ToolsListed {
		a.follow.Do(func() { go a.followEvents() })
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.paneInSession = strings.HasPrefix(sight.Screen.Title, "OC | ")
	a.drawn = a.drawn || strings.Contains(sight.Screen.String(), "┃")
	view := seats.View{State: seats.Idle, Activity: a.turn.activity()}
	switch {
	case !a.connected:
		return a.disconnectedView(sight)
	case len(a.cards)+len(a.questions) > 0:
		view.State, view.Activity.Permission = seats.Asking, len(a.cards) > 0
	case a.turn.busy:
		view.State = seats.Working
	case time.Since(a.turn.sentAt) < startWait:
		view.State, view.Again = seats.Working, startWait-time.Since(a.turn.sentAt)
	case !a.drawn:
		return adapt.Starting(sight)
	}
	return view
}

// disconnectedView is the view while there is no event stream. The caller holds mu.
func (a *adapter) disconnectedView(sight seats.Sight) seats.View {
	if a.lostErr == nil {
		return adapt.Starting(sight)
	}
	if left := reachWait - time.Since(a.lostAt); left > 0 {
		return seats.View{State: seats.Unknown, Again: left}
	}
	return seats.View{State: seats.Unknown, Problem: seats.Problem{
		Code: seats.ProblemUnknown, Holds: true,
		Cause: i18n.Errorf("pullcept cannot follow opencode's server (%w).", a.lostErr),
		Cure:  i18n.Errorf("Start the seat again. If that does not help, install the tested version with `npm install -g opencode-ai@%s`.", tested),
	}}
}

func (a *adapter) Signals() []seats.Signal {
	a.mu.Lock()
	defer a.mu.Unlock()
	return []seats.Signal{
		adapt.Signal("server connected", a.connected),
		adapt.Signal("conversation busy", a.turn.busy),
		adapt.Signal("pane shows a conversation", a.paneInSession),
		adapt.Signal("tools running", len(a.turn.tools)),
		adapt.Signal("permission requests", len(a.cards)),
		adapt.Signal("questions", len(a.questions)),
	}
}
