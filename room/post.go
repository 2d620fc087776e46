// Package room keeps topics: their posts, who is present, and the floor.
//
// A topic's log is the only authority. A post exists once its line is synced to
// disk; until then no reader sees it and its speaker has no answer. Readers keep
// their own position in the log and are woken through Watch, so none of them can
// hold up a writer.
//
// All methods are safe for concurrent use. One process at a time may open a folder.
package room

import (
	"encoding/json"
	"errors"
	"time"

	"pullcept/internal/disk"
)

// Pos is a byte offset in a topic's log, between two posts. Zero is the start.
type Pos = int64

// The roles that the room itself knows. Each kind of seat adds its own.
const (
	RoleAdmin   = "admin"
	RoleMember  = "member"
	RoleUnknown = "unknown"
	RoleMCP     = "mcp"
	RoleApp     = "app"
	// RoleGuide is the built-in guide's. Its posts wake only those whom they name.
	RoleGuide = "guide"
)

// Post is one line of a log.
type Post struct {
	Role     string   `json:"role,omitempty"`
	ID       string   `json:"message_id"`
	Speaker  string   `json:"speaker"`
	FullName string   `json:"full_name,omitempty"`
	Account  string   `json:"account,omitempty"`
	FromApp  bool     `json:"from_app,omitempty"`
	Content  string   `json:"content"`
	To       []string `json:"to,omitempty"`
	// TS is RFC 3339 as its sender gave it. It never decides order.
	TS string `json:"ts"`
	// Hue is the speaker's colour in OKLCH degrees; nil derives it from the name.
	Hue *float64 `json:"hue,omitempty"`
	// Origin is the Origin of the Speaker. A post is not delivered to its origin.
	Origin string `json:"origin,omitempty"`
	// LastSeen is the id of the newest post that the speaker had seen, if it said.
	LastSeen string `json:"last_seen,omitempty"`
	// Attachments are absolute paths. The log holds only their names, so a home
	// folder can be moved.
	Attachments []string `json:"attachments,omitempty"`

	// Kind, Subject and Data are those of an Event.
	Kind    string          `json:"kind,omitempty"`
	Subject string          `json:"subject,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
	// Quiet says that it starts a turn only for the seats in To. The others get it with
	// their next input.
	Quiet bool `json:"quiet,omitempty"`

	// Start is the position just before the post, and Pos the one just past it.
	Start Pos `json:"-"`
	Pos   Pos `json:"-"`
}

// Notice reports whether the post comes from the program or a local MCP server.
// A notice is never refused and never causes a refusal.
func (p Post) Notice() bool {
	importedWebhook := p.Role == "" && p.Account == "" && p.Speaker == "webhook"
	return p.FromApp || p.Role == RoleApp || p.Role == RoleMCP || importedWebhook
}

// Time returns TS, or the zero time if it cannot be read.
func (p Post) Time() time.Time {
	t, _ := readTime(p.TS)
	return t
}

// readTime is stricter than time.Parse, which takes a zone that is a whole day off.
// Such a time cannot be written as JSON, so no list that held it could be.
func readTime(ts string) (time.Time, bool) {
	const day = 24 * 60 * 60
	t, err := time.Parse(time.RFC3339, ts)
	if _, offset := t.Zone(); err != nil || max(offset, -offset) >= day {
		return time.Time{}, false
	}
	return t, true
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// Speaker is who a post is from. The host fills it in from how the caller signed in.
type Speaker struct {
	// Origin is the identity for the floor and for delivery: "seat:<account id>",
	// "person:<account id>" or "conn:<uuid>". Names may repeat; origins do not.
	Origin   string
	Account  string
	Name     string
	FullName string
	Role     string
	Hue      *float64
}

// SeatOrigin is the Origin of an account's seat.
func SeatOrigin(account string) string { return "seat:" + account }

// PersonOrigin is the Origin of a person, at however many terminals.
func PersonOrigin(account string) string { return "person:" + account }

// App is the speaker of the program's own notices. Set its Origin to a seat's to
// keep a notice from that seat.
func App() Speaker { return Speaker{Name: "Pullcept", Role: RoleApp} }

// Draft is what a speaker wants to post.
type Draft struct {
	// ID makes a retry safe: a draft whose id is in the log is answered with that
	// post. An empty one is made up.
	ID      string
	Content string
	// To are the addressees, each by name, full name or account id. Those mentioned in
	// Content are added.
	To []string
	// Accounts can be addressed besides those on the roster, and so can the Known names.
	Accounts []Participant
	Known    []string
	// Attachments are paths of files to copy under the topic.
	Attachments []string
	// TS is the sender's own RFC 3339 time; empty is now.
	TS    string
	Floor Floor
	// Quiet is as in Post.
	Quiet bool
	// NoMentions makes an @name in Content plain text.
	NoMentions bool
}

// Result is the room's answer to a draft: the post, or what its speaker missed.
type Result struct {
	Post Post
	// Repeat says that Post was already in the log under the draft's id.
	Repeat bool
	// Missed are the newest of the posts that caused a refusal, oldest first.
	Missed []Post
	// MissedCount counts all of them, stopping at MaxMissedCount.
	MissedCount int
	// Unknown are the first few words that Content mentions and that are nobody's name.
	Unknown []string
	// Warnings tell the speaker whom the post will not reach. The host fills them in.
	Warnings []error
}

// Refused reports whether the floor turned the draft down. Nothing was logged.
func (r Result) Refused() bool { return r.MissedCount > 0 }

// Errors that callers tell apart with errors.Is.
var (
	ErrNoTopic = errors.New("no such topic")
	ErrNoPost  = errors.New("no such post")
	ErrClosed  = errors.New("the topic is closed or was deleted")
	ErrEmpty   = errors.New("the post is empty; write something besides mentions")
	ErrNewer   = disk.ErrNewer
)
