package keys

import "pullcept/internal/i18n"

// The actions of the transcript.
const (
	PostUp          Action = "post-up"
	PostDown        Action = "post-down"
	PageUp          Action = "page-up"
	PageDown        Action = "page-down"
	FirstPost       Action = "first-post"
	LastPost        Action = "last-post"
	Unfold          Action = "unfold"
	ShowSource      Action = "show-source"
	CopyPost        Action = "copy-post"
	CopyCode        Action = "copy-code"
	Quote           Action = "quote"
	MakeTask        Action = "make-task"
	PinPost         Action = "pin-post"
	ShowSeen        Action = "show-seen"
	SearchTopic     Action = "search"
	SearchAll       Action = "search-all"
	OlderHit        Action = "older-hit"
	NewerHit        Action = "newer-hit"
	LeaveTranscript Action = "leave-transcript"
)

var transcriptBindings = []Binding{
	{PostUp, []string{"up", "k", "alt+up"}, i18n.Msg("select the post above"), ""},
	{PostDown, []string{"down", "j", "alt+down"}, i18n.Msg("select the post below"), ""},
	{PageUp, []string{"pgup", "ctrl+b", "ctrl+u"}, i18n.Msg("scroll the transcript up"), ""},
	{PageDown, []string{"pgdown", "ctrl+f", "ctrl+d", "space"}, i18n.Msg("scroll the transcript down"), ""},
	{FirstPost, []string{"home", "g"}, i18n.Msg("go to the first post"), ""},
	{LastPost, []string{"end", "G", "ctrl+end"}, i18n.Msg("go to the newest post, and follow"), ""},
	{Unfold, []string{"enter", "o"}, i18n.Msg("unfold or fold notices or a long post"), ""},
	{ShowSource, []string{"v"}, i18n.Msg("show the post as it was typed, or formatted again"), ""},
	{CopyPost, []string{"y"}, i18n.Msg("copy the post"), i18n.Msg("copy")},
	{CopyCode, []string{"c"}, i18n.Msg("copy a code block of the post"), ""},
	{Quote, []string{"r", ">"}, i18n.Msg("quote the post in the composer"), i18n.Msg("quote")},
	{MakeTask, []string{"t"}, i18n.Msg("make a task of the post"), ""},
	{PinPost, []string{"P"}, i18n.Msg("pin or unpin the post"), ""},
	{ShowSeen, []string{"p"}, i18n.Msg("go to the last post that its speaker had seen"), ""},
	{SearchTopic, []string{"/", "ctrl+r"}, i18n.Msg("search this topic"), i18n.Msg("search")},
	{SearchAll, []string{"S"}, i18n.Msg("search all topics"), ""},
	{OlderHit, []string{"n"}, i18n.Msg("go to the next older hit"), ""},
	{NewerHit, []string{"N"}, i18n.Msg("go to the next newer hit"), ""},
	{LeaveTranscript, []string{"esc", "q"}, i18n.Msg("go back to the composer and the newest post"), i18n.Msg("back")},
}
