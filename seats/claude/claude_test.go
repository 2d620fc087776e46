package claude

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"

	"pullcept/hooks"
	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/seats"
	"pullcept/vterm"
)

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := disk.WriteFile(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func testAdapter(t *testing.T, args ...string) *adapter {
	t.Helper()
	dir := t.TempDir()
	a := newAdapter(seats.Launch{
		Account: config.Account{Args: args}, Dir: dir, Base: dir, Files: "files", Self: "pullcept",
		Env: []string{"CLAUDE_CONFIG_DIR=" + filepath.Join(dir, "user")}, Log: slog.New(slog.DiscardHandler),
		Link: &fakeLink{}, MCPURL: "http://127.0.0.1:1/mcp", HookURL: "http://127.0.0.1:1/hook",
	})
	a.console, a.boxes.dropsFaint = vterm.PassThrough, false // also on Windows
	return a
}

func TestTheUsersSettingsAreKept(t *testing.T) {
	a := testAdapter(t, "--model", "opus", "--settings", "ignored.json", "--settings=own.json", "--append-system-prompt", "Be brief.")
	write(t, filepath.Join(a.launch.Dir, "own.json"),
		"\ufeff{\r\n"+`"env":{"A":"1"},"permissions":{"allow":["Read"],"deny":["WebFetch"]},"hooks":{"Stop":[{"hooks":[{"type":"command","command":"mine"}]}]}}`)
	write(t, a.userFile("settings.json"), `{"statusLine":{"type":"command","command":"my-line # note","padding":2}}`)
	plan, err := a.Plan()
	if err != nil {
		t.Fatal(err)
	}
	var got struct {
		Env         map[string]string
		Permissions struct{ Allow, Deny []string }
		Hooks       map[string][]hookGroup
		StatusLine  struct {
			Command string
			Padding int
		}
	}
	if err := json.Unmarshal(a.files["settings.json"], &got); err != nil {
		t.Fatal(err)
	}
	if got.Env["A"] != "1" || !slices.Equal(got.Permissions.Allow, []string{"Read", "mcp__pullcept-room"}) || len(got.Permissions.Deny) != 1 ||
		len(got.Hooks["Stop"]) != 2 || got.Hooks["Stop"][0].Hooks[0].Command != "mine" ||
		got.StatusLine.Padding != 2 || !strings.Contains(got.StatusLine.Command+strings.Join(plan.Env, " "), "my-line # note") {
		t.Errorf("settings: %s", a.files["settings.json"])
	}
	if line := strings.Join(plan.Args, " "); strings.Count(line, "--settings") != 1 || !strings.HasSuffix(line, "--model opus") {
		t.Errorf("launch line: %s", line)
	}
	if prompt := string(a.files["prompt.md"]); !strings.HasPrefix(prompt, "Be brief.") || !strings.Contains(prompt, "say_to_room") {
		t.Errorf("system prompt: %s", prompt)
	}
}

func TestWrongSettingsStopTheLaunch(t *testing.T) {
	for own, want := range map[string]string{`{"hooks":[]}`: `"hooks"`, `{"a":`: "--settings", "missing.json": "missing.json"} {
		if _, err := testAdapter(t, "--settings", own).Plan(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", own, err)
		}
	}
}

func TestOnlyAConversationThatExistsIsResumed(t *testing.T) {
	const id = "5b1e3a90-8c8b-4caa-a01f-d9e02efde60d"
	for transcript, want := range map[string]bool{
		"":                                     false,
		`{"type":"last-prompt","text":"user"}`: false,
		`{"type":"user","message":{"role":"user"}}`: true,
	} {
		a := testAdapter(t, "--continue")
		a.launch.Session.ID = id
		if transcript != "" {
			write(t, filepath.Join(a.userFile("projects"), "any", id+".jsonl"), transcript)
		}
		plan, err := a.Plan()
		if err != nil || plan.Resumed != want || slices.Contains(plan.Args, id) != want || slices.Contains(plan.Args, "--continue") == want {
			t.Errorf("%q: %v, %v", transcript, plan.Args, err)
		}
	}
}

func checkPaste(t interface{ Fatalf(string, ...any) }, text string) {
	pastes := strings.Split(strings.TrimSuffix(strings.TrimPrefix(paste(text), "\x1b[200~"), "\x1b[201~"), "\x1b[201~\x1b[200~")
	for _, p := range pastes {
		if len(utf16.Encode([]rune(p))) > 800 || strings.Count(p, "\n") > 2 || strings.Contains(p+" ", ".png ") || strings.Contains(p, ".JPEG\n") {
			t.Fatalf("%q would be folded or attached", p)
		}
	}
	if got := strings.Join(pastes, ""); got != text {
		t.Fatalf("the pastes add up to %q", got)
	}
}

func TestPastesStaySmallAndAddUp(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\n", " ", "a", "😀", "\t", "/a/b.png", "c.JPEG", strings.Repeat("語", 397)})
	for seed := range 200 {
		checkPaste(t, strings.Join(rapid.SliceOfN(piece, 1, 60).Example(seed), ""))
	}
}

func TestTheRecordedSessionIsReadRightly(t *testing.T) {
	a := testAdapter(t)
	a.hooks.command = true
	terminal := vterm.NewEmulator(120, 40, vterm.EmulatorOptions{OnStatus: a.Status})
	var seen []string
	for frame := range strings.SplitAfterSeq(string(sample(t, "../../../testdata/recordings/claude-session.raw")), "\x1b") {
		_, _ = terminal.Write([]byte(frame))
		view := a.Look(seats.Sight{Screen: terminal.Snapshot(), ToolsListed: true})
		if strings.Contains(terminal.Snapshot().String(), "Do you want to proceed?") && view.State != seats.Asking {
			t.Errorf("a dialog is up, and the state is %s", view.State)
		}
		seen = append(seen, string(view.State)+[]string{"", " empty", " filled"}[view.Box])
	}
	for _, want := range []string{"idle empty", "idle filled", "working empty", "asking", "idle empty"} {
		i := slices.Index(seen, want)
		if i < 0 {
			t.Fatalf("no %q in the rest of the session: %q", want, slices.Compact(seen))
		}
		seen = seen[i:]
	}
}

func TestFigures(t *testing.T) {
	var usage seats.Usage
	var start, limit statusReport
	if json.Unmarshal(sample(t, "claude-statusline-start.json"), &start) != nil || json.Unmarshal(sample(t, "claude-statusline-limit.json"), &limit) != nil {
		t.Fatal("the samples are not readable")
	}
	if start.apply(&usage, time.Now()); usage != (seats.Usage{Model: "Opus 5.6", Effort: "medium"}) {
		t.Errorf("before any reply: %+v", usage)
	}
	limit.apply(&usage, time.Now())
	if *usage.Context != 5 || usage.Tokens != 20120 || usage.FiveHour.Used != 100 || usage.Weekly.Used != 10 || usage.FiveHour.Resets.Unix() != 1798225868 {
		t.Errorf("at the limit: %+v", usage)
	}
}

func TestCards(t *testing.T) {
	for payload, want := range map[string]seats.Request{
		string(sample(t, "claude-permission-request.json")): {Tool: "Bash", Detail: "mkfifo o1", Always: "Bash(mkfifo o1 *)"},
		`{"tool_name":"Bash","tool_input":{"command":"touch x"},"permission_suggestions":[{"type":"setMode","mode":"acceptEdits"}]}`: {
			Tool: "Bash", Detail: "touch x", Always: "Bash(touch x)",
		},
		`{"tool_name":"Bash","tool_input":{"command":"rm *"}}`:    {Tool: "Bash", Detail: "rm *"},
		`{"tool_name":"Write","tool_input":{"file_path":"/a/b"}}`: {Tool: "Write", Detail: "{\n  \"file_path\": \"/a/b\"\n}", Always: "Edit(//a/b)"},
	} {
		event := hooks.Event{Raw: []byte(payload)}
		if err := json.Unmarshal(event.Raw, &event); err != nil {
			t.Fatal(err)
		}
		if got, _ := describe(event); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
