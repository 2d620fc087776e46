package e2e_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

type listedAccount struct {
	Name, Kind, ID, Avatar string
	Me                     bool
	Args, Env              []string
}

func listAccounts(h *e2e.Home) map[string]listedAccount {
	var list []listedAccount
	h.JSON(&list, "account", "list", "--json")
	byName := map[string]listedAccount{}
	for _, a := range list {
		byName[a.Name] = a
	}
	return byName
}

// expectComplaint checks a command's exit code and the words of its message.
func expectComplaint(t *testing.T, r e2e.Result, code int, words ...string) {
	t.Helper()
	if r.Code != code || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(r.Stderr, word) }) {
		t.Errorf("want exit code %d and %q, got %s", code, words, r)
	}
}

func TestAnAccountKeepsItsIDAndItsSeatThroughARename(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "> ", "--color", "blue", "--avatar", "🦊", "--", "--model", "a b", `C:\x,y`).Start()
	if got := ada.Args(); !slices.Equal(got, []string{"--model", "a b", `C:\x,y`}) {
		t.Errorf("it was started with %q", got)
	}
	if line := h.Run("account", "preview", "ADA"); !strings.Contains(line, `--model 'a b' C:\x,y`) {
		t.Errorf("preview: %s", line)
	}
	id, pid := listAccounts(h)["Ada"].ID, ada.Status().PID
	expectComplaint(t, h.Try("account", "add", "ada", "--kind", "guide"), 1, "already an account named Ada")
	expectComplaint(t, h.Try("account", "add", "Lin", "--kind", "robot"), 2, "claude", "generic")
	expectComplaint(t, h.Try("account", "add", "Lin", "--kind", "generic"), 1, "needs a command")
	h.Run("account", "add", "Lin", "--kind", "guide", "--dry-run")

	h.Run("account", "edit", "ada", "--name", "エイダ")
	accounts := listAccounts(h)
	if got := accounts["エイダ"]; got.ID != id || got.Avatar != "🦊" || len(accounts) != 2 {
		t.Errorf("accounts: %+v", accounts)
	}
	h.Say("still you?", "エイダ")
	ada.ExpectReceived("still you?")

	asked := h.Terminal(80, 24, e2e.Binary(t), "account", "rm", id)
	asked.Expect("Delete the account エイダ")
	asked.Type("n\r")
	asked.ExpectExit(1)
	h.Run("account", "rm", id)
	if _, there := listAccounts(h)["エイダ"]; there || e2e.Alive(t, pid) {
		t.Error("the account or its seat is still there")
	}
}

func TestASecretReachesItsSeatAndNothingElse(t *testing.T) {
	t.Parallel()
	const secret = "hunter2,#=x"
	h := e2e.Start(t)
	ada := h.StandIn("Ada", "> ", "--env", "TOKEN="+secret)
	if r := h.Pipe("\ufeffexport PASTED=\"hunter2 too\"\r\n", "account", "edit", "Ada", "--env-file", "-"); r.Code != 0 {
		t.Fatal(r)
	}
	expectComplaint(t, h.Try("account", "edit", "Ada", "--env", "PULLCEPT_TOKEN=x"), 1, "PULLCEPT_TOKEN")
	ada.Start()
	if ada.Getenv("TOKEN") != secret || ada.Getenv("PASTED") != "hunter2 too" {
		t.Errorf("the seat has %q and %q", ada.Getenv("TOKEN"), ada.Getenv("PASTED"))
	}
	shown := h.Run("account", "list", "--json") + h.Run("account", "preview", "Ada") + h.Run("status", "--json")
	if doctor := h.Try("doctor"); runtime.GOOS != "windows" && !strings.Contains(doctor.Stdout, "secrets.key") {
		t.Errorf("the key file is not reported: %s", doctor)
	}
	h.Run("stop")
	err := filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Base(filepath.Dir(path)) != "bin" {
			text, _ := os.ReadFile(path)
			shown += string(text)
		}
		return err
	})
	if err != nil || strings.Contains(shown, "hunter2") || !strings.Contains(shown, "TOKEN=********") {
		t.Errorf("a secret shows, or its mask does not: %v", err)
	}

	text, _ := os.ReadFile(filepath.Join(h.Dir, "accounts.toml"))
	h.WriteFile(filepath.Join(h.Dir, "accounts.toml"), strings.Replace(string(text), "\nTOKEN = ", "\nTOKEN = 'keyfile:00'\n# ", 1))
	expectComplaint(t, h.Try("seat", "start", "Ada"), 1, "cannot decrypt TOKEN")
}

