package socket

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"pullcept/room"
	"pullcept/room/agent"
)

// request is any frame from a client. Each type reads the fields that it knows.
type request struct {
	Type      string `json:"type"`
	RequestID string `json:"request_id"`

	// hello
	Protocol  int      `json:"protocol"`
	Room      string   `json:"room"`
	Hue       *float64 `json:"hue"`
	Subscribe bool     `json:"subscribe"`
	After     *string  `json:"after"`

	// post
	MessageID string   `json:"message_id"`
	Content   string   `json:"content"`
	To        []string `json:"to"`
	TS        string   `json:"ts"`
	LastSeen  string   `json:"last_seen"`
	Warn      bool     `json:"warn"` // asks for warnings, which older clients do not expect

	// history
	Limit  *int   `json:"limit"`
	Before string `json:"before"`

	// session_status, session_control, room_status
	OperationID string        `json:"operation_id"`
	Operation   agent.Request `json:"operation"`
	AccountID   string        `json:"account_id"`
}

// parse reads a frame. With an error it still returns the fields that it could read,
// so that the answer can carry the id that the client waits for.
func parse(data []byte) (r request, err error) {
	err = json.Unmarshal(data, &r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return r, fmt.Errorf("the field %s has the wrong type: it cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return r, fmt.Errorf("a frame must be one JSON object: %w", err)
	}
	return r, nil
}

// reply begins every answer that is matched by request_id, and is all of a failed one.
type reply struct {
	Type      string `json:"type"`
	RequestID string `json:"request_id,omitempty"`
	Error     string `json:"error,omitempty"`
}

type postResult struct {
	Type        string     `json:"type"`
	MessageID   string     `json:"message_id"`
	Delivered   bool       `json:"delivered"`
	Missed      []wirePost `json:"missed"`
	MissedCount int        `json:"missed_count,omitempty"`
	Warnings    []string   `json:"warnings,omitempty"`
	Error       string     `json:"error,omitempty"`
}

// wirePost is a post as a refusal or a push carries it, with hue and to always present.
type wirePost struct {
	room.Post
	Hue *float64 `json:"hue"`
	To  []string `json:"to"`
}

type historyResult struct {
	reply
	Posts   []room.Post `json:"posts"`
	HasMore bool        `json:"has_more"`
}

type usageResult struct {
	reply
	FiveHour          *window  `json:"five_hour,omitempty"`
	SevenDay          *window  `json:"seven_day,omitempty"`
	ReceivedAt        int64    `json:"received_at,omitempty"`
	Context           *float64 `json:"context,omitempty"`
	ContextReceivedAt int64    `json:"context_received_at,omitempty"`
}

type window struct {
	UsedPercentage float64 `json:"used_percentage"`
	ResetsAt       int64   `json:"resets_at,omitempty"`
}

func windowOf(w *agent.Window) *window {
	if w == nil {
		return nil
	}
	return &window{w.UsedPercentage, unix(w.ResetsAt)}
}

func unix(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

type sessionResult struct {
	reply
	Result any `json:"result"`
}

type roomStatus struct {
	Participants []agent.Presence `json:"participants"`
}

type identity struct {
	Type     string  `json:"type"`
	Nickname *string `json:"nickname"`
	Name     string  `json:"name"`
}

// subscribed tells a client that pushes begin, and after which post.
type subscribed struct {
	Type  string `json:"type"`
	Room  string `json:"room"`
	After string `json:"after"`
}

// pushedPost is a line of the log, as a frame.
type pushedPost struct {
	Type string `json:"type"`
	wirePost
}

func onWire(p room.Post) wirePost { return wirePost{p, p.Hue, append([]string{}, p.To...)} }
