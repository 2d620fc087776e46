//go:build unix

package e2e_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

var landingKillsFlag = flag.Int("landing-kills", 4, "how often TestKilledHostLandsOnlyCheckedCommits kills the host")

// landingProject is a trusted project with a check, in a home's working folder.
type landingProject struct {
	*e2e.Home
	t *testing.T
}

func newLandingProject(t *testing.T, check string) landingProject {
	p := landingProject{e2e.NewHome(t), t}
	p.WriteFile(".pullcept.toml", "check = 'sh check.sh'\n")
	p.WriteFile("check.sh", check+"\n")
	p.WriteFile(".gitignore", "*.local\n")
	p.git(p.Work, "init", "--initial-branch=main")
	p.git(p.Work, "config", "user.name", "t")
	p.git(p.Work, "config", "user.email", "t@example.com")
	p.commit(p.Work, "mine.txt")
	p.Topic = strings.TrimSpace(p.Run("topic", "new", "test", "--dir", p.Work))
	p.Run("trust")
	return p
}

func (p landingProject) git(dir string, args ...string) string {
	p.t.Helper()
	out, err := p.Command("git", append([]string{"-C", dir, "-c", "core.hooksPath=" + os.DevNull}, args...)...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// commit writes a file that holds its own name, and commits it with all other changes.
func (p landingProject) commit(dir, name string) {
	p.t.Helper()
	p.WriteFile(filepath.Join(dir, name), name)
	p.git(dir, "add", "--all")
	p.git(dir, "commit", "--message=Write "+name)
}

// standIn seats a stand-in, and returns its worktree.
func (p landingProject) standIn(name string) string {
	p.StandIn(name, "> ", "--worktree").Start()
	var panes []struct{ Dir string }
	p.JSON(&panes, "pane", "list", "--json")
	return panes[len(panes)-1].Dir
}

func (p landingProject) expectLanding(name, result string, code int) {
	p.t.Helper()
	r := p.Try("seat", "land", name, "--json")
	var outcome struct{ Result string }
	if err := json.Unmarshal([]byte(r.Stdout), &outcome); err != nil || outcome.Result != result || r.Code != code {
		p.t.Fatalf("want %s and exit code %d: %v", result, code, r)
	}
}

func TestTwoBranchesThatPassAloneFailTogetherAndAreMended(t *testing.T) {
	t.Parallel()
	p := newLandingProject(t, `for n in $(cat *.port | sort | uniq -d); do echo "port $n is used twice"; exit 1; done`)
	flags := []string{"--worktree"}
	ada := p.Agent("claude", "Ada", e2e.Setup{Flags: flags, Args: []string{"--allowedTools", "Bash"}})
	cody := p.Agent("codex", "Cody", e2e.Setup{Flags: flags})
	ada.Model.On("add a service", model.Shell("echo 80 > web.port && git add -A && git commit -m 'Add the web service'"))
	cody.Model.On("add a service", model.Shell("echo 80 > api.port && git add -A && git commit -m 'Add the API'"))
	cody.Model.On("port 80 is used twice", model.Shell("git merge --no-edit main && echo 81 > api.port && git commit -am 'Move the API'"))
	ada.Launch()
	cody.Start()
	ada.ExpectSettled()
	p.Say("add a service")
	p.Run("approve", p.ExpectApproval("Add the API").ID)
	ada.ExpectResult("Add the web service")
	cody.ExpectResult("Add the API")
	ada.ExpectSettled()
	cody.ExpectSettled()

	s := p.Attach(120, 36)
	s.Expect(emptyComposer)
	s.Press("C-q", "1", "C-q", "D")
	s.Expect("web.port")
	s.Press("L")
	s.Expect("Land the work of Ada on main", "Add the web service", "sh check.sh")
	s.Press("y")
	s.Expect("The work of Ada has landed")

	p.expectLanding("Cody", "check_failed", 1)
	if p.Exists("api.port") || !p.Exists("web.port") {
		t.Fatal("the project should have Ada's file alone")
	}
	if told := cody.ExpectSeen("port 80 is used twice"); !strings.Contains(told.News, "The work of Ada has landed") {
		t.Errorf("Ada's landing should come with this delivery, and not wake Cody before:\n%s", told.News)
	}
	p.Run("approve", p.ExpectApproval("Move the API").ID)
	cody.ExpectResult("Move the API")
	p.expectLanding("Cody", "landed", 0)
	p.expectLanding("Cody", "nothing", 0)
	if port := p.git(p.Work, "show", "main:api.port"); port != "81" || !p.Exists("api.port") {
		t.Errorf("the API is on port %s", port)
	}
	ada.ExpectTurns("add a service")
}

func TestTheQueueShowsOnTheRowsAndBranchesThatCollideAreTold(t *testing.T) {
	t.Parallel()
	p := newLandingProject(t, "echo checking for ever; read never")
	for _, name := range []string{"Ada", "Cody"} {
		dir := p.standIn(name)
		p.WriteFile(filepath.Join(dir, "mine.txt"), name)
		p.commit(dir, name+".txt")
	}
	if told := p.ExpectPost("Pullcept", "will conflict\n  mine.txt\n"); len(told.To) != 2 {
		t.Errorf("it was addressed to %v", told.To)
	}
	before := p.git(p.Work, "rev-parse", "main")
	s := p.Attach(200, 50)
	first := p.Background("seat", "land", "Ada")
	s.Expect("landing: checking", "check: Ada")
	second := p.Background("seat", "land", "Cody")
	s.Expect("waits to land (1 ahead)")

	s.Press("C-q", "M")
	s.Expect("Which seat?")
	s.Press("2")
	s.Expect("The work of Cody is being landed")
	s.Press("x")
	expectComplaint(t, second.Wait(), 1, "cancelled the landing")
	s.ExpectGone("waits to land (1 ahead)")
	p.Run("seat", "land", "Ada", "--cancel")
	expectComplaint(t, first.Wait(), 1, "cancelled the landing")
	s.ExpectGone("landing: checking")
	if p.git(p.Work, "rev-parse", "main") != before {
		t.Error("a cancelled landing moved the base")
	}

	p.Run("seat", "land", "Ada", "--no-check", "--squash")
	p.expectLanding("Cody", "conflict", 1)

	p.Setenv("PULLCEPT_TOKEN", p.StandIn("Gem", "> ").Start().Getenv("PULLCEPT_TOKEN"))
	defer p.Setenv("PULLCEPT_TOKEN", "")
	expectComplaint(t, p.Try("seat", "land", "Cody", "--no-check"), 1, "not allowed")
}

func TestEachCLIsEditsOfASharedFileAreNoticed(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	patch := func(line string) model.Reply {
		return model.Shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: notes.txt\n+" + line + "\n*** End Patch\nEOF")
	}
	write := func(tool, line string) model.Reply {
		return model.Tool(tool, map[string]string{"file_path": filepath.Join(h.Work, "notes.txt"), "content": line})
	}
	mention := []string{"--wake", "mention"}
	editors := []struct {
		*e2e.Agent
		edit model.Reply
	}{
		{h.Agent("claude", "Ada", e2e.Setup{Flags: mention}), write("Write", "by Ada")},
		{h.Agent("codex", "Cody", e2e.Setup{Flags: mention}), patch("by Cody")},
		{h.Agent("codex", "Hal", e2e.Setup{Flags: mention, TOML: `mode = "hooks"`}), patch("by Hal")},
		{h.Agent("gemini", "Gem", e2e.Setup{Flags: mention}), write("write_file", "by Gem")},
	}
	for i, editor := range editors {
		editor.Model.On("your turn, "+editor.Name, editor.edit)
		editor.Start()
		h.Say("your turn, "+editor.Name, editor.Name)
		h.Run("approve", h.ExpectApproval("by "+editor.Name).ID)
		if i == 0 {
			editor.ExpectResult("notes.txt")
			continue
		}
		editor.ExpectSeen("have both edited the same file")
	}
	editors[0].ExpectSeen("have both edited the same file")
	e2e.Wait(t, "a notice for each pair", func() bool {
		return len(slices.DeleteFunc(h.Log(), func(p e2e.Post) bool { return !strings.Contains(p.Content, "same file\n  notes.txt") })) == 6
	})
}

// Git's hooks and the check each add a line to a file, which makes a clock of the
// landings' progress. The host is killed at a seeded line, and a seeded time after it.
func TestKilledHostLandsOnlyCheckedCommits(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*killSeedFlag, 0))
	p := newLandingProject(t, `echo check >> "$HOME/progress"; test ! -e broken && git rev-parse HEAD >> "$HOME/checked"`)
	lines := func(name string) []string {
		text, _ := os.ReadFile(filepath.Join(p.Getenv("HOME"), name))
		return strings.Fields(string(text))
	}
	trees := map[string]string{"Ada": p.standIn("Ada"), "Cody": p.standIn("Cody")}
	for _, hook := range []string{"reference-transaction", "post-index-change", "post-checkout", "post-merge", "commit-msg"} {
		path := p.WriteFile(".git/hooks/"+hook, "#!/bin/sh\necho "+hook+` >> "$HOME/progress"`+"\n")
		if err := os.Chmod(path, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	files := map[string]string{} // all that must not be lost, by path
	for _, name := range []string{"mine.txt", "draft.txt", "key.local"} {
		files[p.WriteFile(name, "not committed")] = "not committed"
	}
	status := p.git(p.Work, "status", "--porcelain")

	mostSteps := 0
	for round := range *landingKillsFlag + 1 { // the first is not killed, and counts the steps
		name, other := "Ada", "Cody"
		if random.IntN(2) == 0 {
			name, other = other, name
		}
		_ = os.Remove(filepath.Join(trees[name], "broken"))
		if round > 0 && random.IntN(5) == 0 {
			p.WriteFile(filepath.Join(trees[name], "broken"), "")
		}
		file := fmt.Sprint("work-", round)
		p.commit(trees[name], file)
		files[filepath.Join(trees[name], file)] = file
		files[p.WriteFile(filepath.Join(trees[other], "draft-"+file), "draft")] = "draft"
		args := []string{"seat", "land", name}
		if round == 0 || random.IntN(3) == 0 {
			args = append(args, "--squash")
		}
		p.WriteFile(filepath.Join(p.Getenv("HOME"), "progress"), "")
		if round == 0 {
			p.Run(args...)
			mostSteps = len(lines("progress"))
			continue
		}

		host, step, delay := p.Status().PID, 1+random.IntN(mostSteps), time.Duration(random.IntN(20_000))*time.Microsecond
		ended := make(chan e2e.Result, 1)
		go func() { ended <- p.Try(args...) }()
		for len(ended) == 0 && len(lines("progress")) < step {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(delay)
		wasLanding := len(ended) == 0
		e2e.Kill(t, host)
		t.Logf("round %d: %v killed at step %d of %d; still landing: %t", round, args, step, mostSteps, wasLanding)
		<-ended
		p.Run("topic", "list") // starts the next host
		e2e.Wait(t, "the landing to be cleared away", func() bool {
			left, _ := os.ReadDir(filepath.Join(p.Dir, "landings"))
			return len(left) == 0
		})

		moves := strings.Fields(p.git(p.Work, "reflog", "--format=%H", "main"))
		moves = moves[:len(moves)-1] // all but the first commit
		for _, commit := range moves {
			if !slices.Contains(lines("checked"), commit) {
				t.Fatalf("main moved to %s, which did not pass the check", commit)
			}
		}
		told := slices.DeleteFunc(p.Log(), func(post e2e.Post) bool { return !strings.Contains(post.Content, "has landed on main") })
		if len(told) != len(moves) {
			t.Fatalf("main moved %d times, and the room heard of %d landings", len(moves), len(told))
		}
		for path, want := range files {
			if got, err := os.ReadFile(path); err != nil || string(got) != want {
				t.Fatalf("%s holds %q: %v", path, got, err)
			}
		}
		if now := p.git(p.Work, "status", "--porcelain") + p.git(trees[name], "status", "--porcelain"); now != status {
			t.Fatalf("a checkout is left half changed:\n%s", now)
		}
	}

	_ = filepath.WalkDir(filepath.Join(p.Work, ".git"), func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") || strings.HasPrefix(filepath.Base(path), "land-") {
			t.Errorf("%s is left", path)
		}
		return nil
	})
	for name, dir := range trees {
		_ = os.Remove(filepath.Join(dir, "broken"))
		p.commit(dir, "last-"+name)
		p.Run("seat", "land", name)
	}
	for path := range files {
		if !p.Exists(filepath.Base(path)) {
			t.Errorf("%s never reached the base", path)
		}
	}
}
