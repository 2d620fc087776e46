package actions

import (
	"slices"

	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/internal/question"
	"pullcept/room"
)

// Inbox is the acts on what waits for a person.
type Inbox struct{ session *Session }

// Inbox returns the caller's acts on the inbox.
func (s *Session) Inbox() Inbox { return Inbox{s} }

// Items returns what waits, oldest first, to whoever may watch the panes. It does no I/O.
func (in Inbox) Items() []inbox.Item {
	if !in.session.Can(WatchPanes) {
		return nil
	}
	return in.session.svc.Inbox.Items()
}

// List is Items with all that has happened up to this moment.
func (in Inbox) List() ([]inbox.Item, error) {
	if err := in.session.Need(WatchPanes); err != nil {
		return nil, err
	}
	in.session.svc.Inbox.Refresh()
	return in.Items(), nil
}

// Ask puts a question to the people of a topic, and returns its id.
func (in Inbox) Ask(topic *room.Topic, text string, options []string) (string, error) {
	if err := in.session.mayAddEvent(topic); err != nil {
		return "", err
	}
	return question.Ask(topic, in.session.Speaker(), text, options)
}

// Withdraw closes a question that the caller asked.
func (in Inbox) Withdraw(topic *room.Topic, id string) error {
	if err := in.session.mayAddEvent(topic); err != nil {
		return err
	}
	return question.Withdraw(topic, in.session.Speaker(), id)
}

// find returns an item and its topic, for a caller who may close it.
func (in Inbox) find(id string) (inbox.Item, *room.Topic, error) {
	if err := in.session.Need(AnswerQuestions); err != nil {
		return inbox.Item{}, nil, err
	}
	items, _ := in.List()
	i := slices.IndexFunc(items, func(item inbox.Item) bool { return item.ID == id })
	if i < 0 {
		return inbox.Item{}, nil, i18n.Errorf("nothing in the inbox has the id %q; someone may have dealt with it already", id)
	}
	topic, err := in.session.Topic(items[i].Topic)
	return items[i], topic, err
}

// Answer posts the caller's text to whoever asked a question, and closes the question.
// The first answer wins, and giving the same one again is no error.
func (in Inbox) Answer(id, text string) (room.Post, error) { return in.answer(id, text, false) }

func (in Inbox) answer(id, text string, fromPhone bool) (room.Post, error) {
	topic, err := in.findQuestion(id)
	if err != nil {
		return room.Post{}, err
	}
	defer in.session.svc.Inbox.Refresh()
	return question.Answer(topic, id, text, fromPhone, func(draft room.Draft) (room.Result, error) { return in.session.Post(topic, draft) })
}

// recentTopics is how many topics are searched for a closed question. Its answer has made
// its topic a recent one, and to open every log would take long.
const recentTopics = 20

// findQuestion returns the topic of a question, open or closed.
func (in Inbox) findQuestion(id string) (*room.Topic, error) {
	item, topic, err := in.find(id)
	if err == nil && item.Kind != inbox.Question {
		return nil, i18n.Errorf("%s is no question, but an item of the kind %s", id, string(item.Kind))
	}
	if err == nil || !in.session.Can(AnswerQuestions) {
		return topic, err
	}
	topics := in.session.Topics()
	slices.SortFunc(topics, func(a, b room.Info) int { return b.LastPost.Compare(a.LastPost) })
	for _, info := range topics[:min(len(topics), recentTopics)] {
		if topic, err := in.session.Topic(info.ID); err == nil && question.IsClosed(topic, id) {
			return topic, nil
		}
	}
	return nil, err
}

// Dismiss closes a question with no answer, or takes a seat's failure or finished turn off the list.
func (in Inbox) Dismiss(id string) error {
	item, topic, err := in.find(id)
	switch {
	case err != nil:
		return err
	case item.Kind == inbox.Question:
		defer in.session.svc.Inbox.Refresh()
		return question.Dismiss(topic, in.session.Account().Name, id)
	case !in.session.svc.Inbox.Dismiss(id):
		return i18n.Errorf("this cannot be dismissed; it leaves the inbox once it is dealt with")
	}
	return nil
}
