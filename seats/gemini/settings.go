package gemini

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// ourSettings are laid over the user's. Those under ui keep the title and the
// input box in the one form that we read.
const ourSettings = `{
	"mcpServers": {%[1]q: {"type": "http", "url": %[2]s, "headers": {"Authorization": "Bearer ${PULLCEPT_TOKEN}"}, "trust": true}},
	"hooks": {"SessionStart": %[3]s, "BeforeAgent": %[3]s, "AfterAgent": %[3]s, "BeforeTool": %[3]s, "AfterTool": %[3]s, "Notification": %[3]s},
	"security": {"environmentVariableRedaction": {"allowed": ["PULLCEPT_TOKEN", "PULLCEPT_MCP_URL"]}},
	"ui": {"useBackgroundColor": false, "dynamicWindowTitle": true, "hideWindowTitle": false}
}`

// writeSettings gives the seat's home a copy of the user's settings with ours added.
func (a *adapter) writeSettings() error {
	path := filepath.Join(a.userHome(), folder, settingsFile)
	users, err := readSettings(path)
	if err != nil {
		return i18n.Errorf("Gemini's settings in %s cannot be read; put the file right: %w", path, err)
	}
	var known struct {
		HooksConfig struct{ Enabled *bool }
		MCP         struct{ Allowed []string }
	}
	_ = json.Unmarshal(users, &known) // a value of the wrong type is for Gemini to complain of
	if on := known.HooksConfig.Enabled; on != nil && !*on {
		return i18n.Errorf("hooksConfig.enabled is false in %s, and a seat needs hooks for its receipts; switch them on", path)
	}
	if len(known.MCP.Allowed) > 0 {
		users = overlay(users, fmt.Appendf(nil, `{"mcp": {"allowed": [%q]}}`, server))
	}
	hook := fmt.Sprintf(`[{"hooks": [{"name": "pullcept", "type": "command", "command": %s}]}]`, encode(a.HookCommand()))
	ours := fmt.Appendf(nil, ourSettings, server, encode(a.MCPURL), hook)
	return config.WriteFile(filepath.Join(a.Keep, folder, settingsFile), overlay(users, ours))
}

// readSettings returns a settings file, which may have comments, as plain JSON.
func readSettings(path string) (json.RawMessage, error) {
	text, err := config.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return json.RawMessage("{}"), nil
	}
	if err == nil {
		text, err = hujson.Standardize(append(text, '\n')) // a last comment needs its line ended
	}
	if err == nil {
		err = json.Unmarshal(text, new(map[string]json.RawMessage))
	}
	return text, err
}

// overlay merges objects and joins arrays. Any other value of top replaces base's.
func overlay(base, top json.RawMessage) json.RawMessage {
	var fields, moreFields map[string]json.RawMessage
	if json.Unmarshal(base, &fields) == nil && json.Unmarshal(top, &moreFields) == nil && fields != nil {
		for name, value := range moreFields {
			fields[name] = overlay(fields[name], value)
		}
		return encode(fields)
	}
	var items, moreItems []json.RawMessage
	if json.Unmarshal(base, &items) == nil && json.Unmarshal(top, &moreItems) == nil {
		return encode(slices.Concat(items, moreItems))
	}
	return top
}

// encode is for strings and for JSON that has been parsed, which always marshal.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}
