package tasks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullcept/internal/event"
	"pullcept/room"
	"pullcept/room/agent"
)

// maxListed keeps a list within what every CLI shows its model of a result.
const maxListed = 40

var errNoNumber = errors.New("give the task's number")

// Tool serves one call of the MCP tool task. find returns the party with a name.
func (s *Service) Tool(ctx context.Context, topic *room.Topic, by Actor, call agent.TaskCall, find func(name string) (Party, error)) (string, error) {
	var to Party
	var err error
	if name := strings.TrimPrefix(strings.TrimSpace(call.For), "@"); name != "" {
		to, err = find(name)
	}
	needsNumber := slices.Contains([]string{"show", "done", "release", "drop", "assign", "edit"}, call.Action)
	switch {
	case err != nil:
		return "", err
	case needsNumber && call.Number == 0 && call.Action == "done":
		call.Number, err = s.onlyBegun(topic, by)
	case needsNumber && call.Number == 0:
		err = errNoNumber
	case call.Action == "assign" && to.ID == "":
		err = errors.New(`give "for", the name of the new owner`)
	}
	if err != nil {
		return "", err
	}
	var r Result
	switch call.Action {
	case "list":
		return s.toolList(topic)
	case "show":
		r.Task, err = s.Get(topic, call.Number)
	case "add":
		r, err = s.Add(topic, by, Draft{Title: call.Title, Detail: call.Detail, Owner: to, After: call.After})
	case "claim":
		r, err = s.toolClaim(ctx, topic, by, call.Number)
	case "done":
		r, err = s.Finish(ctx, topic, by, call.Number, call.Note)
	case "release":
		r, err = s.Release(topic, by, call.Number)
	case "drop":
		r, err = s.Drop(topic, by, call.Number)
	case "assign":
		r, err = s.Assign(ctx, topic, by, call.Number, to)
	case "edit":
		r, err = s.Edit(topic, by, call.Number, editOf(call))
	default:
		err = fmt.Errorf("action is one of %s", strings.Join(agent.TaskActions, ", "))
	}
	if err != nil {
		return "", err
	}
	text := taskLine(r.Task)
	if call.Action == "show" || call.Action == "claim" {
		text = lines(text, indent("By "+r.Task.Author.Name+"."), indent(r.Task.Detail), indent(when(r.Task.Note != "", "Note: "+r.Task.Note)))
	}
	return lines(text, r.Advice.In(event.Reader{}), s.nextStep(topic, by, call.Action, r)), nil
}

func editOf(call agent.TaskCall) (e Edit) {
	if call.Title != "" {
		e.Title = &call.Title
	}
	if call.Detail != "" {
		e.Detail = &call.Detail
	}
	if call.After != nil {
		e.After = &call.After
	}
	return e
}

// onlyBegun returns the number of the one task that the actor is on.
func (s *Service) onlyBegun(topic *room.Topic, by Actor) (int, error) {
	list, err := s.read(topic)
	if err != nil {
		return 0, err
	}
	// With a second task, a retry would finish the wrong one.
	if owned := list.Of(by.ID); len(owned) == 1 && owned[0].isBegun() {
		return owned[0].Number, nil
	}
	return 0, errNoNumber
}

// toolClaim makes a retry of a claim with no number give the same task.
func (s *Service) toolClaim(ctx context.Context, topic *room.Topic, by Actor, n int) (Result, error) {
	if list, err := s.read(topic); err == nil && n == 0 {
		if t, ok := list.Current(by.ID); ok && t.State == Claimed {
			n = t.Number
		}
	}
	return s.Claim(ctx, topic, by, n)
}

func (s *Service) toolList(topic *room.Topic) (string, error) {
	list, err := s.read(topic)
	if err != nil {
		return "", err
	}
	live := slices.DeleteFunc(slices.Clone(list.Tasks), func(t Task) bool { return t.State.Ended() })
	ended := when(len(live) < len(list.Tasks), fmt.Sprintf("%d more are done or dropped.", len(list.Tasks)-len(live)))
	if len(live) == 0 {
		return lines("No task is left to do.", ended), nil
	}
	return lines(listText(live, maxListed), ended), nil
}

// nextStep tells a model what to do after an act.
func (s *Service) nextStep(topic *room.Topic, by Actor, action string, r Result) string {
	t := r.Task
	gives := action == "add" || action == "assign"
	switch {
	case action == "claim" && t.State == Claimed:
		return "It is yours. Do it, commit any changes, then call done."
	case gives && t.Owner.ID == "":
		return "Nobody is woken for it: assign it, or ask someone to claim it."
	case gives && t.Owner.ID == by.ID:
		return "Claim it when you begin, or end your turn to be woken once it is ready."
	case gives:
		return "Its owner is woken when it is ready, and its author when it is done. No post is needed."
	case action != "done" || t.State != Done:
		return ""
	}
	list, err := s.read(topic)
	if err != nil {
		return ""
	}
	if next, ok := list.Current(by.ID); ok && next.State == Claimed && next.started {
		return fmt.Sprintf("Its author is told. Go on with task %d.", next.Number)
	}
	if slices.ContainsFunc(list.Tasks, func(t Task) bool { return t.State == Open }) {
		return "Its author is told. Other tasks are open: claim one, or end your turn."
	}
	return "Its author is told, so no post is needed. End your turn."
}

// taskLine describes a task to a model. Details and notes are indented under it, so that
// no text of a user's can pass for another task.
func taskLine(t Task) string {
	about := string(t.State)
	if t.Owner.ID != "" {
		about += ", " + room.OneLine(t.Owner.Name)
	}
	if t.Stalled != "" {
		about += ", who is " + string(t.Stalled)
	}
	if len(t.After) > 0 {
		about += ", after " + Numbers(t.After)
	}
	return room.Body(room.Post{Content: fmt.Sprintf("Task %d (%s): %s", t.Number, about, t.Title)})
}

func indent(text string) string {
	if text == "" {
		return ""
	}
	return "    " + strings.ReplaceAll(room.Body(room.Post{Content: text}), "\n", "\n    ")
}

func listText(tasks []Task, most int) string {
	var rows []string
	for _, t := range tasks[:min(len(tasks), most)] {
		t.Title = event.Shorten(t.Title, maxExcerpt)
		rows = append(rows, taskLine(t))
	}
	if len(tasks) > most {
		rows = append(rows, fmt.Sprintf("(%d more; `pullcept task list` has all.)", len(tasks)-most))
	}
	return lines(rows...)
}
