package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

// addGeminiSettings puts more members at the start of a Gemini's settings.
func addGeminiSettings(room *e2e.Home, gem *e2e.Agent, members string) {
	path := filepath.Join(gem.Home, ".gemini", "settings.json")
	usual, _ := os.ReadFile(path)
	room.WriteFile(path, "{"+members+","+string(usual[1:]))
}

// trustInGemini trusts all of the test's folders, as a project's own settings need.
func trustInGemini(room *e2e.Home, gem *e2e.Agent) {
	room.WriteFile(filepath.Join(gem.Home, ".gemini", "trustedFolders.json"), fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, room.Root))
}

// sayLongPosts makes posts that a seat which is started later can only read as history.
func sayLongPosts(room *e2e.Home) {
	for i := range 12 {
		room.Say(fmt.Sprintf("start-%d %s end-%d.", i, strings.Repeat(`語"\`, 700), i))
	}
}

// expectWholeHistory has a seat page through the history, and checks that its CLI
// passed on all of sayLongPosts.
func expectWholeHistory(t *testing.T, room *e2e.Home, seat *e2e.Agent) {
	t.Helper()
	nextPage := regexp.MustCompile(`before=([\w-]+)`)
	seat.Model.Otherwise(func(r model.Request) model.Reply {
		if found := nextPage.FindStringSubmatch(strings.Join(r.Results, "")); found != nil {
			return model.Tool("read_room_history", map[string]string{"before": found[1]})
		}
		return model.Text("ok")
	})
	seat.Model.Then(model.Tool("read_room_history", nil))
	room.Say("catch up")
	seat.ExpectResult("start of the topic")
	seat.ExpectSettled()
	var results string
	for _, r := range seat.Model.Requests() {
		results += strings.Join(r.Results, "")
	}
	if starts, characters := strings.Count(results, "start-"), strings.Count(results, "語"); starts != 12 || characters != 12*700 {
		t.Errorf("the model read %d posts of 12, and %d characters of %d", starts, characters, 12*700)
	}
}

// expectRoundTrip has a seat answer a post in the room.
func expectRoundTrip(room *e2e.Home, seat *e2e.Agent, post string) model.Request {
	seat.Model.Then(model.Say("re: " + post))
	room.Say(post)
	room.ExpectPost(seat.Name, "re: "+post)
	seat.ExpectSettled()
	return seat.ExpectSeen(post)
}

func TestGeminiAnswersWithItsUsersKeysModesAndFolders(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	gem := room.Agent("gemini", "Gem", e2e.Setup{Args: []string{"--approval-mode", "plan"}})
	addGeminiSettings(room, gem, `"context": {"includeDirectories": ["~/shared"]}`)
	trustInGemini(room, gem)
	room.WriteFile(".gemini/settings.json", `{"general": {"vimMode": true}}`)
	room.WriteFile(filepath.Join(gem.Home, "shared", "a-shared-file"), "")
	room.WriteFile(filepath.Join(gem.Home, ".gemini", "policies", "mine.toml"), "[[rule]]\ntoolName = 'glob'\ndecision = 'deny'\npriority = 100\n")
	room.WriteFile(filepath.Join(gem.Home, ".gemini", "keybindings.json"),
		`[{"command": "-input.submit", "key": "enter"}, {"command": "input.newline", "key": "enter"}, {"command": "input.submit", "key": "ctrl+y"}]`)
	sayLongPosts(room)
	gem.Start()

	seen := expectRoundTrip(room, gem, "in plan mode")
	if !strings.Contains(string(seen.Body), "a-shared-file") {
		t.Error("~/shared is not the user's folder")
	}
	if tools := strings.Join(seen.Tools, " "); strings.Contains(tools, "glob") || !strings.Contains(tools, "read_file") {
		t.Errorf("against the user's own policy, the tools are %s", tools)
	}
	gem.Press("Escape")
	gem.Expect("for INSERT mode")
	expectWholeHistory(t, room, gem)

	gem.Model.Fail(model.CutStream)
	room.Say("over a bad line")
	room.ExpectPost("", "Its turn failed")
	gem.Model.Recover()
	gem.ExpectRequest("the post again, with the instruction to continue", func(r model.Request) bool {
		return !r.Refused && strings.Count(r.Conversation, "over a bad line") == 1
	})
}

func TestGeminiAnswersWithNoHooksAndNoTitle(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	gem := room.Gemini("Gem")
	addGeminiSettings(room, gem, `"hooksConfig": {"enabled": false}, "tools": {"core": ["read_file"]}`)
	trustInGemini(room, gem)
	room.WriteFile(".gemini/settings.json", `{"ui": {"hideWindowTitle": true, "useBackgroundColor": true}}`)
	gem.Start()
	gem.Expect("▄▄▄▄")
	room.ExpectPost("", "does not run pullcept's hooks")
	expectRoundTrip(room, gem, "first")

	gate := model.NewGate()
	gem.Model.Then(model.Text("done").After(gate))
	room.Say("second")
	gem.ExpectSeen("second")
	room.Say("third")
	gem.ExpectHeld("busy")
	gate.Open()
	gem.ExpectTurns("first", "second", "third")

	gem.Draft("/clear")
	gem.Press("Enter")
	gem.ExpectGone("third")
	room.Say("fourth")
	gem.ExpectTurns("first", "second", "third", "fourth")
}

func TestCodexTakesItsProfileWithItsOwnProviderAndKeys(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	cody := room.Agent("codex", "Cody", e2e.Setup{Args: []string{"-p", "work"}})
	room.WriteFile(filepath.Join(cody.Home, ".codex", "work.config.toml"), `developer_instructions = "Always cite the ticket."
model_provider = "work"
model_providers.work = { name = "work", base_url = "`+cody.Model.URL+`/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }
tui.keymap.composer = { submit = "tab", queue = "ctrl-q" }
`)
	cody.Start()
	if seen := expectRoundTrip(room, cody, "at work"); !strings.Contains(seen.System, "Always cite the ticket.") {
		t.Error("the profile's instructions did not reach the model")
	}
}

func TestCodexInAWorktreeKeepsItsTrustAndCharacterAndReadsTheHistory(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	for _, args := range []string{"init", "-c user.name=test -c user.email=test@example.com commit --allow-empty -m start"} {
		if out, err := room.Command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	room.WriteFile(".codex/output-styles/pirate.md", "---\nname: pirate\n---\nSay arr.")
	cody := room.Agent("codex", "Cody", e2e.Setup{Flags: []string{"--worktree", "--character", "pirate"}})
	room.Run("account", "edit", "Cody", "--dir", "") // the folder is then that of the command which starts it
	sayLongPosts(room)
	cody.Start()
	expectToldOnce(t, room, cody, "hello", "Say arr.")
	expectWholeHistory(t, room, cody)
}
