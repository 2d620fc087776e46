// Package seats puts accounts to work in topics: it launches their CLIs, hands
// each the posts that it is owed, and tracks their state, approvals and guards.
//
// What is known of one CLI lives in its own subpackage, behind Kind and Adapter.
// Decisions are pure state machines (delivery, limit, streak); one goroutine per
// seat looks at the screen, steps them, and does what they say.
//
// Lock order: Seat.mu, then Manager.mu or a topic's loop guard. Nothing is
// written to disk under Seat.mu: see Seat.unlock. An adapter is called with no lock
// held, so it may use its Link, except in Keys and in the functions of Typing.
package seats

import (
	"context"
	"log/slog"
	"time"

	"pullcept/hooks"
	"pullcept/internal/config"
	"pullcept/vterm"
)

// Kind is one kind of CLI.
type Kind struct {
	Name    string // as in `account add --kind`
	Title   string // for people
	Role    string // on its posts
	Command string // the program to look for on PATH, if it has a usual one
	Tested  string // the version that the tests run against
	Install string // a command that installs it
	Styles  string // where in a working folder it keeps characters, if it has them
	// Oldest is the oldest version known to work. The room is warned of an older
	// one, which is launched all the same.
	Oldest string
	// Version returns text with the installed version in it. Nil runs the program
	// with --version. It is called beside the launch, and only if Oldest is set.
	Version func(context.Context, Launch) (string, error)
	// Traces are the variables that it leaves in the environment of what it runs.
	// No seat inherits them from a host that was started there.
	Traces []string
	// MinRows is the least height at which posts can be typed into it. A lower pane
	// shows the bottom of its screen.
	MinRows int
	// HookMode is set if an account can choose config.ModeHooks.
	HookMode bool
	// RemoteControl is set if the adapter obeys config.Account.RemoteControl.
	RemoteControl bool
	// BuiltIn is set if the program is pullcept itself.
	BuiltIn bool
	// New makes the adapter for one launch. It starts and writes nothing, since
	// a preview calls it too.
	New func(Launch) (Adapter, error)
}

// Launch is what an adapter is given.
type Launch struct {
	Account config.Account
	Path    string   // the program
	Dir     string   // the working folder
	Base    string   // the account's own folder, which Dir is unless that is in a worktree
	Env     []string // the whole environment, with the token in PULLCEPT_TOKEN
	// Brief is what the model is to be told of its job, or empty. See Plan.BriefRoute.
	Brief string
	// Files is a private, empty folder for this launch. Keep is one that lasts
	// as long as the topic, which the adapter creates if it needs it.
	Files, Keep string
	// Session is the conversation that this account last had in this topic, which
	// may no longer exist. With Fresh it is not to be resumed.
	Session Session
	Fresh   bool
	// Self is the pullcept program, whose `hook` command relays a report.
	Self            string
	MCPURL, HookURL string
	// Language is the host's, and Prefix the key that starts a command on its screen.
	Language, Prefix string
	Link             Link
	Log              *slog.Logger
}

// Session names a CLI's conversation.
type Session struct {
	ID         string `json:"id,omitempty"`
	Transcript string `json:"transcript,omitempty"` // its file, if known
}

// Plan is how an adapter starts its CLI.
type Plan struct {
	Args []string
	Env  []string // added to Launch.Env
	// Session is the conversation, if it is known before the CLI starts.
	Session Session
	Resumed bool
	// Exactly one of Typing and Send is set. Send hands over an input by the
	// CLI's own protocol. It is only called while Look says that the CLI is
	// ready, and again for the same input only after Landed has said no.
	Typing *Typing
	Send   func(context.Context, Input) error
	// NoPane starts no program: the adapter reaches the CLI by itself, through Send,
	// and calls Link.Changed when its state changes.
	NoPane bool
	// Allowed, if set, asks the provider whether a usage limit has lifted. The
	// seat then resumes only when the provider says so, and never by the clock.
	Allowed func(context.Context) (bool, error)
	// Fallback, if set, hands over an input without the screen, when the input box
	// cannot be found or would not take it. It is only called while View.Fallback
	// is set, never past a dialog or a guard, and once for each input. A Receipt
	// is owed as for typed text. An error must mean that nothing was handed over.
	Fallback func(context.Context, Input) error
	// BriefRoute says how Launch.Brief gets to the model.
	BriefRoute BriefRoute
	// Oldest replaces Kind.Oldest for a mode that needs a later version.
	Oldest string
	// FetchesTools is set if the CLI fetches the room's tools as it starts. The room
	// is told if it does not.
	FetchesTools bool
	// Interrupt ends the running turn by the CLI's protocol. Without it,
	// InterruptKeys are typed, and only while Look says Working or shows a permission
	// request, which they must not allow.
	Interrupt     func(context.Context) error
	InterruptKeys string
	// InterruptKeysAtRequest, if set, take their place at a permission request.
	InterruptKeysAtRequest string
}

