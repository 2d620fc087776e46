package bill

import (
	"fmt"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/room"
)

// spentNotices holds, for each topic, the post that says that its present budget is
// spent. That is zero if there is none.
var spentNotices = event.NewFold(
	event.On(budgetSet, func(notice *room.Post, _ budgetNotice, _ room.Post) { *notice = room.Post{} }),
	event.On(budgetSpent, func(notice *room.Post, _ budgetNotice, p room.Post) { *notice = p }),
)

// Inbox returns an item while a topic is paused by its budget. It is an inbox.Source.
func Inbox(topic *room.Topic) ([]inbox.Item, error) {
	var notice room.Post
	if err := spentNotices.Read(topic, func(p *room.Post) { notice = *p }); err != nil || notice.ID == "" {
		return nil, err
	}
	return []inbox.Item{{
		ID: fmt.Sprintf("%.8s", notice.ID), Kind: inbox.Failed, Name: room.App().Name, Since: notice.Time(),
		Text: event.Translate(func(tr i18n.Translator) string { return event.Text(notice, event.Reader{Translator: tr}) }),
	}}, nil
}
