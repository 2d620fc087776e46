package e2e_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

var recordHome = flag.String("record-home", "", "add a folder of this name to testdata/homes")

// writeOldHome uses a home as a person would, and keeps it with its answers.
func writeOldHome(t *testing.T, dir string) {
	t.Helper()
	h := e2e.Start(t)
	h.Say("Only to learn the owner's id")
	h.Run("account", "edit", h.Log()[0].Account, "--name", "Aki", "--color", "green")
	h.Run("topic", "rm", h.Topic)
	h.Run("settings", "guards.loop_posts", "25")
	h.Run("account", "add", "Lin", "--kind", "guide", "--avatar", "🦉", "--wake", "mention")
	h.Run("account", "add", "Vault", "--kind", "generic", "--command", "vault-cli", "--env", "API_KEY=made-up secret", "--", "--flag", "a b")
	h.Run("account", "add", "Ada", "--kind", "claude", "--full-name", "Ada of the night shift")
	h.Pipe("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA", "invite", "Mio", "--key", "-", "--role", "viewer")
	token := strings.TrimSpace(h.Run("token", "CI"))

	useAsATeam(t, h, token)
	h.Run("topic", "new", "Old plans")
	h.Run("say", "--id", "old-1", "Put away")
	h.Run("topic", "archive")
	h.Run("topic", "new", "設計")
	h.Run("topic", "pin")
	h.Run("seat", "start", "Lin", "--wait")
	h.Run("ask", "Lin", "こんにちは\n```go\nfmt.Println(\"<&>\")\n```")
	h.Run("say", "--id", "m-1", "--to", "Mio", "--attach", h.WriteFile("notes.txt", "attached\n"), "See the notes")
	runAs(t, h, token, 0, "say", "--id", "m-2", "--last-seen", "m-1", "Tests passed")
	screen := h.Attach(120, 40)
	screen.Expect("Tests passed")
	screen.Type("a draft left unsent")
	screen.Press("C-q", "d")
	screen.ExpectExit(0)
	h.Run("stop")

	// Left out: what belongs to one machine, and the ssh keys, which are in OpenSSH's own format.
	for _, name := range []string{"bin", "run", "ssh", "host.json", "host.lock", "host.log", "crash.log", "worktrees", "landings"} {
		_ = os.RemoveAll(filepath.Join(h.Dir, name))
	}
	records, _ := filepath.Glob(filepath.Join(h.Dir, "topics", "*", "seats", "*.json"))
	for _, path := range records {
		text, _ := os.ReadFile(path)
		h.WriteFile(path, regexp.MustCompile(`"dir":"[^"]*",`).ReplaceAllString(string(text), ""))
	}
	replaceInSettings(t, h, "'"+h.Work+"'", `"$WORK"`) // so that TOML takes the same escapes as JSON
	replaceInSettings(t, h, h.Work, "$WORK")
	if err := os.CopyFS(filepath.Join(dir, "home"), os.DirFS(h.Dir)); err != nil {
		t.Fatal(err)
	}
	writePromises(t, dir, token)
}

// useAsATeam leaves a project with trust, a team, tasks, questions, a pin, a budget and a pause.
func useAsATeam(t *testing.T, h *e2e.Home, token string) {
	t.Helper()
	h.Run("account", "add", "Oli", "--kind", "opencode", "--brief", "You write the tests.")
	h.Run("account", "add", "Cory", "--kind", "copilot", "--worktree")
	h.Run("account", "add", "Quinn", "--preset", "qwen")
	h.Run("account", "add", "Far", "--kind", "claude", "--via", "no-such-ssh box", "--dir", "/srv/shop")
	h.WriteFile(".pullcept.toml", oldProjectFile)
	h.Run("trust")
	h.Run("topic", "new", "Shop", "--dir", h.Work, "--team")
	h.Run("ask", "Rei", "Are you there?")
	h.Run("seat", "stop", "Rei")
	h.Run("say", "--id", "rule-1", "Prices are in cents")
	h.Run("pin", "rule-1")
	h.Run("task", "add", "Read the prices", "--detail", "From prices.csv")
	h.Run("task", "add", "合計を出す", "--for", "Rei", "--after", "1")
	h.Run("task", "add", "Print a receipt", "--after", "2")
	h.Run("task", "add", "Paint it red")
	h.Run("task", "claim", "1")
	h.Run("task", "done", "1", "Read")
	h.Run("task", "drop", "4")
	h.Run("answer", strings.TrimSpace(h.Run("question", "Round up?", "--option", "yes", "--option", "no")), "yes")
	runAs(t, h, token, 0, "question", "--topic", "Shop", "Which currency?", "--option", "yen", "--option", "euro")
	h.Run("budget", "5", "usd", "40", "turns")
	h.Run("pause")
}

// promisedCommands run in this order. After "=" the output is promised too, and
// after "ci" the command runs under a token.
const promisedCommands = `status --json
topic list --json
topic list --all --json
account list --json
guests --json
log --json
log --topic Old_plans --tail 1 --json
search NOTES --json
log --topic Shop --json
task list --topic Shop --all --json
pins --topic Shop --json
usage --topic Shop --json
inbox --json
worktree list --json
pane list --json
push status --json
= task add Refunds --topic Shop --after 3
task claim 3 --topic Shop
task assign 5 Rei --topic Shop
task release 5 --topic Shop
unpin rule-1 --topic Shop
unlock --topic Shop
ci pause --topic Shop
= say --id m-3 --to Lin --to Mio hello
= say --id m-3 --to Lin --to Mio hello
= say --id m-4 --last-seen m-3 -
say --last-seen m-1 stale
= ci say --id m-5 --topic 設計 again
ci stop
ci seat screen Lin
seat start Lin --topic 設計 --size 100x30 --wait
status --json
ask Lin hello --timeout 5m
seat keys Lin --literal typing
ask Lin hello --timeout 1ms
seat screen Lin --scrollback --ansi
unlock Lin
seat stop Lin
seat start Lin --fresh
approvals --json
approve 1 --always
deny 1
export --topic 設計
team start --topic Shop
topic new Next
topic rename Next Later
topic pin Later
topic archive Later
topic rm Later
account add Bo --kind generic --dir . --command cat --env A=b --wake all -- -u
account rm Bo
token CI --revoke
ci log
revoke Mio
completion bash
say
no-such-command
--version
stop`

func writePromises(t *testing.T, dir, token string) {
	t.Helper()
	h := copyOfOldHome(t, dir)
	var lines []string
	for line := range strings.Lines(promisedCommands) {
		line, exact := strings.CutPrefix(line, "= ")
		var p promise
		if rest, ok := strings.CutPrefix(line, "ci "); ok {
			line, p.Token = rest, token
		}
		for word := range strings.FieldsSeq(line) {
			p.Args = append(p.Args, strings.ReplaceAll(word, "_", " "))
		}
		if strings.HasSuffix(line, " -\n") {
			p.Input = "from\r\nthe pipe\r\n"
		}
		if p = p.try(t, h); !exact {
			p.Output = ""
		}
		text, _ := json.Marshal(p)
		lines = append(lines, regexp.MustCompile(`"(pid|version|socket_url|mcp_url)":[^,}]*`).ReplaceAllString(string(text), `"$1":"*"`))
	}
	if err := os.WriteFile(filepath.Join(dir, "commands.json"), fmt.Appendf(nil, "[\n%s\n]\n", strings.Join(lines, ",\n")), 0o644); err != nil {
		t.Fatal(err)
	}
}
