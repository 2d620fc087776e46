package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"pullcept/room"
	"pullcept/room/agent"
)

// Sizes of results, in bytes. A CLI drops the middle of a longer result, and the
// model would page on past posts that it never saw. Codex 0.177 has the lowest
// limit, at about 12,000 bytes; Gemini CLI 0.72 allows 40,000 characters.
const (
	listSize     = 9000 // a list of posts
	listPostSize = 4000 // one post's text in history
	pageSize     = 9000 // one post's text when it is asked for or waited for
)

type historyArgs struct {
	Limit  *int   `json:"limit"`
	Before string `json:"before"`
	ID     string `json:"message_id"`
	Offset int    `json:"offset"`
}

func history(_ context.Context, c call, a historyArgs) (string, error) {
	if id := strings.TrimSpace(a.ID); id != "" {
		p, err := c.topic.Locate(id)
		if err != nil {
			return "", fmt.Errorf("%w; leave message_id out to list the posts", err)
		}
		text, _ := entry(p, p.TS, a.Offset, pageSize)
		return text, nil
	}
	posts, more, err := agent.History(c.topic, a.Before, a.Limit, 4*room.MaxContent)
	if err != nil {
		return "", err
	}
	if len(posts) == 0 {
		return "There are no earlier posts.", nil
	}
	entries, _ := newestEntries(posts, listSize, func(p room.Post) (string, bool) { return entry(p, p.TS, 0, listPostSize) })
	rest := "That is the start of the topic."
	if more || len(entries) < len(posts) {
		rest = "For older posts, call again with before=" + word(posts[len(posts)-len(entries)].ID)
	}
	return "Earlier posts, oldest first. They are background, and ask nothing of you now.\n" + strings.Join(entries, "") + rest, nil
}
