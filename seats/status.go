package seats

import "time"

// State is what a seat is doing.
type State string

// The states, as `status --json` spells them.
const (
	Starting State = "starting"
	Idle     State = "idle"
	Working  State = "working"
	Asking   State = "asking" // a dialog or menu waits for a person
	Limited  State = "limited"
	Cold     State = "cold"
	Unknown  State = "unknown"
	Exited   State = "exited"
)

// Hold is why a seat's posts wait.
type Hold string

// The reasons, as `status --json` spells them.
const (
	HeldStarting Hold = "starting"
	HeldBusy     Hold = "busy"
	HeldDialog   Hold = "dialog"
	HeldTyping   Hold = "typing"
	HeldUnknown  Hold = "unknown" // MarkSafe lets the posts go
	HeldCold     Hold = "cold"
	HeldLoop     Hold = "loop"
	HeldPaused   Hold = "paused" // by a person or a budget; set even while no post waits
	HeldMention  Hold = "mention"
	HeldProblem  Hold = "problem" // Status.Problem says what it is
)

// Activity says more about a seat that is working or asking. A working seat
// with no tool is thinking. An idle one may have subagents in the background.
type Activity struct {
	Tool       string // its name, never its arguments
	Subagents  int
	Permission bool // the dialog is a permission request
}

// Usage is a seat's figures as last reported. What was never reported is nil or
// empty, which is not the same as 0.
type Usage struct {
	Model    string   `json:"model,omitempty"`
	Effort   string   `json:"effort,omitempty"`
	Context  *float64 `json:"context,omitempty"` // percent of the window
	Tokens   int      `json:"tokens,omitempty"`  // in the context
	FiveHour *Window  `json:"five_hour,omitempty"`
	Weekly   *Window  `json:"weekly,omitempty"`
	// ContextAt and WindowsAt are when those figures were reported.
	ContextAt time.Time `json:"context_at,omitzero"`
	WindowsAt time.Time `json:"windows_at,omitzero"`
	// RespondedAt is the time of the model's last response.
	RespondedAt time.Time `json:"responded_at,omitzero"`
}

// Window is the use of one allowance.
type Window struct {
	Used   float64   `json:"used"` // percent
	Resets time.Time `json:"resets,omitzero"`
}

// Status is a seat at one moment.
type Status struct {
	Account, Name, Kind string // the account's id, and its name and kind
	Topic               string // the topic's id
	// Launch tells this run of the seat from every other.
	Launch string
	// Machine is empty unless the seat is a far one. Its PID and its paths are then that machine's.
	Machine  string
	PID      int
	State    State
	Since    time.Time // when it entered that state
	Activity Activity
	Step     Step // of its model's own plan, where the CLI reports one
	Pending  int  // posts owed, but for notices that start no turn
	Held     Hold // why they wait; empty if none do
	Usage    Usage
	// Unfinished is set only while the seats are HeldRestart.
	Unfinished Unfinished
	// Problem is the worst thing that is wrong with it, if anything is. FailedAt is
	// when its turn failed, if that is the problem.
	Problem  Problem
	FailedAt time.Time

	Session     string
	Resumed     bool
	ToolsListed bool // the CLI has fetched the room's tools
	Line        []string
	Dir         string
	Started     time.Time
	ExitCode    int  // once it has exited
	Stopped     bool // it was ended on request, so its ExitCode tells of no failure

	// Turns counts those that have ended since the launch. LastTurn follows a moment
	// later, and only if the adapter is a LastWorder.
	Turns    int
	LastTurn Turn

	// While it is limited: when the limit lifts and when a resume will be tried.
	// ResumeAt is also set after an overload. Each is zero if there is no such time.
	ResetsAt, ResumeAt time.Time
	// While it is cold: since when it has been idle. Its next turn would pay for all of Usage.Tokens.
	IdleSince time.Time

	// In a worktree: its branch, and the lines changed, committed or not.
	Branch         string
	Added, Removed int
	// Ahead is how many commits the base branch lacks, Behind how many of the base's this
	// one lacks, and Uncommitted a number of files. Conflict is set if the two would not
	// merge, or if a merge has stopped in the worktree.
	Ahead, Behind, Uncommitted int
	Conflict                   bool
	// Worktree is the worktree's id. In is the name of its owner, if that is another.
	Worktree, In string
	// SettingUp is set while the start of its CLI waits for the worktree's setup.
	SettingUp bool
}

// Mark is where a post is on its way to one seat.
type Mark int

// A seat is not owed its own posts, nor those made while it was off.
const (
	NotOwed Mark = iota
	Waiting
	Typed // into a CLI that sends no receipt
	Received
	// ByFallback is Received, though not as its user's own words: see Plan.Fallback.
	ByFallback
)
