package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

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

func (s *Server) declareTools() []server.ServerTool {
	text := func(name, about string, more ...mcp.PropertyOption) mcp.ToolOption {
		return mcp.WithString(name, append(more, mcp.Description(about))...)
	}
	integer := func(name, about string) mcp.ToolOption { return mcp.WithInteger(name, mcp.Description(about)) }
	reads := mcp.WithReadOnlyHintAnnotation(true)
	return []server.ServerTool{
		tool(toolSay, "Post to the room; nothing else that you write is heard there. If others have posted since you last looked, the post is refused, you are shown what you missed, and your text is held.", say,
			text("content", "Markdown. Leave it out to send your held draft."),
			mcp.WithArray("to", mcp.WithStringItems(), mcp.Description("Names of those who should answer. Everyone receives the post either way.")),
			text("last_seen", "message_id of the newest post that you have really seen."),
			text("message_id", "Optional UUID for this post. Sending it again with the same content never posts twice.")),
		tool(toolHistory, "Read earlier posts of this topic, oldest first, or the whole text of one long post.", history, reads,
			integer("limit", fmt.Sprintf("How many: %d unless given, at most %d.", agent.DefaultHistory, agent.MaxHistory)),
			text("before", "Only posts older than the one with this message_id."),
			text("message_id", "Read this one post instead."),
			integer("offset", "With message_id: where in its text to go on, as the last result said.")),
		tool(toolTask, "This topic's shared tasks, each with one owner. Claim one before you start, and call done once your work is committed. Owners and authors are woken when it matters, so post no updates. Retries are safe.", task,
			text("action", "claim with no number takes the oldest that is ready.", mcp.Required(), mcp.Enum(agent.TaskActions...)),
			integer("number", "The task."),
			text("title", "For add: one line."),
			text("detail", "For add: all that its owner needs to know."),
			text("for", "For add and assign: the owner's name."),
			mcp.WithArray("after", mcp.WithIntegerItems(), mcp.Description("For add and edit: tasks that must be done first.")),
			text("note", "For done: what its author should know.")),
		tool(toolAsk, "Ask a person for a decision that you cannot make. It stays in their inbox until answered, and returns at once; the answer comes as a post.", askPerson,
			text("question", "Short, and clear to someone who has not read the room."),
			mcp.WithArray("options", mcp.WithStringItems(), mcp.Description("Up to 9 likely answers.")),
			text("withdraw", "The id of a question of yours that needs no answer any more.")),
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
			mcp.WithDestructiveHintAnnotation(true), mcp.WithIdempotentHintAnnotation(true),
			text("operation_id", "A new id of your choice. An identical retry is not run again.", mcp.Required()),
			text("account_id", "From "+toolSessions+".", mcp.Required()),
			text("topic_id", "From "+toolSessions+".", mcp.Required()),
			text("action", "A restart resumes the conversation.", mcp.Required(), mcp.Enum("start", "stop", "restart")),
			text("mode", "For start only, which needs it.", mcp.Enum("fresh", "resume")),
			text("expected_pty_id", "For stop and restart only, which need it: the seat's present pty_id.")),
		tool(toolOperation, "The record of an operation on a seat, as JSON.",
			func(_ context.Context, c call, r agent.Request) (string, error) {
				return asJSON(s.control.Status(c.Caller, r.OperationID))
			}, reads,
			text("operation_id", "As given to "+toolControl+".", mcp.Required())),
	}
}

// offered drops the tools that a caller may not use; those can be neither listed nor called.
func offered(ctx context.Context, tools []mcp.Tool) []mcp.Tool {
	c := callOf(ctx)
	return slices.DeleteFunc(slices.Clone(tools), func(t mcp.Tool) bool {
		switch t.Name {
		case toolWait:
			return c.Seat != nil // posts come to a seat by themselves
		case toolSessions, toolControl, toolOperation:
			return !c.ControlSeats
		}
		return false
	})
}

// tool declares a tool whose arguments are an A. Its error is shown to the model.
func tool[A any](name, about string, run func(context.Context, call, A) (string, error), options ...mcp.ToolOption) server.ServerTool {
	defaults := []mcp.ToolOption{mcp.WithDescription(about), mcp.WithDestructiveHintAnnotation(false), mcp.WithOpenWorldHintAnnotation(false)}
	return server.ServerTool{
		Tool: mcp.NewTool(name, append(defaults, options...)...),
		Handler: func(ctx context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			c := callOf(ctx)
			if !c.calls.Allow() {
				return mcp.NewToolResultErrorf("Nothing was done: you are over the limit of %d calls a second. Slow down.", callsPerSecond), nil
			}
			var args A
			if err := r.BindArguments(&args); err != nil {
				return mcp.NewToolResultErrorf("Nothing was done: the arguments do not fit the tool's schema: %v", err), nil
			}
			text, err := run(ctx, c, args)
			if err != nil {
				return mcp.NewToolResultError(err.Error()), nil
			}
			return mcp.NewToolResultText(text), nil
		},
	}
}

func asJSON[T any](v T, err error) (string, error) {
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(v)
	return string(data), err
}
