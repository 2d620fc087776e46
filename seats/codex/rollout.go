package codex

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// findRollout returns the file in which Codex keeps a conversation, or nothing.
func findRollout(env []string, session seats.Session) string {
	if uuid.Validate(session.ID) != nil {
		return ""
	}
	// Only one in this home can be resumed, wherever it was when we saw it last.
	found := adapt.Glob(home(env), "sessions/*/*/*/rollout-*"+session.ID+"*.jsonl")
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1]
}

// rolloutID returns the id of a conversation, in which its file's name ends.
func rolloutID(path string) string {
	const idLength = 36
	name := strings.TrimSuffix(filepath.Base(path), ".jsonl")
	return name[max(0, len(name)-idLength):]
}

func (s *seat) LastWords(_ context.Context, session seats.Session) (string, error) {
	past := rollout{Tail: seats.Tail{Path: findRollout(s.Env, session)}}
	if past.Path == "" {
		return "", nil
	}
	err := past.read()
	return past.lastWords, err
}

// Landed reads the rollout, which has a prompt from the moment of its receipt.
func (s *seat) Landed(ctx context.Context, session seats.Session, mark string) (bool, error) {
	path := findRollout(s.Env, session)
	if path == "" {
		return false, fs.ErrNotExist
	}
	return seats.FindLine(ctx, path, mark, func(line []byte) bool {
		var r record
		_ = json.Unmarshal(line, &r) // see rollout.take
		return r.Type == "response_item"
	})
}

// rollout is what a conversation's file has said so far.
type rollout struct {
	seats.Tail
	// briefed is set if the last brief among the instructions is this one.
	brief   string
	briefed bool

	model, effort       string
	tokens, contextSize int
	limits              rateLimits
	// These are the times of the last figures, the last response and the last turn's end.
	countedAt, respondedAt, turnEnded time.Time
	// turnError is why the last turn failed, if it did and no other has begun.
	turnError *turnError
	// lastWords is the final message of the last turn that ended.
	lastWords string
}

// record holds the fields that we read, of all the rollout's lines.
type record struct {
	Timestamp time.Time
	Type      string
	Payload   struct {
		Type, Role    string
		Content       []text
		Model, Effort string
		Error         *turnError
		LastMessage   string `json:"last_agent_message"`
		Info          *struct {
			Last struct {
				Tokens int `json:"total_tokens"`
			} `json:"last_token_usage"`
			Size int `json:"model_context_window"`
		}
		Limits struct {
			ID                 string `json:"limit_id"`
			Primary, Secondary *savedWindow
		} `json:"rate_limits"`
	}
}

// savedWindow is a window in the rollout's spelling.
type savedWindow struct {
	UsedPercent        float64 `json:"used_percent"`
	WindowDurationMins int     `json:"window_minutes"`
	ResetsAt           int64   `json:"resets_at"`
}

// read takes in the whole lines that have been added since the last time.
func (r *rollout) read() error { return r.Read(r.take) }

func (r *rollout) take(line []byte) {
	// Tools' output is most of a rollout, and says nothing that we need.
	if head := line[:min(len(line), 160)]; bytes.Contains(head, []byte(`_call_output"`)) || bytes.Contains(head, []byte(`"item_completed"`)) {
		return
	}
	// Other kinds of line use our field names for other types. Those fields are skipped.
	var rec record
	_ = json.Unmarshal(line, &rec)
	switch p := rec.Payload; {
	case rec.Type == "turn_context":
		r.model, r.effort = p.Model, p.Effort
	case rec.Type == "compacted":
		r.briefed = false
	case rec.Type == "token_usage_record", p.Role == "assistant":
		r.respondedAt = rec.Timestamp
	case p.Role == "developer" && len(p.Content) == 1 && strings.HasSuffix(p.Content[0].Text, roomSentence):
		r.briefed = p.Content[0].Text == r.brief
	case p.Type == "task_started":
		r.turnError = nil
	case p.Type == "task_complete", p.Type == "turn_aborted":
		r.turnEnded, r.turnError, r.lastWords = rec.Timestamp, p.Error, p.LastMessage
	case p.Type == "token_count":
		r.countedAt = rec.Timestamp
		r.limits.update(rateLimits{p.Limits.ID, (*window)(p.Limits.Primary), (*window)(p.Limits.Secondary)})
		if p.Info != nil {
			r.tokens, r.contextSize = p.Info.Last.Tokens, p.Info.Size
		}
	}
}

// report updates those of a seat's figures that the rollout has newer.
func (r *rollout) report(u *seats.Usage) {
	if r.model != "" {
		u.Model, u.Effort = r.model, r.effort
	}
	if r.respondedAt.After(u.RespondedAt) {
		u.RespondedAt = r.respondedAt
	}
	if r.tokens > 0 && r.countedAt.After(u.ContextAt) {
		reportContext(u, r.tokens, r.contextSize, r.countedAt)
	}
	if r.countedAt.After(u.WindowsAt) {
		r.limits.report(u, r.countedAt)
	}
}
