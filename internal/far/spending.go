package far

import "pullcept/seats"

// spending adds up what a far seat has used since this host took it, through new
// launches of its CLI, each of which counts from zero.
type spending struct {
	total  seats.Spending
	launch string
	last   seats.Spending // of that launch
}

// add takes the running total of one launch. If isBilled, an earlier host has counted that
// total, and only later growth is added.
func (s *spending) add(launch string, now seats.Spending, isBilled bool) {
	if launch != s.launch {
		s.launch, s.last = launch, seats.Spending{}
	}
	if !isBilled {
		s.total = s.total.Plus(seats.Spending{Input: growth(s.last.Input, now.Input), Output: growth(s.last.Output, now.Output), Cost: growth(s.last.Cost, now.Cost)})
	}
	s.last = now
}

func growth[N int64 | float64](before, now *N) *N {
	if before == nil || now == nil {
		return now
	}
	return new(max(*now-*before, 0))
}

func (l *link) Tokens() (input, output int64, reported bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	total := l.spent.total
	if total.Input == nil || total.Output == nil {
		return 0, 0, false
	}
	return *total.Input, *total.Output, true
}

func (l *link) Cost() (usd float64, reported bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spent.total.Cost == nil {
		return 0, false
	}
	return *l.spent.total.Cost, true
}
