package keys

import "pullcept/internal/i18n"

// The actions that every list and dialog shares.
const (
	ListUp       Action = "list-up"
	ListDown     Action = "list-down"
	ListPageUp   Action = "list-page-up"
	ListPageDown Action = "list-page-down"
	ListFirst    Action = "list-first"
	ListLast     Action = "list-last"
	ListChoose   Action = "list-choose"
	ListClose    Action = "list-close"
)

var listBindings = []Binding{
	{ListUp, []string{"up", "k", "ctrl+p"}, i18n.Msg("move up"), ""},
	{ListDown, []string{"down", "j", "ctrl+n"}, i18n.Msg("move down"), ""},
	{ListPageUp, []string{"pgup"}, i18n.Msg("move a page up"), ""},
	{ListPageDown, []string{"pgdown"}, i18n.Msg("move a page down"), ""},
	{ListFirst, []string{"home", "g"}, i18n.Msg("go to the first row"), ""},
	{ListLast, []string{"end", "G"}, i18n.Msg("go to the last row"), ""},
	{ListChoose, []string{"enter"}, i18n.Msg("open or choose the row"), i18n.Msg("open")},
	{ListClose, []string{"esc", "q"}, i18n.Msg("go back"), i18n.Msg("back")},
}

// ListStep returns how many rows an action moves in a list, or 0 if it is no movement.
func ListStep(a Action, page int) int {
	const end = 1 << 24
	return map[Action]int{ListUp: -1, ListDown: 1, ListPageUp: -page, ListPageDown: page, ListFirst: -end, ListLast: end}[a]
}

// The actions of the list of topics.
const (
	TopicNew          Action = "topic-new"
	TopicRename       Action = "topic-rename"
	TopicProject      Action = "topic-project"
	TopicPin          Action = "topic-pin"
	TopicArchive      Action = "topic-archive"
	TopicShowArchived Action = "topic-show-archived"
	TopicDelete       Action = "topic-delete"
	TopicMenu         Action = "topic-menu"
)

var topicBindings = []Binding{
	{TopicNew, []string{"n"}, i18n.Msg("start a new topic"), i18n.Msg("new")},
	{TopicRename, []string{"r"}, i18n.Msg("rename the topic"), i18n.Msg("rename")},
	{TopicProject, []string{"e"}, i18n.Msg("change the topic's folder and base branch"), ""},
	{TopicPin, []string{"p"}, i18n.Msg("pin or unpin the topic"), ""},
	{TopicArchive, []string{"a"}, i18n.Msg("archive the topic, or bring it back"), ""},
	{TopicShowArchived, []string{"A"}, i18n.Msg("show or hide archived topics"), ""},
	{TopicDelete, []string{"d", "delete"}, i18n.Msg("delete the topic, after asking"), ""},
	{TopicMenu, []string{"m"}, i18n.Msg("open the row's menu"), i18n.Msg("menu")},
}

// The actions of the list of participants.
const (
	PersonDetails     Action = "person-details"
	PersonMenu        Action = "person-menu"
	PersonStart       Action = "person-start"
	PersonStop        Action = "person-stop"
	PersonMention     Action = "person-mention"
	PersonCopySession Action = "person-copy-session"
	PersonEdit        Action = "person-edit"
	PersonNew         Action = "person-new"
	PersonCopy        Action = "person-copy"
	PersonDelete      Action = "person-delete"
)

var peopleBindings = []Binding{
	{PersonDetails, []string{"space"}, i18n.Msg("fold or unfold the details"), i18n.Msg("details")},
	{PersonMenu, []string{"m"}, i18n.Msg("open the row's menu"), i18n.Msg("menu")},
	{PersonStart, []string{"s"}, i18n.Msg("start or resume the seat"), ""},
	{PersonStop, []string{"x"}, i18n.Msg("stop the seat, or dismiss an ended one"), ""},
	{PersonInterrupt, []string{"!"}, i18n.Msg("end the seat's turn"), ""},
	{PersonMention, []string{"@"}, i18n.Msg("address a post to them"), ""},
	{PersonCopySession, []string{"y"}, i18n.Msg("copy the session id"), ""},
	{PersonEdit, []string{"e"}, i18n.Msg("edit the account"), ""},
	{PersonNew, []string{"n"}, i18n.Msg("add an account"), ""},
	{PersonCopy, []string{"c"}, i18n.Msg("add an account like this one"), ""},
	{PersonDelete, []string{"d", "delete"}, i18n.Msg("delete the account, after asking"), ""},
}

// The actions of a permission request that has been given the keyboard.
const (
	AllowOnce   Action = "allow-once"
	AllowAlways Action = "allow-always"
	Deny        Action = "deny"
	CardPane    Action = "card-pane"
	CardNext    Action = "card-next"
)

var cardBindings = []Binding{
	{AllowOnce, []string{"y"}, i18n.Msg("allow this once"), i18n.Msg("once")},
	{AllowAlways, []string{"A"}, i18n.Msg("allow this from now on"), i18n.Msg("always")},
	{Deny, []string{"n"}, i18n.Msg("deny the request"), i18n.Msg("deny")},
	{DenyWithReason, []string{"N"}, i18n.Msg("deny the request, and say why"), i18n.Msg("deny with a reason")},
	{CardPane, []string{"p"}, i18n.Msg("answer in the seat's pane"), i18n.Msg("pane")},
	{CardNext, []string{"right"}, i18n.Msg("show the next request"), i18n.Msg("next request")},
}
