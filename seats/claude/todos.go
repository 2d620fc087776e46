package claude

import (
	"cmp"
	"encoding/json"
	"slices"

	"pullcept/hooks"
	"pullcept/seats"
)

// todoList is the model's own plan. TodoWrite replaces all of it, and TaskCreate and
// TaskUpdate change one item.
type todoList []todo

type todo struct {
	id string
	seats.Todo
}

// todoFields are those of an item, in the input of any of the three tools.
type todoFields struct{ TaskID, Content, Subject, Status string }

// take applies a tool call that has succeeded, and reports whether it was about the plan.
func (l *todoList) take(e hooks.Event) bool {
	if e.Agent != "" || !slices.Contains([]string{"TodoWrite", "TaskCreate", "TaskUpdate"}, e.Tool) {
		return false
	}
	var call struct {
		Input struct {
			todoFields
			Todos []todoFields
		} `json:"tool_input"`
		Response struct{ Task struct{ ID string } } `json:"tool_response"`
	}
	_ = json.Unmarshal(e.Raw, &call) // a field of another type is left empty
	switch e.Tool {
	case "TodoWrite":
		*l = nil
		for _, item := range call.Input.Todos {
			*l = append(*l, todo{Todo: seats.Todo{Text: item.Content, InProgress: item.Status == "in_progress"}})
		}
	case "TaskCreate":
		*l = append(*l, todo{call.Response.Task.ID, seats.Todo{Text: call.Input.Subject}})
	default:
		l.update(call.Input.todoFields)
	}
	return true
}

// update passes over an item that was made before this launch.
func (l *todoList) update(change todoFields) {
	i := slices.IndexFunc(*l, func(t todo) bool { return t.id == change.TaskID })
	switch {
	case i < 0:
	case change.Status == "deleted":
		*l = slices.Delete(*l, i, i+1)
	default:
		item := &(*l)[i]
		item.Text = cmp.Or(change.Subject, item.Text)
		item.InProgress = change.Status == "in_progress" || change.Status == "" && item.InProgress
	}
}

func (l todoList) plan() (plan []seats.Todo) {
	for _, item := range l {
		plan = append(plan, item.Todo)
	}
	return plan
}

func (a *adapter) followTodos(e hooks.Event) {
	var changed bool
	var plan []seats.Todo
	a.locked(func() { changed, plan = a.todos.take(e), a.todos.plan() })
	if changed {
		seats.ReportTodos(a.link, plan)
	}
}
