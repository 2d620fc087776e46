package gemini

import (
	"cmp"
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
	"pullcept/seats/internal/adapt"
)

// contextSize is what Gemini CLI takes for the window of its models.
const contextSize = 1 << 20

// afterSummary is what Gemini CLI has the model say after a summary of the conversation.
const afterSummary = "Got it. Thanks for the additional context!"

// chat is what a conversation's file has said so far.
type chat struct {
	seats.Tail
	history
	sessionID string
	// response is the model's last response with figures, and lastWords the text of
	// its last one that called no tool.
	response  message
	lastWords string
	// answered is set if the model has responded to all that it was sent. If not,
	// failure is the error that Gemini showed instead.
	answered bool
	failure  string
	// compacted is when Gemini last put a summary in place of the older messages. Its
	// hook PreCompress does not tell, since that fires before every request.
	compacted time.Time
}

// message holds the fields that we read of a line.
type message struct {
	SessionID string // on the first line
	ID, Type  string
	Timestamp time.Time
	Model     string
	Tokens    struct{ Total int }
	Content   content
	ToolCalls []struct{}
	// These take messages out: one with all after it, or those named.
	RewindTo string                       `json:"$rewindTo"`
	Patch    struct{ RemoveIDs []string } `json:"$patch"`
}

// content is a list of parts. In a message by the model or by Gemini itself, it is a plain string.
type content []part

type part struct{ Text string }

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{text}}
	} else {
		_ = json.Unmarshal(data, (*[]part)(c)) // an error would lose the line's other fields
	}
	return nil
}

func (c content) text() string {
	var b strings.Builder
	for _, p := range c {
		b.WriteString(p.Text)
	}
	return b.String()
}

// read takes in the lines that have been added since the last time.
func (c *chat) read() error {
	return c.Read(func(line []byte) {
		var m message
		_ = json.Unmarshal(line, &m) // a field of another type is skipped, and the rest is read
		c.history.add(m)
		c.sessionID = cmp.Or(c.sessionID, m.SessionID)
		if m.isPrompt() {
			c.lastWords = ""
		}
		if m.Type == "gemini" && m.Content.text() == afterSummary {
			c.compacted = m.Timestamp
		}
		switch {
		case m.Type == "user", m.RewindTo != "":
			c.answered, c.failure = false, ""
		case m.Type == "error" && !c.answered:
			c.failure = m.Content.text()
		case m.Type == "gemini":
			c.answered, c.failure = true, ""
			if m.Tokens.Total > 0 {
				c.response = m
			}
			if len(m.ToolCalls) == 0 {
				c.lastWords = m.Content.text()
			}
		}
	})
}

// chatsRoot returns the folder that has a folder of chats for each project.
func (a *adapter) chatsRoot() string {
	root := filepath.Join(a.Keep, folder, "tmp")
	if _, err := os.Stat(root); err != nil { // not linked yet
		return filepath.Join(a.userHome(), folder, "tmp")
	}
	return root
}

// chatFiles returns the files of a conversation, whose names end in the start of its id.
func (a *adapter) chatFiles(id string) []string {
	if uuid.Validate(id) != nil {
		return nil
	}
	return adapt.Glob(a.chatsRoot(), "*/chats/session-*-"+id[:8]+".jsonl")
}

// resumableChat returns the file of the last conversation, if Gemini would resume
// it. It resumes none that has no prompt, or that was held in another folder.
func (a *adapter) resumableChat() string {
	here, _ := os.Stat(a.Dir)
	for _, path := range a.chatFiles(a.Session.ID) {
		project, _ := os.ReadFile(filepath.Join(path, "..", "..", ".project_root"))
		there, _ := os.Stat(strings.TrimSpace(string(project)))
		past := chat{Tail: seats.Tail{Path: path}}
		if os.SameFile(here, there) && past.read() == nil && past.hasPrompt() {
			return path
		}
	}
	return ""
}

