package gemini

import (
	"encoding/json"

	"pullcept/hooks"
	"pullcept/seats"
)

// followTodos reports the model's own plan, which each call of write_todos replaces.
func (a *adapter) followTodos(event hooks.Event) {
	var input struct {
		Todos []struct{ Description, Status string }
	}
	if event.Tool != "write_todos" || json.Unmarshal(event.ToolInput, &input) != nil {
		return
	}
	var plan []seats.Todo
	for _, item := range input.Todos {
		plan = append(plan, seats.Todo{Text: item.Description, InProgress: item.Status == "in_progress"})
	}
	seats.ReportTodos(a.Link, plan)
}
