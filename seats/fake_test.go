package seats

import (
	"cmp"
	"context"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/panes"
	"pullcept/room"
	"pullcept/vterm"
)

// fakeCLI is a CLI and its adapter in one, on fake time. Like the real ones it
// reads its input late, draws later still, and writes its transcript in batches.
type fakeCLI struct {
	Base
	world *world
	link  Link
	plan  Plan
	done  chan struct{}

	// All of these are guarded by world.mu.
	dead          bool
	wake          chan<- struct{}
	input         string   // not read yet
	sent          []string // inputs that came by no terminal, and have started no turn yet
	box           string
	dialog        bool
	menu          bool // the dialog is the limit's
	drawn         View
	answer        string    // the Press of the next view
	stalled, deaf time.Time // until then it reads nothing, or discards what it reads
	working       time.Time
	unflushed     []string
	loseReceipts  bool
	swallowEnters int
	lateEnter     bool          // Enter takes effect after the input that was read with it
	keepsText     bool          // Backspace does nothing
	slowPaste     time.Duration // how long the box shows only a part of the next input
	partUntil     time.Time
	seemsToWork   bool // the end of the last turn was not signalled
	nextSpin      time.Time
	submitted     string // in this tick, in which a second Enter would submit it again
	exitCode      int
}

const tick = 10 * time.Millisecond

func (c *fakeCLI) PID() int               { return 1 }
func (c *fakeCLI) ExitCode() int          { return c.exitCode }
func (c *fakeCLI) Done() <-chan struct{}  { return c.done }
func (c *fakeCLI) Snapshot() vterm.Screen { return vterm.Screen{} }
func (c *fakeCLI) Plan() (Plan, error)    { return c.plan, nil }
func (c *fakeCLI) Close()                 { c.world.with(c.die) }

func (c *fakeCLI) die() {
	if !c.dead {
		c.dead = true
		close(c.done)
	}
}

func (c *fakeCLI) Watch(wake chan<- struct{}) func() {
	c.world.with(func() { c.wake = wake })
	return func() {}
}

func (c *fakeCLI) Look(Sight) (view View) {
	c.world.with(func() {
		view = c.drawn
		view.Press, c.answer = c.answer, ""
	})
	return view
}

func (c *fakeCLI) Landed(_ context.Context, _ Session, mark string) (found bool, err error) {
	c.world.with(func() {
		found = strings.Contains(strings.Join(c.world.transcript, ""), mark)
		if c.world.noTranscript {
			found, err = false, fs.ErrNotExist
		} else if !found && slices.ContainsFunc(c.sent, func(text string) bool { return strings.Contains(text, mark) }) {
			err = os.ErrDeadlineExceeded // a stalled server cannot say
		} else if len(c.world.transcript) == 0 {
			err = fs.ErrNotExist
		}
	})
	return found, err
}

func (c *fakeCLI) Write(p []byte) (int, error) {
	c.world.with(func() { c.input += string(p) })
	c.world.stir()
	return len(p), nil
}

const fakeSubmit = "\x1b[200~ \x1b[201~\r"

// send takes an input as a server does: at once, or not at all.
func (c *fakeCLI) send(_ context.Context, input Input) (err error) {
	c.world.change(func(*fakeCLI) {
		if now := time.Now(); now.Before(c.deaf) || now.Before(c.stalled) || c.dialog {
			err = os.ErrDeadlineExceeded
		} else {
			c.sent = append(c.sent, input.Text)
		}
	})
	return err
}

func withFallback(plan *Plan, c *fakeCLI) { plan.Fallback = c.send }

// read takes the next paste or key, and returns the prompt if that submits one.
func (c *fakeCLI) read(now time.Time) (prompt string) {
	var text string
	submitted := strings.HasPrefix(c.input, fakeSubmit)
	switch rest, pasted := strings.CutPrefix(c.input, "\x1b[200~"); {
	case submitted && c.lateEnter && len(c.input) > len(fakeSubmit):
		c.input = c.input[len(fakeSubmit):] + fakeSubmit
		return ""
	case submitted:
		text, c.input = "\r", c.input[len(fakeSubmit):]
	case pasted:
		text, c.input, _ = strings.Cut(rest, "\x1b[201~")
	default:
		text, c.input = c.input[:1], c.input[1:]
	}
	switch {
	case now.Before(c.deaf):
	case c.dialog && text == "\x1b":
		c.dialog, c.menu = false, false
	case c.dialog && text == "\r" && !submitted:
		c.world.approved++
	case c.dialog, c.keepsText && text == "\x7f":
	case text == "\x7f":
		runes := []rune(c.box)
		c.box = string(runes[:max(0, len(runes)-1)])
	case text == "\x15":
		c.box = ""
	case text == "\r" && c.swallowEnters > 0:
		c.swallowEnters--
	case text == "\r":
		prompt, c.box = cmp.Or(c.box, c.submitted), ""
		c.submitted = prompt
	case text != "\x1b":
		if c.box += text; c.slowPaste > 0 && c.box != probeText {
			c.partUntil, c.slowPaste = now.Add(c.slowPaste), 0
		}
	}
	return prompt
}

