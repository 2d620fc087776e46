package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/hooks"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// request is a permission request that is open in the room. Its dialog is in the
// pane at the same time, and approving it there does not close the hook. So it is
// closed when its dialog goes, when its tool has run, or when the turn ends.
type request struct {
	agent, tool string
	input       json.RawMessage
	shown       bool // its dialog has been reported
	close       context.CancelFunc
}

func (r *request) isFor(e hooks.Event) bool {
	return r.agent == e.Agent && r.tool == e.Tool && bytes.Equal(r.input, e.ToolInput)
}

// followDialog takes a report of whether a dialog is up. The caller holds mu.
func (a *adapter) followDialog(up bool) {
	if !up {
		a.closeRequests(func(r *request) bool { return r.shown })
	}
	a.unclaimedDialog = up
	for _, r := range a.requests {
		r.shown = up
	}
}

// closeRequests ends the requests that match. The caller holds mu. Reports come by
// the terminal and requests by HTTP, in no common order, so a report of a dialog
// is not taken to cover a request that comes after this.
func (a *adapter) closeRequests(match func(*request) bool) {
	a.requests = slices.DeleteFunc(a.requests, func(r *request) bool {
		if !match(r) {
			return false
		}
		r.close()
		a.unclaimedDialog = false
		return true
	})
}

type rule struct {
	Tool    string `json:"toolName"`
	Content string `json:"ruleContent,omitempty"`
}

type permissionUpdate struct {
	Type        string `json:"type"`
	Behavior    string `json:"behavior"`
	Destination string `json:"destination"`
	Rules       []rule `json:"rules"`
}

type decision struct {
	Behavior string             `json:"behavior"`
	Message  string             `json:"message,omitempty"`
	Updates  []permissionUpdate `json:"updatedPermissions,omitempty"`
}

// questionTools are the tools that arrive as permission requests, but want more than a yes or a no.
var questionTools = []string{"AskUserQuestion", "ExitPlanMode"}

func (a *adapter) ask(ctx context.Context, e hooks.Event) hooks.Reply {
	if slices.Contains(questionTools, e.Tool) {
		return hooks.Reply{}
	}
	asking, cancel := context.WithCancel(ctx)
	defer cancel()
	open := &request{agent: e.Agent, tool: e.Tool, input: e.ToolInput, close: cancel}
	a.locked(func() { open.shown, a.requests = a.unclaimedDialog, append(a.requests, open) })
	a.link.Changed()
	card, rules := describe(e)
	answer := a.link.Ask(asking, card)
	a.locked(func() { a.closeRequests(func(r *request) bool { return r == open }) })

	reply := decision{Behavior: "allow"}
	switch answer {
	case seats.Unanswered:
		return hooks.Reply{}
	case seats.Deny:
		reply = decision{Behavior: "deny", Message: a.toolDenied(ctx, e)}
	case seats.Always:
		if len(rules) > 0 { // for the conversation, since other destinations are the user's files
			reply.Updates = []permissionUpdate{{Type: "addRules", Behavior: "allow", Destination: "session", Rules: rules}}
		}
	case seats.Once:
	}
	return hooks.Reply{Output: &hooks.Output{Event: e.Name, Decision: adapt.JSON(reply)}}
}

// describe returns the card for a request, and the rules that "always" would add.
// Of Claude Code's suggestions only rules are taken: the others switch its whole
// permission mode.
func describe(e hooks.Event) (seats.Request, []rule) {
	var input struct {
		Command   string
		File      string `json:"file_path"`
		NoSandbox bool   `json:"dangerouslyDisableSandbox"`
	}
	var payload struct {
		Suggestions []permissionUpdate `json:"permission_suggestions"`
	}
	_ = json.Unmarshal(e.ToolInput, &input) // other tools have other shapes, and are shown whole
	_ = json.Unmarshal(e.Raw, &payload)     // with no suggestions, a rule is made below

	shell := e.Tool == "Bash" || e.Tool == "PowerShell"
	card := seats.Request{Tool: e.Tool, Detail: input.Command}
	if !shell || input.NoSandbox {
		var indented bytes.Buffer
		_ = json.Indent(&indented, e.ToolInput, "", "  ") // it was parsed as JSON already
		card.Detail, card.Patch = indented.String(), patchFor(e)
	}

	var rules []rule
	for _, suggestion := range payload.Suggestions {
		if suggestion.Type == "addRules" && suggestion.Behavior == "allow" {
			rules = append(rules, suggestion.Rules...)
		}
	}
	switch subject := cmp.Or(input.Command, input.File); {
	case len(rules) > 0, strings.ContainsAny(subject, "*?["): // in a rule these would be patterns
	case shell && input.Command != "":
		rules = []rule{{e.Tool, input.Command}}
	case (e.Tool == "Write" || e.Tool == "Edit") && strings.HasPrefix(filepath.ToSlash(input.File), "/"):
		rules = []rule{{"Edit", "/" + input.File}} // two slashes start an absolute path
	}
	var texts []string
	for _, r := range rules {
		texts = append(texts, strings.TrimSuffix(r.Tool+"("+r.Content+")", "()"))
	}
	card.Always = strings.Join(texts, ", ")
	return card, rules
}

// patchFor returns the diff of an Edit, a Write or a NotebookEdit. Input with a field
// that we do not know gets none, since the diff would hide that field.
func patchFor(e hooks.Event) *seats.Patch {
	if e.Tool == "NotebookEdit" {
		return notebookPatch(e.ToolInput)
	}
	var input struct {
		File       string  `json:"file_path"`
		Content    *string `json:"content"`
		Old        string  `json:"old_string"`
		New        *string `json:"new_string"`
		Everywhere bool    `json:"replace_all"`
	}
	decoder := json.NewDecoder(bytes.NewReader(e.ToolInput))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&input); {
	case err != nil || !filepath.IsAbs(input.File):
	case e.Tool == "Write" && input.Content != nil:
		return seats.WritePatch(input.File, *input.Content)
	case e.Tool == "Edit" && input.New != nil:
		return seats.EditPatch(input.File, input.Old, *input.New, input.Everywhere)
	}
	return nil
}
