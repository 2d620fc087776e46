package model

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// Reply is the model's answer to one request. After any but Text, the CLI comes
// back with the result, and that request takes the next reply.
type Reply struct {
	text    string
	tool    string
	args    any
	command string
	gate    *Gate
	more    []Reply
}

// Text ends the turn with words on the CLI's own screen.
func Text(text string) Reply { return Reply{text: text} }

// Tool calls a tool by the end of its name, with arguments that marshal to a
// JSON object; nil stands for none.
func Tool(name string, args any) Reply {
	if args == nil {
		args = struct{}{}
	}
	return Reply{tool: name, args: args}
}

// Say posts to the room. With no content, it sends a refused post again.
func Say(content string, to ...string) Reply {
	return Tool("say_to_room", struct {
		Content string   `json:"content,omitempty"`
		To      []string `json:"to,omitempty"`
	}{content, to})
}

// Shell runs a command. Every CLI asks for approval of one that writes, such
// as "touch x".
func Shell(command string) Reply { return Reply{command: command} }

// And adds a tool call to the same answer. Only Anthropic's API is given it.
func (r Reply) And(call Reply) Reply {
	r.more = append(slices.Clip(r.more), call)
	return r
}

// After holds the reply back, with the seat at work, until the gate opens.
func (r Reply) After(g *Gate) Reply {
	r.gate = g
	return r
}

// Gate holds replies back, of any number of servers, until it is opened.
type Gate struct {
	open chan struct{}
	once sync.Once
}

// NewGate returns a shut gate.
func NewGate() *Gate { return &Gate{open: make(chan struct{})} }

// Open lets the held replies go, and all later ones.
func (g *Gate) Open() { g.once.Do(func() { close(g.open) }) }

type script struct {
	queue     []Reply
	cues      []cue
	otherwise func(Request) Reply
	delay     time.Duration
}

type cue struct {
	text    string
	replies []Reply
}

// Then queues replies, one for each of the next requests.
func (s *Server) Then(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script.queue = append(s.script.queue, replies...)
}

// On queues replies, once, when the News of a request first holds text. The
// first of them answers that request, unless others are still queued.
func (s *Server) On(text string, replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script.cues = append(s.script.cues, cue{text, replies})
}

// Otherwise has f answer the requests for which nothing is queued. It runs on
// the request's goroutine, before the request enters the record.
func (s *Server) Otherwise(f func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script.otherwise = f
}

// SetDelay has every reply take time, for a person who watches. A test uses a Gate.
func (s *Server) SetDelay(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script.delay = d
}

func (s *Server) think() {
	s.mu.Lock()
	delay := s.script.delay
	s.mu.Unlock()
	time.Sleep(delay)
}

func (s *Server) answer(r Request) Reply {
	s.mu.Lock()
	next := s.script.next(r)
	s.mu.Unlock()
	return next(r)
}

func (s *script) next(r Request) func(Request) Reply {
	s.cues = slices.DeleteFunc(s.cues, func(c cue) bool {
		heard := strings.Contains(r.News, c.text)
		if heard {
			s.queue = append(s.queue, c.replies...)
		}
		return heard
	})
	reply := Text("ok")
	if len(s.queue) > 0 {
		reply, s.queue = s.queue[0], s.queue[1:]
	} else if s.otherwise != nil {
		return s.otherwise
	}
	return func(Request) Reply { return reply }
}
