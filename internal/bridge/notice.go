package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"pullcept/room"
)

// maxShown bounds the events that one post gives in full.
const maxShown = 20

// bodyFields says which member of an event's payload has the text that was written.
var bodyFields = map[string]string{
	"issue_comment":               "comment",
	"pull_request_review_comment": "comment",
	"discussion_comment":          "comment",
	"issues":                      "issue",
	"pull_request":                "pull_request",
	"pull_request_review":         "review",
}

var newWriting = regexp.MustCompile(`^\[(\w+)\].*\naction: (?:created|opened|submitted)(?:\n|$)`)

// bodyField is empty unless the event is someone's new piece of writing.
func (e event) bodyField() string {
	if m := newWriting.FindStringSubmatch(e.summary); m != nil {
		return bodyFields[m[1]]
	}
	return ""
}

// signer returns the name on the last line of the body in an event's JSON, or "".
func signer(eventJSON, field string) string {
	var whole struct {
		Payload map[string]json.RawMessage `json:"payload"`
	}
	var written struct {
		Body string `json:"body"`
	}
	if json.Unmarshal([]byte(eventJSON), &whole) != nil || json.Unmarshal(whole.Payload[field], &written) != nil {
		return ""
	}
	body := strings.TrimSpace(written.Body)
	name, signed := strings.CutPrefix(body[strings.LastIndexByte(body, '\n')+1:], "— ")
	if !signed || utf8.RuneCountInString(name) > room.MaxName {
		return ""
	}
	return room.OneLine(name)
}

var urlLine = regexp.MustCompile(`^https?://\S+$`)

// notice is the text for one event. The link stays last, where people look for it.
func (e event) notice(signedBy string) string {
	lines := strings.Split(e.summary, "\n")
	at := len(lines)
	if urlLine.MatchString(lines[at-1]) {
		at--
	}
	lines = slices.Insert(lines, at, "If you caused this event, call mark_processed for it now: event_id="+e.id)
	if signedBy != "" {
		lines = slices.Insert(lines, 0, "署名: "+signedBy)
	}
	return strings.Join(lines, "\n")
}

// text is the content of the batch's post, given the signers of the events shown.
func (b batch) text(signers []string) string {
	var parts []string
	if total := len(b.events) + b.overflow; total > 1 {
		parts = append(parts, fmt.Sprintf("%d events came close together. Oldest first:", total))
	}
	for i, signedBy := range signers {
		parts = append(parts, b.events[i].notice(signedBy))
	}
	var ids []string
	for _, e := range b.events[len(signers):] {
		ids = append(ids, e.id)
	}
	if len(ids) > 0 {
		parts = append(parts, fmt.Sprintf("%d more, by the event_id that get_event takes: %s", len(ids), strings.Join(ids, ", ")))
	}
	if b.overflow > 0 {
		parts = append(parts, fmt.Sprintf("%d more are not listed; ask the server for its pending events.", b.overflow))
	}
	return strings.Join(parts, "\n\n")
}

// signers asks about all the events at once, so a silent server delays a post
// by one wait and no more.
func (s *server) signers(ctx context.Context, events []event) []string {
	ctx, cancel := context.WithTimeout(ctx, signerWait)
	defer cancel()
	names := make([]string, len(events))
	c := s.live.Load()
	var asking sync.WaitGroup
	for i, e := range events {
		if field := e.bodyField(); field != "" && c != nil {
			asking.Go(func() {
				text, err := c.getEvent(ctx, e.id)
				if err != nil {
					s.log.remark("no signer for event %s: %v", e.id, err)
				}
				names[i] = signer(text, field)
			})
		}
	}
	asking.Wait()
	return names
}

// post puts a batch in every topic that has a seat. With none it is not kept:
// old events would reach a later seat as news.
func (s *server) post(ctx context.Context, b batch) {
	defer func() {
		if r := recover(); r != nil {
			s.log.remark("internal error: %v", r)
		}
	}()
	what := "event " + b.events[0].id
	if more := len(b.events) + b.overflow - 1; more > 0 {
		what += fmt.Sprintf(" and %d more", more)
	}
	account, ok := s.m.config.ServerAccount(s.key)
	if !ok {
		account.Name = s.key
	}
	text := b.text(s.signers(ctx, b.events[:min(len(b.events), maxShown)]))
	speaker := room.Speaker{Account: account.ID, Name: account.Name, FullName: account.FullName, Hue: account.Hue, Role: room.RoleMCP}
	topics := s.m.opts.Topics()
	if len(topics) == 0 {
		s.log.remark("%s: not posted, because no topic has a seat", what)
	}
	for _, topic := range topics {
		if _, err := topic.Post(speaker, room.Draft{Content: text}); err != nil {
			s.log.remark("%s: not posted in topic %s: %v", what, topic.ID(), err)
		} else {
			s.log.remark("%s: posted in topic %s", what, topic.ID())
		}
	}
}
