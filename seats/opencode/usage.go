package opencode

import (
	"time"

	"pullcept/seats"
)

// spending is what all conversations of a launch have used, subagents included.
type spending struct {
	counted       map[string]bool // the responses' ids: opencode reports each more than once
	input, output int64
	cost          float64
}

// add reports whether the response is new.
func (s *spending) add(m message) bool {
	if s.counted[m.ID] {
		return false
	}
	if s.counted == nil {
		s.counted = map[string]bool{}
	}
	s.counted[m.ID] = true
	s.input, s.output, s.cost = s.input+m.input(), s.output+m.output(), s.cost+m.Cost
	return true
}

// takeResponse takes a finished response. own is set if it is in the seat's conversation.
func (a *adapter) takeResponse(m message, own bool) {
	at := time.UnixMilli(m.Time.Completed)
	a.mu.Lock()
	isNew := at.After(a.launched) && a.spent.add(m) // a fork repeats the old ones
	size := a.contextSizes[model{m.ProviderID, m.ModelID}]
	if isNew && own {
		a.turn.failure = failure{}
	}
	a.mu.Unlock()
	if !isNew || !own {
		return
	}
	a.Link.Answered()
	a.Link.Usage(func(u *seats.Usage) {
		u.Model, u.Effort, u.Tokens, u.Context, u.ContextAt = m.ModelID, m.Variant, int(m.input()+m.output()), nil, at
		if size > 0 {
			u.Context = new(100 * float64(u.Tokens) / float64(size))
		}
	})
}

func (a *adapter) Tokens() (input, output int64, reported bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.spent.input, a.spent.output, len(a.spent.counted) > 0
}

// Cost reports nothing for a model whose price opencode does not know, which it gives as 0.
func (a *adapter) Cost() (usd float64, reported bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.spent.cost, a.spent.cost > 0
}
