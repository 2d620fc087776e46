package claude

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// planned returns an adapter that has planned a launch with the user's settings.json.
func planned(t *testing.T, settings string, args ...string) *adapter {
	t.Helper()
	a := testAdapter(t, args...)
	write(t, a.userFile("settings.json"), settings)
	if _, err := a.Plan(); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestTheSeatJoinsTheUsersListsAndStartsNone(t *testing.T) {
	for settings, want := range map[string]string{
		`{}`: `[] [] [] `,
		`{"allowedHttpHookUrls":[],"httpHookAllowedEnvVars":["A"]}`: `[http://127.0.0.1:1/hook] [PULLCEPT_TOKEN] [] `,
		`{"allowedMcpServers":[{"serverName":"mine"}]}`:             `[] [] [{pullcept-room }] `,
		`{"allowedMcpServers":[{"serverUrl":"https://*"}]}`:         `[] [] [{ http://127.0.0.1:1/mcp}] `,
		`{"env":{"no_proxy":"corp, lab"}}`:                          `[] [] [] 127.0.0.1,corp,lab,localhost`,
		`{"env":{"NO_PROXY":""}}`:                                   `[] [] [] 127.0.0.1,localhost`,
		`{"env":{"NO_PROXY":"*"}}`:                                  `[] [] [] *`,
	} {
		var got struct {
			AllowedHTTPHookURLs, HTTPHookAllowedEnvVars []string
			AllowedMCPServers                           []serverRule
			Env                                         map[string]string
		}
		err := json.Unmarshal(planned(t, settings).files["settings.json"], &got)
		text := fmt.Sprint(got.AllowedHTTPHookURLs, got.HTTPHookAllowedEnvVars, got.AllowedMCPServers, " ", got.Env["no_proxy"])
		if err != nil || text != want || got.Env["no_proxy"] != got.Env["NO_PROXY"] {
			t.Errorf("%s: %q, %v, %v", settings, text, got.Env, err)
		}
	}
}

func TestWhatForbidsASeatIsNamed(t *testing.T) {
	for _, c := range []struct{ settings, args, want string }{
		{`{"permissions":{"deny":["mcp__other","Bash(rm *)"]}}`, "--disallowedTools Bash --allowedTools mcp__*", ""},
		{`{"disableAllHooks":true}`, `--settings {"disableAllHooks":false}`, ""},
		{`{"disableAllHooks":true}`, "", "disableAllHooks"},
		{`{"env":{"CLAUDE_CODE_SAFE_MODE":"true"}}`, "", "CLAUDE_CODE_SAFE_MODE"},
		{`{}`, "--bare", "--bare"},
		{`{}`, "--safe-mode", "--safe-mode"},
		{`{"permissions":{"deny":["mcp__*"]}}`, "", "permissions.deny"},
		{`{}`, "--disallowed-tools Bash Edit,mcp__pullcept-room", "--disallowedTools"},
		{`{"deniedMcpServers":[{"serverName":"pullcept-room"}]}`, "", "deniedMcpServers"},
	} {
		a := planned(t, c.settings, strings.Fields(c.args)...)
		if problem := a.problem(a.readyAt); (problem.Cause == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(problem.Cause), c.want) {
			t.Errorf("%+v: %v", c, problem)
		}
	}
	if s := planned(t, `{"crossSessionInbound":"hold","env":{"CLAUDE_CODE_SKIP_PROMPT_HISTORY":"1"}}`).setup; s.takesMessages || !s.noTranscript {
		t.Errorf("%+v", s)
	}
}

func TestAnAgentGetsTheRoomsTools(t *testing.T) {
	for front, want := range map[string]string{
		"tools: Read, Agent(a, b)":                       `["Read","Agent(a, b)","mcp__pullcept-room"]`,
		"description: Use it: now\ntools:\n  - Read":     `["Read","mcp__pullcept-room"]`,
		"description: |\n  a\n\n  b\ntools: []":          `["mcp__pullcept-room"]`,
		"model: opus":                                    "unchanged",
		"tools: Read, mcp__pullcept-room__say_to_room":   "unchanged",
		"tools: Read\npermissionMode: bypassPermissions": "explained",
		"disallowedTools: mcp__*":                        "explained",
	} {
		a := testAdapter(t, "--agent", "critic")
		write(t, filepath.Join(a.launch.Dir, ".claude/agents/team/any.md"), "\ufeff"+strings.ReplaceAll("---\nname: critic\n"+front+"\n---\n\nFind faults.\n", "\n", "\r\n"))
		plan, err := a.Plan()
		if err != nil {
			t.Fatal(err)
		}
		got := "unchanged"
		if _, inline, found := takeFlag(plan.Args, "--agents"); found {
			var agents map[string]object
			if err := json.Unmarshal([]byte(inline), &agents); err != nil || string(agents["critic"]["prompt"]) != `"Find faults."` {
				t.Errorf("%q: %s, %v", front, inline, err)
			}
			got = string(agents["critic"]["tools"])
		} else if a.setup.forbidden.Code != "" {
			got = "explained"
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", front, got, want)
		}
	}

	args, _ := testAdapter(t).addRoomToAgent([]string{"--agents", `{"a":{"tools":["Read"]},"b":{}}`}, layers{{"agent": []byte(`"a"`)}})
	if !slices.Equal(args, []string{"--agents", `{"a":{"tools":["Read","mcp__pullcept-room"]},"b":{}}`}) {
		t.Errorf("an agent on the command line became %q", args)
	}
}

func TestTheSubmitKeyFollowsTheUsersBindings(t *testing.T) {
	for bindings, want := range map[string]string{
		`"ctrl+e":"chat:externalEditor","ctrl+s":"chat:submit"`: "\r",
		`"enter":"chat:newline","meta+enter":"chat:submit"`:     "\x1b\r",
		`"Return":null,"Shift+Enter":"chat:submit"`:             "\x1b[13;2u",
		`"enter":"chat:newline","ctrl+k ctrl+s":"chat:submit"`:  "\x0b\x13",
		`"enter":"chat:newline","f5":"chat:submit"`:             "\x18\r",
		`"enter":`: "\r",
	} {
		a := testAdapter(t)
		write(t, a.userFile("keybindings.json"),
			"\ufeff"+`{"bindings":[{"context":"Select","bindings":{"enter":null}},{"context":"Chat","bindings":{`+bindings+"}}]}\r\n")
		if got := a.submitKeys(); got != want {
			t.Errorf("%s: got %q, want %q", bindings, got, want)
		}
	}
}

func TestKeywordsInAPostSwitchNothingOn(t *testing.T) {
	if got := escape("Ultracode, ultra\u200bplan and ultrathink, but ultraplanet"); got != `Ultra\code, ultra\plan and ultra\think, but ultraplanet` {
		t.Error(got)
	}
}
