package hooks

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Path is where the host serves Handler. A report that does not name its event
// in its body names it in the query, as in Path?event=StatusLine.
const Path = "/hook"

// envHeader carries Event.Env, written as a URL's query is.
const envHeader = "Pullcept-Env"

// maxBody bounds a report. The largest real ones quote a whole file or image
// that a tool read.
const maxBody = 32 << 20

// Handler serves reports. receiver returns whose a bearer token is, or nil.
func Handler(receiver func(token string) Receiver) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		to := receiver(token)
		if to == nil {
			http.Error(w, "the token is not that of a running seat", http.StatusUnauthorized)
			return
		}
		if r.Method != http.MethodPost {
			http.Error(w, "a report is a POST", http.StatusMethodNotAllowed)
			return
		}
		event, err := read(w, r)
		if _, large := errors.AsType[*http.MaxBytesError](err); large {
			http.Error(w, "a report may be 32 MiB at most", http.StatusRequestEntityTooLarge)
			return
		}
		if err != nil {
			http.Error(w, "the report is not readable: "+err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(to.Hook(r.Context(), event)) // a CLI that hung up needs no reply
	})
}

func read(w http.ResponseWriter, r *http.Request) (Event, error) {
	if r.ContentLength > maxBody {
		return Event{}, &http.MaxBytesError{Limit: maxBody}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return Event{}, err
	}
	event := Event{Name: r.URL.Query().Get("event"), Raw: body, Env: map[string]string{}}
	env, _ := url.ParseQuery(r.Header.Get(envHeader)) // what is malformed is left out
	for name := range env {
		event.Env[name] = env.Get(name)
	}
	err = json.Unmarshal(body, &event)
	return event, err
}