func (a *adapter) Landed(ctx context.Context, session seats.Session, mark string) (bool, error) {
	paths := a.chatFiles(session.ID)
	for _, path := range paths {
		if found, err := seats.FindLine(ctx, path, mark, nil); found || err != nil {
			return found, err
		}
	}
	if !a.launched.IsZero() {
		// Without hooks, nothing says that /clear or /resume has changed the conversation.
		path, err := adapt.FindTranscript(ctx, a.chatsRoot(), "*/chats/session-*.jsonl", a.launched, mark)
		if path != "" {
			a.adoptChat(path)
		}
		if path != "" || err != nil {
			return path != "", err
		}
	}
	if len(paths) == 0 {
		return false, fs.ErrNotExist
	}
	return false, nil
}

// adoptChat makes the conversation in a file the seat's.
func (a *adapter) adoptChat(path string) {
	a.readChat(path)
	a.chatMu.Lock()
	defer a.chatMu.Unlock()
	a.Link.Session(seats.Session{ID: a.chat.sessionID, Transcript: path})
}

func (a *adapter) LastWords(_ context.Context, session seats.Session) (string, error) {
	paths := a.chatFiles(session.ID)
	if len(paths) == 0 {
		return "", nil
	}
	past := chat{Tail: seats.Tail{Path: paths[len(paths)-1]}}
	err := past.read()
	return past.lastWords, err
}

// readChat tells the seat what has been added to a chat, and reports whether that
// has a new prompt. An empty path stands for the current chat.
func (a *adapter) readChat(path string) (newPrompt bool) {
	a.chatMu.Lock()
	defer a.chatMu.Unlock()
	path = cmp.Or(path, a.chat.Path)
	if path == "" {
		path = cmp.Or(a.chatFiles(a.sessionID)...)
	}
	if path != a.chat.Path {
		a.chat = chat{Tail: seats.Tail{Path: path}}
	}
	promptBefore, responseBefore, compactedBefore := a.chat.promptID, a.chat.response, a.chat.compacted
	if err := a.chat.read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.Log.Warn("the chat could not be read", "error", err)
	}
	newPrompt = a.chat.promptID != promptBefore
	if newPrompt {
		a.Link.Receipt(a.chat.posts)
	}
	if a.chat.compacted.After(compactedBefore) && a.chat.compacted.After(a.launched) {
		seats.ReportCompaction(a.Link)
	}
	m := a.chat.response
	if m.ID == responseBefore.ID {
		return newPrompt
	}
	if m.Timestamp.After(a.launched) && a.chat.failure == "" {
		a.Link.Answered()
	}
	a.Link.Usage(func(u *seats.Usage) {
		u.Model, u.Tokens, u.Context = m.Model, m.Tokens.Total, new(100*float64(m.Tokens.Total)/contextSize)
		u.ContextAt, u.RespondedAt = m.Timestamp, m.Timestamp
	})
	return newPrompt
}

// reportTurnEnd tells the seat that a turn is over, and if the chat says so, that it
// failed. No hook reports a failure.
func (a *adapter) reportTurnEnd(path string) {
	a.readChat(path)
	a.chatMu.Lock()
	detail := a.chat.failure
	a.chat.failure = ""
	a.chatMu.Unlock()
	if detail != "" {
		failure := seats.Failure{Kind: adapt.FailureKind(0, detail), Detail: detail}
		if failure.Kind == seats.FailedSignIn {
			failure.Cure = signInCure
		}
		seats.ReportFailure(a.Link, failure)
	}
	a.Link.TurnEnded()
}

// restoreContext answers the hook of a new prompt with what Gemini has dropped from
// its history: the posts of the last turn, and a denial, without which the model
// would only ask again. After a summary, it is reminded of its tasks too.
func (a *adapter) restoreContext(event hooks.Event) hooks.Reply {
	var denial string
	a.change(func() {
		if r := a.approvals.denied; r != nil {
			denial = fmt.Sprintf("In the last turn a person denied your call of %s: %.200q. Do not repeat it unless asked anew.\n", r.Tool, r.Detail)
		}
		a.approvals.denied = nil
	})
	a.readChat(event.Transcript)
	reminded := seats.TakeReminder(a.Link)
	if reminded != "" {
		reminded += "\n\n"
	}
	a.chatMu.Lock()
	defer a.chatMu.Unlock()
	return adapt.Context(event, reminded+denial+a.chat.droppedPosts(event.Prompt))
}
