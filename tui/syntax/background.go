package syntax

import (
	"slices"
	"sync"
)

// maxWaiting bounds the chunks that wait for the lexer. One that finds no place is
// asked for again by the next frame.
const maxWaiting = 32

// source is a chunk of code as the lexer gets it.
type source struct{ lang, text string }

// lexed is a chunk with its tokens.
type lexed struct {
	source
	runs []run
}

// worker runs the lexer away from the screen, since a few bytes can keep a lexer
// busy for a quarter of a second. Its goroutine ends when nothing waits.
type worker struct {
	redraw func()

	mu      sync.Mutex
	waiting []source // the first is being lexed
	done    []lexed
}

// ask queues a chunk, unless it is queued.
func (w *worker) ask(s source) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.waiting) >= maxWaiting || slices.Contains(w.waiting, s) {
		return
	}
	w.waiting = append(w.waiting, s)
	if len(w.waiting) == 1 {
		go w.run(s)
	}
}

func (w *worker) run(s source) {
	for more := true; more; {
		result := lexed{s, lex(s)}
		w.mu.Lock()
		w.done = append(w.done, result)
		w.waiting = slices.Delete(w.waiting, 0, 1)
		more = len(w.waiting) > 0
		if more {
			s = w.waiting[0]
		}
		w.mu.Unlock()
		w.redraw()
	}
}

// take returns the chunks that were finished since the last call.
func (w *worker) take() []lexed {
	w.mu.Lock()
	defer w.mu.Unlock()
	done := w.done
	w.done = nil
	return done
}

// borrow returns the runs of an earlier chunk for the start and the end that s has
// in common with it, so that code does not lose its colours at each key typed in it.
func (old lexed) borrow(s source) []run {
	if old.lang != s.lang {
		return nil
	}
	shortest, head, tail := min(len(old.text), len(s.text)), 0, 0
	for head < shortest && old.text[head] == s.text[head] {
		head++
	}
	for head+tail < shortest && old.text[len(old.text)-1-tail] == s.text[len(s.text)-1-tail] {
		tail++
	}
	var runs []run
	start, growth := 0, len(s.text)-len(old.text)
	for _, r := range old.runs {
		switch {
		case r.end <= head:
			runs = append(runs, r)
		case start >= len(old.text)-tail:
			runs = append(runs, run{end: start + growth}, run{r.end + growth, r.kind})
		}
		start = r.end
	}
	return runs
}
