package model

import "time"

// Usage is what the model's replies say has been used.
type Usage struct {
	// Tokens is the size of the context.
	Tokens int
	// FiveHour and Weekly are reported once they have a reset time.
	FiveHour, Weekly Window
}

// Window is one period of a subscription's allowance.
type Window struct {
	Percent float64
	Resets  time.Time
}

type quota struct {
	usage Usage
	// reset is the time that a refusal names, and zero while use is allowed.
	reset      time.Time
	liftsAlone bool
	asked      int
}

// SetUsage sets the figures that later replies carry.
func (s *Server) SetUsage(u Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quota.usage = u
}

// Limit refuses every request as over the five-hour limit, naming reset as its
// end. It holds until Lift, even past that time.
func (s *Server) Limit(reset time.Time) { s.setLimit(reset, false) }

// LimitUntil is a Limit that ends at the time that it names.
func (s *Server) LimitUntil(reset time.Time) { s.setLimit(reset, true) }

// Lift ends a limit.
func (s *Server) Lift() { s.setLimit(time.Time{}, false) }

// UsageQueries counts the times that the CLI has asked whether use is allowed.
func (s *Server) UsageQueries() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.quota.asked
}

func (s *Server) setLimit(reset time.Time, liftsAlone bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quota.reset, s.quota.liftsAlone = reset, liftsAlone
}

func (s *Server) allowance() (u Usage, limited bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.quota
	if q.reset.IsZero() || q.liftsAlone && !time.Now().Before(q.reset) {
		return q.usage, false
	}
	q.usage.FiveHour = Window{Percent: 100, Resets: q.reset}
	return q.usage, true
}
