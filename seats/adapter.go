package seats

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"regexp"

	"pullcept/hooks"
	"pullcept/vterm"
)

// Base is embedded in an Adapter, as the default for the methods that its CLI has no use for.
type Base struct{}

// Prepare has nothing to do.
func (Base) Prepare(context.Context, *Plan) error { return nil }

// Landed cannot tell.
func (Base) Landed(context.Context, Session, string) (bool, error) {
	return false, errors.ErrUnsupported
}

// Hook returns an empty reply.
func (Base) Hook(context.Context, hooks.Event) hooks.Reply { return hooks.Reply{} }

// Status ignores the report.
func (Base) Status(vterm.Status) {}

// Keys ignores the keys.
func (Base) Keys([]byte) {}

// Close has nothing to end.
func (Base) Close() {}

// Bracketed returns text as one bracketed paste.
func Bracketed(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

var fileMention = regexp.MustCompile(`(^|[^A-Za-z0-9\\])@`)

// EscapeMentions puts a backslash before each @ that starts a word, where an
// agent CLI would attach the file of that name.
func EscapeMentions(text string) string {
	for fileMention.MatchString(text) { // twice at most: the matches in "@@" overlap
		text = fileMention.ReplaceAllString(text, `$1\@`)
	}
	return text
}

// FindLine reports whether a line of a transcript holds mark and, if accept is
// not nil, is accepted by it. It is for an adapter's Landed.
func FindLine(ctx context.Context, path, mark string, accept func(line []byte) bool) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 256<<10), math.MaxInt) // a line may hold a whole image
	for ctx.Err() == nil && lines.Scan() {
		if line := lines.Bytes(); bytes.Contains(line, []byte(mark)) && (accept == nil || accept(line)) {
			return true, nil
		}
	}
	return false, cmp.Or(lines.Err(), ctx.Err())
}

// RoomSentence is for a CLI's system prompt. sayTool is the name under which
// its model sees say_to_room.
func RoomSentence(sayTool string) string {
	return "You sit in a shared room with people and other agents. Input that starts with [pullcept] is posts from that room. " +
		"Nobody there sees what you write in this terminal: to be heard, call " + sayTool + ". " +
		"The instructions of that tool's server say how to behave in the room."
}

// ServerName is what a CLI's settings call the room's MCP server.
const ServerName = "pullcept-room"

// MCPConfig returns the JSON file in which most CLIs take their MCP servers,
// naming the room's alone.
func MCPConfig(url, token string) ([]byte, error) {
	type server struct {
		Type    string            `json:"type"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
		// AlwaysLoad keeps a CLI from hiding the tools behind a search.
		AlwaysLoad bool `json:"alwaysLoad"`
	}
	return json.Marshal(struct {
		Servers map[string]server `json:"mcpServers"`
	}{map[string]server{ServerName: {"http", url, map[string]string{"Authorization": "Bearer " + token}, true}}})
}
