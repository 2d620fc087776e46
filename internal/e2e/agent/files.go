package agent

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"time"
)

// Each method here adds a CLI's variables and arguments to the account, and
// returns the files for its home, by path.

func (a *Account) claude() map[string]string {
	key := "ANTHROPIC_AUTH_TOKEN"
	if a.Subscription {
		key = "CLAUDE_CODE_OAUTH_TOKEN"
	}
	a.Env = append(a.Env, key+"=made-up", "ANTHROPIC_BASE_URL="+a.Model, "CLAUDE_CODE_MAX_RETRIES=0",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1")
	a.Args = []string{"--permission-mode", "manual"}
	return map[string]string{
		".claude.json": fmt.Sprintf(`{"hasCompletedOnboarding":true,"projects":{%q:{"hasTrustDialogAccepted":%t}}}`,
			filepath.ToSlash(a.Dir), !a.Untrusted),
	}
}

const codexConfig = `model = "gpt-6.1-sol"
model_provider = "scripted"
chatgpt_base_url = "%[1]s/backend-api"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false, daemon_auto_start = false }

[model_providers.scripted]
name = "scripted"
base_url = "%[1]s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
`

func (a *Account) codex() map[string]string {
	a.Env = append(a.Env, "SCRIPTED_KEY=made-up", "CODEX_HOME="+filepath.Join(a.Home, ".codex"))
	config := fmt.Sprintf(codexConfig, a.Model)
	if !a.Untrusted {
		config += fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", a.Dir)
	}
	files := map[string]string{".codex/config.toml": config}
	if a.Subscription {
		part := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
		claims := `{"https://api.openai.com/auth":{"chatgpt_account_id":"made-up","chatgpt_user_id":"made-up"}}`
		token := part(`{"alg":"none"}`) + "." + part(claims) + "." + part("unsigned")
		files[".codex/auth.json"] = fmt.Sprintf(`{"auth_mode":"chatgpt","last_refresh":%q,`+
			`"tokens":{"id_token":%[2]q,"access_token":%[2]q,"refresh_token":"made-up","account_id":"made-up"}}`,
			time.Now().UTC().Format(time.RFC3339), token)
	}
	return files
}

func (a *Account) gemini() map[string]string {
	a.Env = append(a.Env, "GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL="+a.Model)
	a.Args = []string{"-m", "gemini-2.5-flash"}
	if !a.Untrusted {
		a.Args = append(a.Args, "--skip-trust")
	}
	return map[string]string{".gemini/settings.json": `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1}
}`}
}

func (a *Account) opencode() map[string]string {
	for _, off := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"} {
		a.Env = append(a.Env, "OPENCODE_DISABLE_"+off+"=1")
	}
	a.Env = append(a.Env, "npm_config_offline=true") // it would install its plugin API
	return map[string]string{".config/opencode/opencode.json": fmt.Sprintf(`{
  "$schema": "https://opencode.ai/config.json",
  "model": "scripted/scripted", "enabled_providers": ["scripted"], "share": "disabled",
  "permission": {"bash": "ask", "edit": "ask"},
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "%s/v1", "apiKey": "made-up"},
    "models": {"scripted": {"limit": {"context": 200000, "output": 8000}}, "other": {}}
  }}
}`, a.Model)}
}

// copilot has all homes share the folder into which Copilot unpacks its 235 MB.
func (a *Account) copilot(cache string) map[string]string {
	a.Env = append(a.Env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PKG_CACHE_HOME="+filepath.Join(cache, "copilot"),
		"COPILOT_PROVIDER_BASE_URL="+a.Model+"/v1", "COPILOT_PROVIDER_API_KEY=made-up", "COPILOT_MODEL=scripted")
	trusted := fmt.Sprintf("%q", a.Dir)
	if a.Untrusted {
		trusted = ""
	}
	return map[string]string{
		".copilot/config.json":   `{"trustedFolders": [` + trusted + `]}`,
		".copilot/settings.json": `{"banner": "never"}`,
	}
}

func (a *Account) qwen() map[string]string {
	a.Env = append(a.Env, "OPENAI_BASE_URL="+a.Model+"/v1", "OPENAI_API_KEY=made-up", "OPENAI_MODEL=scripted")
	return map[string]string{".qwen/settings.json": `{
  "security": {"auth": {"selectedType": "openai"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false},
  "tools": {"approvalMode": "default"},
  "ui": {"enableFollowupSuggestions": false},
  "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false}
}`}
}

// piGate is an extension that asks before each command, as pi itself never does.
const piGate = `export default (pi) => pi.on("tool_call", async (call, { ui }) => {
  if (call.toolName === "bash" && !(await ui.confirm("Run this command?", call.input.command))) return { block: true };
});`

func (a *Account) pi() map[string]string {
	a.Env = append(a.Env, "PI_OFFLINE=1", "PI_TELEMETRY=0")
	return map[string]string{
		".pi/agent/extensions/gate.js": piGate,
		".pi/agent/settings.json":      `{"defaultProvider": "scripted", "defaultModel": "scripted"}`,
		".pi/agent/models.json": fmt.Sprintf(`{"providers": {"scripted": {
  "baseUrl": "%s/v1", "api": "openai-completions", "apiKey": "made-up", "models": [{"id": "scripted"}]
}}}`, a.Model),
	}
}
