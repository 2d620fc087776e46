package tasks

import (
	"fmt"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/room"
)

// Inbox returns a topic's tasks that cannot go on without a person. It is an inbox.Source.
func (s *Service) Inbox(topic *room.Topic) (items []inbox.Item, err error) {
	var waiting []Task
	err = s.boards.Read(topic, func(b *board) {
		waiting = b.where(func(t Task) bool { return t.State == Review || t.Stalled != "" || t.unannounced })
	})
	if len(waiting) > 0 {
		s.follow(topic) // the last host may have left something to do
	}
	for _, t := range s.named(&List{Tasks: waiting}).Tasks {
		if kind := t.inboxKind(); kind != "" {
			items = append(items, inbox.Item{
				ID: fmt.Sprintf("%.8s-%d", t.lastEvent, t.Number), Kind: kind, Account: t.Owner.ID, Name: t.Owner.Name, Task: t.Number, Since: t.Since,
				Text: event.Translate(func(tr i18n.Translator) string { return t.Trouble(event.Reader{Translator: tr}) }),
			})
		}
	}
	return items, err
}

// inboxKind returns the kind of a task's item in the inbox, or "" if it has none.
func (t Task) inboxKind() inbox.Kind {
	switch {
	case t.Stalled != "", t.State == Review && t.gaveUp:
		return inbox.Failed
	case t.State == Review && (!t.review.Auto || t.review.needsPerson):
		return inbox.Review
	}
	return ""
}

// Trouble says why a task waits for a person, or returns "" if it does not.
func (t Task) Trouble(r event.Reader) string {
	switch {
	case t.inboxKind() == "":
		return ""
	case t.Stalled != "":
		return stallText(t.Stalled, t.Owner.Name, t.Number, t.Title, r)
	case t.gaveUp:
		return givenUpText(t.Number, t.Title, r)
	}
	return lines(r.T("Task %d waits for review: %s", t.Number, t.Title), t.review.why.In(r))
}
