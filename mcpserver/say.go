package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullcept/room"
)

// refusalSize bounds the posts in a refusal, in bytes. They count as received, so the
// result has to stay below the size at which any CLI trims what a tool returns.
const refusalSize = 7000

const posted = "Posted. message_id: "

type sayArgs struct {
	Content  *string `json:"content"`
	To       names   `json:"to"`
	LastSeen string  `json:"last_seen"`
	ID       string  `json:"message_id"`
}

// names is a list of addressees that may also be written as one string.
type names []string

// UnmarshalJSON accepts a string, a list of strings or null.
func (n *names) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*[]string)(n)) == nil {
		return nil
	}
	*n = names{""}
	if json.Unmarshal(data, &(*n)[0]) != nil {
		return errors.New("to must be a name or a list of names")
	}
	return nil
}

func say(ctx context.Context, c call, a sayArgs) (string, error) {
	d := room.Draft{ID: strings.TrimSpace(a.ID), To: a.To, Floor: room.SeenID(a.LastSeen)}
	switch held := c.heldDraft.Load(); {
	case a.Content != nil:
		d.Content = *a.Content
	case held == nil:
		// The draft may have gone out under this id already, and its answer been lost.
		if sent, err := c.topic.Locate(d.ID); err == nil && sent.Origin == c.Speaker.Origin {
			return posted + sent.ID, nil
		}
		return "", errors.New("nothing was posted: no draft is held, so give content")
	case a.To == nil:
		d.Content, d.To = held.Content, held.To
	default:
		d.Content = held.Content
	}
	if strings.TrimSpace(a.LastSeen) == "" {
		d.Floor = room.SeenUpTo(c.cursor())
	}
	r, err := c.Post(c.topic, d)
	if err != nil {
		return "", fmt.Errorf("nothing was posted: %w", err)
	}
	if !r.Refused() {
		c.heldDraft.Store(nil)
		var b strings.Builder
		for _, warning := range r.Warnings {
			fmt.Fprintf(&b, "Warning: %s.\n", room.OneLine(warning.Error()))
		}
		return b.String() + posted + r.Post.ID, nil
	}
	c.heldDraft.Store(&d)
	text, whole := refusal(r)
	if ctx.Err() == nil { // else the result will never be read
		c.markReceived(whole)
	}
	return "", errors.New(text)
}

// refusal words a refusal, and returns the posts that it shows whole.
func refusal(r room.Result) (text string, whole []room.Post) {
	entries, whole := newestEntries(r.Missed, refusalSize, func(p room.Post) (string, bool) { return entry(p, "", 0, refusalSize/2) })
	count := fmt.Sprint(r.MissedCount)
	if r.MissedCount == room.MaxMissedCount {
		count = "at least " + count
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Not posted: you had not seen %s newer post(s).\n", count)
	if len(entries) < r.MissedCount {
		fmt.Fprintf(&b, "Here are the newest %d; %s with before=%s gives the rest.\n", len(entries), toolHistory, word(r.Missed[len(r.Missed)-len(entries)].ID))
	}
	b.WriteString(strings.Join(entries, ""))
	fmt.Fprintf(&b, "Your draft is held. If it still needs saying, call %s again with last_seen=%s, leaving content out to send it as it is or giving new content. Saying nothing is fine too.",
		toolSay, word(r.Missed[len(r.Missed)-1].ID))
	return b.String(), whole
}

// markReceived moves the caller's cursor over the posts that it was just shown, as far as
// that leaves no gap: they need not be delivered again.
func (c call) markReceived(shown []room.Post) {
	var reached room.Pos
	for next, err := range c.topic.From(c.cursor()) {
		if err == nil && slices.ContainsFunc(shown, func(p room.Post) bool { return p.Start == next.Start }) {
			reached = next.Pos
		} else if next.Origin != c.Speaker.Origin {
			break
		}
	}
	if reached > 0 {
		c.advance(reached)
	}
}
