package gemini

import (
	"slices"
	"strings"

	"pullcept/room"
)

// Gemini takes a turn that was cancelled or has failed out of its history, with the
// posts that began it. To type them again would restart what a person has just
// stopped, so they are added to the next prompt, as a hook's context.

const (
	contextStart, contextEnd = "<hook_context>", "</hook_context>"
	droppedPostsIntro        = "These earlier posts began a turn that was cancelled or failed. Their angle brackets are written as in HTML.\n"
	// maxCarried bounds the posts that pile up over several such turns. It is two full inputs.
	maxCarried = 128 << 10
)

// history is what Gemini still holds of a conversation.
type history struct {
	steps []step
	// posts are those that came with the last prompt, which has the id promptID.
	posts, promptID string
}

// step is a message of the history.
type step struct {
	id       string
	isPrompt bool
}

func (h *history) add(m message) {
	switch {
	case m.RewindTo != "":
		if at := slices.IndexFunc(h.steps, func(s step) bool { return s.id == m.RewindTo }); at >= 0 {
			h.steps = h.steps[:at]
		}
	case len(m.Patch.RemoveIDs) > 0:
		h.steps = slices.DeleteFunc(h.steps, func(s step) bool { return slices.Contains(m.Patch.RemoveIDs, s.id) })
	case m.Type != "":
		h.steps = append(h.steps, step{m.ID, m.isPrompt()})
		if m.isPrompt() {
			h.posts, h.promptID = m.posts(), m.ID
		}
	}
}

func (h *history) hasPrompt() bool {
	return slices.ContainsFunc(h.steps, func(s step) bool { return s.isPrompt })
}

// droppedPosts returns the context that gives the model back the posts that it has
// lost, unless the next prompt is those very posts, sent again from the box.
func (h *history) droppedPosts(next string) string {
	lastLine := h.posts[strings.LastIndexByte(h.posts, '\n')+1:] // it holds the input's id
	if strings.Contains(next, lastLine) || slices.Contains(h.steps, step{h.promptID, true}) {
		return ""
	}
	return droppedPostsIntro + h.posts
}

// isPrompt tells a prompt from what Gemini itself writes in the user's name.
func (m message) isPrompt() bool {
	return m.Type == "user" && slices.ContainsFunc(m.Content, func(p part) bool {
		return p.Text != "" && !strings.HasPrefix(p.Text, "<session_context>") && !strings.HasPrefix(p.Text, contextStart)
	})
}

// posts returns what a prompt has from the room: the posts that we added to it, and then its own.
func (m message) posts() string {
	var carried, own string
	for _, p := range m.Content {
		if strings.HasPrefix(p.Text, room.LabelPrefix) {
			own = p.Text
		} else if _, after, found := strings.Cut(p.Text, droppedPostsIntro); found && strings.HasPrefix(p.Text, contextStart) {
			carried = strings.TrimSuffix(after, contextEnd)
		}
	}
	if len(carried)+len(own) > maxCarried {
		carried = "(Still earlier ones are left out. read_room_history shows them.)"
	}
	return strings.TrimSpace(carried + "\n\n" + own)
}
