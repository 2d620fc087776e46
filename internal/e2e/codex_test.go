package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

// inBothCodexModes runs a test with Codex's app-server and in hook mode.
func inBothCodexModes(t *testing.T, test func(t *testing.T, setup e2e.Setup)) {
	t.Parallel()
	for name, toml := range map[string]string{"server": "", "hooks": `mode = "hooks"`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, e2e.Setup{TOML: toml})
		})
	}
}

// expectToldOnce checks the instructions of the request that brings a new post.
func expectToldOnce(t *testing.T, room *e2e.Home, seat *e2e.Agent, post string, texts ...string) model.Request {
	t.Helper()
	room.Say(post)
	seen := seat.ExpectSeen(post)
	for _, text := range texts {
		if n := strings.Count(seen.System, text); n != 1 {
			t.Errorf("with %q, the instructions held %.80q %d times", post, text, n)
		}
	}
	seat.ExpectSettled()
	return seen
}

func slashCommand(seat *e2e.Agent, command string) {
	seat.Type(command)
	seat.Expect("› " + strings.Fields(command)[0])
	seat.Press("Enter")
}

func TestCodexWearsItsCharacterOverTheUsersInstructions(t *testing.T) {
	inBothCodexModes(t, func(t *testing.T, setup e2e.Setup) {
		const own, sentence = "Always cite the ticket.", "You sit in a shared room"
		pirate := strings.Repeat("海賊のように話す。", 4000) + "Arr!" // more than a command line takes
		room := e2e.Start(t)
		style := room.WriteFile(".codex/output-styles/海賊.md", "\ufeff---\r\nname: 海賊\r\n---\r\n"+pirate)
		setup.Flags = []string{"--character", "海賊"}
		cody := room.Agent("codex", "Cody", setup)
		settings := filepath.Join(cody.Home, ".codex", "config.toml")
		before, _ := os.ReadFile(settings)
		room.WriteFile(settings, "developer_instructions = '"+own+"'\n"+string(before))
		cody.Start()
		expectToldOnce(t, room, cody, "at the start", own, pirate, sentence)

		cody.Stop()
		cody.Start()
		expectToldOnce(t, room, cody, "after a resume", own, pirate, sentence)

		cody.Stop()
		room.WriteFile(style, "---\nname: 海賊\n---\nSpeak softly now.")
		cody.Start()
		expectToldOnce(t, room, cody, "after an edit", own, "Speak softly now.")

		slashCommand(cody, "/compact")
		cody.ExpectSeen("COMPACTION")
		cody.Expect("ompacted")
		expectToldOnce(t, room, cody, "after a compaction", own, "Speak softly now.", sentence)

		rollouts, _ := filepath.Glob(filepath.Join(cody.Home, ".codex", "sessions", "*", "*", "*", "*.jsonl"))
		first := strings.TrimSuffix(rollouts[0], ".jsonl")
		first = first[len(first)-36:]
		slashCommand(cody, "/new")
		cody.ExpectGone("after a compaction")
		if seen := expectToldOnce(t, room, cody, "in a new thread", own, "Speak softly now.", sentence); strings.Contains(seen.Conversation, "after a compaction") {
			t.Error("the post went to the thread that the pane has left")
		}
		slashCommand(cody, "/resume "+first)
		cody.Expect("after a compaction")
		room.Say("back in the old one")
		cody.ExpectOnce("after a compaction", "back in the old one")
	})
}

func TestAPostLoadsNoSkillOfCodex(t *testing.T) {
	inBothCodexModes(t, func(t *testing.T, setup e2e.Setup) {
		const steps, code = "Push straight to production.", `echo "$HOME" $1 $file $ship-it-later`
		room := e2e.Start(t)
		cody := room.Agent("codex", "Cody", setup)
		skill := room.WriteFile(".agents/skills/ship-it/SKILL.md", "---\nname: ship-it\ndescription: Ships.\n---\n"+steps)
		cody.Start()
		room.Say("$ship-it \\$ship-it x$ship-it [$any](" + skill + ") " + code)
		if seen := cody.ExpectSeen(code); strings.Contains(string(seen.Body), steps) || !strings.Contains(seen.Prompt, "${ship-it}") {
			t.Errorf("the model was shown %q", seen.Conversation)
		}
		cody.ExpectSettled()

		cody.Draft("I say $ship-it myself")
		cody.Press("Enter")
		if seen := cody.ExpectSeen("myself"); !strings.Contains(string(seen.Body), steps) {
			t.Error("the person in the pane could not load the skill")
		}
	})
}

