package copilot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

const eventsFile = "events.jsonl"

// event has the fields that we read of a line of the event file.
type event struct {
	Type, ID  string
	Timestamp time.Time
	AgentID   string // set on a subagent's events
	Data      struct {
		Content, ToolCallID, ToolName, RequestID string
		ToolRequests                             []struct{}
		FileEdits                                []struct{ Path string }
		PermissionRequest                        json.RawMessage
		Success                                  bool
		ErrorType, Message                       string
		StatusCode                               int
		Usage                                    struct {
			Model, ReasoningEffort, InteractionType    string
			InputTokens, OutputTokens, MaxPromptTokens int64
		}
	}
}

// parse reads what it can: a field of an unexpected type is left out.
func parse(line []byte) (e event) {
	_ = json.Unmarshal(line, &e)
	return e
}

// transcript is what a conversation's event file has said since the launch.
type transcript struct {
	seats.Tail
	sessionID string
	// prompted is set once the file has a prompt, and turnEnded while it shows the last turn as over.
	prompted, turnEnded bool
	// tools are the calls under way, and requests those that wait for permission. Both are oldest first.
	tools     []event
	requests  []*request
	subagents int
	lastWords string
}

func (t *transcript) activity() seats.Activity {
	activity := seats.Activity{Subagents: t.subagents}
	if n := len(t.tools); n > 0 {
		activity.Tool = t.tools[n-1].Data.ToolName
	}
	return activity
}

func (t *transcript) add(e event) {
	switch e.Type {
	case "permission.requested":
		t.requests = append(t.requests, newRequest(e.Data.RequestID, e.Data.PermissionRequest))
	case "permission.completed":
		t.requests = slices.DeleteFunc(t.requests, func(r *request) bool { return r.id == e.Data.RequestID })
	case "subagent.started":
		t.subagents++
	case "subagent.completed", "subagent.failed":
		t.subagents = max(0, t.subagents-1)
	}
	if e.AgentID != "" {
		return
	}
	switch e.Type {
	case "user.message":
		t.prompted, t.turnEnded, t.lastWords, t.tools = true, false, "", nil
	case "assistant.message":
		t.turnEnded, t.lastWords = len(e.Data.ToolRequests) == 0, e.Data.Content
	case "tool.execution_start":
		t.tools = append(t.tools, e)
	case "tool.execution_complete":
		t.tools = slices.DeleteFunc(t.tools, func(start event) bool { return start.Data.ToolCallID == e.Data.ToolCallID })
	case "abort", "session.error":
		t.turnEnded, t.tools = true, nil
	}
}

// follow makes a conversation the seat's.
func (a *adapter) follow(session seats.Session) {
	a.change(func() {
		if a.transcript.sessionID != session.ID {
			a.transcript = transcript{Tail: seats.Tail{Path: session.Transcript}, sessionID: session.ID}
			a.approvals.always = nil
		}
	})
	a.Link.Session(session)
}

// readTranscript takes in what has been added to the event file, and tells the seat.
func (a *adapter) readTranscript() {
	a.mu.Lock()
	tail := a.transcript.Tail
	a.mu.Unlock()
	// The file is read with no lock held, since people's keys wait for mu.
	var events []event
	err := tail.Read(func(line []byte) {
		if e := parse(line); !e.Timestamp.Before(a.launched) {
			events = append(events, e)
		}
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.Log.Warn("Copilot's event file could not be read", "error", err)
	}
	if a.take(tail, events) {
		for _, e := range events {
			a.report(e)
		}
	}
}

// take applies the events that tail has read, unless the seat has left that conversation meanwhile.
func (a *adapter) take(tail seats.Tail, events []event) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.transcript.Path != tail.Path {
		return false
	}
	a.transcript.Tail = tail
	for _, e := range events {
		a.transcript.add(e)
		switch {
		case e.AgentID != "":
		case e.Type == "user.message" && !a.turn.open():
			a.turn.start()
		case e.Type == "abort", e.Type == "session.error":
			a.turn.stopped = true
		}
	}
	return true
}

func (a *adapter) report(e event) {
	for _, edit := range e.Data.FileEdits {
		if e.Data.Success {
			seats.ReportEdits(a.Link, edit.Path)
		}
	}
	if e.AgentID != "" {
		return
	}
	switch used := e.Data.Usage; e.Type {
	case "user.message":
		a.Link.Receipt(e.Data.Content)
	case "assistant.message":
		a.Link.Answered()
	case "session.compaction_complete":
		seats.ReportCompaction(a.Link)
	case "session.error":
		kind := adapt.FailureKind(e.Data.StatusCode, e.Data.Message)
		if e.Data.ErrorType == "authentication" {
			kind = seats.FailedSignIn
		}
		seats.ReportFailure(a.Link, seats.Failure{Kind: kind, Detail: e.Data.Message})
	case "session.usage_record":
		if used.InteractionType != "conversation-agent" { // such as a call that names the conversation
			return
		}
		a.Link.Usage(func(u *seats.Usage) {
			u.Model, u.Effort, u.Tokens = used.Model, used.ReasoningEffort, int(used.InputTokens+used.OutputTokens)
			u.Context, u.ContextAt = nil, e.Timestamp
			if used.MaxPromptTokens > 0 {
				u.Context = new(100 * float64(u.Tokens) / float64(used.MaxPromptTokens))
			}
		})
	}
}

func (a *adapter) Landed(ctx context.Context, session seats.Session, mark string) (bool, error) {
	// A hook's line also quotes the prompt, before the conversation has it.
	inConversation := func(line []byte) bool { return !bytes.HasPrefix(line, []byte(`{"type":"hook.`)) }
	found, err := seats.FindLine(ctx, a.session(session.ID).Transcript, mark, inConversation)
	a.mu.Lock()
	hooksSilent := a.transcript.sessionID != "" && !a.hookFired
	a.mu.Unlock()
	if found || !hooksSilent {
		return found, err
	}
	// Without hooks, nothing says that /clear or /resume has changed the conversation.
	path, searchErr := adapt.FindTranscript(ctx, a.sessionsRoot(), "*/"+eventsFile, a.launched, mark)
	if path == "" {
		return false, errors.Join(err, searchErr)
	}
	a.follow(a.session(filepath.Base(filepath.Dir(path))))
	return true, nil
}

func (a *adapter) LastWords(context.Context, seats.Session) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.transcript.lastWords, nil
}

func (a *adapter) Transcripts(session seats.Session) []string { return []string{session.Transcript} }

func (*adapter) Response(line []byte) seats.Response {
	if !bytes.Contains(line, []byte(`"session.usage_record"`)) {
		return seats.Response{}
	}
	e := parse(line)
	return seats.Response{ID: e.ID, At: e.Timestamp, Input: e.Data.Usage.InputTokens, Output: e.Data.Usage.OutputTokens}
}