func TestHandEditsArePickedUpAndAMistakeChangesNothing(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	h.Settings("\ufeff# mine\r\n[guards]\r\ncold_after = '2h'\r\n")
	h.Run("settings", "loop_posts", "7")
	text, _ := os.ReadFile(filepath.Join(h.Dir, "config.toml"))
	if !strings.Contains(string(text), "# mine\r\n") || !strings.Contains(string(text), "loop_posts = 7") {
		t.Errorf("config.toml became %q", text)
	}
	h.Settings("[guards]\ncold_after = '3h'\nloop_post = 1\n")
	r := h.Try("settings", "guards.cold_after")
	if expectComplaint(t, r, 0, "config.toml:3", "guards.loop_post"); strings.TrimSpace(r.Stdout) != "2h" {
		t.Errorf("in force: %s", r)
	}
	h.Run("stop")
	expectComplaint(t, h.Try("account", "list"), 1, "config.toml:3", "guards.loop_post")
	h.Settings("")
	h.Run("account", "list")
	accounts, _ := os.ReadFile(filepath.Join(h.Dir, "accounts.toml"))
	h.WriteFile(filepath.Join(h.Dir, "accounts.toml"), string(accounts)+"\n[[account]]\nname = 'By hand'\nkind = 'guide'\n")
	h.Seat("by hand").Start()
}

func TestACharacterInAnyScriptReachesTheModel(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"claude", "codex"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			h := e2e.Start(t)
			ada := h.Agent(kind, "Ada", e2e.Setup{Flags: []string{"--character", "校閲: 係"}})
			if r := h.Pipe("Speak only in haiku.\n", "character", "write", "Ada", "-"); r.Code != 0 {
				t.Fatal(r)
			}
			if got := strings.TrimSpace(h.Run("character", "list", "Ada")); got != "校閲: 係" {
				t.Errorf("listed %q", got)
			}
			ada.Start()
			h.Say("hello")
			ada.ExpectRequest("the character", func(r model.Request) bool { return strings.Contains(r.System+r.Conversation, "Speak only in haiku.") })
		})
	}
}

// startRepository makes the working folder one, and returns a way to run git there.
func startRepository(t *testing.T, h *e2e.Home) func(args ...string) string {
	t.Helper()
	git := func(args ...string) string {
		t.Helper()
		out, err := h.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
		return string(out)
	}
	git("init", "-q")
	git("commit", "-q", "--allow-empty", "-m", "start")
	return git
}

func TestASeatInAWorktreeWearsItsCharacterAndShowsItsLines(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	startRepository(t, h)
	ada := h.Agent("claude", "Ada", e2e.Setup{Flags: []string{"--worktree", "--character", "poet"}, Args: []string{"--allowedTools", "Bash"}})
	if r := h.Pipe("Speak only in haiku.\n", "character", "write", "Ada", "-"); r.Code != 0 {
		t.Fatal(r)
	}
	ada.Model.On("write it", model.Shell("seq 3 > poem.txt"))
	ada.Start()
	h.Say("write it")
	if r := ada.ExpectSeen("write it"); !strings.Contains(r.System+r.Conversation, "Speak only in haiku.") {
		t.Error("a character that is not committed was left behind")
	}
	h.Attach(200, 50).Expect("pullcept/ada-", "+3")
	if h.Exists("poem.txt") {
		t.Error("it worked in the account's own folder")
	}
}

func TestAWorktreeWithWorkOutlivesItsSeatAccountAndTopic(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	git := startRepository(t, h)
	h.StandIn("Ada", "> ", "--worktree").Start()
	h.StandIn("Lin", "> ", "--worktree").Start()
	var tree string
	for entry := range strings.SplitSeq(git("worktree", "list", "--porcelain"), "\n\n") {
		if strings.Contains(entry, "pullcept/ada-") {
			tree, _, _ = strings.Cut(strings.TrimPrefix(entry, "worktree "), "\n")
		}
	}
	work := h.WriteFile(filepath.Join(tree, "notes.txt"), "unsaved\n")
	expectComplaint(t, h.Try("seat", "dismiss", "Ada"), 0, "was kept", "not committed")
	h.Run("seat", "start", "Ada", "--wait")
	expectComplaint(t, h.Try("account", "rm", "Ada"), 0, "was kept", "not committed")
	expectComplaint(t, h.Try("topic", "rm", h.Topic), 0, "was kept", "not committed")
	if branches := git("branch"); !h.Exists(work) || !strings.Contains(branches, "pullcept/ada-") || strings.Contains(branches, "pullcept/lin-") {
		t.Errorf("branches:\n%s", branches)
	}
}
