package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"pullcept/seats"
)

// contextSize is what Gemini CLI takes for the window of its models.
const contextSize = 1 << 20

// chat is what a conversation's file has said so far.
type chat struct {
	seats.Tail
	last message
}

// message holds the fields that we read of a line.
type message struct {
	Type      string
	Timestamp time.Time
	Model     string
	Tokens    struct{ Total int }
	Content   []struct{ Text string }
}

func readMessage(line []byte) (m message) {
	_ = json.Unmarshal(line, &m) // the model's content is a string; all that fits is still read
	return m
}

// isPrompt tells a prompt from what Gemini itself writes in the user's name.
func isPrompt(line []byte) bool {
	m := readMessage(line)
	return m.Type == "user" && slices.ContainsFunc(m.Content, func(part struct{ Text string }) bool {
		return part.Text != "" && !strings.HasPrefix(part.Text, "<session_context>") && !strings.HasPrefix(part.Text, "<hook_context>")
	})
}

// chats returns the files of a conversation, whose names end in the start of its id.
func (a *adapter) chats(id string) (paths []string) {
	if uuid.Validate(id) != nil {
		return nil
	}
	root := filepath.Join(a.Keep, folder, "tmp")
	if _, err := os.Stat(root); err != nil { // not linked yet
		root = filepath.Join(a.userHome(), folder, "tmp")
	}
	found, _ := fs.Glob(os.DirFS(root), "*/chats/session-*-"+id[:8]+".jsonl") // the pattern is sound
	for _, name := range found {
		paths = append(paths, filepath.Join(root, name))
	}
	return paths
}

// resumable returns the file of the last conversation, if Gemini would take it up
// again: it does not one with no prompt, nor one of another folder.
func (a *adapter) resumable() string {
	here, _ := os.Stat(a.Dir)
	for _, path := range a.chats(a.Session.ID) {
		project, _ := os.ReadFile(filepath.Join(path, "..", "..", ".project_root"))
		there, _ := os.Stat(strings.TrimSpace(string(project)))
		if talked, _ := seats.FindLine(context.Background(), path, `"user"`, isPrompt); talked && os.SameFile(here, there) {
			return path
		}
	}
	return ""
}

func (a *adapter) Landed(ctx context.Context, session seats.Session, mark string) (bool, error) {
	paths := a.chats(session.ID)
	if len(paths) == 0 {
		return false, fs.ErrNotExist
	}
	for _, path := range paths {
		if found, err := seats.FindLine(ctx, path, mark, nil); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// readChat gives the seat the figures of the model's last response.
func (a *adapter) readChat(path string) {
	a.reading.Lock()
	defer a.reading.Unlock()
	if path != a.chat.Path {
		a.chat = chat{Tail: seats.Tail{Path: path}}
	}
	err := a.chat.Read(func(line []byte) {
		if m := readMessage(line); m.Type == "gemini" && m.Tokens.Total > 0 {
			a.chat.last = m
		}
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.Log.Warn("the chat could not be read", "error", err)
	}
	if m := a.chat.last; m.Type != "" {
		a.Link.Usage(func(u *seats.Usage) {
			u.Model, u.Tokens, u.Context = m.Model, m.Tokens.Total, new(100*float64(m.Tokens.Total)/contextSize)
			u.ContextAt, u.RespondedAt = m.Timestamp, m.Timestamp
		})
	}
}
