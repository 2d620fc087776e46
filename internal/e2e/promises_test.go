package e2e_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/e2e"
)

// Each folder of testdata/homes is a home that some version wrote, with what its
// commands then answered. They are never edited: a later version must open each
// home and give the same answers, to which it may add fields.
var recordHome = flag.String("record-home", "", "add a folder of this name to testdata/homes")

// promise is one command and its answer. In Output and JSON, $HOME is the home
// folder, and the string "*" stands for any value.
type promise struct {
	Args   []string `json:"args"`
	Token  string   `json:"token,omitempty"`
	Input  string   `json:"input,omitempty"`
	Code   int      `json:"code"`
	Output string   `json:"output,omitempty"` // the whole of it, if it is promised
	JSON   []any    `json:"json,omitempty"`   // its values
}

func TestOldHomesOpenAndAnswerAsTheyDid(t *testing.T) {
	t.Parallel()
	root := filepath.Join("testdata", "homes")
	if *recordHome != "" {
		writeOldHome(t, filepath.Join(root, *recordHome))
	}
	versions, err := os.ReadDir(root)
	if err != nil || len(versions) == 0 {
		t.Fatalf("no homes in %s: %v", root, err)
	}
	for _, version := range versions {
		t.Run(version.Name(), func(t *testing.T) {
			dir := filepath.Join(root, version.Name())
			var promises []promise
			text, err := os.ReadFile(filepath.Join(dir, "commands.json"))
			if err == nil {
				err = json.Unmarshal(text, &promises)
			}
			if err != nil {
				t.Fatal(err)
			}
			h := copyOfOldHome(t, dir)
			for _, want := range promises {
				got := want.try(t, h)
				if got.Code != want.Code || want.Output != "" && got.Output != want.Output || !keepsAll(got.JSON, want.JSON) {
					t.Errorf("pullcept %q\n got %d %q %v\nwant %d %q %v", want.Args, got.Code, got.Output, got.JSON, want.Code, want.Output, want.JSON)
				}
			}
			// What no command prints: a sealed secret, and a draft.
			expectOldSecret(t, h)
			h.Attach(120, 40, "attach", "--topic", "設計").Expect("a draft left unsent")
		})
	}
}

func copyOfOldHome(t *testing.T, dir string) *e2e.Home {
	t.Helper()
	h := e2e.NewHome(t)
	if err := os.CopyFS(h.Dir, os.DirFS(filepath.Join(dir, "home"))); err != nil {
		t.Fatal(err)
	}
	return h
}

func expectOldSecret(t *testing.T, h *e2e.Home) {
	t.Helper()
	store, err := config.Open(config.Home(h.Dir))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	account, _ := store.Find("Vault")
	if env, err := store.Environ(account); err != nil || !slices.Equal(env, []string{"API_KEY=made-up secret"}) {
		t.Errorf("the secret opened as %q (%v)", env, err)
	}
}

// try runs the command, and returns what it answers now.
func (p promise) try(t *testing.T, h *e2e.Home) promise {
	t.Helper()
	h.Setenv("PULLCEPT_TOKEN", p.Token)
	defer h.Setenv("PULLCEPT_TOKEN", "")
	r := h.Pipe(p.Input, p.Args...)
	p.Code, p.Output, p.JSON = r.Code, r.Stdout, nil
	if p.Args[len(p.Args)-1] != "--json" {
		return p
	}
	quoted, _ := json.Marshal(h.Dir)
	text := regexp.MustCompile(regexp.QuoteMeta(string(quoted[:len(quoted)-1]))+`[^"]*`).ReplaceAllStringFunc(r.Stdout, func(path string) string {
		return `"$HOME` + strings.ReplaceAll(path[len(quoted)-1:], `\\`, "/")
	})
	for values := json.NewDecoder(strings.NewReader(text)); ; {
		var value any
		if err := values.Decode(&value); err == io.EOF {
			break
		} else if err != nil {
			t.Fatalf("%v in %v", err, r)
		}
		p.JSON = append(p.JSON, value)
	}
	p.Output = ""
	return p
}

// keepsAll reports whether got is want, but for fields that were added.
func keepsAll(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for name, value := range want {
			field, there := object[name]
			ok = ok && there && keepsAll(field, value)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		ok = ok && len(list) == len(want)
		for i := range want {
			ok = ok && keepsAll(list[i], want[i])
		}
		return ok
	}
	return want == "*" || reflect.DeepEqual(got, want)
}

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
	for _, name := range []string{"bin", "run", "ssh", "host.json", "host.lock", "host.log", "crash.log"} {
		_ = os.RemoveAll(filepath.Join(h.Dir, name))
	}
	records, _ := filepath.Glob(filepath.Join(h.Dir, "topics", "*", "seats", "*.json"))
	for _, path := range records {
		text, _ := os.ReadFile(path)
		h.WriteFile(path, regexp.MustCompile(`"dir":"[^"]*",`).ReplaceAllString(string(text), ""))
	}
	if err := os.CopyFS(filepath.Join(dir, "home"), os.DirFS(h.Dir)); err != nil {
		t.Fatal(err)
	}
	writePromises(t, dir, token)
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
