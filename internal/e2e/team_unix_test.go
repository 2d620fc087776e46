//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

type listedTask struct {
	Number, Failures    int
	Title, State, Owner string
	After               []int
}

func listTasks(h *e2e.Home) (all []listedTask) {
	h.JSON(&all, "task", "list", "--all", "--json")
	return all
}

func taskStates(h *e2e.Home) string {
	var states []string
	for _, t := range listTasks(h) {
		states = append(states, t.State)
	}
	return strings.Join(states, " ")
}

// storyTeam is a lead and two seats on worktrees, in a project that lands by itself.
type storyTeam struct {
	*e2e.Home
	t              testing.TB
	lin, ada, cody *e2e.Agent
	// fewest is the number of model requests that the script needs.
	fewest int
}

func (s *storyTeam) git(args ...string) string {
	out, err := s.Command("git", args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// newStoryProject has no seats yet. Its check can write to the file $CHECKED.
func newStoryProject(t testing.TB, check string) *storyTeam {
	s := &storyTeam{Home: e2e.NewHome(t), t: t}
	s.WriteFile(".pullcept.toml", "check = 'sh check.sh'\nland = 'auto'\n")
	s.WriteFile("check.sh", fmt.Sprintf("CHECKED=%q\n%s\n", filepath.Join(s.Root, "checked"), check))
	s.git("init", "--initial-branch=main")
	s.git("config", "user.name", "t")
	s.git("config", "user.email", "t@example.com")
	s.git("add", "--all")
	s.git("commit", "--message=Start")
	s.Topic = strings.TrimSpace(s.Run("topic", "new", "feed", "--dir", s.Work))
	s.Run("trust")
	return s
}

func newStoryTeam(t testing.TB) *storyTeam {
	s := newStoryProject(t, `echo *.txt >> "$CHECKED"`)
	onWorktree := []string{"--wake", "mention", "--worktree"}
	s.lin = s.Agent("gemini", "Lin", e2e.Setup{Flags: []string{"--wake", "mention"}})
	s.ada = s.Agent("claude", "Ada", e2e.Setup{Flags: onWorktree, Subscription: true})
	s.cody = s.Agent("codex", "Cody", e2e.Setup{Flags: onWorktree})
	for _, a := range s.agents() {
		a.Launch()
	}
	for _, a := range s.agents() {
		a.ExpectSettled()
	}
	return s
}

func (s *storyTeam) agents() []*e2e.Agent { return []*e2e.Agent{s.lin, s.ada, s.cody} }

// turn scripts a turn that the work needs: a request for each call, and one to end it.
func (s *storyTeam) turn(a *e2e.Agent, cue string, calls ...model.Reply) {
	a.Model.On(cue, calls...)
	s.fewest += len(calls) + 1
}

type taskCall struct {
	Action string `json:"action"`
	Number int    `json:"number,omitempty"`
	Title  string `json:"title,omitempty"`
	For    string `json:"for,omitempty"`
	After  []int  `json:"after,omitempty"`
}

// play runs the story, and returns how many requests the models got.
func (s *storyTeam) play() (requests int) {
	add := func(title, owner string, after ...int) model.Reply {
		return model.Tool("task", taskCall{Action: "add", Title: title, For: owner, After: after})
	}
	done := func(n int) model.Reply { return model.Tool("task", taskCall{Action: "done", Number: n}) }
	// Each file is made from those that it needs, so a branch that lacks them fails.
	commit := func(file, from string) model.Reply {
		return model.Shell(fmt.Sprintf("cat %s > %s.txt && git add --all && git commit --quiet --message=%[2]s", from, file))
	}
	s.turn(s.lin, "add a feed", add("Write the feed", "Ada"), add("Link it", "Cody"), add("Test the feed", "Ada", 1), add("Document it", "Cody", 2, 3))
	s.turn(s.ada, "Ada, task 1 from Lin", commit("feed", "check.sh"), done(1))
	s.turn(s.cody, "Cody, task 2 from Lin", model.Tool("ask_person", map[string]any{"question": "Link it where?", "options": []string{"header", "footer"}}))
	s.turn(s.cody, "In the footer, please", commit("link", "check.sh"), done(2))
	s.fewest += 2 // Ada begins task 3, and the request after that meets its limit
	s.ada.Model.Otherwise(func(r model.Request) model.Reply {
		if !strings.Contains(r.News, "Ada, task 3 from Lin") {
			return model.Text("ok")
		}
		s.ada.Model.Limit(time.Now().Add(time.Hour))
		return model.Shell("cat feed.txt > half.txt")
	})
	s.turn(s.cody, "Cody, task 3 from Lin", commit("test", "half.txt"), done(3))
	s.turn(s.cody, "Cody, task 4 from Lin", commit("docs", "link.txt test.txt"), done(4))
	s.Say("Please add a feed.", "Lin")
	s.turn(s.lin, "Task 4 is done", model.Say("The feed has landed.", s.Log()[0].Speaker))

	e2e.Wait(s.t, "task 2 to be done", func() bool {
		s.workInbox(false)
		return strings.HasPrefix(taskStates(s.Home), "done done")
	})
	e2e.Wait(s.t, "all tasks to be done", func() bool {
		s.workInbox(true)
		return taskStates(s.Home) == "done done done done"
	})
	s.ExpectPost("Lin", "The feed has landed.")
	s.lin.ExpectResult("message_id")
	s.lin.ExpectSettled()
	for _, a := range s.agents() {
		requests += len(a.Model.Requests())
	}
	return requests
}

// workInbox is all that the person does. Cody takes over only once it is free.
func (s *storyTeam) workInbox(mayHandOver bool) {
	var items []struct {
		ID, Kind, Account string
		Task              int
	}
	s.JSON(&items, "inbox", "--json")
	for _, item := range items {
		switch {
		case item.Kind == "approval":
			s.Run("approve", item.ID)
		case item.Kind == "question":
			s.Run("answer", item.ID, "In the footer, please.")
		case item.Kind == "failed" && item.Task == 3 && mayHandOver:
			s.Run("task", "handover", item.Account, "Cody")
		case item.Kind == "review":
			s.t.Fatalf("task %d did not land by itself:\n%s", item.Task, s.Run("inbox"))
		}
	}
}

func TestATeamTakesOneRequestToLandedCode(t *testing.T) {
	t.Parallel()
	s := newStoryTeam(t)
	requests := s.play()
	t.Logf("%d model requests, where the script needs %d", requests, s.fewest)
	if requests < s.fewest || 4*requests > 5*s.fewest {
		t.Errorf("%d model requests, want between %d and 1.25 times that", requests, s.fewest)
	}
	checked, err := os.ReadFile(filepath.Join(s.Root, "checked"))
	const all = "docs.txt feed.txt half.txt link.txt test.txt"
	if err != nil || strings.Count(string(checked), "\n") < 4 || !strings.HasSuffix(string(checked), all+"\n") {
		t.Errorf("the check saw %q, %v", checked, err)
	}
	if files := strings.Fields(s.git("ls-tree", "--name-only", "main")); !slices.Equal(files[2:], strings.Fields(all)) {
		t.Errorf("the base has %q", files)
	}
	if owner := listTasks(s.Home)[2].Owner; owner != "Cody" {
		t.Errorf("task 3 was finished by %s", owner)
	}
	s.lin.ExpectSeen("Ada is limited, and has not finished task 3")
	s.ada.ExpectSeen("gave task 3 to Cody")
}

func BenchmarkTeamStory(b *testing.B) {
	for b.Loop() {
		s := newStoryTeam(b)
		requests := float64(s.play())
		b.ReportMetric(requests, "requests")
		b.ReportMetric(requests/float64(s.fewest), "requests/fewest")
	}
}

func TestASeatShowsItsStepAndIsRemindedAfterACompaction(t *testing.T) {
	t.Parallel()
	type items = []map[string]string
	for kind, cli := range map[string]struct {
		plan    []model.Reply
		compact string
		setup   e2e.Setup // with the pinned models, two of the CLIs offer no such tool unasked
	}{
		"claude": {[]model.Reply{
			model.Tool("TaskCreate", map[string]string{"subject": "read it", "description": "all of it"}),
			model.Tool("TaskCreate", map[string]string{"subject": "mend it", "description": "with a test"}),
			model.Tool("TaskUpdate", map[string]string{"taskId": "2", "status": "in_progress"}),
		}, "/compact", e2e.Setup{Flags: []string{"--env", "CLAUDE_CODE_ENABLE_TODO_TOOLS=1"}}},
		"codex": {[]model.Reply{model.Tool("update_plan", map[string]items{
			"plan": {{"step": "read it", "status": "completed"}, {"step": "mend it", "status": "in_progress"}},
		})}, "/compact", e2e.Setup{Args: []string{"-c", "tools.update_plan.enabled=true"}}},
		"gemini": {[]model.Reply{model.Tool("write_todos", map[string]items{
			"todos": {{"description": "read it", "status": "completed"}, {"description": "mend it", "status": "in_progress"}},
		})}, "/compress", e2e.Setup{}},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			h := e2e.Start(t)
			ada := h.Agent(kind, "Ada", cli.setup)
			h.Run("pin", h.Say("Never change the API."))
			h.Run("task", "add", "Mend the parser", "--for", "Ada")
			ada.Model.SetUsage(model.Usage{Tokens: 20_000})
			ada.Model.Then(cli.plan...)
			ada.Launch()
			if first := ada.ExpectSeen("Ada, task 1 from"); !strings.Contains(first.News, "Never change the API.") || strings.Contains(first.News, "SessionStart") {
				t.Errorf("the fresh seat was told %q", first.News)
			}
			if kind == "gemini" { // which asks before it writes its list
				ada.Expect("Allow once")
				ada.ExpectState("asking")
				ada.Press("Enter")
			}
			screen := h.Attach(200, 50)
			screen.Expect("1 Mend the parser", "2/2 mend it")
			ada.ExpectSettled()
			h.Say("before the summary")
			if before := ada.ExpectSeen("before the summary"); strings.Contains(before.News, "Your tasks here") {
				t.Errorf("it was reminded for nothing: %q", before.News)
			}
			ada.ExpectSettled()

			ada.Draft(cli.compact)
			ada.Press("Enter")
			e2e.Wait(t, "the compaction", func() bool {
				text := strings.ToLower(ada.Text())
				return strings.Contains(text, "compacted") || strings.Contains(text, "compressed")
			})
			h.Say("after the summary")
			told := ada.ExpectSeen("after the summary")
			if !strings.Contains(told.News, "Task 1 (claimed, Ada): Mend the parser") || !strings.Contains(told.News, "Never change the API.") {
				t.Errorf("the compacted seat was told %q", told.News)
			}
		})
	}
}