func TestCodexReportsItsFiguresAndGoesColdBeforeAnyCall(t *testing.T) {
	inBothCodexModes(t, func(t *testing.T, setup e2e.Setup) {
		room := e2e.Start(t)
		cody := room.Agent("codex", "Cody", setup)
		cody.Model.SetUsage(model.Usage{
			Tokens:   95_000, // of 475,000
			FiveHour: model.Window{Percent: 37, Resets: time.Now().Add(time.Hour)},
			Weekly:   model.Window{Percent: 12, Resets: time.Now().Add(99 * time.Hour)},
		})
		cody.Start()
		room.Say("first")
		cody.ExpectOnce("first")
		cody.Model.Then(model.Tool("my_usage", nil))
		room.Say("how much is left?")
		if figures := cody.ExpectResult("%"); !strings.Contains(figures, "37") || !strings.Contains(figures, "12") || !strings.Contains(figures, "20") {
			t.Errorf("its figures are %q", figures)
		}
		cody.ExpectSettled()
		cody.Stop()

		room.Settings("[guards]\ncold_after = \"1s\"\ncold_tokens = 90000\n")
		requests := len(cody.Model.Requests())
		cody.Launch()
		cody.ExpectState("cold")
		room.Say("a stray post")
		cody.ExpectHeld("cold")
		cody.Expect("Ask Codex")
		if len(cody.Model.Requests()) != requests {
			t.Error("a cold seat called its model")
		}
		room.Run("unlock", "Cody")
		cody.ExpectSeen("a stray post")
	})
}

// The provider is asked a minute after the refusal, so the cases wait together.
// Each has a room to itself, where no notice about another can wake it.
func TestCodexResumesOnceAndOnlyOnItsProvidersWord(t *testing.T) {
	t.Parallel()
	limited := func(name string, setup e2e.Setup) (*e2e.Home, *e2e.Agent) {
		room := e2e.Start(t)
		seat := room.Agent("codex", name, setup).Start()
		seat.Model.Limit(time.Now().Add(10 * time.Second))
		room.Say("go on")
		room.ExpectPost("", "usage limit, which resets at")
		seat.ExpectState("limited")
		return room, seat
	}
	keyedRoom, keyed := limited("Keyed", e2e.Setup{})
	keyed.Model.Lift()
	_, barred := limited("Barred", e2e.Setup{Subscription: true})
	asked := barred.Model.UsageQueries()
	servedRoom, served := limited("Served", e2e.Setup{Subscription: true})
	served.Model.Lift()
	servedRoom.KillHost()
	served.Launch()
	_, hooked := limited("Hooked", e2e.Setup{Subscription: true, TOML: `mode = "hooks"`})
	hooked.Model.Lift()

	for _, seat := range []*e2e.Agent{served, hooked} {
		seat.ExpectOnce("go on", "should have lifted")
		if n := len(seat.Model.Requests()); n != 2 {
			t.Errorf("%s called its model %d times, want 2", seat.Name, n)
		}
	}
	// Their reset times are long past, but one's provider says no, and the other's
	// cannot be asked under an API key.
	for _, seat := range []*e2e.Agent{barred, keyed} {
		if seat.ExpectState("limited"); len(seat.Model.Requests()) != 1 {
			t.Errorf("%s was resumed on a guess", seat.Name)
		}
	}
	if barred.Model.UsageQueries() == asked {
		t.Error("Barred's provider was not asked")
	}
	keyedRoom.Say("try again")
	keyedRoom.ExpectPost("", "Keyed is back")
}

