package seats

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/room"
)

func (w *world) expectProblem(want ProblemCode) {
	w.t.Helper()
	if got := w.seat.Status().Problem; got.Code != want {
		w.t.Fatalf("the problem is %q (%v), want %q", got.Code, got.Err(), want)
	}
}

func TestPostsThatWaitTooLongAreReportedOnce(t *testing.T) {
	for code, c := range map[ProblemCode]struct {
		set    func(c *fakeCLI, on bool)
		notice string
	}{
		ProblemDialog:  {func(c *fakeCLI, on bool) { c.dialog = on }, "a dialog or menu is open"},
		ProblemTyping:  {func(c *fakeCLI, on bool) { c.box = map[bool]string{true: "draft"}[on] }, "text in its input box"},
		ProblemUnknown: {func(c *fakeCLI, on bool) { c.world.garbled = on }, "run `pullcept seat safe Ada -t "},
		ProblemSilent:  {func(c *fakeCLI, on bool) { c.seemsToWork = on }, "its screen has stopped changing"},
	} {
		t.Run(string(code), func(t *testing.T) {
			inWorld(t, nil, func(w *world) {
				w.start()
				var notices []string
				for range 2 {
					w.change(func(cli *fakeCLI) { c.set(cli, true) })
					w.pass(5 * time.Minute)
					w.say("the post")
					w.pass(silenceLimit - time.Second)
					w.expectProblem("")
					w.pass(2 * time.Second)
					w.expectProblem(code)
					w.pass(10 * time.Minute)
					notices = append(notices, c.notice)
					w.expectNotices(notices...)
					w.change(func(cli *fakeCLI) { c.set(cli, false) })
					w.pass(time.Minute)
					w.expectProblem("")
				}
				w.expectPrompts("the post", "the post")
			})
		})
	}
}

func TestWorkCardsAndAPersonAtTheKeysAreNoProblem(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.turn = 5 * time.Minute
		w.start()
		w.say("task")
		w.pass(time.Second)
		w.say("more")
		w.pass(2 * time.Minute)
		w.expect(Working, HeldBusy)

		ctx, answer := context.WithCancel(w.t.Context())
		go w.cli.link.Ask(ctx, Request{Tool: "Bash"})
		w.change(func(c *fakeCLI) { c.dialog = true })
		w.pass(5 * time.Minute)
		answer()
		w.change(func(c *fakeCLI) { c.dialog, c.box = false, "a" })
		for range 10 {
			w.pass(20 * time.Second)
			must(0, w.seat.Input("Aki", []byte("a")))
		}
		w.expect(Idle, HeldTyping)
		w.expectNotices("settled in its pane")
	})
}

func TestAPersonCanOverruleASeatThatOnlySeemsToWork(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.change(func(c *fakeCLI) { c.seemsToWork = true })
		w.pass(time.Second)
		w.say("the post")
		w.seat.MarkSafe()
		w.pass(time.Minute)
		w.expectPrompts()
		w.seat.MarkSafe()
		w.pass(time.Minute)
		w.expectPrompts("the post")
	})
}

func TestToolsThatAreNotFetchedAreReported(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.editPlan = func(plan *Plan, c *fakeCLI) { plan.FetchesTools, c.dialog = true, true }
		w.start()
		w.pass(time.Hour)
		w.change(func(c *fakeCLI) { c.dialog = false })
		w.pass(silenceLimit - time.Second)
		w.expectProblem("")
		w.pass(2 * time.Second)
		w.expectProblem(ProblemNoTools)
		w.seat.ToolsListed()
		w.pass(time.Hour)
		w.expectProblem("")
		w.expectNotices("has not fetched the room's tools")
	})
}

func TestAnAdaptersProblemCanHoldPosts(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.problem = Problem{Code: ProblemConsole, Cause: errors.New("The cause."), Cure: errors.New("The cure."), Holds: true}
		w.start()
		w.say("the post")
		w.pass(time.Second)
		w.seat.MarkSafe()
		w.pass(time.Hour)
		w.expect(Idle, HeldProblem)
		w.expectPrompts()
		w.expectNotices("Ada: The cause.\nThe cure.")
	})
}

func TestAnOldVersionIsLaunchedWithAWarning(t *testing.T) {
	for installed, notices := range map[string][]string{"fake-cli 1.9.0": {"1.9.0 is older than 1.10.0"}, "1.10.0 (Fake)": nil, "no number": nil} {
		inWorld(t, nil, func(w *world) {
			kind := &w.manager.options.Kinds[0]
			kind.Oldest, kind.Version = "1.10.0", func(context.Context, Launch) (string, error) { return installed, nil }
			w.start()
			w.say("the post")
			w.pass(time.Minute)
			w.expectPrompts("the post")
			w.expectNotices(notices...)
		})
	}
}

func TestAnOverloadIsContinuedWithBackOff(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.failure, w.turn = FailedOverload, tick
		w.start()
		failed := time.Now()
		w.say("task")
		w.pass(5 * time.Second)
		w.expectProblem(ProblemOverload)
		w.crashHost()
		w.start()
		w.pass(50 * time.Minute)
		const s = time.Second
		w.expectResumes(failed, 10*s, 40*s, 160*s, 460*s, 1360*s)
		w.expectProblem(ProblemFailedTurn)
		w.expectNotices("(API Error: 529)", "told to continue", "Nothing more will be tried")
		if all := strings.Join(w.prompts(), ""); strings.Count(all, "task") != 1 || strings.Count(all, continueText) != 5 {
			t.Errorf("prompts: %q", w.prompts())
		}

		w.say("try again")
		w.pass(5 * time.Second)
		w.change(func(*fakeCLI) { w.failure = "" })
		w.pass(30 * time.Minute)
		w.expectProblem("")
		if after := w.prompts()[6:]; len(after) != 2 || !strings.Contains(after[1], continueText) {
			t.Errorf("prompts after the outage: %q", after)
		}
	})
}

