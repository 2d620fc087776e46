package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"pullcept/seats"
)

// requestParams holds the fields that we read, of all the server's requests.
type requestParams struct {
	ThreadID, ItemID       string
	Command, GrantRoot     string
	NetworkApprovalContext struct{ Host string }
	AdditionalPermissions  json.RawMessage
	Permissions            json.RawMessage
	ServerName, Message    string
	Meta                   struct {
		Kind   string          `json:"codex_approval_kind"`
		Params json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

// card is a request as the room sees it, with the result for each decision.
type card struct {
	seats.Request
	deny, once, always string
}

// cardFor returns the card for a request, unless it is no approval or cannot be
// shown whole. Such a one is left to the TUI. running are the items under way in its thread.
func cardFor(method string, q requestParams, running []item) (card, bool) {
	c := card{deny: `{"decision":"decline"}`, once: `{"decision":"accept"}`, always: `{"decision":"acceptForSession"}`}
	switch method {
	case "item/commandExecution/requestApproval":
		c.Tool, c.Detail, c.Always = "shell", lines(q.Command, q.NetworkApprovalContext.Host, string(q.AdditionalPermissions)), q.Command
	case "item/fileChange/requestApproval":
		c.Tool = "apply_patch"
		for _, i := range running {
			if i.ID != q.ItemID {
				continue
			}
			c.Patch = patchOf(i.Changes)
			for _, change := range i.Changes {
				c.Detail, c.Always = lines(c.Detail, change.Path, change.Diff), strings.TrimSpace(c.Always+" "+change.Path)
			}
		}
		c.Always = cmp.Or(q.GrantRoot, c.Always)
	case "item/permissions/requestApproval":
		granted := `{"permissions":` + string(q.Permissions)
		c = card{deny: `{"permissions":{}}`, once: granted + `,"scope":"turn"}`, always: granted + `,"scope":"session"}`}
		c.Tool, c.Detail, c.Always = "request_permissions", string(q.Permissions), string(q.Permissions)
	case "mcpServer/elicitation/request":
		const accept = `{"action":"accept","content":{}}`
		c = card{deny: `{"action":"decline"}`, once: accept, always: accept}
		if q.Meta.Kind == "mcp_tool_call" {
			c.Tool, c.Detail = q.ServerName, lines(q.Message, string(q.Meta.Params))
		}
	}
	return c, c.Detail != ""
}

// lines joins those of parts that say something.
func lines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "null" }), "\n")
}

// ask puts a request to the room. The TUI has it too, and the server takes the
// first answer and tells the other client.
func (r *serverSeat) ask(c *conn, m message) {
	var q requestParams
	if err := json.Unmarshal(m.Params, &q); err != nil {
		return
	}
	id := string(m.ID)
	r.mu.Lock()
	defer r.mu.Unlock()
	card, ok := cardFor(m.Method, q, r.thread(q.ThreadID).tools)
	if !ok || r.cards[id] != nil { // it comes again with each subscription
		return
	}
	ctx, closeCard := context.WithCancel(c.ctx)
	r.cards[id] = closeCard
	go func() {
		defer c.recoverPanic()
		defer r.change(func() { delete(r.cards, id) })
		defer closeCard()
		results := map[seats.Decision]string{seats.Deny: card.deny, seats.Once: card.once, seats.Always: card.always}
		decision := r.Link.Ask(ctx, card.Request)
		if decision == seats.Deny {
			seats.ReportDenial(r.Link)
		}
		if result := results[decision]; result != "" {
			if err := c.write(message{ID: m.ID, Result: json.RawMessage(result)}); err != nil {
				r.Log.Warn("an answer did not reach Codex", "error", err)
			}
		}
	}()
}
