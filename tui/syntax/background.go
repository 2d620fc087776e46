package syntax

import "sync"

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
// busy for a quarter of a second.
type worker struct {
	redraw func()
	asked  map[source]bool // those not yet taken from done; only the highlighter's goroutine uses it
	done   chan lexed      // has room for all that are asked
	lexing sync.Mutex      // keeps the chunks to one core
}

// ask has a chunk lexed, unless that is under way.
func (w *worker) ask(s source) {
	if len(w.asked) >= maxWaiting || w.asked[s] {
		return
	}
	w.asked[s] = true
	go func() {
		w.lexing.Lock()
		defer w.lexing.Unlock()
		w.done <- lexed{s, lex(s)}
		w.redraw()
	}()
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
