package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullcept/hooks"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/vterm"
)

// hookSettings are the events that we hear, with what each one's hook needs.
var hookSettings = []struct{ event, more string }{
	// Without a limit of 0, a long character would be cut to a preview.
	{"SessionStart", ",additionalContextLimit=0"},
	{"UserPromptSubmit", ""},
	{"PreToolUse", ""},
	{"PostToolUse", ""},
	{"PermissionRequest", fmt.Sprintf(",timeout=%d,statusMessage='Asking the room; press Right to answer here'",
		(seats.ApprovalWait+30*time.Second)/time.Second)},
}

func (l *local) hookFlags() (flags []string) {
	for _, h := range hookSettings {
		flags = append(flags, "-c", fmt.Sprintf("hooks.%s=[{hooks=[{type='command',command=%s%s}]}]", h.event, quote(l.HookCommand()), h.more))
	}
	return flags
}

// trustFlags have Codex trust our hooks, and no others, for this launch. It knows
// a hook by a hash that only Codex can tell us.
func (l *local) trustFlags(ctx context.Context, c *conn) ([]string, error) {
	var listed struct {
		Data []struct {
			Hooks []struct{ Key, Command, CurrentHash string }
		}
	}
	if err := c.call(ctx, "hooks/list", map[string][]string{"cwds": {l.Dir}}, &listed); err != nil {
		return nil, err
	}
	var trusted []string
	for _, folder := range listed.Data {
		for _, h := range folder.Hooks {
			if strings.Contains(h.Key, "<session-flags>") && h.Command == l.HookCommand() {
				trusted = append(trusted, fmt.Sprintf("%s={trusted_hash=%s}", quote(h.Key), quote(h.CurrentHash)))
			}
		}
	}
	if len(trusted) != len(hookSettings) {
		return nil, i18n.Errorf("Codex does not take the hooks that hook mode needs; switch its hooks on, move any from the account's options to its settings, or clear the account's mode")
	}
	return []string{"-c", "hooks.state={" + strings.Join(trusted, ",") + "}"}, nil
}

func (l *local) Hook(ctx context.Context, event hooks.Event) hooks.Reply {
	if event.Name == "PermissionRequest" {
		return l.ask(ctx, event)
	}
	if event.Agent != "" {
		return hooks.Reply{}
	}
	switch event.Name {
	case "SessionStart": // at the first prompt, and after a compaction
		l.Link.Session(seats.Session{ID: event.Session, Transcript: event.Transcript})
		l.followRollout(event.Transcript)
		if event.Source != "resume" || !l.briefed() {
			return hooks.Reply{Output: &hooks.Output{Event: event.Name, Context: l.brief}}
		}
	case "UserPromptSubmit":
		l.Link.Session(seats.Session{ID: event.Session, Transcript: event.Transcript})
		l.followRollout(event.Transcript)
		l.change(func() { l.status = vterm.Status{State: "working"} })
		l.Link.Receipt(event.Prompt)
	case "PreToolUse":
		l.change(func() { l.tools = append(l.tools, toolUse{event.ToolUse, toolName(event)}) })
		l.readRollout()
	case "PostToolUse":
		l.change(func() { l.tools = slices.DeleteFunc(l.tools, func(t toolUse) bool { return t.id == event.ToolUse }) })
	}
	return hooks.Reply{}
}

func (l *local) briefed() bool {
	l.reading.Lock()
	defer l.reading.Unlock()
	return l.rollout.briefed
}

// toolName spells a tool as the app-server's seats do.
func toolName(event hooks.Event) string {
	if event.Tool == "Bash" {
		return itemTools["commandExecution"]
	}
	return event.Tool
}

// ask puts a permission request to the room. Codex opens its own dialog only once
// the hook has no opinion, which is what a key in the pane brings about.
func (l *local) ask(ctx context.Context, event hooks.Event) hooks.Reply {
	var input struct{ Command string }
	_ = json.Unmarshal(event.ToolInput, &input) // another tool's input is shown as it is
	detail := cmp.Or(input.Command, string(event.ToolInput))
	request := seats.Request{Tool: toolName(event), Detail: detail, Always: detail}

	ctx, letGo := context.WithCancelCause(ctx)
	defer letGo(nil)
	var allowed bool
	l.change(func() { l.asks[&letGo], allowed = true, l.always[request] })
	decision := seats.Always
	if !allowed {
		decision = l.Link.Ask(ctx, request)
	}
	l.change(func() {
		delete(l.asks, &letGo)
		if decision == seats.Always { // a hook cannot have Codex remember it
			l.always[request] = true
		}
	})
	verdict := `{"behavior":"allow"}`
	switch decision {
	case seats.Unanswered:
		return hooks.Reply{}
	case seats.Deny:
		verdict = `{"behavior":"deny","message":"A person in the room denied this."}`
	case seats.Once, seats.Always:
	}
	return hooks.Reply{Output: &hooks.Output{Event: event.Name, Decision: json.RawMessage(verdict)}}
}

// errLeftToPane tells the log that nobody has answered yet.
var errLeftToPane = errors.New("left to the pane")

// Keys hands the requests that wait in the room over to the pane.
func (l *local) Keys(keys []byte) {
	if s := string(keys); s == "\x1b[I" || s == "\x1b[O" || strings.HasPrefix(s, "\x1b[<") { // focus and the mouse
		return
	}
	l.change(func() {
		for letGo := range l.asks {
			(*letGo)(errLeftToPane)
		}
	})
}
