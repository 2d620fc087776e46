// Package codex seats OpenAI's Codex CLI, in one of two ways.
//
// By default the seat runs Codex's app-server, with the real TUI in the pane as
// one client and us as another (serverSeat). Posts go through the protocol, so
// nothing is typed. In hook mode the pane holds a plain Codex, posts are typed,
// and hooks and the rollout file tell the rest (hookSeat).
//
// The quirks noted in this package were measured on Codex 0.177.3.
package codex

import (
	"fmt"
	"strings"

	"pullcept/internal/config"
	"pullcept/seats"
)

// Kind is Codex.
var Kind = seats.Kind{
	Name:     "codex",
	Title:    "Codex",
	Role:     "codex_cli",
	Command:  "codex",
	Tested:   "0.177.3",
	Oldest:   "0.159.1",
	Install:  "npm install -g @openai/codex",
	Styles:   styles,
	HookMode: true,
	Traces:   []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX*", "CODEX_CI", "CODEX_MANAGED_*", tokenVariable},
	New:      newAdapter,

	RemoteControl: true,
}

const styles = ".codex/output-styles"

// roomSentence ends every brief.
var roomSentence = seats.RoomSentence("mcp__pullcept_room__say_to_room")

// seat is what the two modes have in common.
type seat struct {
	seats.Base
	seats.Launch
	options  options
	settings userSettings
	// resumed is the conversation to go on with, or zero.
	resumed seats.Session
	// brief is what the model is told on top of the user's own instructions.
	brief string
}

func newAdapter(launch seats.Launch) (seats.Adapter, error) {
	hooked := launch.Account.Mode == config.ModeHooks
	options, err := readOptions(launch.Account.Args, hooked)
	if options.profile != "" && !hooked {
		// The app-server takes no profile, and to spell one out in -c options would
		// put its keys on a command line.
		hooked = true
		options, err = readOptions(launch.Account.Args, hooked)
	}
	if err != nil {
		return nil, err
	}
	s := seat{Launch: launch, options: options, settings: readSettings(launch.Env, options)}
	if path := findRollout(launch.Env, launch.Session); path != "" && !launch.Fresh {
		s.resumed = seats.Session{ID: launch.Session.ID, Transcript: path}
	}
	if hooked {
		return newHookSeat(s), nil
	}
	return newServerSeat(s), nil
}

// prepare checks the set-up, makes the brief, and reads the rollout of a resumed
// conversation. Its figures go to the seat, so that one that has gone cold is locked
// before any model call.
func (s *seat) prepare() (past *rollout, err error) {
	if err := checkProxy(s.Env); err != nil {
		return nil, err
	}
	s.brief = strings.TrimSpace(s.Brief + "\n\n" + roomSentence)
	if name := s.Account.Character; name != "" {
		body, err := config.CharacterBody(name, styles, s.Dir, s.Launch.Base)
		if err != nil {
			return nil, err
		}
		s.brief = body + "\n\n" + s.brief
	}
	past = &rollout{Tail: seats.Tail{Path: s.resumed.Transcript}, brief: s.brief}
	if past.Path != "" {
		if err := past.read(); err != nil {
			s.Log.Warn("the rollout could not be read", "error", err)
		}
		s.Link.Usage(past.report)
	}
	return past, nil
}

// roomFlags give Codex the room's tools: on offer from the first turn, and used
// with no prompt. Codex must trust the folder before it starts them.
func (s *seat) roomFlags() []string {
	return append(s.trustFlags(), "-c", fmt.Sprintf(`mcp_servers.%s={url=%s,bearer_token_env_var='PULLCEPT_TOKEN',required=true,`+
		`omit_tools_from=['deferred','code_mode'],default_tools_approval_mode='approve'}`, seats.ServerName, quote(s.MCPURL)))
}

// plan returns the TUI's launch line. own are our flags, and the user's come
// after them.
func (s *seat) plan(own ...string) seats.Plan {
	var args []string
	if s.resumed.ID != "" {
		args = []string{"resume", s.resumed.ID}
	}
	args = append(append(args, own...), s.options.forTUI(s.resumed.ID != "")...)
	return seats.Plan{Args: args, Session: s.resumed, Resumed: s.resumed.ID != "", FetchesTools: true, BriefRoute: seats.BriefByAdapter}
}

// openingArgs returns how many arguments at the end of a plan are for a new
// conversation alone. No flag can follow them, since they may start with "--".
func (s *seat) openingArgs() int {
	return len(s.options.forTUI(s.resumed.ID != "")) - len(s.options.tui)
}
