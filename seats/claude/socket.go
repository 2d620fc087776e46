package claude

import (
	"context"
	"fmt"
	"strings"

	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// Claude Code names its message socket to its command hooks in these variables.
const (
	socketVariable = "CLAUDE_CODE_MESSAGING_SOCKET"
	tokenVariable  = "CLAUDE_CODE_MESSAGING_TOKEN"
)

// messageSocket is the way in that needs no screen. The model is told that another
// session sent the text, and not its user, so typing comes first. The address is
// only ever the one that this seat's SessionStart hook reported.
type messageSocket struct{ path, token string }

type socketFrame struct {
	Type    string        `json:"type"`
	Token   string        `json:"token,omitempty"`
	Message socketMessage `json:"message,omitzero"`
}

type socketMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// send writes two lines of JSON, to which nothing is answered. The receipt is the
// UserPromptSubmit hook, as for typed text.
func (s messageSocket) send(ctx context.Context, text string) error {
	auth, message := socketFrame{Type: "auth", Token: s.token}, socketFrame{Type: "user", Message: socketMessage{"user", text}}
	conn, err := dialSocket(ctx, s.path)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, err = fmt.Fprintf(conn, "%s\n%s\n", adapt.JSON(auth), adapt.JSON(message))
	return err
}

func (a *adapter) sendBySocket(ctx context.Context, input seats.Input) error {
	var socket messageSocket
	a.locked(func() { socket, a.instructions.socketInput = a.socket, input.ID })
	return socket.send(ctx, input.Text)
}

// roomInstructions are those of the room's MCP server. Claude Code adds them to a
// conversation with a typed prompt or a tool's result, but not with a message from its
// socket. So if such a message comes first, they go in the reply to its hook.
type roomInstructions struct {
	text        string
	shown       bool   // in this conversation
	socketInput string // the id of the last input that went by the socket
}

func (a *adapter) KeepInstructions(text string) { a.locked(func() { a.instructions.text = text }) }

// missingFor returns the instructions if the model would else get this prompt without them.
func (r *roomInstructions) missingFor(prompt string) string {
	missing := !r.shown && r.socketInput != "" && strings.Contains(prompt, r.socketInput)
	r.shown = true
	if !missing {
		return ""
	}
	return r.text
}
