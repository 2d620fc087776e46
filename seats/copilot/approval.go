package copilot

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// Copilot takes the answer to a request only as a key in its dialog. So a request is in
// the room only while the screen shows a dialog that is certainly that request's, and the
// key is pressed only then.

// request is a permission request that the event file has no answer to.
type request struct {
	seats.Request
	id string
	// subject is what its dialog shows, with no white space. It is empty for a request
	// that we cannot show as a card, which is answered in the pane.
	subject string

	// closeCard is set once it has been in the room. It is never shown twice.
	closeCard context.CancelCauseFunc
	decision  seats.Decision
}

func newRequest(id string, raw json.RawMessage) *request {
	var p struct {
		Kind, FullCommandText, FileName, Diff string
		Path, URL, ServerName, ToolName       string
		Args                                  json.RawMessage
		RequestSandboxBypass                  bool
	}
	_ = json.Unmarshal(raw, &p) // what cannot be read has no kind
	r := &request{id: id}
	switch p.Kind {
	case "shell":
		r.Request, r.subject = seats.Request{Tool: "shell", Detail: p.FullCommandText, Always: p.FullCommandText}, p.FullCommandText
	case "write":
		r.Request, r.subject = seats.Request{Tool: "edit", Detail: p.FileName + "\n" + p.Diff, Always: "edit " + p.FileName}, filepath.Base(p.FileName)
		if strings.Count(p.Diff, "\ndiff --git ") <= 1 {
			r.Patch = adapt.DiffPatch(p.FileName, p.Diff)
		}
	case "read":
		r.Request, r.subject = seats.Request{Tool: "read", Detail: p.Path}, p.Path
	case "url":
		r.Request, r.subject = seats.Request{Tool: "fetch", Detail: p.URL}, p.URL
	case "mcp":
		r.Request = seats.Request{Tool: p.ToolName, Detail: string(p.Args), Always: p.ToolName}
		r.subject = strings.TrimPrefix(p.ToolName, p.ServerName+"-")
	}
	if p.RequestSandboxBypass { // a card would not say that it leaves the sandbox
		r.subject = ""
	}
	r.subject = adapt.WithoutSpace(r.subject)
	return r
}

// findRequest returns the request that a dialog is for, if that is certain.
func findRequest(d dialog, requests []*request) *request {
	if d.yesKey == "" {
		return nil
	}
	if len(requests) == 1 && !d.whole && d.takesFeedback && requests[0].subject != "" {
		return requests[0] // a small pane shows only the choices
	}
	// A request with an empty subject matches every dialog.
	named := slices.DeleteFunc(slices.Clone(requests), func(r *request) bool { return !strings.Contains(d.text, r.subject) })
	mayHideAnother := len(requests) > 1 && !d.whole
	if len(named) != 1 || named[0].subject == "" || mayHideAnother {
		return nil
	}
	return named[0]
}

// approvals follows the dialog on the screen.
type approvals struct {
	// open is the request that is in the room, and shownAt when the dialog appeared.
	open    *request
	shownAt time.Time
	// always are the requests that a person has allowed for this conversation. Copilot's
	// own "don't ask again" would be saved in the user's settings.
	always []allowRule
}

// allowRule is a request's Tool and Always.
type allowRule struct{ tool, scope string }

// close takes the open request out of the room. cause is nil if its dialog has gone.
func (a *approvals) close(cause error) {
	if a.open != nil {
		a.open.closeCard(cause)
		a.open = nil
	}
}

// dialogSettle is how long a dialog has been up before a key is pressed in it.
const dialogSettle = 300 * time.Millisecond

// followDialog keeps the room in step with the dialog on the screen. It returns the key that
// answers it, once there is an answer, or when to look again. The caller holds mu.
func (a *adapter) followDialog(d dialog) (key string, again time.Duration) {
	all := &a.approvals
	r := findRequest(d, a.transcript.requests)
	if r != all.open {
		all.close(nil)
	}
	if !d.shown {
		all.shownAt = time.Time{}
		return "", 0
	}
	all.shownAt = cmp.Or(all.shownAt, time.Now())
	if r != nil && r.closeCard == nil {
		a.ask(r)
	}
	switch age := time.Since(all.shownAt); {
	case all.open == nil && age < signalLag: // the event file may trail the screen
		return "", fileRecheck
	case all.open == nil, r.decision == seats.Unanswered:
		return "", 0
	case age < dialogSettle:
		return "", dialogSettle - age
	}
	all.close(nil)
	all.shownAt = time.Now() // the next dialog may follow with no other screen between
	switch r.decision {
	case seats.Deny:
		return escapeKey, fileRecheck
	case seats.Always:
		if r.Always != "" {
			all.always = append(all.always, allowRule{r.Tool, r.Always})
		}
	default:
	}
	return d.yesKey, fileRecheck
}

// ask opens a request's card, unless it has been allowed for good. The caller holds mu.
func (a *adapter) ask(r *request) {
	ctx, closeCard := context.WithCancelCause(context.Background())
	a.approvals.open, r.closeCard = r, closeCard
	if slices.Contains(a.approvals.always, allowRule{r.Tool, r.Always}) {
		r.decision = seats.Once
		return
	}
	go func() {
		decision := a.Link.Ask(ctx, r.Request)
		a.change(func() { r.decision = decision })
	}()
}

// Keys leaves the dialog to a person who may have answered it, since the next one can
// look the same.
func (a *adapter) Keys(keys []byte) {
	if adapt.MayAnswer(keys) {
		a.change(func() { a.approvals.close(adapt.ErrLeftToPane) })
	}
}
