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
