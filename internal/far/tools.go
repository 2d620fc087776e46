package far

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"pullcept/mcpserver"
	"pullcept/seats"
)

// linkWait is how long a call from inside a seat waits for the link. Codex gives a tool a minute.
const linkWait = 40 * time.Second

// toolRequest is one HTTP request to the room's MCP server, and toolResult its response.
// Each travels whole, so a post counts as shown only if the result that held it arrived.
type (
	toolRequest struct {
		Method string
		Header http.Header
		Body   []byte
		// Received and Typed repeat those of a report, since this request may arrive before it.
		Received string
		Typed    bool
		Brief    string
	}
	toolResult struct {
		Status  int
		Headers http.Header
		Body    []byte
		Effects toolEffects
	}
)

// A toolResult is an http.ResponseWriter that records the response.

func (r *toolResult) Header() http.Header    { return r.Headers }
func (r *toolResult) WriteHeader(status int) { r.Status = cmp.Or(r.Status, status) }
func (r *toolResult) Flush()                 {}

func (r *toolResult) Write(p []byte) (int, error) {
	r.Body = append(r.Body, p...)
	return len(p), nil
}

func (l *link) Shown(postID string) { l.addEffect(func(e *toolEffects) { e.Shown = postID }) }
func (l *link) ToolsListed()        { l.addEffect(func(e *toolEffects) { e.ToolsListed = true }) }
func (l *link) KeepInstructions(text string) {
	l.addEffect(func(e *toolEffects) { e.Instructions = text })
}

func (l *link) addEffect(change func(*toolEffects)) {
	l.locked(func() { change(&l.effects) })
	l.watchers.Notify()
}

// protocolHeaders keeps only the headers that MCP needs, so that no token crosses the link.
func protocolHeaders(header http.Header) http.Header {
	kept := http.Header{}
	maps.Copy(kept, header)
	maps.DeleteFunc(kept, func(name string, _ []string) bool {
		return name != "Content-Type" && name != "Accept" && !strings.HasPrefix(name, "Mcp-")
	})
	return kept
}

// serveTools hands a request to the room's MCP server, as this link's seat.
func (c *connection) serveTools(ctx context.Context, r toolRequest) (toolResult, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, "http://127.0.0.1/mcp", bytes.NewReader(r.Body))
	if err != nil {
		return toolResult{}, err
	}
	request.Header = protocolHeaders(r.Header)
	request.Header.Set("Authorization", "Bearer "+c.launch.Token)
	c.mirror.Received(r.Received, r.Typed)
	c.mirror.SetBrief(r.Brief)

	result := toolResult{Headers: http.Header{}}
	c.locked(func() { c.toolCalls++ })
	c.machines.Tools.ServeHTTP(&result, request)
	c.locked(func() {
		c.toolCalls--
		result.Effects, c.effects = c.effects, toolEffects{}
	})
	result.Body, err = c.relocateAttachments(ctx, result.Body)
	return result, err
}

// serveTools passes a CLI's MCP request to the room.
func (k *keeper) serveTools(w http.ResponseWriter, r *http.Request) {
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	seat := k.seats.ByToken(token)
	if seat == nil {
		http.Error(w, "the token is not that of a running seat", http.StatusUnauthorized)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mcpserver.MaxRequest))
	if err != nil {
		http.Error(w, fmt.Sprintf("the request is cut short, or over the limit of %d bytes", mcpserver.MaxRequest), http.StatusRequestEntityTooLarge)
		return
	}
	m := readToolMessage(body)
	result, sent, err := k.callRoom(r.Context(), seat, m, toolRequest{Method: r.Method, Header: protocolHeaders(r.Header), Body: m.body})
	if err != nil {
		m.refuse(w, sent)
		return
	}
	k.applyEffects(seat, result.Effects)
	maps.Copy(w.Header(), protocolHeaders(result.Headers))
	w.WriteHeader(cmp.Or(result.Status, http.StatusOK))
	_, _ = w.Write(result.Body) // a CLI that hung up needs no reply
}

// callRoom waits for a link, and sends the request again after a drop if that can do no
// harm. sent reports whether the room may have got it.
func (k *keeper) callRoom(ctx context.Context, seat *seats.Seat, m toolMessage, request toolRequest) (result toolResult, sent bool, err error) {
	waiting, cancel := context.WithTimeout(ctx, linkWait)
	defer cancel()
	for {
		session, err := k.awaitLink(waiting)
		if err != nil {
			return result, sent, err
		}
		request.Brief = seat.Brief()
		if m.isCall() {
			request.Received, request.Typed = k.lastSeen(seat)
		}
		result, err = ask[toolResult](ctx, session, callTools, request)
		sent = true
		if err == nil || !m.repeatable() || ctx.Err() != nil {
			return result, sent, err
		}
		select {
		case <-session.CloseChan():
		case <-time.After(time.Second):
			return result, sent, err // it was not the link that failed
		}
	}
}

// toolMessage is what a keeper needs to know of an MCP message.
type toolMessage struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Name      string `json:"name"`
		Arguments struct {
			PostID string `json:"message_id"`
		} `json:"arguments"`
	} `json:"params"`

	body []byte
}

// readToolMessage gives a post an id if it has none, so that it can be sent twice and posted once.
func readToolMessage(body []byte) toolMessage {
	m := toolMessage{body: body}
	if json.Unmarshal(body, &m) != nil || !m.isPost() || strings.TrimSpace(m.Params.Arguments.PostID) != "" {
		return m
	}
	id := uuid.NewString()
	if edited, err := setField(body, id, "params", "arguments", "message_id"); err == nil {
		m.body, m.Params.Arguments.PostID = edited, id
	}
	return m
}

// setField returns a JSON object with a text set at a path of keys.
func setField(object []byte, text string, path ...string) ([]byte, error) {
	if len(path) == 0 {
		return json.Marshal(text)
	}
	var fields map[string]json.RawMessage
	if len(object) > 0 && json.Unmarshal(object, &fields) != nil {
		return nil, errors.ErrUnsupported
	}
	if fields == nil {
		fields = map[string]json.RawMessage{}
	}
	value, err := setField(fields[path[0]], text, path[1:]...)
	if err != nil {
		return nil, err
	}
	fields[path[0]] = value
	return json.Marshal(fields)
}

func (m toolMessage) isCall() bool { return m.Method == "tools/call" }
func (m toolMessage) isPost() bool { return m.isCall() && m.Params.Name == "say_to_room" }

// repeatable reports whether sending the message twice does no harm.
func (m toolMessage) repeatable() bool {
	isPostWithID := m.isPost() && m.Params.Arguments.PostID != ""
	return !m.isCall() || isPostWithID
}

// refuse tells the model that the room is out of reach, and what became of its call.
func (m toolMessage) refuse(w http.ResponseWriter, sent bool) {
	text := "Nothing was done or posted: the link to the room is down. It comes back by itself, so go on working and call again later."
	switch {
	case !m.isCall():
		http.Error(w, text, http.StatusServiceUnavailable)
		return
	case sent && m.repeatable():
		text = fmt.Sprintf("The link to the room dropped, so this may not have been posted. Later, send the same content with message_id=%q, and it is posted only once.", m.Params.Arguments.PostID)
	case sent:
		text = "The link to the room dropped during this call, so it may or may not have taken effect. Check before you repeat it."
	}
	quoted, _ := json.Marshal(text) // a string always can be
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"isError":true,"content":[{"type":"text","text":%s}]}}`, cmp.Or(string(m.ID), "null"), quoted)
}
