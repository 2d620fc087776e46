package gemini

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"pullcept/hooks"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// Gemini tells a hook of a permission request, but takes the answer only as a key
// in its dialog. So a request is in the room only while the screen shows a dialog
// that is certainly that request's, and the key is pressed only then.

// request is a permission request.
type request struct {
	seats.Request
	// subject is what its dialog shows, with no white space: a
	// command, or the name of a file or a tool.
	subject   string
	isCommand bool

	// alone is set if no other had been announced when its dialog came up.
	alone     bool
	closeCard context.CancelCauseFunc
	decision  seats.Decision
}

// approvals are the requests of the running turn.
type approvals struct {
	// announced are those whose dialog has yet to appear, and open is the one on the screen.
	announced []*request
	open      *request
	// denied is the request whose denial in the room cancelled the last turn, if one did.
	denied *seats.Request
}

// announce takes the announcement of a request. tools are the calls under way.
func (a *approvals) announce(event hooks.Event, tools []hooks.Event) {
	var notice struct {
		Details struct {
			Type, Command, RootCommand   string
			FileName, FilePath, FileDiff string
			ServerName, ToolName, Prompt string
			URLs                         []string
		}
	}
	if event.Notice != "ToolPermission" || json.Unmarshal(event.Raw, &notice) != nil {
		return
	}
	// One that we cannot show stays in the list, so that its dialog is not taken for another's.
	q := &request{}
	switch d := notice.Details; d.Type {
	case "exec":
		q.Request, q.subject, q.isCommand = seats.Request{Tool: "run_shell_command", Detail: d.Command, Always: d.RootCommand}, d.Command, true
	case "edit":
		q.Request, q.subject = seats.Request{Tool: "edit", Detail: d.FilePath + "\n" + d.FileDiff, Always: "edit *"}, d.FileName
		q.Patch = adapt.DiffPatch(d.FilePath, d.FileDiff)
	case "info":
		q.Request, q.subject = seats.Request{Tool: "web_fetch", Detail: strings.Join(append([]string{d.Prompt}, d.URLs...), "\n"), Always: "web_fetch *"}, strings.Join(d.URLs[:min(1, len(d.URLs))], "")
	case "mcp":
		name := "mcp_" + d.ServerName + "_" + d.ToolName
		if calls := slices.DeleteFunc(slices.Clone(tools), func(e hooks.Event) bool { return e.Tool != name }); len(calls) == 1 {
			q.Request, q.subject = seats.Request{Tool: name, Detail: string(calls[0].ToolInput), Always: name}, d.ToolName
		}
	}
	q.subject = adapt.WithoutSpace(q.subject)
	a.announced = append(a.announced, q)
}

// fits reports whether d is the request's dialog. Only a whole command proves
// that. If no other request waits (alone), a partial match is enough.
func (q *request) fits(d dialog, alone bool) bool {
	switch {
	case q.subject == "" || d.keys[seats.Once] == "" || d.keys[seats.Deny] == "":
		return false
	case !q.isCommand:
		return alone && strings.Contains(d.text, q.subject)
	case d.command == q.subject:
		return true
	}
	// A small pane shows a command in the heading only, as far as there is room.
	heading, shell := strings.CutPrefix(d.heading, "?Shell")
	start, cut := strings.CutSuffix(heading, "…")
	matches := heading == q.subject || cut && strings.HasPrefix(q.subject, start)
	return alone && shell && matches
}

// close takes the open request out of the room. cause is nil if its dialog has gone.
func (a *approvals) close(cause error) {
	if a.open != nil {
		a.open.closeCard(cause)
		a.open = nil
	}
}

// followDialog keeps the room in step with the dialog on the screen, and returns the key
// that answers it, once there is an answer. The caller holds mu.
func (a *adapter) followDialog(d dialog) (key string) {
	all := &a.approvals
	if q := all.open; q != nil {
		key = d.keys[q.decision]
		if !q.fits(d, q.alone) {
			all.close(nil)
		} else if key != "" {
			if q.decision == seats.Deny {
				all.denied = &q.Request
			}
			all.close(nil)
			return key
		}
	}
	alone := len(all.announced) == 1
	at := slices.IndexFunc(all.announced, func(q *request) bool { return q.fits(d, alone) })
	if all.open != nil || at < 0 {
		return ""
	}
	q := all.announced[at]
	ctx, closeCard := context.WithCancelCause(context.Background())
	q.alone, q.closeCard = alone, closeCard
	all.open, all.announced = q, slices.Delete(all.announced, at, at+1)
	go func() {
		decision := a.Link.Ask(ctx, q.Request)
		a.change(func() { q.decision = decision })
	}()
	return ""
}

// Keys leaves the dialog to a person who may have answered it, since the next one
// can look the same.
func (a *adapter) Keys(keys []byte) {
	if adapt.MayAnswer(keys) {
		a.change(func() { a.approvals.close(adapt.ErrLeftToPane) })
	}
}