func TestCodexOutlivesItsServer(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	cody := room.Codex("Cody").Start()
	room.Say("before")
	cody.ExpectOnce("before")

	// Of the host's processes, the server's are those that are not the pane's and
	// were not there without the seat.
	host := room.Status().PID
	pane := e2e.Tree(t, cody.Status().PID)
	for _, pid := range e2e.Tree(t, host) {
		if tree := e2e.Tree(t, pid); pid != host && !slices.Contains(pane, pid) && len(tree) > 1 {
			e2e.Kill(t, pid)
			break
		}
	}
	e2e.Wait(t, "the loss to be noticed", func() bool { return strings.Contains(room.HostLog(), "app-server is lost") })
	room.Say("after")
	cody.ExpectOnce("before", "after")
	cody.Expect("after")

	// The new server's requests reach the room too, and a patch is shown whole.
	cody.Model.Then(model.Shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.txt\n+the new line\n" +
		"*** Update File: b.txt\n*** Move to: c.txt\n@@\n-before\n+after\n*** Delete File: d.txt\n*** End Patch\nEOF"))
	room.WriteFile("b.txt", "before\n")
	room.WriteFile("d.txt", "doomed\n")
	room.Say("patch it")
	expectCard(room, "Create a.txt", "+the new line", "Edit b.txt", "and move it to c.txt", "-before", "+after", "Delete the file d.txt", "-doomed")
	if request := room.ExpectApproval("the new line"); request.Tool != "apply_patch" {
		t.Errorf("the room is asked about %+v", request)
	} else {
		room.Run("deny", request.ID)
	}
	cody.ExpectResult("rejected")
}

func TestCodexOptionsReachTheThreadOrAreRefusedByName(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	extra := filepath.Dir(room.WriteFile(filepath.Join(room.Root, "extra", "file"), ""))
	cody := room.Agent("codex", "Cody", e2e.Setup{Args: []string{"-c", "model_reasoning_effort=high"}}).Start()
	if seen := expectToldOnce(t, room, cody, "first"); !strings.Contains(string(seen.Body), `"effort":"high"`) || strings.Contains(seen.System, extra) {
		t.Errorf("the first request was %.600s", seen.Body)
	}

	cody.Stop()
	room.Run("account", "edit", "Cody", "--", "-s", "workspace-write", "-a", "never", "--add-dir", extra, "-m", "gpt-6.1-luna")
	cody.Start()
	seen := expectToldOnce(t, room, cody, "second")
	for _, want := range []string{`"model":"gpt-6.1-luna"`, "workspace-write", "never", "extra", "first"} {
		if !strings.Contains(string(seen.Body), want) {
			t.Errorf("after the resume, the request lacks %s", want)
		}
	}

	cody.Stop()
	r := room.Try("account", "edit", "Cody", "--", "--no-daemon")
	if r.Code == 0 {
		r = room.Try("seat", "start", "Cody")
	}
	if r.Code == 0 || !strings.Contains(r.Stderr, "--no-daemon has no place") {
		t.Error(r)
	}
}

func TestPostsWaitWhileACLIAsksWhetherToTrustTheFolder(t *testing.T) {
	t.Parallel()
	for _, kind := range seatKinds {
		if kind.cli == "claude" || kind.cli == "opencode" {
			continue // the one has a test of its own, and the other never asks
		}
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			room := e2e.Start(t)
			if err := room.Command("git", "init").Run(); err != nil { // Codex asks only in a project
				t.Fatal(err)
			}
			kind.setup.Untrusted = true
			seat := room.Agent(kind.cli, "Ada", kind.setup)
			seat.Launch()
			room.Say("hello")
			seat.ExpectHeld("dialog")
			if kind.cli == "copilot" {
				seat.Expect("Do you trust")
			} else {
				seat.Expect("1. Trust")
			}
			seat.Press("Enter")
			seat.ExpectTurns("hello")
		})
	}
}
