// Package claude seats Claude Code. Everything reaches it by flags and by files in
// our home folder. The quirks named here were measured on the version in Kind.
package claude

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"pullcept/internal/config"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

const stylesFolder = ".claude/output-styles"

// Kind is the kind of seat that runs Claude Code.
var Kind = seats.Kind{
	Name: "claude", Title: "Claude Code", Role: "claude_code", Command: "claude", Tested: "2.1.358", Oldest: "2.1.285",
	Install: "npm install -g @anthropic-ai/claude-code", Styles: stylesFolder, RemoteControl: true,
	MinRows: 12, // with fewer it folds a paste of three lines
	Traces: []string{
		"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_CHILD_SESSION",
		"CLAUDE_CODE_MESSAGING_*", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "AI_AGENT",
	},
	New: func(launch seats.Launch) (seats.Adapter, error) {
		return newAdapter(launch), nil
	},
}

// takeFlag removes a flag from args, and returns its last value, as the CLI would.
// A flag with no value to follow it, such as a bare --resume, has the empty one.
func takeFlag(args []string, names ...string) (rest []string, value string, found bool) {
	for i := 0; i < len(args); i++ {
		name, joined, isJoined := strings.Cut(args[i], "=")
		switch {
		case args[i] == "--":
			return append(rest, args[i:]...), value, found
		case !slices.Contains(names, name):
			rest = append(rest, args[i])
		case isJoined:
			value, found = joined, true
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
			i++
			value, found = args[i], true
		default:
			value, found = "", true
		}
	}
	return rest, value, found
}

func (a *adapter) file(name string) string { return filepath.Join(a.launch.Files, name) }

// userFile returns a path in the folder of the user's settings and conversations.
func (a *adapter) userFile(name string) string {
	env := a.launch.Env
	folder := cmp.Or(vterm.Getenv(env, "CLAUDE_CONFIG_DIR"), filepath.Join(seats.UserHome(env), ".claude"))
	return filepath.Join(adapt.Absolute(a.launch.Dir, folder), name)
}

// Plan takes over the flags that Claude Code accepts only once, and merges the
// user's values with ours.
func (a *adapter) Plan() (seats.Plan, error) {
	args, ownSettings, _ := takeFlag(a.launch.Account.Args, "--settings")
	args, prompt, _ := takeFlag(args, "--append-system-prompt")
	args, promptFile, _ := takeFlag(args, "--append-system-prompt-file")
	if promptFile != "" {
		text, err := config.ReadText(adapt.Absolute(a.launch.Dir, promptFile))
		if err != nil {
			return seats.Plan{}, err
		}
		prompt += string(text)
	}
	users, err := a.userSettings(ownSettings)
	if err != nil {
		return seats.Plan{}, err
	}
	a.setup = a.readSetup(users)
	if a.setup.forbidden.Code == "" {
		args, a.setup.forbidden = a.addRoomToAgent(args, users)
	}
	style, character := a.character()
	settings, err := a.seatSettings(users, style)
	if err != nil {
		return seats.Plan{}, err
	}
	servers, err := seats.MCPConfig(a.launch.MCPURL, "${PULLCEPT_TOKEN}")
	if err != nil {
		return seats.Plan{}, err
	}
	prompt = strings.TrimSpace(prompt + "\n\n" + character + "\n\n" + strings.TrimSpace(a.launch.Brief+"\n\n"+seats.RoomSentence(sayTool)))
	a.files = map[string][]byte{"mcp.json": servers, "settings.json": settings, "prompt.md": []byte(prompt)}

	plan := seats.Plan{
		Env: a.environment(users), Typing: a.typing(), Fallback: a.sendBySocket, FetchesTools: true, BriefRoute: seats.BriefByAdapter,
		InterruptKeys:          "\x03", // Esc can be rebound, and in vim mode it first leaves insert mode
		InterruptKeysAtRequest: "\x1b", // where Ctrl+C does nothing
	}
	// --mcp-config takes any number of values, so a flag of ours has to follow it.
	plan.Args = []string{"--mcp-config", a.file("mcp.json"), "--settings", a.file("settings.json"), "--append-system-prompt-file", a.file("prompt.md")}
	if a.launch.Account.RemoteControl { // joined, since the name is optional and may start with a dash
		plan.Args = append(plan.Args, "--remote-control="+a.launch.Account.Name)
	}
	others, _, namesSession := takeFlag(args, "--resume", "-r", "--session-id")
	continues := func(arg string) bool { return arg == "--continue" || arg == "-c" }
	switch path := a.transcript(a.launch.Session); {
	case !a.launch.Fresh && resumable(path):
		plan.Session, plan.Resumed = seats.Session{ID: a.launch.Session.ID, Transcript: path}, true
		plan.Args, args = append(plan.Args, "--resume", plan.Session.ID), slices.DeleteFunc(others, continues)
	case !namesSession && !slices.ContainsFunc(args, continues):
		plan.Session.ID = uuid.NewString()
		plan.Args = append(plan.Args, "--session-id", plan.Session.ID)
	}
	plan.Args = append(plan.Args, args...)
	a.locked(func() { a.session = plan.Session })
	return plan, nil
}

// character returns the output style to select. A worktree lacks a style that was
// never committed, and Claude Code cannot read one in UTF-16. For those it returns
// the style's text, for the system prompt.
func (a *adapter) character() (style, text string) {
	name := a.launch.Account.Character
	if name == "" {
		return "", ""
	}
	if c, err := (config.Styles{Dir: a.launch.Dir, Folder: stylesFolder}).Read(name); err == nil && c.IsUTF16() {
		return "", c.Body()
	}
	if _, err := config.CharacterBody(name, stylesFolder, a.launch.Dir); err == nil {
		return name, ""
	}
	if text, err := config.CharacterBody(name, stylesFolder, a.launch.Base); err == nil {
		return "", text
	}
	return name, ""
}

func (a *adapter) Prepare(_ context.Context, plan *seats.Plan) error {
	a.compareBrief(plan.Resumed)
	for name, data := range a.files {
		if err := os.WriteFile(a.file(name), data, 0o600); err != nil {
			return err
		}
	}
	return nil
}
