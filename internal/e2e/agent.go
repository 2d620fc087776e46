package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"pullcept/internal/e2e/agent"
	"pullcept/internal/e2e/model"
	"pullcept/vterm"
)

// Agent is a real, pinned CLI's account, with a scripted model of its own.
type Agent struct {
	*Seat
	Model *model.Server
	// Home is the CLI's own home folder, with its settings and transcripts.
	Home string
}

// Setup says how an agent differs from the usual.
type Setup struct {
	// Flags are further flags of "account add", such as "--wake", "mention".
	Flags []string
	// Args go to the CLI, after those that it needs to run unattended.
	Args []string
	// TOML is lines to add to the account by hand, such as `mode = "hooks"`.
	TOML string
	// Generic seats the CLI as if pullcept had no adapter for it.
	Generic bool
	// Dir is the working folder, if not Work.
	Dir string
	// Console puts the CLI behind a stand-in for one of Windows' consoles.
	Console vterm.Console
	// Subscription and Untrusted are as in agent.Options.
	Subscription, Untrusted bool
}

// Claude adds an account for Claude Code.
func (h *Home) Claude(name string) *Agent { return h.Agent("claude", name, Setup{}) }

// Codex adds an account for Codex.
func (h *Home) Codex(name string) *Agent { return h.Agent("codex", name, Setup{}) }

// Gemini adds an account for Gemini CLI.
func (h *Home) Gemini(name string) *Agent { return h.Agent("gemini", name, Setup{}) }

// Agent adds an account for the CLI of a kind. It does not start a seat.
func (h *Home) Agent(kind, name string, setup Setup) *Agent {
	h.t.Helper()
	home, err := os.MkdirTemp(h.Root, kind)
	check(h.t, err)
	a := &Agent{Seat: h.Seat(name), Model: model.Start(), Home: home}
	h.track(func() string { return fmt.Sprintf("%s's model saw:\n%s", name, tail(a.Model.String(), 30)) }, a.Model.Close)
	account, err := agent.Prepare(agent.Options{
		Kind: kind, Home: home, Dir: h.path(setup.Dir), Model: a.Model.URL,
		Subscription: setup.Subscription, Untrusted: setup.Untrusted,
	})
	check(h.t, err)
	account.Args = append(account.Args, setup.Args...)
	h.putBehind(&account, setup.Console)
	if setup.Generic {
		account.Kind = "generic"
	}
	h.Run(account.AddCommand(name, setup.Flags...)...)
	if setup.TOML != "" {
		h.EditAccount(name, setup.TOML)
	}
	return a
}

// GuideBehind starts the built-in guide behind one of Windows' consoles. Its seat
// runs the host's copy of pullcept, so the stand-in takes that copy's place, and
// no other kind of seat works in this home afterwards.
func (h *Home) GuideBehind(name string, console vterm.Console) *Seat {
	h.t.Helper()
	account := agent.Account{Options: agent.Options{Kind: "guide", Dir: h.Work}, Command: Binary(h.t)}
	h.putBehind(&account, console)
	h.Run(account.AddCommand(name)...)
	seat := h.Seat(name).Start()
	if account.Command == Binary(h.t) {
		return seat
	}
	seat.Stop()
	hostCopy := filepath.Join(h.Dir, "bin", "pullcept")
	check(h.t, errors.Join(os.Remove(hostCopy), os.Symlink(account.Command, hostCopy)))
	return seat.Start()
}

var conhost = sync.OnceValues(func() (string, error) { return agent.BuildConhost(runDir) })

func (h *Home) putBehind(account *agent.Account, console vterm.Console) {
	h.t.Helper()
	if console.Repaints() {
		path, err := conhost()
		check(h.t, err)
		account.PutBehind(console, path)
	}
}

// Start starts or resumes the seat, and waits until it can take a post.
func (a *Agent) Start(flags ...string) *Agent {
	a.home.t.Helper()
	a.Seat.Start(flags...)
	return a
}

// ExpectRequest waits for a request that ok accepts, and returns the first.
func (a *Agent) ExpectRequest(what string, ok func(model.Request) bool) model.Request {
	a.home.t.Helper()
	timeout := time.After(Patience)
	for {
		changed := a.Model.Changed()
		requests := a.Model.Requests()
		if at := slices.IndexFunc(requests, ok); at >= 0 {
			return requests[at]
		}
		select {
		case <-changed:
		case <-timeout:
			a.home.t.Fatalf("waited %v for %s's model to see %s", Patience, a.Name, what)
		}
	}
}

// ExpectSeen waits for the model to be shown text, by whatever way.
func (a *Agent) ExpectSeen(text string) model.Request {
	a.home.t.Helper()
	return a.ExpectRequest(fmt.Sprintf("%q", text), func(r model.Request) bool { return strings.Contains(r.News, text) })
}

// ExpectResult waits for a tool result that holds text, and returns it.
func (a *Agent) ExpectResult(text string) string {
	a.home.t.Helper()
	r := a.ExpectRequest(fmt.Sprintf("a tool result with %q", text), func(r model.Request) bool {
		return strings.Contains(strings.Join(r.Results, "\n"), text)
	})
	return strings.Join(r.Results, "\n")
}

// ExpectTurns waits for the seat to settle after the last text, and checks that
// it has had one turn for each text, in this order, and no other.
func (a *Agent) ExpectTurns(texts ...string) {
	a.home.t.Helper()
	if len(texts) > 0 {
		a.ExpectSeen(texts[len(texts)-1])
	}
	a.ExpectSettled()
	if prompts := a.Model.Prompts(); !slices.EqualFunc(prompts, texts, strings.Contains) {
		a.home.t.Fatalf("%s's turns were %q, want one for each of %q", a.Name, prompts, texts)
	}
}

// ExpectOnce waits for the seat to settle after the last text, and checks that
// the model's conversation holds each text once, in this order.
func (a *Agent) ExpectOnce(texts ...string) {
	a.home.t.Helper()
	a.ExpectSeen(texts[len(texts)-1])
	a.ExpectSettled()
	conversation, before := a.Model.Last().Conversation, -1
	for _, text := range texts {
		if n := strings.Count(conversation, text); n != 1 {
			a.home.t.Fatalf("%s's model was shown %q %d times", a.Name, text, n)
		}
		at := strings.Index(conversation, text)
		if at < before {
			a.home.t.Fatalf("%s's model was shown %q out of order", a.Name, text)
		}
		before = at
	}
}
