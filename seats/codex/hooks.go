package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullcept/hooks"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// hookSettings are the events that we set a hook for, each with that hook's further settings.
var hookSettings = []struct{ event, more string }{
	// Without a limit of 0, a long character would be cut to a preview.
	{"SessionStart", ",additionalContextLimit=0"},
	{"UserPromptSubmit", ""},
	{"PreToolUse", ""},
	{"PostToolUse", ""},
	{"PermissionRequest", fmt.Sprintf(",timeout=%d,statusMessage='Asking the room; press Right to answer here'",
		(seats.LongestApprovalWait+30*time.Second)/time.Second)},
}

func (h *hookSeat) hookFlags() (flags []string) {
	for _, hook := range hookSettings {
		flags = append(flags, "-c", fmt.Sprintf("hooks.%s=[{hooks=[{type='command',command=%s%s}]}]", hook.event, quote(h.HookCommand()), hook.more))
	}
	return flags
}

// hookTrustFlags have Codex trust our hooks, and no others, for this launch. It knows
// a hook by a hash that only Codex can tell us.
func (h *hookSeat) hookTrustFlags(ctx context.Context, c *conn) ([]string, error) {
	var listed struct {
		Data []struct {
			Hooks []struct{ Key, Command, CurrentHash string }
		}
	}
	if err := c.call(ctx, "hooks/list", map[string][]string{"cwds": {h.Dir}}, &listed); err != nil {
		return nil, err
	}
	var trusted []string
	for _, folder := range listed.Data {
		for _, hook := range folder.Hooks {
			if strings.Contains(hook.Key, "<session-flags>") && hook.Command == h.HookCommand() {
				trusted = append(trusted, fmt.Sprintf("%s={trusted_hash=%s}", quote(hook.Key), quote(hook.CurrentHash)))
			}
		}
	}
	if len(trusted) != len(hookSettings) {
		if h.Account.Mode != config.ModeHooks {
			return nil, i18n.Errorf("Codex takes a profile only in hook mode, and does not take the hooks that this needs; switch its hooks on, or take the profile out of the account's options")
		}
		return nil, i18n.Errorf("Codex does not take the hooks that hook mode needs; switch its hooks on, move any from the account's options to its settings, or clear the account's mode")
	}
	return []string{"-c", "hooks.state={" + strings.Join(trusted, ",") + "}"}, nil
}

func (h *hookSeat) Hook(ctx context.Context, event hooks.Event) hooks.Reply {
	h.change(func() { h.hookFired = true })
	if event.Name == "PermissionRequest" {
		return h.ask(ctx, event)
	}
	reportPatched(h.Link, event)
	if event.Agent != "" {
		return hooks.Reply{}
	}
	switch event.Name {
	case "SessionStart": // at the first prompt, and after a compaction
		h.follow(seats.Session{ID: event.Session, Transcript: event.Transcript})
		if event.Source == "compact" {
			seats.ReportCompaction(h.Link)
		}
		if event.Source != "resume" || !h.briefed() {
			return adapt.Context(event, h.brief)
		}
	case "UserPromptSubmit":
		h.follow(seats.Session{ID: event.Session, Transcript: event.Transcript})
		h.change(func() { h.turnBegan = time.Now() })
		h.Link.Receipt(event.Prompt)
	case "PreToolUse":
		h.change(func() { h.tools = append(h.tools, toolUse{event.ToolUse, toolName(event)}) })
		h.readRollout()
	case "PostToolUse":
		var input struct{ Plan plan }
		if event.Tool == "update_plan" && json.Unmarshal(event.ToolInput, &input) == nil {
			input.Plan.report(h.Link)
		}
		h.change(func() { h.tools = slices.DeleteFunc(h.tools, func(t toolUse) bool { return t.id == event.ToolUse }) })
	}
	return hooks.Reply{}
}

func (h *hookSeat) briefed() bool {
	h.rolloutMu.Lock()
	defer h.rolloutMu.Unlock()
	return h.rollout.briefed
}

// toolName spells a tool as the app-server's seats do.
func toolName(event hooks.Event) string {
	if event.Tool == "Bash" {
		return itemTools["commandExecution"]
	}
	return event.Tool
}

// ask puts a permission request to the room. Codex opens its own dialog only after
// the hook has returned no decision, which it does at a key in the pane.
func (h *hookSeat) ask(ctx context.Context, event hooks.Event) hooks.Reply {
	var input struct{ Command string }
	_ = json.Unmarshal(event.ToolInput, &input) // another tool's input is shown as it is
	detail := cmp.Or(input.Command, string(event.ToolInput))
	request := seats.Request{Tool: toolName(event), Detail: detail, Always: detail}

	ctx, release := context.WithCancelCause(ctx)
	defer release(nil)
	var allowed bool
	h.change(func() { h.cards[&release], allowed = true, h.always[request] })
	decision := seats.Always
	if !allowed {
		card := request // request is a key of always, so it must not get the patch
		if event.Tool == "apply_patch" {
			card.Patch = parsePatch(detail)
		}
		decision = h.Link.Ask(ctx, card)
	}
	h.change(func() {
		delete(h.cards, &release)
		if decision == seats.Always { // a hook cannot have Codex remember it
			h.always[request] = true
		}
	})
	verdict := `{"behavior":"allow"}`
	switch decision {
	case seats.Unanswered:
		return hooks.Reply{}
	case seats.Deny:
		seats.ReportDenial(h.Link)
		verdict = `{"behavior":"deny","message":"A person in the room denied this."}`
	case seats.Once, seats.Always:
	}
	return hooks.Reply{Output: &hooks.Output{Event: event.Name, Decision: json.RawMessage(verdict)}}
}

// Keys hands the requests that wait in the room over to the pane.
func (h *hookSeat) Keys(keys []byte) {
	if s := string(keys); s == "\x1b[I" || s == "\x1b[O" || strings.HasPrefix(s, "\x1b[<") { // focus and the mouse
		return
	}
	h.change(func() {
		for release := range h.cards {
			(*release)(adapt.ErrLeftToPane)
		}
	})
}
