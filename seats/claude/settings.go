package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

// The room's tools, as Claude Code names them.
const (
	serverTools = "mcp__" + seats.ServerName // all of them, in a rule
	toolPrefix  = serverTools + "__"
	sayTool     = toolPrefix + "say_to_room"
)

// hookTimeout returns an event's time limit. That of a permission request outlasts its
// time in the room.
func hookTimeout(event string) time.Duration {
	if event == "PermissionRequest" {
		return seats.LongestApprovalWait + 30*time.Second
	}
	return 10 * time.Minute
}

// httpEvents are the events that are posted to the host. SessionStart is not among
// them, because as an http hook it never fires.
var httpEvents = []string{
	"UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure",
	"SubagentStart", "SubagentStop", "Stop", "StopFailure",
}

// object is a JSON object of the user's, whose other keys pass through unread.
type object map[string]json.RawMessage

func (o object) set(key string, value any) { o[key] = adapt.JSON(value) }

// get reads a key into v, which stays as it is if the key is absent.
func (o object) get(key string, v any) error {
	if raw, ok := o[key]; ok && string(raw) != "null" {
		if err := json.Unmarshal(raw, v); err != nil {
			return i18n.Errorf("%q in --settings has the wrong type: %w", key, err)
		}
	}
	return nil
}

// push appends to the list under a key.
func (o object) push(key string, value any) error {
	var list []json.RawMessage
	err := o.get(key, &list)
	o.set(key, append(list, adapt.JSON(value)))
	return err
}

type hookGroup struct {
	Hooks []hook `json:"hooks"`
}

type hook struct {
	Type    string            `json:"type"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	URL     string            `json:"url,omitempty"`
	Timeout int               `json:"timeout,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Env     []string          `json:"allowedEnvVars,omitempty"`
}

// readJSON reads a file of the user's into v.
func readJSON(path string, v any) error {
	text, err := config.ReadText(path)
	if err != nil {
		return err
	}
	return config.DecodeJSON(path, text, v)
}

// userSettings returns the account's --settings, a file or JSON, and after it the
// user's files. A file that is missing or wrong is passed over, since it is Claude
// Code's to complain of.
func (a *adapter) userSettings(flag string) (layers, error) {
	var own object
	var err error
	if strings.HasPrefix(strings.TrimSpace(flag), "{") {
		err = config.DecodeJSON("--settings", []byte(flag), &own)
	} else if flag != "" {
		err = readJSON(adapt.Absolute(a.launch.Dir, flag), &own)
	}
	found := layers{own}
	_, sources, limited := takeFlag(a.launch.Account.Args, "--setting-sources")
	for _, file := range []struct{ source, path string }{
		{"local", filepath.Join(a.launch.Dir, ".claude/settings.local.json")},
		{"project", filepath.Join(a.launch.Dir, ".claude/settings.json")},
		{"user", a.userFile("settings.json")},
	} {
		var settings object
		isUsed := !limited || slices.Contains(splitNames(sources), file.source)
		if isUsed && readJSON(file.path, &settings) == nil {
			found = append(found, settings)
		}
	}
	return found, err
}

// seatSettings returns the account's own --settings with ours added.
func (a *adapter) seatSettings(users layers, style string) ([]byte, error) {
	settings, hooks, permissions := object{}, object{}, object{}
	maps.Copy(settings, users[0])
	start := hook{Type: "command", Command: a.launch.Self, Args: []string{"hook", "--env=" + socketVariable, "--env=" + tokenVariable}}
	errs := []error{
		settings.get("hooks", &hooks),
		settings.get("permissions", &permissions),
		permissions.push("allow", serverTools),
		hooks.push("SessionStart", hookGroup{[]hook{start}}),
		a.joinAllowLists(settings, users),
		a.overrideEnv(settings, users),
	}
	for _, event := range httpEvents {
		errs = append(errs, hooks.push(event, hookGroup{[]hook{{
			Type: "http", URL: a.launch.HookURL, Timeout: int(hookTimeout(event).Seconds()),
			Headers: map[string]string{"Authorization": "Bearer $PULLCEPT_TOKEN"}, Env: []string{"PULLCEPT_TOKEN"},
		}}}))
	}
	settings.set("hooks", hooks)
	settings.set("permissions", permissions)

	line, command := usersStatusLine(users)
	line.set("type", "command")
	line.set("command", statusLineCommand(a.launch.HookCommand(), command, runtime.GOOS))
	settings.set("statusLine", line)
	if style != "" {
		settings.set("outputStyle", style)
	}
	data, err := json.MarshalIndent(settings, "", " ")
	return data, errors.Join(append(errs, err)...)
}

// serverRule is an entry of allowedMcpServers or deniedMcpServers.
type serverRule struct {
	Name string `json:"serverName,omitempty"`
	URL  string `json:"serverUrl,omitempty"`
}

// joinAllowLists adds the room's server and hooks to the allow lists that the user
// keeps. It starts no list, which would shut out all that is not on it.
func (a *adapter) joinAllowLists(settings object, users layers) error {
	var errs []error
	for key, ours := range map[string]string{"allowedHttpHookUrls": a.launch.HookURL, "httpHookAllowedEnvVars": "PULLCEPT_TOKEN"} {
		if _, kept := merged[string](users, key); kept {
			errs = append(errs, settings.push(key, ours))
		}
	}
	if rules, kept := merged[serverRule](users, "allowedMcpServers"); kept {
		ours := serverRule{Name: seats.ServerName}
		// Once a list has an address, names no longer admit remote servers.
		if slices.ContainsFunc(rules, func(rule serverRule) bool { return rule.URL != "" }) {
			ours = serverRule{URL: a.launch.MCPURL}
		}
		errs = append(errs, settings.push("allowedMcpServers", ours))
	}
	return errors.Join(errs...)
}

// overrideEnv repeats the variables that a seat depends on, where the "env" of the
// user's settings would replace them.
func (a *adapter) overrideEnv(settings object, users layers) error {
	env, theirs := object{}, users.section("env")
	if err := settings.get("env", &env); err != nil {
		return err
	}
	env.set(agentViewVariable, "1")
	// A proxy must not catch the calls to the host, which carry the seat's token.
	lower, upper := strongest[*string](theirs, "no_proxy"), strongest[*string](theirs, "NO_PROXY")
	if list := cmp.Or(lower, upper); list != nil {
		hosts := splitNames(*list + "," + *cmp.Or(upper, list) + "," + vterm.Getenv(a.launch.Env, "NO_PROXY") + ",127.0.0.1,localhost")
		slices.Sort(hosts)
		bypass := strings.Join(slices.Compact(hosts), ",")
		if *list == "*" { // which only means "all" when it stands alone
			bypass = "*"
		}
		env.set("no_proxy", bypass)
		env.set("NO_PROXY", bypass)
	}
	settings.set("env", env)
	return nil
}
