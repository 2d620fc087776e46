package claude

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"pullcept/hooks"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// maxContext keeps a hook's text under the 10,000 characters past which the model
// gets a file's path in its place.
const maxContext = 9500

// planModeTools are the room's tools that change no files. Plan mode would
// ask about each call, whatever the allow rules say.
var planModeTools = []string{sayTool, toolPrefix + "ask_person", toolPrefix + "task", toolPrefix + "read_room_history", toolPrefix + "my_usage", toolPrefix + "status"}

func (a *adapter) Hook(ctx context.Context, e hooks.Event) hooks.Reply {
	defer a.link.Changed()
	if slices.Contains(httpEvents, e.Name) {
		a.locked(func() { a.hooks.http = true })
	}
	switch e.Name {
	case "SessionStart":
		a.sessionStarted(e)
		if e.Source == "compact" {
			return a.compacted(e)
		}
	case statusEvent:
		a.statusReported(e)
	case "UserPromptSubmit":
		return a.promptSubmitted(e)
	case "PreToolUse":
		return a.toolStarts(ctx, e)
	case "PermissionRequest":
		if e.PermissionMode == "plan" && slices.Contains(planModeTools, e.Tool) {
			return hooks.Reply{Output: &hooks.Output{Event: e.Name, Decision: json.RawMessage(`{"behavior":"allow"}`)}}
		}
		return a.ask(ctx, e)
	case "PostToolUse":
		a.followTodos(e)
		return a.toolEnded(ctx, e)
	case "PostToolUseFailure":
		return a.toolEnded(ctx, e)
	case "SubagentStart":
		a.locked(func() { a.subagents[e.Agent] = true })
	case "SubagentStop", "Stop", "StopFailure":
		if e.Agent != "" { // a subagent that fails sends StopFailure alone
			a.locked(func() { delete(a.subagents, e.Agent) })
		} else if e.Name != "SubagentStop" {
			a.turnEnded(ctx, e)
		}
	}
	return hooks.Reply{}
}

func (a *adapter) promptSubmitted(e hooks.Event) hooks.Reply {
	// A cold seat gets no posts and no keys, so a timer or a background task has sent this prompt.
	if seats.IsCold(a.link) {
		reason := i18n.New(a.launch.Language).T("pullcept refused this prompt because the seat is cold. Unlock it to go on.")
		return hooks.Reply{Decision: "block", Reason: reason}
	}
	var instructions string
	a.locked(func() {
		a.turn.started(time.Now())
		a.limit, instructions = usageLimit{}, a.instructions.missingFor(e.Prompt)
	})
	a.link.Receipt(e.Prompt)
	return adapt.Context(e, strings.TrimSpace(instructions+"\n\n"+a.takeChangedBrief()))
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
	a.locked(func() {
		if session.ID != a.session.ID {
			a.todos = nil
		}
		a.session, a.hooks.command, a.lastWords, a.instructions.shown = session, true, "", false
		if e.Source == "startup" || e.Source == "clear" {
			a.costs.take(e.Session, 0) // the first status line may come after the first response
		}
		a.socket = messageSocket{e.Env[socketVariable], e.Env[tokenVariable]}
	})
}

// compacted reminds the model at once, since the turn that was compacted may go on for long.
func (a *adapter) compacted(e hooks.Event) hooks.Reply {
	a.link.Usage(func(u *seats.Usage) { u.Context, u.Tokens = nil, 0 })
	seats.ReportCompaction(a.link)
	return adapt.Context(e, seats.TakeReminder(a.link))
}

// toolStarts keeps subagents from speaking. They share the seat's token, so posts
// that the floor showed one would count as received, and never reach the conversation.
func (a *adapter) toolStarts(ctx context.Context, e hooks.Event) hooks.Reply {
	speaks := e.Tool == sayTool
	switch {
	case e.Agent == "":
		a.locked(func() { a.tools, a.turn.leftTasks = append(a.tools, toolCall{e.ToolUse, e.Tool}), false })
		a.link.Answered()
		a.confirmInterjection(ctx, speaks) // the floor is about to ask what it has received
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
	a.reportEdit(e)
	a.locked(func() {
		a.tools = slices.DeleteFunc(a.tools, func(call toolCall) bool { return call.id == e.ToolUse })
		a.closeRequests(func(r *request) bool { return r.isFor(e) })
	})
	return adapt.Context(e, a.interjection(ctx, e))
}

// toolDenied stands in for toolEnded, since no hook follows a denial. It returns
// the message for the model, with any posts that name the seat.
func (a *adapter) toolDenied(ctx context.Context, e hooks.Event) string {
	a.locked(func() {
		for i, call := range slices.Backward(a.tools) { // a request does not name its call
			if call.name == e.Tool && e.Agent == "" {
				a.tools = slices.Delete(a.tools, i, i+1)
				return
			}
		}
	})
	return strings.TrimSpace("A person in the room denied this.\n\n" + a.interjection(ctx, e))
}

// interjection returns the posts to send in the reply to a hook, if any.
func (a *adapter) interjection(ctx context.Context, e hooks.Event) string {
	if e.Agent != "" || a.setup.noTranscript { // only the transcript could confirm them
		return ""
	}
	a.confirmInterjection(ctx, false)
	input, ok := a.link.Interject(maxContext)
	if ok {
		a.locked(func() { a.interjected = input.ID })
	}
	return input.Text
}

// confirmInterjection gives the receipt for posts that went out in a hook's reply. No hook
// says that a reply was taken, so the receipt is the text's entry in the transcript. If
// that never comes, the seat finds out by itself and types the posts after the turn.
func (a *adapter) confirmInterjection(ctx context.Context, mayWait bool) {
	var id string
	var session seats.Session
	a.locked(func() { id, session = a.interjected, a.session })
	written := func() bool {
		found, _ := a.Landed(ctx, session, id)
		return found
	}
	if id != "" && (written() || mayWait && awaitFlush(ctx, written)) {
		a.locked(func() { a.interjected = "" })
		a.link.Receipt(id)
	}
}

func (a *adapter) turnEnded(ctx context.Context, e hooks.Event) {
	a.confirmInterjection(ctx, true)
	var end struct {
		Error   string
		Message string            `json:"last_assistant_message"`
		Tasks   []json.RawMessage `json:"background_tasks"`
	}
	_ = json.Unmarshal(e.Raw, &end) // a field of another type is left empty, and the turn is over all the same
	a.link.TurnEnded()
	limited := end.Error == "rate_limit"
	switch {
	case e.Name == "Stop":
		a.link.Answered()
	case !limited:
		seats.ReportFailure(a.link, classifyFailure(end.Error, end.Message))
	}
	a.locked(func() {
		a.turn.ended(len(end.Tasks) > 0 || len(a.subagents) > 0)
		a.tools, a.interjected, a.lastWords, a.limit.hit = nil, "", end.Message, limited
		a.closeRequests(func(r *request) bool { return r.agent == "" })
	})
	if limited {
		a.reportLimit(ctx)
	}
}