func TestAFailedTurnThatIsNotContinued(t *testing.T) {
	for name, c := range map[string]struct {
		failure FailureKind
		edit    func(*config.Settings, *config.Account)
		then    func(*world)
		problem ProblemCode
		notice  string
	}{
		"sign-in": {failure: FailedSignIn, problem: ProblemSignIn, notice: "refused its sign-in"},
		"other":   {failure: FailedOther, problem: ProblemFailedTurn, notice: "Nothing more"},
		"setting": {FailedOverload, func(s *config.Settings, _ *config.Account) { s.Guards.AutoResume = false }, nil, ProblemFailedTurn, "Nothing more"},
		"account": {FailedOverload, func(_ *config.Settings, a *config.Account) { a.NoAutoResume = true }, nil, ProblemFailedTurn, "Nothing more"},
		"key":     {FailedOverload, nil, func(w *world) { w.seat.CancelResume() }, "", "told to continue"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, c.edit, func(w *world) {
				w.failure = c.failure
				w.start()
				w.say("task")
				w.pass(5 * time.Second)
				if c.then != nil {
					c.then(w)
				}
				w.pass(time.Hour)
				w.expectPrompts("task")
				w.expectProblem(c.problem)
				w.expectNotices(c.notice)
			})
		})
	}
}

func TestAFailuresDetailKeepsNoSecret(t *testing.T) {
	detail := "Bad key sk-proj-secret123, url: https://me:secret@gw.example/v1 or https://gw.example/v1?key=secret\x1b[2J."
	got := failureProblem(Failure{Kind: FailedOther, Detail: detail}, false).Cause.Error()
	if strings.Contains(got, "secret") || strings.Contains(got, "\x1b") || !strings.Contains(got, "gw.example/v1") {
		t.Errorf("the cause is %q", got)
	}
}

func TestProblemsAreWordedForEachReader(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.failure = FailedSignIn
		w.start()
		post := w.say("task")
		w.pass(time.Minute)
		notice := must(w.topic.After(post.Pos, 1))[0]
		if text := event.Text(notice, event.Reader{Translator: i18n.New(i18n.Japanese)}); !strings.Contains(text, "サインイン") {
			t.Errorf("in Japanese: %q", text)
		}
	})
}

func TestNoticesWakeOnlyTheSeatsThatTheyName(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		must(event.Post(w.topic, limitOver.New("", seatNotice{Name: "Bo"}), limitOver.New("", seatNotice{Name: "Cy"}, "Lin")))
		w.pass(10 * time.Minute)
		w.expectPrompts()
		if status := w.seat.Status(); status.Pending != 0 || status.Held != "" || status.Problem.Code != "" {
			t.Errorf("status: %+v", status)
		}
		w.postAs(room.RoleMCP, "a webhook")
		w.pass(time.Minute)
		must(event.Post(w.topic, limitOver.New("", seatNotice{Name: "Di"}, "Ada")))
		w.pass(time.Minute)
		w.expectPrompts("Cy is back", "Di is back")
	})
}

func TestExplainHoldsNoPostOrToken(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.change(func(c *fakeCLI) { c.box = "a private draft" })
		w.pass(time.Second)
		w.say("a private post")
		w.pass(time.Minute)
		var text string
		for _, signal := range w.seat.Explain() {
			text += signal.Name + "=" + signal.Value + "\n"
		}
		if !strings.Contains(text, "held=typing\n") || !strings.Contains(text, "input box=filled\n") ||
			strings.Contains(text, "private") || strings.Contains(text, w.seat.token) {
			t.Errorf("the signals:\n%s", text)
		}
	})
}

func TestOnlyAWorkingSeatIsInterrupted(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.editPlan = func(plan *Plan, _ *fakeCLI) { plan.InterruptKeys = "!" }
		w.start()
		w.pass(time.Second)
		must(0, w.seat.Interrupt(w.t.Context()))
		w.say("task")
		w.pass(500 * time.Millisecond)
		go func() { _ = w.seat.Interrupt(w.t.Context()) }()
		w.pass(200 * time.Millisecond)
		w.with(func() {
			if w.cli.box != "!" {
				t.Errorf("the CLI got %q", w.cli.box)
			}
		})
		if _, err := w.seat.LastWords(w.t.Context()); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("last words: %v", err)
		}
	})
}

func TestACLIThatFailsWithPostsWaitingIsReported(t *testing.T) {
	inWorld(t, func(_ *config.Settings, a *config.Account) { a.Wake = config.WakeMention }, func(w *world) {
		w.start()
		w.say("for later", "Someone")
		w.pass(time.Second)
		w.change(func(c *fakeCLI) { c.exitCode = 3 })
		w.change((*fakeCLI).die)
		<-w.seat.Done()
		w.expectNotices("exited with an error")
	})
}

func TestAResumeThatFailsAtOnceIsNotTriedAgain(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.start()
		w.say("task")
		w.pass(time.Minute)
		w.seat.Stop()
		for _, gone := range []bool{false, true} {
			if !w.start().Status().Resumed {
				t.Fatal("a conversation that exists was given up")
			}
			w.change(func(c *fakeCLI) { w.noTranscript, c.exitCode = gone, 1 })
			w.change((*fakeCLI).die)
			<-w.seat.Done()
		}
		if w.start().Status().Resumed {
			t.Error("it was resumed again")
		}
		w.expectNotices("ended at once")
	})
}
