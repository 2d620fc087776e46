package opencode

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// permission is a request. Its dialog is in the pane at the same time as its card is in the room.
type permission struct {
	ID, Permission   string
	Patterns, Always []string
	Metadata         json.RawMessage
	Tool             struct{ CallID string }
}

// request makes the card for a permission. input is what its tool was called with, if that is known.
func (p permission) request(input json.RawMessage) seats.Request {
	r := seats.Request{Tool: p.Permission, Always: strings.Join(p.Always, ", ")}
	if r.Always == "*" {
		r.Always = p.Permission + " *"
	}
	about := decode[struct {
		Command, Filepath, Diff string
		Files                   []json.RawMessage // of a patch to several
	}](p.Metadata)
	switch {
	case p.Permission == "bash" && about.Command != "":
		r.Detail = about.Command
	case about.Diff != "":
		r.Detail = about.Filepath + "\n" + about.Diff
		if len(about.Files) == 0 {
			r.Patch = adapt.DiffPatch(about.Filepath, about.Diff)
		}
	case slices.Equal(p.Patterns, []string{"*"}) && input != nil: // as for an MCP tool
		r.Detail = string(input)
	default:
		r.Detail = strings.TrimSpace(strings.Join(p.Patterns, "\n") + "\n" + string(input))
	}
	return r
}

type reply struct {
	Reply   string `json:"reply"`
	Message string `json:"message,omitempty"`
}

// With a message, a denial lets the turn go on, so that the model can answer the room.
var replies = map[seats.Decision]reply{
	seats.Once:   {Reply: "once"},
	seats.Always: {Reply: "always"},
	seats.Deny:   {Reply: "reject", Message: "A person in the room denied this. Do not repeat it unless asked anew."},
}

// ask shows a request in the room, and passes the answer on. The request is open until
// the server reports its reply.
func (a *adapter) ask(p permission) {
	a.change(func() {
		if a.cards[p.ID] != nil {
			return
		}
		input := a.inputs[p.Tool.CallID]
		ctx, closeCard := context.WithCancel(a.ctx)
		a.cards[p.ID] = closeCard
		go a.showSession()
		go func() {
			decision := a.Link.Ask(ctx, p.request(input))
			if decision == seats.Deny {
				seats.ReportDenial(a.Link)
			}
			answer, answered := replies[decision]
			if !answered {
				return
			}
			if err := a.api.post(a.ctx, "/permission/"+p.ID+"/reply", answer, nil); err != nil {
				a.Log.Warn("opencode did not take the answer to its request", "error", err)
			}
		}()
	})
}

// closeCard takes a request out of the room. The caller holds mu.
func (a *adapter) closeCard(id string) {
	if closeCard := a.cards[id]; closeCard != nil {
		closeCard()
		delete(a.cards, id)
	}
}
