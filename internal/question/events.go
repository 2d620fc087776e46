package question

import (
	"fmt"
	"slices"
	"strings"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// summaryLength is how many characters of a question the notice of its end repeats.
const summaryLength = 60

// ending is how a question was closed.
type ending string

const (
	answered  ending = "answered"
	dismissed ending = "dismissed"
	withdrawn ending = "withdrawn"
)

// closing is the data of the event that closes a question.
type closing struct {
	How     ending `json:"how"`
	By      string `json:"by"`
	Name    string `json:"name"` // the asker's
	Summary string `json:"summary"`
	Post    string `json:"post,omitempty"`  // the answer's id
	Phone   bool   `json:"phone,omitempty"` // a button on a phone gave the answer
	// MissedBy is the asker's origin, if it is a seat that was off when the answer came.
	MissedBy string `json:"missed_by,omitempty"`
}

// repeat is the data of the event that repeats an answer to a seat that missed it.
type repeat struct {
	closing
	Answer string `json:"answer"`
}

// The subject of each event is the question's id.
var (
	asked = event.DefineCard("question.asked", func(q Question, r event.Reader) event.Card {
		var body strings.Builder
		body.WriteString(q.Text)
		for i, option := range q.Options {
			fmt.Fprintf(&body, "\n%d. %s", i+1, option)
		}
		return event.Card{Tone: event.Warning, Title: r.T("%s asks a person", q.Name), Body: body.String()}
	})
	closed = event.Define("question.closed", func(c closing, r event.Reader) string {
		if c.Phone {
			c.By = r.T("%s (from the phone)", c.By)
		}
		switch c.How {
		case answered:
			return r.T("%s answered the question of %s: %s", c.By, c.Name, c.Summary)
		case dismissed:
			return r.T("%s dismissed the question of %s with no answer: %s", c.By, c.Name, c.Summary)
		default:
			return r.T("%s withdrew the question: %s", c.Name, c.Summary)
		}
	})
	repeated = event.Define("question.repeated", func(a repeat, r event.Reader) string {
		return r.T("While %s was off, %s answered its question (%s) in post %s: %s", a.Name, a.By, a.Summary, a.Post, a.Answer)
	})
)

func (q Question) closing(how ending, by string) closing {
	return closing{How: how, By: by, Name: q.Name, Summary: event.Shorten(room.OneLine(q.Text), summaryLength)}
}

func (c closing) err() error {
	switch c.How {
	case answered:
		return i18n.Errorf("%w: %s has answered it, in post %s", errNotOpen, c.By, c.Post)
	case dismissed:
		return i18n.Errorf("%w: %s has dismissed it", errNotOpen, c.By)
	default:
		return i18n.Errorf("%w: %s has withdrawn it", errNotOpen, c.By)
	}
}

// state is one topic's questions.
type state struct {
	open   []Question
	closed map[string]closing
	missed []missedAnswer
}

type missedAnswer struct {
	id string
	closing
}

var topics = event.NewFold(
	event.On(asked, func(s *state, q Question, p room.Post) {
		q.ID, q.Asked = p.Subject, p.Time()
		s.open = append(s.open, q)
	}),
	event.On(closed, func(s *state, c closing, p room.Post) {
		s.open = slices.DeleteFunc(s.open, func(q Question) bool { return q.ID == p.Subject })
		if s.closed == nil {
			s.closed = map[string]closing{}
		}
		s.closed[p.Subject] = c
		if c.MissedBy != "" {
			s.missed = append(s.missed, missedAnswer{p.Subject, c})
		}
	}),
	event.On(repeated, func(s *state, _ repeat, p room.Post) {
		s.missed = slices.DeleteFunc(s.missed, func(m missedAnswer) bool { return m.id == p.Subject })
	}),
)

func (s *state) find(id string) (Question, error) {
	if i := slices.IndexFunc(s.open, func(q Question) bool { return q.ID == id }); i >= 0 {
		return s.open[i], nil
	}
	if c, ok := s.closed[id]; ok {
		return Question{}, c.err()
	}
	return Question{}, errNotOpen
}
