package e2e_test

import (
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/agenttest"
	"pullcept/internal/config"
	"pullcept/internal/e2e"
)

// promise is one command and its answer. In JSON, $HOME is the home folder, $WORK
// the project's, and the string "*" stands for any value.
type promise struct {
	Args   []string `json:"args"`
	Token  string   `json:"token,omitempty"`
	Input  string   `json:"input,omitempty"`
	Code   int      `json:"code"`
	Output string   `json:"output,omitempty"` // the whole of it, if it is promised
	JSON   []any    `json:"json,omitempty"`   // its values
}

// Each folder of testdata/homes is a home that some version wrote, with what its
// commands then answered. They are never edited: a later version must open each
// home and give the same answers, to which it may add fields.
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
	h.WriteFile(".pullcept.toml", oldProjectFile)
	replaceInSettings(t, h, "$WORK", inQuotes(h.Work))
	return h
}

// oldProjectFile is what the homes have agreed to run in $WORK.
const oldProjectFile = "check = 'git status'\n\n[[seat]]\nname = 'Rei'\nkind = 'guide'\nbrief = 'You review.'\n"

// replaceInSettings edits a home's whole files. It leaves the logs, into which other files point.
func replaceInSettings(t *testing.T, h *e2e.Home, from, to string) {
	t.Helper()
	err := filepath.WalkDir(h.Dir, func(path string, _ fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err != nil || ext != ".json" && ext != ".toml" {
			return err
		}
		text, err := os.ReadFile(path)
		h.WriteFile(path, strings.ReplaceAll(string(text), from, to))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// inQuotes returns a path as it stands between the quotes of a JSON or TOML string.
func inQuotes(path string) string { return strings.ReplaceAll(path, `\`, `\\`) }

func expectOldSecret(t *testing.T, h *e2e.Home) {
	t.Helper()
	store, err := config.Open(config.Home(h.Dir))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	account, _ := store.Find("Vault")
	if env, err := store.Reveal(account.Env); err != nil || !slices.Equal(env, []string{"API_KEY=made-up secret"}) {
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
	text := strings.NewReplacer(inQuotes(h.Dir), "$HOME", inQuotes(h.Work), "$WORK").Replace(r.Stdout)
	text = regexp.MustCompile(`"\$HOME[^"]*`).ReplaceAllStringFunc(text, func(path string) string {
		return strings.ReplaceAll(path, `\\`, "/")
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

// The tools that came after the first version need a whole host behind them.
func TestToolsOfTheSecondVersionStillHold(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	token := strings.TrimSpace(h.Run("token", "Birch"))
	var host struct {
		URL string `json:"mcp_url"`
	}
	h.JSON(&host, "status", "--json")
	agenttest.Replay(t, "../../mcpserver/testdata/v2.txt", h.Topic, func(message string) string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, host.URL, strings.NewReader(message))
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		return string(answer)
	})
}