// step is one tick of the CLI's life. It returns what it reports to its seat.
func (c *fakeCLI) step(now time.Time) (reports []func()) {
	w := c.world
	if c.dead || now.Before(c.stalled) {
		return nil
	}
	w.transcript, c.unflushed = append(w.transcript, c.unflushed...), nil
	if !c.working.IsZero() && !now.Before(c.working) && !c.dialog {
		c.working, c.seemsToWork = time.Time{}, w.loseEnds
		if reset := w.limitedUntil; now.Before(reset) || w.refuseAll {
			c.dialog, c.menu = w.limitMenu, w.limitMenu
			reports = append(reports, func() { c.link.Limited(reset, w.continues) })
		} else if failure := w.failure; failure != "" {
			reports = append(reports, func() { ReportFailure(c.link, Failure{Kind: failure, Detail: "API Error:\n529"}) })
		} else {
			reports = append(reports, func() { c.link.Usage(func(u *Usage) { u.Tokens = 60000 }) }, c.link.Answered)
		}
		reports = append(reports, c.link.TurnEnded)
	}
	prompts := c.sent
	c.sent, c.submitted = nil, ""
	for c.input != "" {
		if prompt := c.read(now); prompt != "" {
			prompts = append(prompts, prompt)
		}
	}
	for _, prompt := range prompts {
		c.unflushed, c.working = append(c.unflushed, prompt), now.Add(w.turn)
		w.promptTimes = append(w.promptTimes, now)
		if !c.loseReceipts {
			reports = append(reports, func() { c.link.Receipt(prompt) })
		}
	}
	c.draw()
	if w.noPane {
		reports = append(reports, c.link.Changed)
	}
	return reports
}

func (c *fakeCLI) draw() {
	view := View{State: Idle, Box: BoxEmpty, Text: c.box}
	if c.box != "" {
		view.Box = BoxFilled
	}
	if time.Now().Before(c.partUntil) {
		view.Text = "the middle of a long post"
	}
	if !c.working.IsZero() || c.seemsToWork {
		view.State = Working
	}
	if c.dialog {
		view = View{State: Asking}
	}
	if c.menu {
		view.Escape = "\x1b"
	}
	if c.world.garbled {
		view = View{State: Unknown}
	}
	view.Problem, view.Fallback = c.world.problem, !c.dialog && c.working.IsZero()
	spins := !c.working.IsZero() && !c.dialog && time.Now().After(c.nextSpin)
	if view != c.drawn || spins {
		c.drawn, c.nextSpin = view, time.Now().Add(10*time.Second)
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
}

func (c *fakeCLI) busy() bool {
	return !c.dead && (c.input != "" || len(c.unflushed) > 0 || !c.working.IsZero() && !c.dialog || time.Now().Before(c.stalled.Add(tick)) ||
		time.Now().Before(c.partUntil.Add(tick)))
}

// world is a host with one topic, and one account whose CLI is a fakeCLI.
type world struct {
	t       *testing.T
	config  *config.Store
	rooms   *room.Store
	topic   *room.Topic
	account config.Account
	manager *Manager
	seat    *Seat
	stirred chan struct{}

	mu           sync.Mutex
	cli          *fakeCLI
	transcript   []string
	promptTimes  []time.Time
	approved     int // dialogs that an Enter has answered
	turn         time.Duration
	noPane       bool // the CLI has no terminal, and takes inputs by Plan.Send
	editPlan     func(*Plan, *fakeCLI)
	garbled      bool
	loseEnds     bool // nothing signals the end of a turn
	noTranscript bool
	failure      FailureKind // how turns end
	problem      Problem
	limitedUntil time.Time
	refuseAll    bool
	limitMenu    bool
	continues    bool
	allowed      func(context.Context) (bool, error)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// inWorld runs story on fake time, with the settings and the account as edit leaves them.
func inWorld(t *testing.T, edit func(*config.Settings, *config.Account), story func(*world)) {
	t.Helper()
	dir := t.TempDir()
	settings, account := config.Defaults(), config.Account{Name: "Ada", Kind: "fake", Dir: dir}
	if settings.Language = "en"; edit != nil {
		edit(&settings, &account)
	}
	store := must(config.Open(config.Home(dir)))
	account = must(store.Save(account))
	must(0, store.SaveSettings(settings))
	must(0, store.Close()) // its watch on the folder cannot live on fake time
	must(0, os.WriteFile(filepath.Join(dir, "program"), nil, 0o600))
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, config: store, account: account, turn: time.Second, stirred: make(chan struct{}, 1)}
		w.rooms = must(room.Open(store.Home().Topics()))
		w.topic = must(w.rooms.Create("test"))
		w.boot()
		stopped := make(chan struct{})
		go w.live(stopped)
		defer func() {
			w.manager.Close()
			close(stopped)
			must(0, w.rooms.Close())
		}()
		story(w)
	})
}

