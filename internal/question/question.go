// Package question keeps the questions that seats put to people, as events in a topic's
// log. A question is open until it is answered, dismissed or withdrawn. Its answer is
// a person's own post, so no agent can invent one. The package checks no rights.
package question

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// Limits on questions.
const (
	maxText    = 4000 // characters in a question
	maxOption  = 200  // characters in an option
	maxOptions = 9    // one for each digit key
	maxOpen    = 20   // of one asker in one topic
)

// errNotOpen is wrapped by the error for a question that is unknown or closed.
var errNotOpen = i18n.Errorf("no such question is open")

// Question is an open question.
type Question struct {
	ID      string    `json:"-"`
	Asked   time.Time `json:"-"`
	Origin  string    `json:"origin"`            // the asker's
	Account string    `json:"account,omitempty"` // its id
	Name    string    `json:"name"`
	Text    string    `json:"text"`
	Options []string  `json:"options,omitempty"`
}

// IsAsked reports whether a post is the asking of a question.
func IsAsked(p room.Post) bool { return asked.Is(p) }

// Open returns a topic's open questions, oldest first.
func Open(topic *room.Topic) (open []Question, err error) {
	err = topics.Read(topic, func(s *state) { open = slices.Clone(s.open) })
	return open, err
}

// Ask opens a question and returns its id. Asking again what is still open returns the
// same id, so a retry is safe.
func Ask(topic *room.Topic, by room.Speaker, text string, options []string) (id string, err error) {
	q := Question{Origin: by.Origin, Account: by.Account, Name: by.Name, Text: strings.TrimSpace(room.Plain(text))}
	if len(options) > maxOptions {
		return "", i18n.Errorf("a question takes at most %d options", maxOptions)
	}
	for _, option := range options {
		option = room.OneLine(option)
		if utf8.RuneCountInString(option) > maxOption {
			return "", i18n.Errorf("an option is over the limit of %d characters; explain it in the question", maxOption)
		}
		if option != "" && !slices.Contains(q.Options, option) {
			q.Options = append(q.Options, option)
		}
	}
	switch length := utf8.RuneCountInString(q.Text); {
	case length == 0:
		return "", i18n.Errorf("the question is empty")
	case length > maxText:
		return "", i18n.Errorf("the question is over the limit of %d characters; post the details, and ask briefly", maxText)
	}
	_, err = topics.Change(topic, func(s *state) ([]room.Event, error) {
		own := 0
		for _, other := range s.open {
			if !other.isBy(by) {
				continue
			}
			if other.Text == q.Text && slices.Equal(other.Options, q.Options) {
				id = other.ID
				return nil, nil
			}
			own++
		}
		if own >= maxOpen {
			return nil, i18n.Errorf("you have %d open questions, which is the limit; withdraw one first", maxOpen)
		}
		id = uuid.NewString()[:8]
		e := asked.New(id, q)
		e.Except = by.Origin
		return []room.Event{e}, nil
	})
	return id, err
}

// isBy reports whether who asked the question. An agent that has connected again has a
// new origin, and is known by its name.
func (q Question) isBy(who room.Speaker) bool {
	reconnected := strings.HasPrefix(q.Origin, "conn:") && strings.HasPrefix(who.Origin, "conn:") && q.Name == who.Name
	return q.Origin == who.Origin || reconnected
}

// Withdraw closes a question for its asker. Doing so twice is no error.
func Withdraw(topic *room.Topic, by room.Speaker, id string) error {
	_, err := topics.Change(topic, func(s *state) ([]room.Event, error) {
		q, err := s.find(id)
		switch {
		case s.closed[id].How == withdrawn:
			return nil, nil
		case err != nil:
			return nil, err
		case !q.isBy(by):
			return nil, i18n.Errorf("%s asked that question, and only they can withdraw it", q.Name)
		}
		e := closed.New(id, q.closing(withdrawn, by.Name))
		e.Except = by.Origin
		return []room.Event{e}, nil
	})
	return err
}

// Dismiss closes a question with no answer. Its asker learns that with its next input.
func Dismiss(topic *room.Topic, by, id string) error {
	_, err := topics.Change(topic, func(s *state) ([]room.Event, error) {
		q, err := s.find(id)
		if err != nil {
			return nil, err
		}
		return []room.Event{closed.New(id, q.closing(dismissed, by))}, nil
	})
	return err
}

