package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"pullcept/room/agent"
)

const versionHeader = "Mcp-Protocol-Version"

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
	v, done, err := s.enter(visitKey{token, r.URL.Query().Get("topic")}, caller)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	defer done()
	switch r.Method {
	case http.MethodPost:
		s.post(w, r, call{caller, v})
	case http.MethodHead, http.MethodDelete: // a probe, and the end of a session that we never kept
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, fmt.Sprintf("%s is not served; POST each message", r.Method), http.StatusMethodNotAllowed)
	}
}

// post serves one message.
func (s *Server) post(w http.ResponseWriter, r *http.Request, c call) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	if errors.As(err, new(*http.MaxBytesError)) {
		http.Error(w, errTooLarge.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request, refusal := c.read(body)
	switch {
	case refusal != nil:
		refuse(w, r, refusal)
	case request == nil:
		w.WriteHeader(http.StatusAccepted)
	default:
		ctx, done := c.track(r.Context(), request)
		defer done()
		body, _ = jsonrpc.EncodeMessage(request.Request) // it has just been decoded
		r = r.Clone(ctx)
		r.Body = io.NopCloser(bytes.NewReader(body))
		excuse(r.Header, request)
		s.http.ServeHTTP(replier{w, request}, r)
	}
}

// excuse sets headers on which the library would insist, and we do not.
func excuse(h http.Header, r *request) {
	h.Set("Accept", "*/*") // every answer is JSON
	h.Del("Last-Event-ID") // and none is resumed
	// A handshake settles its own version, and until sessionless the header was optional.
	if named := h.Get(versionHeader); max(named, r.version) < sessionless && (named == "" || r.Method == "initialize") {
		h.Set(versionHeader, r.version)
	}
}

// replier passes the library's answer, which it writes in one piece, through reply.
type replier struct {
	http.ResponseWriter
	to *request
}

func (w replier) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w replier) Write(p []byte) (int, error) {
	message, _ := jsonrpc.DecodeMessage(p)
	answer, ok := message.(*jsonrpc.Response)
	if !ok { // a refusal in plain text, or an event
		return w.ResponseWriter.Write(p)
	}
	data, err := w.to.reply(answer)
	if err == nil {
		_, err = w.ResponseWriter.Write(data)
	}
	return len(p), err
}

func refuse(w http.ResponseWriter, r *http.Request, refusal *response) {
	w.Header().Set("Content-Type", "application/json")
	switch code := refusal.Error.Code; {
	case code == jsonrpc.CodeParseError:
		w.WriteHeader(http.StatusBadRequest)
	case code == jsonrpc.CodeMethodNotFound && r.Header.Get(versionHeader) >= sessionless:
		w.WriteHeader(http.StatusNotFound)
	}
	_ = json.NewEncoder(w).Encode(refusal) // fails only if the caller has gone
}
