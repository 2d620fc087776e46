package opencode

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// startWait is how long a prompt that the server has accepted may take to start a turn.
// The seat counts as working meanwhile, so that the prompt is not sent again.
const startWait = time.Minute

// turn is what the seat's conversation is doing.
type turn struct {
	// sentAt is when we sent a prompt whose turn has yet to start.
	sentAt time.Time
	busy   bool
	// tools are the calls under way, oldest first. subagents are the busy ones, by id.
	tools     []part
	subagents []string
	// failure is the error since the model's last response, if there is one.
	failure   failure
	lastWords string
}

func (t *turn) activity() seats.Activity {
	activity := seats.Activity{Subagents: len(t.subagents)}
	if n := len(t.tools); n > 0 {
		activity.Tool = t.tools[n-1].Tool
	}
	return activity
}

type status struct {
	Type string // idle, busy or retry; an idle conversation may have none
	// A retry with an Action waits for a usage limit to lift, at Next (Unix milliseconds).
	Action *struct{}
	Next   int64
}

type message struct {
	ID, SessionID, Role string
	ProviderID, ModelID string
	Variant, Finish     string
	Time                struct{ Created, Completed int64 }
	Cost                float64
	Tokens              struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
}

func (m message) input() int64  { return m.Tokens.Input + m.Tokens.Cache.Read + m.Tokens.Cache.Write }
func (m message) output() int64 { return m.Tokens.Output + m.Tokens.Reasoning }

type part struct {
	Type, Text   string
	Tool, CallID string
	State        struct {
		Status, Output string
		Input          json.RawMessage
	}
	// Time is set on the model's text, and not on a prompt's.
	Time *struct{ End int64 }
}

type failure struct {
	Name string
	Data struct {
		Message    string
		StatusCode int
	}
}

func (a *adapter) takeStatus(id string, s status) {
	busy := s.Type == "busy" || s.Type == "retry"
	var own, ended bool
	a.change(func() {
		t := &a.turn
		own = id == a.session.ID
		t.subagents = slices.DeleteFunc(t.subagents, func(other string) bool { return other == id })
		switch {
		case own && busy:
			t.busy, t.sentAt = true, time.Time{}
		case own:
			ended = t.busy
		case busy && a.children[id]:
			t.subagents = append(t.subagents, id)
		}
	})
	if own && s.Action != nil {
		a.Link.Limited(time.UnixMilli(s.Next), true)
	}
	if ended {
		a.endTurn()
	}
}

// endTurn tells the seat how the turn went, before the seat can see it idle.
func (a *adapter) endTurn() {
	a.mu.Lock()
	f := a.turn.failure
	a.mu.Unlock()
	if f.Name != "" {
		kind := adapt.FailureKind(f.Data.StatusCode, f.Data.Message)
		if f.Name == "ProviderAuthError" {
			kind = seats.FailedSignIn
		}
		seats.ReportFailure(a.Link, seats.Failure{Kind: kind, Detail: f.Data.Message})
	}
	a.Link.TurnEnded()
	a.change(func() {
		a.turn = turn{subagents: a.turn.subagents, lastWords: a.turn.lastWords}
		// An interrupt drops the open requests, and no event says so.
		if len(a.turn.subagents) == 0 {
			clear(a.questions)
			for id := range a.cards {
				a.closeCard(id)
			}
		}
	})
}

// takeFailure keeps an error for the end of the turn, since opencode recovers from some.
func (a *adapter) takeFailure(f failure) {
	if f.Name == "MessageAbortedError" {
		return
	}
	var neverStarted bool
	a.change(func() {
		neverStarted = !a.turn.busy && !a.turn.sentAt.IsZero()
		if a.turn.busy || neverStarted {
			a.turn.failure = f
		}
	})
	if neverStarted {
		a.endTurn()
	}
}

func (a *adapter) takeMessage(m message) {
	a.mu.Lock()
	own := m.SessionID == a.session.ID
	// An old prompt is reported again whenever its summary changes.
	newPrompt := m.Role == "user" && !a.children[m.SessionID] && m.Time.Created > a.lastPrompt
	if newPrompt {
		a.lastPrompt = m.Time.Created
	}
	a.mu.Unlock()
	switch {
	case m.Role == "assistant" && m.Time.Completed != 0 && m.Finish != "":
		a.takeResponse(m, own)
	case newPrompt && !own: // a person has written in another conversation, after /new or /sessions
		s := session{ID: m.SessionID}
		if err := a.api.get(a.ctx, "/session/"+s.ID, &s); err == nil && s.ParentID == "" {
			a.enter(s)
		}
	}
}

func (a *adapter) takePart(sessionID string, p part) {
	if p.Type == "text" && p.Time == nil {
		a.Link.Receipt(p.Text)
	}
	a.change(func() {
		delete(a.inputs, p.CallID)
		if p.State.Status == "running" {
			a.inputs[p.CallID] = p.State.Input
		}
		t := &a.turn
		switch {
		case sessionID != a.session.ID:
		case p.Type == "step-start":
			t.lastWords = ""
		case p.Type == "text" && p.Time != nil:
			t.lastWords = p.Text
		case p.Type == "tool":
			t.tools = slices.DeleteFunc(t.tools, func(other part) bool { return other.CallID == p.CallID })
			if p.State.Status == "running" {
				t.tools = append(t.tools, p)
			}
		}
	})
}

func (a *adapter) LastWords(context.Context, seats.Session) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.turn.lastWords, nil
}
