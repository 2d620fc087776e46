package gemini

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"time"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// Transcripts finds the subagents' chats in a folder that is named for the conversation.
func (a *adapter) Transcripts(session seats.Session) []string {
	paths := a.chatFiles(session.ID)
	if len(paths) == 0 {
		return nil
	}
	return append(paths, adapt.Glob(filepath.Dir(paths[0]), session.ID+"/*")...)
}

func (*adapter) Response(line []byte) seats.Response {
	var m struct {
		ID        string
		Timestamp time.Time
		Tokens    struct{ Input, Tool, Output, Thoughts int64 }
	}
	if !bytes.Contains(line, []byte(`"tokens"`)) || json.Unmarshal(line, &m) != nil {
		return seats.Response{}
	}
	return seats.Response{ID: m.ID, At: m.Timestamp, Input: m.Tokens.Input + m.Tokens.Tool, Output: m.Tokens.Output + m.Tokens.Thoughts}
}
