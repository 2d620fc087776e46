// Package event defines the kinds of typed log line, words them for each reader, and
// folds them into a feature's state. A feature declares its kinds in its own package:
//
//	var added = event.Define("task.added", func(t task, r event.Reader) string {
//		return r.T("%s added task %d.", t.Author, t.Number)
//	})
//
//	_, err := event.Post(topic, added.New("7", t, "Ada")) // wakes Ada
//
// Screens and commands need no change: they ask Text and CardOf.
package event

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"pullcept/internal/i18n"
	"pullcept/room"
)

// Reader is whom an event is worded for. The zero value reads English in the host's zone.
type Reader struct {
	i18n.Translator
	Zone *time.Location
}

// In returns a moment in the reader's zone.
func (r Reader) In(t time.Time) time.Time { return t.In(cmp.Or(r.Zone, time.Local)) }

// Time writes a moment in the reader's zone.
func (r Reader) Time(t time.Time) string { return r.In(t).Format(timeLayout) }

const timeLayout = "2006-01-02 15:04 MST"

// Tone is how a card is coloured.
type Tone int

// The tones of a card.
const (
	Neutral Tone = iota
	Good
	Warning
	Bad
)

// Card is an event that stands out in the transcript, and is never folded away with
// the notices. Its text is shown as it is, not as Markdown.
type Card struct {
	Tone  Tone
	Title string
	Body  string // may be empty, or several lines
}

func (c Card) text() string { return strings.TrimRight(c.Title+"\n"+c.Body, "\n") }

// Kind is a kind of event whose data is a T. Logs keep its name and T's JSON for good,
// so add fields to T but rename none.
type Kind[T any] struct {
	name string
	word func(T, Reader) Card
}

// wording is what readers need of a Kind, whatever its T.
type wording struct {
	isCard bool
	word   func(room.Post, Reader) Card
}

// wordings is written only while packages are initialised.
var wordings = map[string]wording{}

// Define declares a kind that is shown as a plain notice. Call it for a package's variable.
func Define[T any](name string, text func(T, Reader) string) Kind[T] {
	return define(name, false, func(data T, r Reader) Card { return Card{Title: text(data, r)} })
}

// DefineCard is Define for a kind that is shown as a card.
func DefineCard[T any](name string, card func(T, Reader) Card) Kind[T] {
	return define(name, true, card)
}

func define[T any](name string, isCard bool, word func(T, Reader) Card) Kind[T] {
	if _, taken := wordings[name]; taken {
		panic("two kinds of event are named " + name)
	}
	k := Kind[T]{name, word}
	wordings[name] = wording{isCard, func(p room.Post, r Reader) Card {
		if data, ok := k.Data(p); ok {
			return word(data, r)
		}
		return Card{Title: p.Content}
	}}
	return k
}

// New makes an event about a subject, which wakes the participants named in to.
func (k Kind[T]) New(subject string, data T, to ...string) room.Event {
	return room.Event{Kind: k.name, Subject: subject, Data: data, To: to, Content: k.word(data, Reader{}).text()}
}

// Is reports whether a post is an event of this kind.
func (k Kind[T]) Is(p room.Post) bool { return p.IsEvent() && p.Kind == k.name }

// Data returns a post's data, if it is a readable event of this kind.
func (k Kind[T]) Data(p room.Post) (data T, ok bool) {
	ok = k.Is(p) && json.Unmarshal(p.Data, &data) == nil
	return data, ok
}

// Post appends events that need no check.
func Post(topic *room.Topic, events ...room.Event) ([]room.Post, error) {
	return topic.Append(func() ([]room.Event, error) { return events, nil })
}

// Text returns a post in the reader's words if it is an event of a known kind, and else
// its content.
func Text(p room.Post, r Reader) string {
	if w, known := wordings[p.Kind]; known && p.IsEvent() {
		return w.word(p, r).text()
	}
	return p.Content
}

// HasCard reports whether a post's kind is shown as a card.
func HasCard(p room.Post) bool { return p.IsEvent() && wordings[p.Kind].isCard }

// CardOf returns the card of a post that HasCard.
func CardOf(p room.Post, r Reader) Card { return wordings[p.Kind].word(p, r) }

// Phrase is a text saved in every language, by its code. Use it in an event's data for
// what cannot be worded again later, such as an error.
type Phrase map[string]string

// Translate makes a Phrase.
func Translate(text func(i18n.Translator) string) Phrase {
	return Phrase{i18n.English: text(i18n.New(i18n.English)), i18n.Japanese: text(i18n.New(i18n.Japanese))}
}

// Cause makes a Phrase of an error.
func Cause(err error) Phrase {
	return Translate(func(tr i18n.Translator) string { return tr.Error(err) })
}

// In returns the phrase in the reader's language.
func (p Phrase) In(r Reader) string {
	if text, ok := p[r.Lang()]; ok {
		return text
	}
	return p[i18n.English]
}
