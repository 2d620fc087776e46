package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The types here are read from the commands' JSON, and share no code with what
// writes it, so a field that changes its name fails a test.

// Post is a line of "log --json".
type Post struct {
	ID      string    `json:"message_id"`
	Speaker string    `json:"speaker"`
	Content string    `json:"content"`
	To      []string  `json:"to"`
	Time    time.Time `json:"ts"`
	Role    string    `json:"role"`
	Account string    `json:"account"`
}

// Status is the output of "status --json".
type Status struct {
	Running   bool         `json:"running"`
	PID       int          `json:"pid"`
	SocketURL string       `json:"socket_url"`
	SSHAddr   string       `json:"ssh_addr"`
	Seats     []SeatStatus `json:"seats"`
}

// SeatStatus is one seat of a Status.
type SeatStatus struct {
	Account string `json:"account"`
	Topic   string `json:"topic"`
	PID     int    `json:"pid"`
	State   string `json:"state"`
	Pending int    `json:"pending"`
	Held    string `json:"held"`
	Problem string `json:"problem"`
}

// Approval is an entry of "approvals --json".
type Approval struct {
	ID      string `json:"id"`
	Account string `json:"account"`
	Tool    string `json:"tool"`
	Detail  string `json:"detail"`
}

// Say posts as the home's owner, to everyone or to those named, and returns the
// post's id.
func (h *Home) Say(text string, to ...string) string {
	h.t.Helper()
	args := []string{"say"}
	for _, name := range to {
		args = append(args, "--to", name)
	}
	r := h.Pipe(text, append(args, "-")...)
	if r.Code != 0 {
		h.t.Fatal(r)
	}
	return strings.TrimSpace(r.Stdout)
}

// Log returns the posts of the current topic, notices included. The flags are
// further ones of "log".
func (h *Home) Log(flags ...string) []Post {
	h.t.Helper()
	var posts []Post
	for line := range strings.Lines(h.Run(append([]string{"log", "--json"}, flags...)...)) {
		var p Post
		check(h.t, json.Unmarshal([]byte(line), &p))
		posts = append(posts, p)
	}
	return posts
}

// ExpectPost waits for a post that holds text, by the speaker or, if that is
// empty, by anyone.
func (h *Home) ExpectPost(speaker, text string) Post {
	h.t.Helper()
	var posts []Post
	var at int
	Wait(h.t, fmt.Sprintf("a post by %q with %q", speaker, text), func() bool {
		posts = h.Log()
		at = slices.IndexFunc(posts, func(p Post) bool {
			return (speaker == "" || p.Speaker == speaker) && strings.Contains(p.Content, text)
		})
		return at >= 0
	})
	return posts[at]
}

// Status returns the state of the host and its seats. It starts no host.
func (h *Home) Status() Status {
	h.t.Helper()
	s, err := h.status()
	check(h.t, err)
	return s
}

func (h *Home) status() (s Status, err error) {
	r := h.Try("status", "--json")
	if err := json.Unmarshal([]byte(r.Stdout), &s); err != nil {
		return s, errors.New(r.String())
	}
	return s, nil
}

// Approvals returns the open permission requests.
func (h *Home) Approvals() (open []Approval) {
	h.t.Helper()
	h.JSON(&open, "approvals", "--json")
	return open
}

// ExpectApproval waits for a permission request whose detail holds text.
func (h *Home) ExpectApproval(text string) Approval {
	h.t.Helper()
	var open []Approval
	var at int
	Wait(h.t, fmt.Sprintf("a permission request for %q", text), func() bool {
		open = h.Approvals()
		at = slices.IndexFunc(open, func(a Approval) bool { return strings.Contains(a.Detail, text) })
		return at >= 0
	})
	return open[at]
}
