package model

import (
	"fmt"
	"net/http"
)

// Outage is a way in which the provider fails: an HTTP status, or CutStream.
type Outage int

// The outages that users meet.
const (
	BadKey      Outage = http.StatusUnauthorized
	ServerError Outage = http.StatusInternalServerError
	Overloaded  Outage = 529
	// CutStream starts an answer and then drops the connection.
	CutStream Outage = -1
)

// OutageMessage is what the provider's errors say.
const OutageMessage = "The scripted provider is failing."

// Fail answers every request with an outage until Recover, since a CLI tries several
// times before it gives a turn up. Those requests are recorded as Refused, and use
// up no scripted reply.
func (s *Server) Fail(outage Outage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage = outage
}

// Recover ends an outage.
func (s *Server) Recover() { s.Fail(0) }

func (s *Server) currentOutage() Outage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outage
}

// cutStream sends what has been written so far, and drops the connection.
func cutStream(w http.ResponseWriter) {
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

func (anthropic) fail(w http.ResponseWriter, outage Outage) {
	if outage == CutStream {
		sendEvent(w, "message_start", object{"message": object{
			"id": newID("msg_"), "type": "message", "role": "assistant", "model": "scripted", "content": []object{},
			"usage": object{"input_tokens": 1, "output_tokens": 0},
		}})
		cutStream(w)
	}
	kind := map[Outage]string{BadKey: "authentication_error", ServerError: "api_error", Overloaded: "overloaded_error"}[outage]
	w.Header().Set("X-Should-Retry", "false")
	sendJSON(w, int(outage), object{"type": "error", "error": object{"type": kind, "message": OutageMessage}})
}

func (openAI) fail(w http.ResponseWriter, outage Outage) {
	if outage == CutStream {
		sendEvent(w, "response.created", object{"response": object{"id": newID("resp_")}})
		cutStream(w)
	}
	code := map[Outage]string{BadKey: "invalid_api_key", ServerError: "server_error", Overloaded: "server_is_overloaded"}[outage]
	sendJSON(w, int(outage), object{"error": object{"type": code, "code": code, "message": OutageMessage}})
}

func (gemini) fail(w http.ResponseWriter, outage Outage) {
	if outage == CutStream {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprint(w, `data: {"candidates":[`)
		cutStream(w)
	}
	status := map[Outage]string{BadKey: "UNAUTHENTICATED", ServerError: "INTERNAL", Overloaded: "UNAVAILABLE"}[outage]
	sendJSON(w, int(outage), object{"error": object{"code": outage, "status": status, "message": OutageMessage}})
}
