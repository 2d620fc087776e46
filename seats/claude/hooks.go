package claude

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"pullcept/hooks"
	"pullcept/seats"
)

// maxContext keeps a hook's text under the 10,000 characters past which the model
// gets a file's path in its place.
const maxContext = 9500

func (a *adapter) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

func (a *adapter) Hook(ctx context.Context, e hooks.Event) hooks.Reply {
	defer a.link.Changed()
	switch e.Name {
	case "SessionStart":
		a.sessionStarted(e)
	case statusEvent:
		a.statusReported(e)
	case "UserPromptSubmit":
		a.locked(func() { a.turn, a.over, a.limited, a.continues, a.prompted = true, false, false, false, time.Now() })
		a.link.Receipt(e.Prompt)
	case "PreToolUse":
		return a.toolStarts(ctx, e)
	case "PermissionRequest":
		return a.ask(ctx, e)
	case "PostToolUse", "PostToolUseFailure":
		return a.toolEnded(ctx, e)
	case "SubagentStart", "SubagentStop":
		a.locked(func() {
			if delete(a.subagents, e.Agent); e.Name == "SubagentStart" {
				a.subagents[e.Agent] = true
			}
		})
	case "Stop", "StopFailure":
		a.turnEnded(ctx, e)
	}
	return hooks.Reply{}
}

func (a *adapter) sessionStarted(e hooks.Event) {
	session := seats.Session{ID: e.Session, Transcript: e.Transcript}
	a.link.Session(session)
	var resumed struct {
		Idle   *float64 `json:"seconds_since_last_response"`
		Tokens int      `json:"context_tokens"`
	}
	if json.Unmarshal(e.Raw, &resumed) == nil && resumed.Idle != nil {
		a.link.Usage(func(u *seats.Usage) {
			u.RespondedAt, u.Tokens = time.Now().Round(0).Add(-time.Duration(*resumed.Idle*float64(time.Second))), resumed.Tokens
		})
	}
	if e.Source == "compact" {
		a.link.Usage(func(u *seats.Usage) { u.Context, u.Tokens = nil, 0 })
	}
	a.locked(func() { a.session, a.greeted = session, true })
}

// toolStarts keeps subagents from speaking. They share the seat's token, so posts
// that the floor showed one would count as received, and never reach the conversation.
func (a *adapter) toolStarts(ctx context.Context, e hooks.Event) hooks.Reply {
	speaks := e.Tool == toolPrefix+"say_to_room"
	switch {
	case e.Agent == "":
		a.locked(func() { a.tools, a.over = append(a.tools, toolCall{e.ToolUse, e.Tool}), false })
		a.link.Answered()
		a.confirm(ctx, speaks) // the floor is about to ask what it has received
	case speaks:
		return hooks.Reply{Output: &hooks.Output{
			Event: e.Name, Permission: "deny", Reason: "Only the main conversation speaks in the room. Put this in your report to it.",
		}}
	}
	return hooks.Reply{}
}

// toolEnded hands a working seat the posts that name it, as context beside the
// tool's result. Nothing is typed, so no dialog can catch them.
func (a *adapter) toolEnded(ctx context.Context, e hooks.Event) hooks.Reply {
	a.locked(func() {
		a.tools = slices.DeleteFunc(a.tools, func(call toolCall) bool { return call.id == e.ToolUse })
		a.closeRequests(func(r *request) bool { return r.isFor(e) })
	})
	if e.Agent != "" {
		return hooks.Reply{}
	}
	a.confirm(ctx, false)
	input, ok := a.link.Interject(maxContext)
	if !ok {
		return hooks.Reply{}
	}
	a.locked(func() { a.interjected = input.ID })
	return hooks.Reply{Output: &hooks.Output{Event: e.Name, Context: input.Text}}
}

// confirm gives the receipt for an interjection. No hook says that a reply was
// taken, so the receipt is the text's entry in the transcript. If that never
// comes, the seat finds out by itself and types the posts after the turn.
func (a *adapter) confirm(ctx context.Context, patient bool) {
	var id string
	var session seats.Session
	a.locked(func() { id, session = a.interjected, a.session })
	written := func() bool {
		found, _ := a.Landed(ctx, session, id)
		return found
	}
	if id != "" && (written() || patient && awaitFlush(ctx, written)) {
		a.locked(func() { a.interjected = "" })
		a.link.Receipt(id)
	}
}

func (a *adapter) turnEnded(ctx context.Context, e hooks.Event) {
	if e.Agent != "" {
		return
	}
	a.confirm(ctx, true)
	var end struct {
		Error string
		Tasks []json.RawMessage `json:"background_tasks"`
	}
	limited := json.Unmarshal(e.Raw, &end) == nil && end.Error == "rate_limit"
	a.locked(func() {
		a.over = len(end.Tasks) > 0 || len(a.subagents) > 0
		a.turn, a.tools, a.interjected, a.limited, a.resets = false, nil, "", limited, time.Time{}
		a.closeRequests(func(r *request) bool { return r.agent == "" })
	})
	a.link.TurnEnded()
	switch {
	case limited:
		a.refused(ctx)
	case e.Name == "Stop":
		a.link.Answered()
	}
}

// refused reports a usage limit, and then its reset. The hook and the screen give
// that time in words, and the status line does not run while the limit's menu is
// up; only the transcript has it exactly.
func (a *adapter) refused(ctx context.Context) {
	a.link.Limited(time.Time{}, false)
	var session seats.Session
	var prompted, resets time.Time
	a.locked(func() { session, prompted = a.session, a.prompted })
	awaitFlush(ctx, func() (found bool) {
		resets, found = lastRefusal(ctx, a.transcript(session), prompted)
		return found
	})
	var current, continues bool
	a.locked(func() { a.resets, current, continues = resets, a.limited, a.continues })
	if current {
		a.link.Limited(resets, continues)
	}
}
