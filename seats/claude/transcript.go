package claude

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"pullcept/seats"
)

// transcript returns the file of a conversation, or nothing if it has none. The
// path that a hook names is not always the real one, and how Claude Code
// names a project's folder is up to it, so every folder is tried.
func (a *adapter) transcript(session seats.Session) string {
	if uuid.Validate(session.ID) != nil {
		return ""
	}
	projects := a.userFile("projects")
	paths := []string{session.Transcript}
	folders, _ := os.ReadDir(projects) // there is none before the first conversation
	for _, folder := range folders {
		paths = append(paths, filepath.Join(projects, folder.Name(), session.ID+".jsonl"))
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// isInConversation accepts the lines that are part of the conversation, and not those
// that only note what was queued or last typed.
func isInConversation(line []byte) bool {
	var entry struct {
		Type       string
		Attachment struct{ Type string }
	}
	if json.Unmarshal(line, &entry) != nil {
		return false
	}
	return entry.Type == "user" || entry.Attachment.Type == "hook_additional_context" || entry.Attachment.Type == "queued_command"
}

// resumable reports whether --resume would find a conversation in a file. One
// that holds only a title or a setting is none.
func resumable(path string) bool {
	found, _ := seats.FindLine(context.Background(), path, `"user"`, isInConversation)
	return found
}

func (a *adapter) Landed(ctx context.Context, session seats.Session, mark string) (bool, error) {
	if a.setup.noTranscript {
		return false, errors.ErrUnsupported
	}
	path := a.transcript(session)
	if path == "" {
		return false, fs.ErrNotExist
	}
	found, err := seats.FindLine(ctx, path, mark, isInConversation)
	a.locked(func() {
		if found && !a.readyAt.IsZero() && !a.hooks.http {
			a.hooks.missedPrompt = true
		}
	})
	return found, err
}

// LastWords returns the message in the Stop hook or, if none has come, the transcript's last.
func (a *adapter) LastWords(ctx context.Context, session seats.Session) (words string, err error) {
	a.locked(func() { words = a.lastWords })
	path := a.transcript(session)
	if words != "" || path == "" {
		return words, nil
	}
	_, err = seats.FindLine(ctx, path, `"assistant"`, func(line []byte) bool {
		var entry struct {
			Type        string
			IsSidechain bool // a subagent's
			Message     struct{ Content []struct{ Text string } }
		}
		if json.Unmarshal(line, &entry) != nil || entry.Type != "assistant" || entry.IsSidechain {
			return false
		}
		for _, block := range entry.Message.Content {
			if strings.TrimSpace(block.Text) != "" {
				words = block.Text
			}
		}
		return false // on to the end
	})
	return words, err
}

// lastRefusal looks for a turn that a limit has refused since a time, and returns
// the reset that it names, if any.
func lastRefusal(ctx context.Context, path string, since time.Time) (resets time.Time, found bool) {
	found, _ = seats.FindLine(ctx, path, `"rate_limit"`, func(line []byte) bool {
		var entry struct {
			Error       string
			Timestamp   time.Time
			QuotaLimits struct{ ResetsAt int64 }
		}
		if json.Unmarshal(line, &entry) != nil || entry.Error != "rate_limit" || entry.Timestamp.Before(since) {
			return false
		}
		if entry.QuotaLimits.ResetsAt > 0 {
			resets = time.Unix(entry.QuotaLimits.ResetsAt, 0)
		}
		return true
	})
	return resets, found
}

// The transcript is written in batches, a tenth of a second apart.
const (
	flushWait = 3 * time.Second
	flushStep = 50 * time.Millisecond
)

// awaitFlush gives the transcript time to show something that has just happened.
func awaitFlush(ctx context.Context, written func() bool) bool {
	for deadline := time.Now().Add(flushWait); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(flushStep) {
		if written() {
			return true
		}
	}
	return false
}
