package keys

import (
	"slices"
	"strconv"

	"pullcept/internal/i18n"
)

// The contexts of a question's card, the inbox and the overview.
const (
	Question Context = "question"
	Inbox    Context = "inbox"
	Overview Context = "overview"
)

// The actions with which a person looks after many seats.
const (
	ShowInbox    Action = "inbox"
	ShowOverview Action = "overview"
	Interrupt    Action = "interrupt"
	PauseTopic   Action = "pause"

	PersonInterrupt Action = "person-interrupt"
	SendNow         Action = "send-now"
	DenyWithReason  Action = "deny-with-reason"

	WriteAnswer     Action = "write-answer"
	DismissQuestion Action = "dismiss-question"
	InboxDismiss    Action = "inbox-dismiss"

	OverviewInterrupt Action = "overview-interrupt"
	OverviewBudget    Action = "overview-budget"
)

// OptionKeys is how many of a question's options have a key.
const OptionKeys = 9

// Option returns the action that answers with the nth option, counting from 1.
func Option(n int) Action { return Action("option-" + strconv.Itoa(n)) }

var questionBindings = slices.Concat(numbered(Option, OptionKeys, "", i18n.Msg("answer with the option of this number")), []Binding{
	{WriteAnswer, []string{"r"}, i18n.Msg("answer in your own words"), i18n.Msg("write an answer")},
	{DismissQuestion, []string{"d"}, i18n.Msg("close the question with no answer"), i18n.Msg("dismiss it")},
})

var inboxBindings = []Binding{
	{InboxDismiss, []string{"d"}, i18n.Msg("take a question, or a finished or failed turn, off the list"), i18n.Msg("dismiss it")},
}

var overviewBindings = []Binding{
	{OverviewInterrupt, []string{"!"}, i18n.Msg("end the seat's turn"), i18n.Msg("interrupt")},
	{OverviewBudget, []string{"b"}, i18n.Msg("set the topic's budget"), i18n.Msg("budget")},
}