// A seat with no MCP uses the commands, with the token in its environment.
func TestATaskThatFailsThreeTimesWaitsInTheInboxThroughACrash(t *testing.T) {
	t.Parallel()
	s := newStoryProject(t, "test ! -e broken.txt")
	ada := s.StandIn("Ada", "> ", "--worktree").Start()
	dir, token := ada.Getenv("PWD"), ada.Getenv("PULLCEPT_TOKEN")
	s.Run("task", "add", "Mend it", "--for", "Ada")
	s.Run("task", "add", "Then this", "--for", "Ada", "--after", "1")
	ada.ExpectReceived("task 1 from")
	s.WriteFile(filepath.Join(dir, "broken.txt"), "x")
	s.git("-C", dir, "add", "--all")
	s.git("-C", dir, "commit", "--message=Break it")
	for failures := 1; failures <= 3; failures++ {
		done := s.Command(e2e.Binary(t), "task", "done", "1")
		done.Env = append(done.Env, "PULLCEPT_TOKEN="+token)
		if out, err := done.Output(); err != nil || string(out) != "review\n" {
			t.Fatalf("done printed %q, %v", out, err)
		}
		e2e.Wait(t, "the check to fail", func() bool { return listTasks(s.Home)[0].Failures == failures })
	}
	s.ExpectPost("", "failed to land 3 times")
	s.KillHost()
	var items []struct{ Kind, Account string }
	s.JSON(&items, "inbox", "--json")
	if len(items) != 1 || items[0].Kind != "failed" || items[0].Account != "Ada" {
		t.Errorf("the inbox has %+v", items)
	}
	s.Run("seat", "land", "Ada", "--no-check")
	if states := taskStates(s.Home); states != "done claimed" {
		t.Errorf("after a person has landed it, the tasks are %s", states)
	}
	ada.Start()
	ada.ExpectReceived("task 2 from")
}
