package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"

	"pullcept/room/agent"
)

const (
	toolSay       = "say_to_room"
	toolHistory   = "read_room_history"
	toolUsage     = "my_usage"
	toolStatus    = "status"
	toolWait      = "wait_for_post"
	toolSessions  = "list_account_sessions"
	toolControl   = "control_account_session"
	toolOperation = "account_session_status"
)

func (s *Server) declareTools() []servedTool {
	return []servedTool{
		tool(toolSay, "Post to the room; nothing else that you write is heard there. If others have posted since you last looked, the post is refused, you are shown what you missed, and your text is held.", say,
			text("content", "Markdown. Leave it out to send your held draft."),
			texts("to", "Names of those who should answer. Everyone receives the post either way."),
			text("last_seen", "message_id of the newest post that you have really seen."),
			text("message_id", "Optional UUID for this post. Sending it again with the same content never posts twice.")),
		tool(toolHistory, "Read earlier posts of this topic, oldest first, or the whole text of one long post.", history, reads,
			integer("limit", fmt.Sprintf("How many: %d unless given, at most %d.", agent.DefaultHistory, agent.MaxHistory)),
			text("before", "Only posts older than the one with this message_id."),
			text("message_id", "Read this one post instead."),
			integer("offset", "With message_id: where in its text to go on, as the last result said.")),
		tool(toolUsage, "Your own use of your 5-hour and weekly allowances and of your context, and how old those figures are.", usage, reads),
		tool(toolStatus, "List who is here in the room, and what each participant is doing.", s.status, reads),
		tool(toolWait, "Wait for the next post by someone else. Returns at once if there are posts that you have not been given yet.", wait, reads,
			integer("timeout_seconds", fmt.Sprintf("How long: %d unless given, at most %d.", defaultWaitSeconds, maxWaitSeconds)),
			text("after", "Start after this message_id instead, as when you have reconnected.")),
		tool(toolSessions, "List the accounts, the open topics and the running seats, as JSON.",
			func(_ context.Context, c call, _ struct{}) (string, error) { return asJSON(s.control.List(c.Caller)) }, reads),
		tool(toolControl, "Start, stop or restart an account's seat. The room is told. It runs on in the background: ask "+toolOperation+" for the outcome.",
			func(_ context.Context, c call, r agent.Request) (string, error) {
				return asJSON(s.control.Do(c.Caller, c.topic, r))
			},
			destroysOnce,
			required(text("operation_id", "A new id of your choice. An identical retry is not run again.")),
			required(text("account_id", "From "+toolSessions+".")),
			required(text("topic_id", "From "+toolSessions+".")),
			required(text("action", "A restart resumes the conversation.", "start", "stop", "restart")),
			text("mode", "For start only, which needs it.", "fresh", "resume"),
			text("expected_pty_id", "For stop and restart only, which need it: the seat's present pty_id.")),
		tool(toolOperation, "The record of an operation on a seat, as JSON.",
			func(_ context.Context, c call, r agent.Request) (string, error) {
				return asJSON(s.control.Status(c.Caller, r.OperationID))
			}, reads,
			required(text("operation_id", "As given to "+toolControl+"."))),
	}
}

// offered reports whether a caller may use a tool; others can be neither listed nor called.
func (c call) offered(tool string) bool {
	switch tool {
	case toolWait:
		return c.Seat == nil // posts come to a seat by themselves
	case toolSessions, toolControl, toolOperation:
		return c.ControlSeats
	}
	return true
}

func asJSON[T any](v T, err error) (string, error) {
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(v)
	return string(data), err
}
