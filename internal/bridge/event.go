package bridge

import (
	"cmp"
	"encoding/json"
	"strings"

	"pullcept/room"
)

const (
	channelMethod = "notifications/claude/channel"

	maxSummary = 16 << 10 // bytes of one event's text; the rest is cut
	maxEventID = 200      // bytes
)

// An event is one channel notification.
type event struct {
	id      string
	summary string // "[type] owner/repo", then lines such as "action: opened"
}

func (e event) usable() bool { return e.id != "" && len(e.id) <= maxEventID && e.summary != "" }

// readEvent reports whether a line from a server is a channel notification.
func readEvent(line []byte) (event, bool) {
	var frame struct {
		Method string `json:"method"`
		Params struct {
			Content string `json:"content"`
			Meta    struct {
				MessageID json.RawMessage `json:"message_id"`
				EventID   json.RawMessage `json:"event_id"`
			} `json:"meta"`
		} `json:"params"`
	}
	_ = json.Unmarshal(line, &frame) // a member of another type stays empty
	meta := frame.Params.Meta
	e := event{id: cmp.Or(idText(meta.MessageID), idText(meta.EventID)), summary: strings.TrimSpace(room.Plain(frame.Params.Content))}
	if len(e.summary) > maxSummary {
		e.summary = strings.ToValidUTF8(e.summary[:maxSummary], "") + "…"
	}
	return e, frame.Method == channelMethod
}

// idText takes a string, or a number with all of its digits.
func idText(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return room.OneLine(text)
	}
	var number json.Number
	_ = json.Unmarshal(raw, &number) // anything else is no id
	return number.String()
}
