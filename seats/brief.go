package seats

import (
	"strings"

	"pullcept/room"
)

// BriefRoute is how Launch.Brief gets to a CLI's model.
type BriefRoute int

// The routes of a brief.
const (
	// BriefInInput sends it along with posts, which any CLI takes. It is also in the
	// instructions of the room's MCP server, in case the CLI keeps those.
	BriefInInput BriefRoute = iota
	// BriefInInstructions is for a CLI that always shows its model those instructions, whole.
	BriefInInstructions
	// BriefByAdapter leaves it to the adapter, which makes it last through a resume and a compaction.
	BriefByAdapter
)

// briefEvery is how many inputs apart a brief is sent with posts. A CLI that gets it
// that way does not say when it has compacted its conversation.
const briefEvery = 20

// briefText words an account's brief for its model.
func briefText(brief string) string {
	if brief == "" {
		return ""
	}
	return "Your user's brief for you:\n" + room.Plain(brief)
}

// Brief returns what the room's MCP server adds to its instructions for this seat.
func (s *Seat) Brief() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.plan.BriefRoute == BriefByAdapter {
		return ""
	}
	return s.sender.brief.text
}

// inputBrief is the brief of one launch, and when an input has to carry it.
type inputBrief struct {
	text   string
	route  BriefRoute
	inputs int // how many the CLI has received
}

// note returns the brief as a labelled part of the next input, or "" if it is not due.
// It is cut to a third of the input, so that the posts have the rest.
func (b inputBrief) note(f format, reader room.Speaker) string {
	if b.text == "" || b.route != BriefInInput || b.inputs%briefEvery != 0 {
		return ""
	}
	post := appNote(b.text)
	body := room.Body(post)
	tooLong := func() bool { return len(f.escape(body)) > f.limit/3 || strings.Count(body, "\n") > f.lines/3 }
	if tooLong() {
		for body != "" && tooLong() {
			body = strings.ToValidUTF8(body[:len(body)*7/8], "")
		}
		body += "… (All of it is in the variable " + briefVariable + ".)"
	}
	return room.Label(post, reader) + "\n" + body
}

// briefVariable holds the brief of a seat that gets it in its input.
const briefVariable = "PULLCEPT_BRIEF"
