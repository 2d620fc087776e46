package seats

import (
	"slices"

	"pullcept/room"
)

// Todo is one item of the plan that a CLI's model keeps for itself.
type Todo struct {
	Text       string
	InProgress bool
}

// Step is the item of its plan that a seat is on. The zero value is none.
type Step struct {
	Text string `json:"text"`
	// Number counts from 1, and Total is the number of items in the plan.
	Number int `json:"number"`
	Total  int `json:"total"`
}

// maxStep is how many characters of a step are kept.
const maxStep = 200

// ReportTodos tells a link's seat the whole of its model's plan, as it is now.
func ReportTodos(l Link, plan []Todo) {
	if l, ok := l.(interface{ Planned([]Todo) }); ok {
		l.Planned(plan)
	}
}

func (l link) Planned(plan []Todo) {
	var step Step
	if i := slices.IndexFunc(plan, func(t Todo) bool { return t.InProgress }); i >= 0 {
		text := []rune(room.OneLine(plan[i].Text))
		step = Step{string(text[:min(len(text), maxStep)]), i + 1, len(plan)}
	}
	l.update(func() { l.status.Step = step })
}
