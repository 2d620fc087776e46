package claude

import (
	"cmp"
	"path"
	"runtime"
	"slices"
	"strings"

	"pullcept/hooks"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/vterm"
)

// setup is what the user's flags, variables and settings mean for a seat.
type setup struct {
	hooksOff      string // the flag or setting that turns hooks off
	noTranscript  bool
	takesMessages bool          // text sent to the message socket is neither held nor refused
	forbidden     seats.Problem // why the model cannot speak in the room
}

// layers are the user's settings, the strongest first: --settings, then the files.
// An administrator's are not among them. What those forbid shows as the seat runs.
type layers []object

// strongest returns the value that a key has for Claude Code, or the zero value.
func strongest[T any](settings layers, key string) (value T) {
	for _, layer := range settings {
		if _, set := layer[key]; set && layer.get(key, &value) == nil {
			break
		}
	}
	return value
}

// merged returns a list, which Claude Code joins from all layers, and whether any has it.
func merged[T any](settings layers, key string) (all []T, set bool) {
	for _, layer := range settings {
		var list []T
		if layer.get(key, &list) == nil && list != nil {
			all, set = append(all, list...), true
		}
	}
	return all, set
}

// section returns the objects that the layers have under a key.
func (settings layers) section(key string) (found layers) {
	for _, layer := range settings {
		var o object
		if layer.get(key, &o) == nil && o != nil {
			found = append(found, o)
		}
	}
	return found
}

// switchedOn reports whether Claude Code will find a variable set to a true value.
func (a *adapter) switchedOn(settings layers, name string) bool {
	value := cmp.Or(strongest[string](settings.section("env"), name), vterm.Getenv(a.launch.Env, name))
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
}

func (a *adapter) readSetup(settings layers) setup {
	args := a.launch.Account.Args
	s := setup{
		noTranscript: a.switchedOn(settings, "CLAUDE_CODE_SKIP_PROMPT_HISTORY"),
		takesMessages: !slices.ContainsFunc(settings, func(layer object) bool {
			inbound := strongest[string](layers{layer}, "crossSessionInbound")
			return inbound == "hold" || inbound == "refuse"
		}),
	}
	switch {
	case slices.Contains(args, "--bare"):
		s.hooksOff = "--bare"
	case a.switchedOn(settings, "CLAUDE_CODE_SIMPLE"): // what --bare sets
		s.hooksOff = "CLAUDE_CODE_SIMPLE"
	case strongest[bool](settings, "disableAllHooks"):
		s.hooksOff = "disableAllHooks"
	}

	denyRules, _ := merged[string](settings.section("permissions"), "deny")
	deniedServers, _ := merged[serverRule](settings, "deniedMcpServers")
	switch {
	case slices.Contains(args, "--safe-mode"):
		s.forbidden = toolsForbiddenBy("--safe-mode")
	case a.switchedOn(settings, "CLAUDE_CODE_SAFE_MODE"):
		s.forbidden = toolsForbiddenBy("CLAUDE_CODE_SAFE_MODE")
	case slices.ContainsFunc(denyRules, coversSayTool):
		s.forbidden = toolsForbiddenBy("permissions.deny")
	case slices.ContainsFunc(listFlag(args, "--disallowedTools", "--disallowed-tools"), coversSayTool):
		s.forbidden = toolsForbiddenBy("--disallowedTools")
	case slices.ContainsFunc(deniedServers, func(rule serverRule) bool { return rule.Name == seats.ServerName }):
		s.forbidden = toolsForbiddenBy("deniedMcpServers")
	}
	return s
}

func toolsForbiddenBy(option string) seats.Problem {
	return seats.Problem{
		Code:  seats.ProblemForbidden,
		Cause: i18n.Errorf("%s keeps the room's tools from Claude Code, so it cannot answer.", option),
		Cure:  i18n.Errorf("Remove it, or have it spare %s, and restart the seat.", serverTools),
	}
}

// coversSayTool reports whether a permission rule, which may hold a *, is about say_to_room.
func coversSayTool(rule string) bool {
	matches, _ := path.Match(rule, sayTool) // a malformed rule matches nothing
	return matches || rule == serverTools
}

// listFlag returns the names given to a flag that takes any number of them.
func listFlag(args []string, flags ...string) (names []string) {
	inList := false
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			flag, value, _ := strings.Cut(arg, "=")
			inList, arg = slices.Contains(flags, flag), value
		}
		if inList {
			names = append(names, splitNames(arg)...)
		}
	}
	return names
}

func splitNames(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

// environment returns the variables that a seat adds to the user's.
func (a *adapter) environment(settings layers) []string {
	// With the agent view, Left moves a conversation into a daemon that the user's
	// sessions share. It would then speak with another seat's token, and end with it.
	env := []string{agentViewVariable + "=1"}
	if a.console.Repaints() {
		env = append(env, "CLAUDE_CODE_NATIVE_CURSOR=1") // the console reports only a visible cursor's place
	}
	if _, command := usersStatusLine(settings); command != "" && runtime.GOOS == "windows" {
		env = append(env, hooks.NextCommandVariable+"="+command)
	}
	return env
}

const agentViewVariable = "CLAUDE_CODE_DISABLE_AGENT_VIEW"
