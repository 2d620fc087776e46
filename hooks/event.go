// Package hooks turns the reports that agent CLIs send over HTTP into typed
// events, and carries the answer back. A report's request stays open for as
// long as its receiver takes, which is how a permission request waits for a
// person.
package hooks

import (
	"context"
	"encoding/json"
)

// Event is one report. The CLIs share these fields; what only one of them
// sends is read from Raw by the package that knows it.
type Event struct {
	Name       string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Source     string          `json:"source"`
	Prompt     string          `json:"prompt"`
	Tool       string          `json:"tool_name"`
	ToolInput  json.RawMessage `json:"tool_input"`
	ToolUse    string          `json:"tool_use_id"`
	Notice     string          `json:"notification_type"`
	// Agent is set when a subagent reports, and not the conversation itself.
	Agent string `json:"agent_id"`

	// PermissionMode is the CLI's own name for it, such as "plan".
	PermissionMode string `json:"permission_mode"`

	Raw json.RawMessage `json:"-"`
	// Env has the variables of the hook's process that Relay was told to pass on.
	Env map[string]string `json:"-"`
}

// Reply is the answer to a report. The zero value has no opinion.
type Reply struct {
	Output *Output `json:"hookSpecificOutput,omitempty"`
	// Decision is "block" to refuse a prompt, and Reason tells the person why.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// Output is what a reply asks of the CLI.
type Output struct {
	Event string `json:"hookEventName"`
	// Context is text for the model.
	Context string `json:"additionalContext,omitempty"`
	// Decision answers a permission request, in the CLI's own form.
	Decision json.RawMessage `json:"decision,omitempty"`
	// Permission is "deny" to refuse a tool before it starts, and Reason tells the model why.
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
}

// Receiver takes the reports of one CLI. Hook is called concurrently and may
// block; ctx ends when the CLI hangs up.
type Receiver interface {
	Hook(ctx context.Context, event Event) Reply
}