func (w *world) with(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// change edits the CLI or its world from the test.
func (w *world) change(do func(*fakeCLI)) {
	w.with(func() { do(w.cli) })
	w.stir()
}

func (w *world) stir() {
	select {
	case w.stirred <- struct{}{}:
	default:
	}
}

func (w *world) live(stopped <-chan struct{}) {
	for {
		select {
		case <-stopped:
			return
		case <-w.stirred:
		}
		select {
		case <-stopped:
			return
		case <-time.After(tick):
		}
		var reports []func()
		w.with(func() {
			if reports = w.cli.step(time.Now()); w.cli.busy() {
				w.stir()
			}
		})
		for _, report := range reports {
			report()
		}
	}
}

func (w *world) boot() {
	kind := Kind{Name: "fake", Role: "cli", BuiltIn: true, New: func(launch Launch) (Adapter, error) {
		cli := &fakeCLI{world: w, link: launch.Link, done: make(chan struct{}), exitCode: 137, drawn: View{State: Starting}}
		w.with(func() {
			cli.plan = Plan{
				Session: Session{ID: "one"}, Resumed: len(w.transcript) > 0 && !launch.Fresh, Allowed: w.allowed,
				Typing: &Typing{Paste: func(text string, _ vterm.Screen) string { return Bracketed(text) }, Submit: fakeSubmit},
			}
			if w.noPane {
				cli.plan.Typing, cli.plan.Send, cli.plan.NoPane = nil, cli.send, true
			}
			if w.editPlan != nil {
				w.editPlan(&cli.plan, cli)
			}
			w.cli = cli
		})
		w.stir()
		return cli, nil
	}}
	w.manager = NewManager(Options{
		Config: w.config, Rooms: w.rooms, Kinds: []Kind{kind}, Self: w.config.Home().Path("program"), Log: slog.New(slog.DiscardHandler),
	})
	w.manager.options.Panes.StartProgram = func(vterm.Options) (panes.Program, error) {
		w.stir()
		return w.cli, nil
	}
}

func (w *world) start() *Seat { return w.startWith(StartOptions{}) }

func (w *world) startWith(options StartOptions) *Seat {
	w.seat = must(w.manager.Start(w.topic, w.account, options))
	return w.seat
}

// crashHost ends the CLI and the manager, and leaves on disk only what was there then.
func (w *world) crashHost() {
	synctest.Wait()
	path := recordPath(w.topic.Dir(), w.account.ID)
	saved := must(os.ReadFile(path))
	w.manager.Close()
	must(0, os.WriteFile(path, saved, 0o600))
	w.boot()
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) postAs(role, text string, to ...string) room.Post {
	return must(w.topic.Post(room.Speaker{Origin: "test:" + role, Name: "Aki", Role: role}, room.Draft{Content: text, To: to})).Post
}

func (w *world) say(text string, to ...string) room.Post {
	return w.postAs(room.RoleAdmin, text, to...)
}

// deliverWithoutReceipt returns as soon as the CLI has taken its first prompt.
func (w *world) deliverWithoutReceipt(text string) room.Post {
	w.change(func(c *fakeCLI) { c.loseReceipts = true })
	post := w.say(text)
	for len(w.prompts()) == 0 {
		w.pass(tick)
	}
	return post
}

func (w *world) prompts() (prompts []string) {
	w.with(func() { prompts = slices.Clone(w.transcript) })
	return prompts
}

// expectPrompts checks that there was one prompt for each text, with that text in it.
func (w *world) expectPrompts(texts ...string) {
	w.t.Helper()
	prompts := w.prompts()
	if !slices.EqualFunc(prompts, texts, strings.Contains) {
		w.t.Fatalf("prompts are %q, want them to hold %q", prompts, texts)
	}
}

func (w *world) expect(state State, held Hold) {
	w.t.Helper()
	if got := w.seat.Status(); got.State != state || got.Held != held {
		w.t.Fatalf("the seat is %s and held by %q, want %s and %q", got.State, got.Held, state, held)
	}
}

// expectNotices checks that there was one notice for each text, with that text in it.
func (w *world) expectNotices(texts ...string) {
	w.t.Helper()
	var notices []string
	for _, p := range must(w.topic.After(0, 0)) {
		if p.Role == room.RoleApp {
			notices = append(notices, p.Content)
		}
	}
	if !slices.EqualFunc(notices, texts, strings.Contains) {
		w.t.Fatalf("notices are %q, want them to hold %q", notices, texts)
	}
}
