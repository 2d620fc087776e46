package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"pullcept/hooks"
	"pullcept/seats"
)

// contextSize is what Gemini CLI takes for the window of its models.
const contextSize = 1 << 20

// chat is what a conversation's file has said so far.
type chat struct {
	seats.Tail
	history
	last message
}

// message holds the fields that we read of a line.
type message struct {
	ID, Type  string
	Timestamp time.Time
	Model     string
	Tokens    struct{ Total int }
	Content   []part
	// These take messages out: one with all after it, or those named.
	RewindTo string                       `json:"$rewindTo"`
	Patch    struct{ RemoveIDs []string } `json:"$patch"`
}

type part struct{ Text string }

// read takes in the lines that have been added since the last time.
func (c *chat) read() error {
	return c.Read(func(line []byte) {
		var m message
		_ = json.Unmarshal(line, &m) // the model's content is a string; all that fits is still read
		if c.take(m); m.Type == "gemini" && m.Tokens.Total > 0 {
			c.last = m
		}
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
		if past := (chat{Tail: seats.Tail{Path: path}}); os.SameFile(here, there) && past.read() == nil && past.talked() {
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
	if err := a.chat.read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.Log.Warn("the chat could not be read", "error", err)
	}
	if m := a.chat.last; m.Type != "" {
		a.Link.Usage(func(u *seats.Usage) {
			u.Model, u.Tokens, u.Context = m.Model, m.Tokens.Total, new(100*float64(m.Tokens.Total)/contextSize)
			u.ContextAt, u.RespondedAt = m.Timestamp, m.Timestamp
		})
	}
}

// remind answers the hook of a new prompt with the posts that Gemini has dropped,
// and with the denial that it dropped too: else the model would only ask again.
func (a *adapter) remind(event hooks.Event) hooks.Reply {
	var denial string
	a.change(func() {
		if r := a.approvals.denied; r != nil {
			denial = fmt.Sprintf("In the last turn a person denied your call of %s: %.200q. Do not repeat it unless asked anew.\n", r.Tool, r.Detail)
		}
		a.approvals.denied = nil
	})
	a.readChat(event.Transcript)
	a.reading.Lock()
	defer a.reading.Unlock()
	if lost := denial + a.chat.forgotten(event.Prompt); lost != "" {
		return hooks.Reply{Output: &hooks.Output{Event: event.Name, Context: lost}}
	}
	return hooks.Reply{}
}
