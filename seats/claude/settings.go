package claude

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/seats"
)

const toolPrefix = "mcp__" + seats.ServerName + "__"

// hookTimeout outlasts a permission request's time in the room.
const hookTimeout = seats.ApprovalWait + 30*time.Second

// overHTTP are the events that are posted to the host. SessionStart is not among
// them, because as an http hook it never fires.
var overHTTP = []string{
	"UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure",
	"SubagentStart", "SubagentStop", "Stop", "StopFailure",
}

// object is a JSON object of the user's, whose other keys pass through unread.
type object map[string]json.RawMessage

func (o object) set(key string, value any) {
	o[key], _ = json.Marshal(value) //nolint:errchkjson // the values are our own types
}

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
	item, marshalErr := json.Marshal(value)
	o.set(key, append(list, item))
	return errors.Join(err, marshalErr)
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

func readObject(path string) (object, error) {
	text, err := config.ReadText(path)
	if err != nil {
		return nil, err
	}
	var o object
	err = config.DecodeJSON(path, text, &o)
	return o, err
}

// settings returns the account's own --settings, a file or JSON, with ours added.
func (a *adapter) settings(own, style string) ([]byte, error) {
	var settings object
	var err error
	if strings.HasPrefix(strings.TrimSpace(own), "{") {
		err = config.DecodeJSON("--settings", []byte(own), &settings)
	} else if own != "" {
		settings, err = readObject(a.inDir(own))
	}
	if err != nil {
		return nil, err
	}
	if settings == nil {
		settings = object{}
	}

	hooks, permissions := object{}, object{}
	problems := []error{
		settings.get("hooks", &hooks),
		settings.get("permissions", &permissions),
		permissions.push("allow", "mcp__"+seats.ServerName),
		hooks.push("SessionStart", hookGroup{[]hook{{Type: "command", Command: a.launch.Self, Args: []string{"hook", "--quiet"}}}}),
	}
	for _, event := range overHTTP {
		problems = append(problems, hooks.push(event, hookGroup{[]hook{{
			Type: "http", URL: a.launch.HookURL, Timeout: int(hookTimeout.Seconds()),
			Headers: map[string]string{"Authorization": "Bearer $PULLCEPT_TOKEN"}, Env: []string{"PULLCEPT_TOKEN"},
		}}}))
	}
	settings.set("hooks", hooks)
	settings.set("permissions", permissions)
	settings.set("statusLine", a.statusLine(settings))
	if style != "" {
		settings.set("outputStyle", style)
	}
	data, err := json.MarshalIndent(settings, "", " ")
	return data, errors.Join(append(problems, err)...)
}

// statusLine returns a status line that reports to the host. There can be only
// one, so the one that the user would have had is piped after ours.
func (a *adapter) statusLine(own object) object {
	line, command := object{}, ""
	for _, settings := range append([]object{own}, a.settingsFiles()...) {
		var theirs object
		if settings.get("statusLine", &theirs) == nil && theirs.get("command", &command) == nil && command != "" {
			line = theirs
			break
		}
	}
	relay := a.launch.HookCommand() + " "
	line.set("type", "command")
	if command == "" {
		line.set("command", relay+"--quiet "+statusEvent)
	} else {
		line.set("command", relay+"--tee "+statusEvent+" | {\n"+command+"\n}")
	}
	return line
}

// settingsFiles returns the user's settings, the strongest first. A file that is
// missing or wrong is passed over, since it is Claude Code's to complain of.
func (a *adapter) settingsFiles() (found []object) {
	_, sources, limited := take(a.launch.Account.Args, "--setting-sources")
	for _, file := range []struct{ source, path string }{
		{"local", a.inDir(".claude/settings.local.json")},
		{"project", a.inDir(".claude/settings.json")},
		{"user", filepath.Join(a.userFolder(), "settings.json")},
	} {
		if limited && !slices.Contains(strings.Split(sources, ","), file.source) {
			continue
		}
		if settings, err := readObject(file.path); err == nil {
			found = append(found, settings)
		}
	}
	return found
}
