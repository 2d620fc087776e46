// Package model is a scripted language model on loopback, for real agent CLIs
// to run against. One Server stands behind one seat. It speaks Anthropic's and
// Gemini's APIs and both of OpenAI's, is scripted in words that belong to none of them,
// and keeps a record of what the model was shown.
package model

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Server is one seat's model. Unscripted, it answers every request with "ok".
// Its methods may be called from any goroutine.
type Server struct {
	// URL is where it listens. Given as a CLI's HTTPS proxy, it refuses every
	// outside host.
	URL string

	http   *httptest.Server
	closed chan struct{}
	close  sync.Once

	mu       sync.Mutex
	script   script
	quota    quota
	outage   Outage
	requests []Request
	changed  chan struct{}
}

// dialect is one vendor's API.
type dialect interface {
	// read returns what a request shows the model. A request that the CLI
	// makes for itself, such as for a title, has an aside: the text to answer.
	read(path string, body []byte) (r Request, aside string, err error)
	write(w http.ResponseWriter, r Request, reply Reply, usage Usage)
	refuse(w http.ResponseWriter, usage Usage)
	fail(w http.ResponseWriter, outage Outage)
}

// Start listens on a free loopback port.
func Start() *Server {
	s := &Server{closed: make(chan struct{}), changed: make(chan struct{})}
	s.quota.usage.Tokens = 1000
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.speak(anthropic{}))
	mux.Handle("POST /v1/responses", s.speak(openAI{}))
	mux.Handle("POST /v1/chat/completions", s.speak(chat{}))
	mux.Handle("POST /v1beta/models/", s.speak(gemini{}))
	mux.HandleFunc("GET /backend-api/wham/usage", s.reportUsage)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close drops the requests that are still held, and stops listening.
func (s *Server) Close() {
	s.close.Do(func() {
		close(s.closed)
		s.http.CloseClientConnections()
		s.http.Close()
	})
}

// Requests returns every request of the conversation so far, oldest first. Those
// that a CLI makes for itself are left out.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the newest request, or a zero one.
func (s *Server) Last() Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.requests) == 0 {
		return Request{}
	}
	return s.requests[len(s.requests)-1]
}

// Prompts returns the prompt of each request that had one: an entry per turn.
func (s *Server) Prompts() []string {
	var prompts []string
	for _, r := range s.Requests() {
		if r.Prompt != "" {
			prompts = append(prompts, r.Prompt)
		}
	}
	return prompts
}

// Changed returns a channel that is closed by the next request.
func (s *Server) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

var label = regexp.MustCompile(`(?m)^\[pullcept\] \{.*\}$`)

// String is the record in a form for a failed test to print, less the labels.
func (s *Server) String() string {
	var b strings.Builder
	for i, r := range s.Requests() {
		fmt.Fprintf(&b, "%d %s prompt=%.400q results=%.300q", i+1, r.At.Format("15:04:05.000"), label.ReplaceAllString(r.Prompt, "[…]"), r.Results)
		if r.Refused {
			b.WriteString(" refused")
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func (s *Server) speak(d dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, hr *http.Request) {
		body, err := io.ReadAll(hr.Body)
		if err != nil {
			return
		}
		r, aside, err := d.read(hr.URL.Path, body)
		if err != nil {
			http.Error(w, "the scripted model cannot read this request: "+err.Error(), http.StatusBadRequest)
			return
		}
		r.At, r.Body, r.path = time.Now(), body, hr.URL.Path
		usage, limited := s.allowance()
		outage := s.currentOutage()
		r.Refused = limited || outage != 0
		if r.Refused && aside == "" {
			s.record(r)
		}
		if limited {
			d.refuse(w, usage)
			return
		}
		if outage != 0 {
			d.fail(w, outage)
			return
		}
		reply := Text(aside)
		if aside == "" {
			reply = s.answer(r)
			s.record(r)
			s.think()
		}
		if reply.gate != nil {
			select {
			case <-reply.gate.open:
			case <-hr.Context().Done():
				return
			case <-s.closed:
				return
			}
		}
		d.write(w, r, reply, usage)
	}
}

func (s *Server) record(r Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	close(s.changed)
	s.changed = make(chan struct{})
}
