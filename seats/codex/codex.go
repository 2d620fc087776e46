// Package codex seats OpenAI's Codex CLI, in one of two ways.
//
// By default the seat runs Codex's app-server, with the real TUI in the pane as
// one client and us as another (remote). Posts go through the protocol, so
// nothing is typed. In hook mode the pane holds a plain Codex, posts are typed,
// and hooks and the rollout file tell the rest (local).
//
// The quirks noted in this package were measured on Codex 0.177.3.
package codex

import (
	"fmt"
	"path/filepath"
	"time"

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
	Install:  "npm install -g @openai/codex",
	Styles:   styles,
	HookMode: true,
	Traces:   []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX*", "CODEX_CI", "CODEX_MANAGED_*", tokenVariable},
	New:      newAdapter,
}

const (
	styles = ".codex/output-styles"
	// startWait is how long a Codex that has gone quiet still counts as starting.
	startWait = 30 * time.Second
)

// sentence ends every brief.
var sentence = seats.RoomSentence("mcp__pullcept_room__say_to_room")

// seat is what the two modes have in common.
type seat struct {
	seats.Base
	seats.Launch
	options options
	// resumed is the conversation to go on with, or zero.
	resumed seats.Session
	// brief is what the model is told on top of the user's own instructions.
	brief string
}

func newAdapter(launch seats.Launch) (seats.Adapter, error) {
	hooked := launch.Account.Mode == config.ModeHooks
	options, err := readOptions(launch.Account.Args, hooked)
	if err != nil {
		return nil, err
	}
	s := seat{Launch: launch, options: options}
	if path := findRollout(launch.Env, launch.Session); path != "" && !launch.Fresh {
		s.resumed = seats.Session{ID: launch.Session.ID, Transcript: path}
	}
	if hooked {
		return newLocal(s), nil
	}
	return newRemote(s), nil
}

// recall makes the brief, and reads what a resumed conversation has been through.
// Its figures go to the seat, so that one that has gone cold is locked before any
// model call.
func (s *seat) recall() (past *rollout, err error) {
	s.brief = sentence
	if name := s.Account.Character; name != "" {
		body, err := config.CharacterBody(name, styles, s.Dir, s.Account.Dir)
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

// within resolves a path of the account's options against the working folder.
func (s *seat) within(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

// roomFlags give Codex the room's tools: on offer from the first turn, and used
// with no prompt.
func (s *seat) roomFlags() []string {
	return []string{"-c", fmt.Sprintf(`mcp_servers.%s={url=%s,bearer_token_env_var='PULLCEPT_TOKEN',required=true,`+
		`omit_tools_from=['deferred','code_mode'],default_tools_approval_mode='approve'}`, seats.ServerName, quote(s.MCPURL))}
}

// plan returns the TUI's launch line. own are our flags, and the user's come
// after them.
func (s *seat) plan(own ...string) seats.Plan {
	var args []string
	if s.resumed.ID != "" {
		args = []string{"resume", s.resumed.ID}
	}
	args = append(append(args, own...), s.options.forTUI(s.resumed.ID != "")...)
	return seats.Plan{Args: args, Session: s.resumed, Resumed: s.resumed.ID != ""}
}

// starting is the view of a Codex that is not ready yet.
func starting(sight seats.Sight) seats.View {
	if sight.Quiet >= startWait {
		return seats.View{State: seats.Unknown}
	}
	return seats.View{State: seats.Starting, Again: startWait - sight.Quiet}
}
