package opencode

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
	"pullcept/vterm"
)

// session is a conversation, with the agent and the model of its last prompt.
type session struct {
	ID, ParentID, Agent string
	Model               struct{ ID, ProviderID, Variant string }
}

type model struct {
	Provider string `json:"providerID"`
	ID       string `json:"modelID"`
}

type prompt struct {
	Agent   string     `json:"agent,omitempty"`
	Model   model      `json:"model,omitzero"`
	Variant string     `json:"variant,omitempty"`
	Parts   []textPart `json:"parts"`
}

type textPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// noVariant is how a session says that no effort was chosen.
const noVariant = "default"

// promptFor names the agent and the model, because a prompt without them would take
// a conversation out of plan mode. The account's options only reach the TUI.
func promptFor(s session, args []string, text string) prompt {
	p := prompt{
		Agent: cmp.Or(s.Agent, adapt.Option(args, "--agent")),
		Model: model{s.Model.ProviderID, s.Model.ID},
		Parts: []textPart{{"text", text}},
	}
	if s.Model.Variant != noVariant {
		p.Variant = s.Model.Variant
	}
	if provider, id, named := strings.Cut(adapt.Option(args, "-m", "--model"), "/"); named && p.Model.ID == "" {
		p.Model = model{provider, id}
	}
	return p
}

func (a *adapter) currentSession() session {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.session
}

// enter makes a conversation the seat's.
func (a *adapter) enter(s session) {
	a.change(func() {
		if a.session.ID != s.ID {
			a.session, a.turn = s, turn{}
		}
	})
	a.Link.Session(seats.Session{ID: s.ID})
}

func (a *adapter) send(ctx context.Context, input seats.Input) error {
	s := a.currentSession()
	if s.ID == "" {
		if err := a.api.post(ctx, "/session", struct{}{}, &s); err != nil {
			return err
		}
		a.enter(s)
	}
	a.change(func() { a.turn.sentAt = time.Now() })
	err := a.api.post(ctx, "/session/"+s.ID+"/prompt_async", promptFor(s, a.Account.Args, input.Text), nil)
	if err != nil && ctx.Err() == nil { // after a timeout it may yet be taken
		a.change(func() { a.turn.sentAt = time.Time{} })
	}
	go a.showSession()
	return err
}

// showSession takes a pane that is on opencode's home screen to the seat's conversation.
func (a *adapter) showSession() {
	a.mu.Lock()
	id, shown := a.session.ID, a.paneInSession
	a.mu.Unlock()
	if id == "" || shown {
		return
	}
	selection := struct {
		ID string `json:"sessionID"`
	}{id}
	if err := a.api.post(a.ctx, "/tui/select-session", selection, nil); err != nil {
		a.Log.Warn("the pane was not taken to the conversation", "error", err)
	}
}

func (a *adapter) interrupt(ctx context.Context) error {
	return a.api.post(ctx, "/session/"+a.currentSession().ID+"/abort", struct{}{}, nil)
}

// storedMessage is a message as a conversation holds it.
type storedMessage struct{ Parts []part }

func (a *adapter) Landed(ctx context.Context, session seats.Session, mark string) (bool, error) {
	if session.ID == "" {
		return false, fs.ErrNotExist
	}
	var messages []storedMessage
	var err error
	if a.isConnected() {
		err = a.api.get(ctx, "/session/"+session.ID+"/message", &messages)
	} else {
		messages, err = a.export(ctx, session.ID)
	}
	holdsMark := func(p part) bool { return strings.Contains(p.Text, mark) || strings.Contains(p.State.Output, mark) }
	return slices.ContainsFunc(messages, func(m storedMessage) bool { return slices.ContainsFunc(m.Parts, holdsMark) }), err
}

func (a *adapter) isConnected() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.connected
}

// export reads a conversation while no server runs. opencode keeps them in a database.
func (a *adapter) export(ctx context.Context, id string) ([]storedMessage, error) {
	p, err := vterm.StartProcess(vterm.Command{Path: a.Path, Args: []string{"export", "--pure", id}, Env: a.Env, Dir: a.Dir})
	if err != nil {
		return nil, errors.New(err.Error()) // a missing program is no missing conversation
	}
	defer p.Close()
	defer context.AfterFunc(ctx, p.Close)()
	_ = p.Stdin.Close()
	complaint := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(p.Stderr)
		complaint <- text
	}()
	var exported struct{ Messages []storedMessage }
	if err := json.NewDecoder(p.Stdout).Decode(&exported); err != nil {
		p.Close()
		if bytes.Contains(<-complaint, []byte("Session not found")) {
			return nil, fs.ErrNotExist
		}
		return nil, fmt.Errorf("opencode export: %w", err)
	}
	return exported.Messages, nil
}
