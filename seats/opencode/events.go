package opencode

import (
	"context"
	"encoding/json"
	"time"

	"pullcept/internal/wake"
	"pullcept/seats"
)

// After the stream has ended, the next try waits firstRetry, doubling up to lastRetry.
const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 30 * time.Second
)

// followEvents reads the server's events until Close. The stream also ends when
// opencode reloads its settings.
func (a *adapter) followEvents() {
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		err := a.api.events(a.ctx, func(e event) error {
			if e.Type != "server.connected" {
				a.take(e)
				return nil
			}
			err := a.catchUp()
			if err == nil {
				wait = firstRetry
			}
			return err
		})
		if a.ctx.Err() != nil {
			return
		}
		a.Log.Warn("opencode's events have stopped", "error", err)
		a.change(func() {
			if a.lostErr == nil {
				a.lostAt = time.Now()
			}
			a.connected, a.lostErr = false, err
			for id := range a.cards {
				a.closeCard(id)
			}
		})
		if !wake.Sleep(a.ctx, wait) {
			return
		}
	}
}

// catchUp asks for the state that a new stream does not repeat.
func (a *adapter) catchUp() error {
	ctx, cancel := context.WithTimeout(a.ctx, time.Minute)
	defer cancel()
	var (
		statuses    map[string]status
		permissions []permission
		questions   []struct{ ID string }
		catalogue   struct {
			Providers []struct {
				ID     string
				Models map[string]struct{ Limit struct{ Context float64 } }
			}
		}
	)
	current := a.currentSession()
	wanted := map[string]any{"/session/status": &statuses, "/permission": &permissions, "/question": &questions, "/config/providers": &catalogue}
	if current.ID != "" {
		wanted["/session/"+current.ID] = &current
	}
	for path, result := range wanted {
		if err := a.api.get(ctx, path, result); err != nil {
			return err
		}
	}
	a.change(func() {
		a.session, a.connected, a.lostErr = current, true, nil
		a.contextSizes = map[model]int{}
		for _, provider := range catalogue.Providers {
			for id, m := range provider.Models {
				a.contextSizes[model{provider.ID, id}] = int(m.Limit.Context)
			}
		}
		clear(a.questions)
		for _, q := range questions {
			a.questions[q.ID] = true
		}
		a.turn.subagents = nil
	})
	a.takeStatus(current.ID, statuses[current.ID])
	for _, p := range permissions {
		a.ask(p)
	}
	return nil
}

// properties has the fields that we read of any event.
type properties struct {
	ID, SessionID, RequestID string
	// Info is a session or a message.
	Info   json.RawMessage
	Part   part
	Status status
	Error  failure
	File   string
	Todos  []struct{ Content, Status string }
}

// decode reads what it can: a field of an unexpected type is left out.
func decode[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// take handles an event of any conversation.
func (a *adapter) take(e event) {
	p := decode[properties](e.Properties)
	switch e.Type {
	case "permission.asked":
		a.ask(decode[permission](e.Properties))
	case "permission.replied":
		a.change(func() { a.closeCard(p.RequestID) })
	case "question.asked":
		a.change(func() { a.questions[p.ID] = true })
		go a.showSession()
	case "question.replied", "question.rejected":
		a.change(func() { delete(a.questions, p.RequestID) })
	case "session.created", "session.updated":
		a.takeSession(decode[session](p.Info))
	case "session.status":
		a.takeStatus(p.SessionID, p.Status)
	case "message.updated":
		a.takeMessage(decode[message](p.Info))
	case "message.part.updated":
		a.takePart(p.SessionID, p.Part)
	case "file.edited":
		seats.ReportEdits(a.Link, p.File)
	default:
		if p.SessionID != "" && p.SessionID == a.currentSession().ID {
			a.takeOwn(e.Type, p)
		}
	}
}

// takeOwn handles an event of the seat's conversation.
func (a *adapter) takeOwn(eventType string, p properties) {
	switch eventType {
	case "session.error":
		a.takeFailure(p.Error)
	case "session.deleted":
		a.enter(session{})
	case "session.compacted":
		seats.ReportCompaction(a.Link)
	case "todo.updated":
		var plan []seats.Todo
		for _, todo := range p.Todos {
			plan = append(plan, seats.Todo{Text: todo.Content, InProgress: todo.Status == "in_progress"})
		}
		seats.ReportTodos(a.Link, plan)
	}
}

func (a *adapter) takeSession(s session) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s.ID == a.session.ID {
		a.session = s
	}
	if s.ParentID != "" {
		a.children[s.ID] = true
	}
}
