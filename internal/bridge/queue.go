package bridge

import (
	"context"
	"sync"
	"time"

	"pullcept/internal/wake"
)

// Every post can cost each seat a turn. So a server may post a few notices as
// they come, and after that one at intervals, holding all that came meanwhile.
const (
	burst    = 5
	interval = 30 * time.Second
	// gatherWait lets a flood show itself before its first events go out one by one.
	gatherWait = 250 * time.Millisecond
	// maxQueued bounds the events kept for one post. The rest are only counted.
	maxQueued = 200
)

// A batch is what one post reports.
type batch struct {
	events   []event
	overflow int // how many came after the queue was full
}

type queue struct {
	arrived chan struct{}

	mu      sync.Mutex
	waiting batch
}

func newQueue() *queue { return &queue{arrived: make(chan struct{}, 1)} }

// add never blocks.
func (q *queue) add(e event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting.events) < maxQueued {
		q.waiting.events = append(q.waiting.events, e)
	} else {
		q.waiting.overflow++
	}
	wake.Send(q.arrived)
}

// take empties the queue into at most n batches.
func (q *queue) take(n int) []batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	all := q.waiting
	q.waiting = batch{}
	if len(all.events) > n {
		return []batch{all}
	}
	batches := make([]batch, len(all.events))
	for i := range batches {
		batches[i].events = all.events[i : i+1]
	}
	return batches
}

// drain calls post with the events in the order of their arrival. When ctx ends,
// it posts what is left and returns.
func (q *queue) drain(ctx context.Context, post func(batch)) {
	// spent is the time up to which the allowance has been used: each post moves
	// it on by one interval, and it never lags more than a burst behind now.
	var spent time.Time
	for ctx.Err() == nil {
		wake.When(ctx, q.arrived, func() { wake.Sleep(ctx, max(gatherWait, time.Until(spent.Add(interval)))) })
		if oldest := time.Now().Add(-burst * interval); spent.Before(oldest) {
			spent = oldest
		}
		for _, b := range q.take(int(time.Since(spent) / interval)) {
			post(b)
			spent = spent.Add(interval)
		}
	}
	for _, b := range q.take(1) {
		post(b)
	}
}
