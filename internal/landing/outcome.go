package landing

import (
	"cmp"
	"slices"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/event"
	"pullcept/room"
)

// Result is how a landing ended.
type Result string

// The results, as `seat land --json` spells them.
const (
	Landed      Result = "landed"
	Nothing     Result = "nothing" // the base has all of the work already
	Conflict    Result = "conflict"
	CheckFailed Result = "check_failed"
	Blocked     Result = "blocked"
)

// OK reports whether the base now has the work.
func (r Result) OK() bool { return r == Landed || r == Nothing }

// Outcome is all that is known of a landing that has ended.
type Outcome struct {
	ID      string `json:"id"`
	Result  Result `json:"result"`
	Account string `json:"account_id"` // of the seat whose worktree it is
	Name    string `json:"account"`
	By      string `json:"by,omitempty"` // who asked for it, unless Auto
	Auto    bool   `json:"auto,omitempty"`
	Branch  string `json:"branch"`
	Base    string `json:"base"`
	// FarBase is the branch that stands for Base on a far seat's machine, after a failure.
	FarBase string `json:"far_base,omitempty"`
	// Commit is the seat's commit when the landing began. If the result is OK, Merged is
	// the base's commit that has its changes.
	Commit string `json:"commit"`
	Merged string `json:"merged,omitempty"`
	// Rewritten says that Commit is no ancestor of Merged, as after a squash.
	Rewritten bool     `json:"rewritten,omitempty"`
	Subjects  []string `json:"subjects,omitempty"` // of the commits, oldest first
	Check     string   `json:"check,omitempty"`    // the check that ran

	Why       event.Phrase `json:"why,omitempty"`
	Files     []string     `json:"files,omitempty"`  // that conflict, or are in the way
	Output    string       `json:"output,omitempty"` // the end of what the check or git wrote
	Cancelled bool         `json:"cancelled,omitempty"`
}

const endedKind = "landing.ended"

// Ended is the event of every landing's end. Its subject is Outcome.Account.
var Ended = event.DefineCard(endedKind, Outcome.Card)

// Card describes the outcome. After a failure the seat reads it, so it says what to do next.
func (o Outcome) Card(r event.Reader) event.Card {
	details := slices.Concat([]string{o.Why.In(r)}, indent(o.Files), []string{o.Output})
	card := func(tone event.Tone, title string, lines ...string) event.Card {
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
		return event.Card{Tone: tone, Title: title, Body: strings.Join(lines, "\n")}
	}
	base, retry := config.QuoteWord(cmp.Or(o.FarBase, o.Base)), ""
	if o.Auto && !o.Cancelled {
		retry = r.T("To try again, say once more that the task is done.")
	}
	switch o.Result {
	case Landed:
		checked := r.T("No check was run.")
		if o.Check != "" {
			checked = r.T("The check passed: %s", o.Check)
		}
		title := r.T("The work of %s has landed on %s as %s", o.Name, o.Base, Short(o.Merged))
		return card(event.Good, title, slices.Concat(indent(o.Subjects), []string{checked}, details)...)
	case Nothing:
		return card(event.Neutral, r.T("%s has nothing to land on %s", o.Name, o.Base))
	case Conflict:
		cure := r.T("Nothing was changed. To mend it, run `git merge %s` in the worktree, resolve the conflicts and commit.", base)
		return card(event.Bad, r.T("The work of %s conflicts with %s", o.Name, o.Base), append(details, cure, retry)...)
	case CheckFailed:
		cure := r.T("Nothing was changed. To mend it, run `git merge %s` in the worktree, make the check pass and commit.", base)
		return card(event.Bad, r.T("The work of %s failed the check when merged with %s", o.Name, o.Base), append(details, cure, retry)...)
	}
	return card(event.Warning, r.T("The work of %s was not landed", o.Name), append(details, retry)...)
}

// Short abbreviates the id of a commit.
func Short(commit string) string { return commit[:min(len(commit), 8)] }

func indent(lines []string) (indented []string) {
	for _, line := range lines {
		indented = append(indented, "  "+room.OneLine(line))
	}
	return indented
}

// maxListed is the most files or commit subjects that an Outcome lists.
const maxListed = 30

// tail returns the end of an output as plain text, short enough for an event.
func tail(output string) string {
	const most = 8 << 10
	output = strings.TrimSpace(room.Plain(output))
	if len(output) > most {
		return "…" + strings.ToValidUTF8(output[len(output)-most:], "")
	}
	return output
}

// A failure is an error with details for the Outcome. Any other error gives the result Blocked.
type failure struct {
	error
	result    Result
	files     []string
	output    string
	forSeat   bool // it is the seat's to mend, so the seat is woken
	cancelled bool
}

func (f failure) Unwrap() error { return f.error }
