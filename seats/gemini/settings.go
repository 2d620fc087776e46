package gemini

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// ourSettings are laid over the user's. Those under ui keep the title and the input
// box in their plainest form. At a lower errorVerbosity, Gemini would retry an
// overloaded model for ever and show no sign of it.
const ourSettings = `{
	"mcpServers": {%[1]q: {"type": "http", "url": %[2]s, "headers": {"Authorization": "Bearer ${PULLCEPT_TOKEN}"}, "trust": true}},
	"hooks": {"SessionStart": %[3]s, "BeforeAgent": %[3]s, "AfterAgent": %[3]s, "BeforeTool": %[3]s, "AfterTool": %[3]s, "Notification": %[3]s},
	"security": {"environmentVariableRedaction": {"allowed": ["PULLCEPT_TOKEN", "PULLCEPT_MCP_URL"]}},
	"ui": {"useBackgroundColor": false, "dynamicWindowTitle": true, "hideWindowTitle": false, "errorVerbosity": "full"}
}`

// ourPolicy allows the room's tools in plan mode and beside a tools.core list, where
// "trust" does not. That list has the priority 250; a user's rule above 300 still wins.
const ourPolicy = `[[rule]]
mcpName = "` + seats.ServerName + `"
toolName = "*"
decision = "allow"
priority = 300
`

// userSettings are those of the user's settings that we have to know.
type userSettings struct {
	HooksConfig                   struct{ Enabled *bool }
	MCP                           struct{ Allowed []string }
	Context                       struct{ IncludeDirectories []string }
	PolicyPaths, AdminPolicyPaths []string
	UI                            struct{ Accessibility struct{ ScreenReader bool } }
}

func (a *adapter) policyPath() string { return filepath.Join(a.Files, "room-policy.toml") }

// writeSettings gives the seat's home a copy of the user's settings with ours added.
func (a *adapter) writeSettings() error {
	path := filepath.Join(a.userHome(), folder, settingsFile)
	settings, err := readSettings(path)
	if err != nil {
		return i18n.Errorf("Gemini's settings in %s cannot be read; put the file right: %w", path, err)
	}
	var user userSettings
	_ = json.Unmarshal(settings, &user) // Gemini itself reports a value of the wrong type
	a.mu.Lock()
	a.startup.hooksOff = user.HooksConfig.Enabled != nil && !*user.HooksConfig.Enabled
	a.startup.screenReader = usesScreenReader(user, a.Account.Args)
	a.mu.Unlock()

	if len(user.MCP.Allowed) > 0 {
		settings = setList(settings, append(user.MCP.Allowed, seats.ServerName), "mcp", "allowed")
	}
	settings = setList(settings, a.expandHome(user.Context.IncludeDirectories), "context", "includeDirectories")
	settings = setList(settings, a.expandHome(user.AdminPolicyPaths), "adminPolicyPaths")
	policies := a.expandHome(user.PolicyPaths)
	if len(policies) == 0 { // Gemini reads this folder only while the list is empty
		policies = []string{filepath.Join(a.Keep, folder, "policies")}
	}
	settings = setList(settings, append(policies, a.policyPath()), "policyPaths")
	hook := fmt.Sprintf(`[{"hooks": [{"name": "pullcept", "type": "command", "command": %s}]}]`, adapt.JSON(a.HookCommand()))
	settings = overlay(settings, fmt.Appendf(nil, ourSettings, seats.ServerName, adapt.JSON(a.MCPURL), hook))
	return errors.Join(
		disk.WriteFile(a.policyPath(), []byte(ourPolicy)),
		disk.WriteFile(filepath.Join(a.Keep, folder, settingsFile), settings),
	)
}

func usesScreenReader(user userSettings, args []string) bool {
	on := user.UI.Accessibility.ScreenReader
	for _, arg := range args {
		if name, value, _ := strings.Cut(arg, "="); name == "--screen-reader" || name == "--no-screen-reader" {
			on = name == "--screen-reader" && value != "false"
		}
	}
	return on
}

// readSettings returns a settings file as a JSON object. A missing one is empty.
func readSettings(path string) (json.RawMessage, error) {
	text, err := readJSONC(path)
	if err != nil || text == nil {
		return json.RawMessage("{}"), err
	}
	return text, json.Unmarshal(text, new(map[string]json.RawMessage))
}

// readJSONC returns a file that may have comments as plain JSON, or nil if it is
// missing or blank.
func readJSONC(path string) (json.RawMessage, error) {
	text, err := config.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	return hujson.Standardize(append(text, '\n')) // a last comment needs its line ended
}

// setList replaces the value at a path of keys with a list, unless that is empty.
func setList(object json.RawMessage, list []string, keys ...string) json.RawMessage {
	if len(list) == 0 {
		return object
	}
	if len(keys) == 0 {
		return adapt.JSON(list)
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil || fields == nil {
		fields = map[string]json.RawMessage{}
	}
	fields[keys[0]] = setList(fields[keys[0]], list, keys[1:]...)
	return adapt.JSON(fields)
}

// overlay merges objects and joins arrays. Any other value of top replaces base's.
func overlay(base, top json.RawMessage) json.RawMessage {
	var fields, moreFields map[string]json.RawMessage
	if json.Unmarshal(base, &fields) == nil && json.Unmarshal(top, &moreFields) == nil && fields != nil {
		for name, value := range moreFields {
			fields[name] = overlay(fields[name], value)
		}
		return adapt.JSON(fields)
	}
	var items, moreItems []json.RawMessage
	if json.Unmarshal(base, &items) == nil && json.Unmarshal(top, &moreItems) == nil {
		return adapt.JSON(slices.Concat(items, moreItems))
	}
	return top
}
