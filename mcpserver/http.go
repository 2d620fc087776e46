package mcpserver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"pullcept/room/agent"
)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller, token, ok := agent.Admit(s.host, w, r)
	if !ok {
		return
	}
	if r.ContentLength > MaxRequest {
		http.Error(w, errTooLarge.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	slots := s.guestSlots
	if caller.Seat != nil {
		slots = s.seatSlots
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	default:
		http.Error(w, errTooMany.Error(), http.StatusServiceUnavailable)
		return
	}
	p, done, err := s.enter(presenceKey{token, r.URL.Query().Get("topic")}, caller)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	defer done()
	switch r.Method {
	case http.MethodPost:
		servePost(w, r, call{Caller: caller, presence: p})
	case http.MethodHead, http.MethodDelete: // a probe, and the end of a session that we never kept
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, fmt.Sprintf("%s is not served; POST each message", r.Method), http.StatusMethodNotAllowed)
	}
}

// servePost serves one message.
func servePost(w http.ResponseWriter, r *http.Request, c call) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	if errors.As(err, new(*http.MaxBytesError)) {
		http.Error(w, errTooLarge.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := c.context(r.Context())
	defer cancel()
	m := readMessage(body)
	if m.oneWay {
		c.protocol.HandleMessage(ctx, m.data)
		w.WriteHeader(http.StatusAccepted)
		return
	}
	r = r.Clone(ctx)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(m.data)), int64(len(m.data))
	r.Header.Del("Last-Event-ID") // no answer is resumed, and the library may refuse a request that asks
	c.http.ServeHTTP(w, r)
}