// Typing is how text gets into a CLI through its terminal.
type Typing struct {
	// Escape makes text harmless to this CLI. Control characters are gone already.
	Escape func(text string, screen vterm.Screen) string
	// Paste returns the bytes that put text in the input box.
	Paste func(text string, screen vterm.Screen) string
	// Submit is sent once the text is there, and no sooner than Settle after it shows.
	Submit string
	Settle time.Duration
	// SubmitKeys, if set, takes the place of Submit, for a key that can be rebound while
	// the CLI runs.
	SubmitKeys func() string
	// Limit is the most bytes that one input may have. Nil allows 64 KiB.
	Limit func(screen vterm.Screen) int
	// MaxLines, if set, is the most lines that one input may have. A longer post is
	// cut, and says where to read the rest. PerLine is the time that the CLI may
	// need for each line that is pasted or erased.
	MaxLines int
	PerLine  time.Duration
	// Blind is set if View.Text cannot show what was pasted, so that nothing is
	// checked but the state. Unconfirmed is set if the CLI sends no receipt.
	Blind, Unconfirmed bool
}

// Input is all that a seat is owed, as one text.
type Input struct {
	// ID is unguessable, and stands on the last line of Text.
	ID   string
	Text string
}

// Adapter is all that is known of one running CLI. Its methods are called from
// several goroutines. A panic in one stops that seat alone. Embed Base for the
// methods that a CLI has no use for.
type Adapter interface {
	// Plan decides the launch line. It may read files, and changes nothing.
	Plan() (Plan, error)
	// Prepare writes the files and starts the servers that the plan needs. It
	// may add to the plan's Args and Env what a preview could not know.
	Prepare(ctx context.Context, plan *Plan) error
	// Look says what the CLI is doing. It is called after the screen changes and
	// after Link.Changed, and must be quick.
	Look(Sight) View
	// Landed reports whether a conversation holds text with this mark in it: an
	// input's or a post's id. It is called with Launch.Session before Prepare, to
	// settle what a crash left open, and with the current session when a receipt
	// is overdue. The error is fs.ErrNotExist if there is no such conversation;
	// any other means that it cannot tell.
	Landed(ctx context.Context, session Session, mark string) (bool, error)
	hooks.Receiver
	// Status takes an OSC 7501 report, and Keys what a person typed.
	Status(vterm.Status)
	Keys(data []byte)
	// Close ends what Prepare started, also after it failed. The CLI is gone.
	Close()
}

// Sight is what an adapter is shown.
type Sight struct {
	Screen vterm.Screen
	// Age is the time since the launch, Quiet that since the last output, and
	// Wrote that since we last typed.
	Age, Quiet, Wrote time.Duration
	// ToolsListed is set once the CLI has fetched the room's tools.
	ToolsListed bool
	// Typing is set while the input box holds our text.
	Typing bool
	// PID is the process that the seat started, or zero.
	PID int
}

// View is what an adapter sees.
type View struct {
	// State is Starting, Idle, Working, Asking (any dialog or menu) or Unknown.
	State    State
	Activity Activity
	Box      Box
	// Text is what a filled box shows; white space in it does not matter. Folded
	// is set if the box stands for some of its text by a placeholder at its end.
	Text   string
	Folded bool
	// HasDraft is for an adapter that types nothing, and so reports no Box: a person has
	// left text in the CLI's input box.
	HasDraft bool
	// NeedsTwoPresses is set while Plan.InterruptKeys would not interrupt yet: they would
	// only leave vim's insert mode, or make the CLI ask for them again.
	NeedsTwoPresses bool
	// Escape, if set, is a key known to close the usage-limit menu that is up,
	// and to choose nothing.
	Escape string
	// Press is written to the CLI at once. It is for a person's answer to the very
	// dialog that is on this screen, where only a key can give it.
	Press string
	// Again asks for another look after this long, though nothing changes.
	Again time.Duration
	// Problem is the worst thing that is wrong with the seat, for as long as it is.
	Problem Problem
	// Fallback is set while Plan.Fallback can be used: it knows where to send, and no
	// signal says that a turn runs or that a dialog may be up. State may be Unknown.
	Fallback bool
}

// Box is the state of a CLI's input box.
type Box int

// A box that cannot be found is never taken for an empty one.
const (
	BoxHidden Box = iota
	BoxEmpty
	BoxFilled
)

// Link is how an adapter tells its seat what the CLI reported.
type Link interface {
	// Changed asks for a new Look.
	Changed()
	// Session reports the conversation that the CLI is now in.
	Session(Session)
	// Receipt reports text that the CLI has taken: a prompt, or an input's id.
	Receipt(text string)
	// Answered reports that the model has responded, which ends a usage limit
	// and warms the cache. TurnEnded reports the end of a turn, however it went.
	Answered()
	TurnEnded()
	// Usage lets change update the figures.
	Usage(change func(*Usage))
	// Limited reports a turn that a usage limit refused. resets is zero if it is
	// not known; continues is set if the CLI says that it will go on by itself.
	// Calling it again for the same turn adds what has been learned since.
	Limited(resets time.Time, continues bool)
	// Ask shows a permission request in the room and waits for its answer. It
	// returns Unanswered if ctx ends, which is how an adapter says that the
	// request was answered in the pane, or if the wait is over. An adapter that
	// ends ctx for another reason gives that as the cause, for the log.
	Ask(ctx context.Context, request Request) Decision
	// Interject returns all that a working seat is owed, if any of it names the
	// seat, as an input of at most limit bytes. The caller then owes a Receipt. A post
	// that does not fit is not cut, and waits for the end of the turn.
	Interject(limit int) (Input, bool)
}
