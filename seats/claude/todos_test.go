package claude

import (
	"fmt"
	"testing"

	"pullcept/hooks"
)

func TestThePlanFollowsBothKindsOfTool(t *testing.T) {
	var list todoList
	for _, step := range []struct{ tool, agent, report, want string }{
		{"TaskCreate", "", `{"tool_input":{"subject":"read"},"tool_response":{"task":{"id":"1"}}}`, "[{read false}]"},
		{"TaskCreate", "", `{"tool_input":{"subject":"test"},"tool_response":{"task":{"id":"2"}}}`, "[{read false} {test false}]"},
		{"TaskUpdate", "", `{"tool_input":{"taskId":"2","status":"in_progress"}}`, "[{read false} {test true}]"},
		{"TaskUpdate", "", `{"tool_input":{"taskId":"2","subject":"test it"}}`, "[{read false} {test it true}]"},
		{"TaskUpdate", "", `{"tool_input":{"taskId":"9","status":"in_progress"}}`, "[{read false} {test it true}]"},
		{"TaskUpdate", "", `{"tool_input":{"taskId":"1","status":"deleted"}}`, "[{test it true}]"},
		{"TodoWrite", "a subagent", `{"tool_input":{"todos":[]}}`, "[{test it true}]"},
		{"TodoWrite", "", `{"tool_input":{"todos":[{"content":"a","status":"completed"},{"content":"b","status":"in_progress"}]},"tool_response":"ok"}`, "[{a false} {b true}]"},
	} {
		list.take(hooks.Event{Tool: step.tool, Agent: step.agent, Raw: []byte(step.report)})
		if got := fmt.Sprint(list.plan()); got != step.want {
			t.Fatalf("after %s the plan is %s, want %s", step.report, got, step.want)
		}
	}
}