// Answer sends an admin's text to the asker by calling post, and closes the question. phone
// says that a button on a phone gave it. The post's id comes from the question's, so the room
// takes only the first of two answers, and a retry after a crash posts nothing twice.
func Answer(topic *room.Topic, id, text string, phone bool, post func(room.Draft) (room.Result, error)) (room.Post, error) {
	var q Question
	var notOpen error
	var isAnswered bool
	if err := topics.Read(topic, func(s *state) {
		q, notOpen = s.find(id)
		isAnswered = s.closed[id].How == answered
	}); err != nil {
		return room.Post{}, err
	}
	asker, _ := findOnRoster(topic, q.Origin) // its name may have changed
	draft := room.Draft{ID: AnswerID(id), Content: text, To: []string{cmp.Or(asker.Name, q.Name)}, Quiet: true}
	draft.NoMentions = slices.Contains(q.Options, text) // the asker wrote it, and must not address others as an admin
	answer, err := topic.Locate(draft.ID)
	if err == nil && answer.Role != room.RoleAdmin { // anyone can choose a post's id
		draft.ID, err = "", room.ErrNoPost
	}
	isRetry := isAnswered && err == nil && answer.Content == text
	switch {
	case isRetry:
		return answer, nil
	case notOpen != nil:
		return room.Post{}, notOpen
	case errors.Is(err, room.ErrNoPost):
		var result room.Result
		result, err = post(draft)
		answer = result.Post
		first, lookupErr := topic.Locate(draft.ID)
		anotherWasFirst := err != nil && lookupErr == nil && first.Role == room.RoleAdmin
		if anotherWasFirst {
			answer, err = first, nil
		}
	}
	if err != nil {
		return room.Post{}, err
	}
	c := q.closing(answered, answer.Speaker)
	c.Post, c.Phone = answer.ID, phone && answer.Content == text
	if _, isPresent := findOnRoster(topic, q.Origin); !isPresent && q.Origin == room.SeatOrigin(q.Account) {
		c.MissedBy = q.Origin
	}
	_, err = topics.Change(topic, func(s *state) ([]room.Event, error) {
		if _, isClosed := s.closed[id]; isClosed {
			return nil, nil
		}
		return []room.Event{closed.New(id, c)}, nil
	})
	if err == nil && answer.Content != text { // another answer was first
		return room.Post{}, c.err()
	}
	return answer, err
}

// IsClosed reports whether a topic had a question with this id, and has closed it.
func IsClosed(topic *room.Topic, id string) (isClosed bool) {
	_ = topics.Read(topic, func(s *state) { _, isClosed = s.closed[id] }) // one that cannot be read has none
	return isClosed
}

// AnswerID returns the id of the post that answers a question.
func AnswerID(id string) string { return "answer-" + id }

func findOnRoster(topic *room.Topic, origin string) (room.Participant, bool) {
	roster := topic.Roster()
	if i := slices.IndexFunc(roster, func(p room.Participant) bool { return p.Origin == origin }); i >= 0 {
		return roster[i], true
	}
	return room.Participant{}, false
}

// RepeatMissed gives the seats that are back the answers that came while they were off,
// since a seat is never handed the posts of that time.
func RepeatMissed(topic *room.Topic) error {
	var due bool
	isBack := func(m missedAnswer) bool {
		_, isPresent := findOnRoster(topic, m.MissedBy)
		return isPresent
	}
	err := topics.Read(topic, func(s *state) { due = slices.ContainsFunc(s.missed, isBack) })
	if err != nil || !due {
		return err
	}
	_, err = topics.Change(topic, func(s *state) (events []room.Event, _ error) {
		for _, m := range s.missed {
			if asker, isPresent := findOnRoster(topic, m.MissedBy); isPresent {
				answer, _ := topic.Locate(m.Post)
				r := repeat{closing: m.closing, Answer: event.Shorten(answer.Content, maxText)}
				events = append(events, repeated.New(m.id, r, asker.Name))
			}
		}
		return events, nil
	})
	return err
}
