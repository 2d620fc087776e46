package guide

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pullcept/internal/i18n"
	"pullcept/room"
)

// lessons are told one with each answer. %[1]s is the prefix key.
var lessons = []string{
	i18n.Msg("Every post reaches everyone in the room. Start a word with `@` to say who should answer. Enter sends, and Ctrl+J breaks the line."),
	i18n.Msg("Each agent runs in a pane of its own, like mine. Press `%[1]s` and then `o` to go to the next pane, `%[1]s` `z` to zoom it, and `%[1]s` `i` to come back."),
	i18n.Msg("`%[1]s` `s` seats an agent. Agent CLIs on your PATH are offered there, and `pullcept account add` takes any other command."),
	i18n.Msg("A topic is a room of its own. `%[1]s` `c` starts one, and `%[1]s` `t` lists them."),
	i18n.Msg("`%[1]s` `d` detaches. The seats keep working, and `pullcept` brings this screen back. `pullcept stop` ends them all."),
	i18n.Msg("`%[1]s` `?` shows every key, and `%[1]s` `Space` finds any command. That is all that I know, so I will start over."),
}

// incomingPost is a post as its label and text give it.
type incomingPost struct {
	Role, From string
	To         []string
	ID         string `json:"message_id"`
	text       string
}

// parse splits an input into its posts. Only a label starts a line with the prefix.
func parse(input string) (posts []incomingPost) {
	for line := range strings.Lines(input) {
		var post incomingPost
		if label, ok := strings.CutPrefix(line, room.LabelPrefix); ok && json.Unmarshal([]byte(label), &post) == nil {
			posts = append(posts, post)
		} else if len(posts) > 0 && posts[len(posts)-1].text == "" {
			posts[len(posts)-1].text = strings.TrimSpace(line)
		}
	}
	return posts
}

var (
	refusalEntry  = regexp.MustCompile(`(?m)^- \[(\S+)\] (.+?)(?: \(.*?\))? <(\w+)>(?: -> (.*?))?: (.*)$`)
	refusalNewest = regexp.MustCompile(`(?m)^Your draft.* last_seen=(\S+),`)
)

// parseRefusal reads the posts that a refusal lists, and the id to try again with.
func parseRefusal(text string) (posts []incomingPost, newest string) {
	for _, m := range refusalEntry.FindAllStringSubmatch(text, -1) {
		post := incomingPost{ID: unquote(m[1]), From: unquote(m[2]), Role: m[3], text: m[5]}
		for name := range strings.SplitSeq(m[4], ", ") {
			if name != "" {
				post.To = append(post.To, unquote(name))
			}
		}
		posts = append(posts, post)
	}
	if m := refusalNewest.FindStringSubmatch(text); m != nil {
		newest = unquote(m[1])
	}
	return posts, newest
}

func unquote(word string) string {
	if plain, err := strconv.Unquote(word); err == nil {
		return plain
	}
	return word
}

// company is what the guide needs to know of who is in the room.
type company struct {
	ownNames  []string
	hasAgents bool
}

var statusEntry = regexp.MustCompile(`(?m)^- (.+?)(?: \((.*?)\))? <(\S+)>( \(you\))?`)

// parseStatus reads the result of the status tool.
func parseStatus(text string) (c company) {
	for _, m := range statusEntry.FindAllStringSubmatch(text, -1) {
		if m[4] != "" {
			c.ownNames = []string{unquote(m[1]), unquote(m[2])}
		}
		c.hasAgents = c.hasAgents || !isPerson(m[3]) && !isScripted(m[3])
	}
	return c
}

func isPerson(role string) bool { return role == room.RoleAdmin || role == room.RoleMember }

// isScripted is true for notices, and for other guides, who would answer for ever.
func isScripted(role string) bool {
	return role == room.RoleApp || role == room.RoleMCP || role == room.RoleGuide
}

// wantsAnswer is true for a post that names the guide. One that names nobody is meant for
// the agents if there are any, and they would pay for reading the guide's answer.
func (p incomingPost) wantsAnswer(c company) bool {
	if len(p.To) == 0 {
		return isPerson(p.Role) && !c.hasAgents
	}
	return !isScripted(p.Role) && slices.ContainsFunc(c.ownNames, room.Post{To: p.To}.Addresses)
}

// script is where the guide is in its lessons.
type script struct {
	language, prefix string
	lessonsTold      int
}

// answer returns the next lesson, in Japanese if the post is.
func (s *script) answer(post incomingPost) string {
	tr := i18n.New(s.language)
	if strings.ContainsFunc(post.text, func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana) }) {
		tr = i18n.New(i18n.Japanese)
	}
	opening := tr.T("(A scripted answer, %d of %d.)", s.lessonsTold%len(lessons)+1, len(lessons))
	if s.lessonsTold == 0 {
		opening = tr.T("Hello. I am the guide: a scripted program, not an AI. I answer each post with the next step of a short tour.")
	}
	lesson := strings.ReplaceAll(tr.T(lessons[s.lessonsTold%len(lessons)]), "%[1]s", s.prefix)
	s.lessonsTold++
	return opening + "\n\n" + lesson
}
