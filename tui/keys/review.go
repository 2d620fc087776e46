package keys

import "pullcept/internal/i18n"

// The actions of a seat's changes.
const (
	ReviewComment      Action = "review-comment"
	ReviewSelect       Action = "review-select"
	ReviewSend         Action = "review-send"
	ReviewDelete       Action = "review-delete"
	ReviewNext         Action = "review-next"
	ReviewPrevious     Action = "review-previous"
	ReviewNextFile     Action = "review-next-file"
	ReviewPreviousFile Action = "review-previous-file"
	ReviewFindFile     Action = "review-find-file"
	ReviewHalfDown     Action = "review-half-down"
	ReviewHalfUp       Action = "review-half-up"
	ReviewScope        Action = "review-scope"
	ReviewColumns      Action = "review-columns"
	ReviewCopy         Action = "review-copy"
	ReviewEdit         Action = "review-edit"
	ReviewLand         Action = "review-land"
)

var reviewBindings = []Binding{
	{ReviewComment, []string{"c"}, i18n.Msg("comment on the lines or the file, or change a comment"), i18n.Msg("comment")},
	{ReviewSelect, []string{"v", "V"}, i18n.Msg("start or drop a selection"), ""},
	{ReviewSend, []string{"S"}, i18n.Msg("send all comments to the seat as one post"), i18n.Msg("send")},
	{ReviewDelete, []string{"d", "delete"}, i18n.Msg("delete the comment, after asking"), i18n.Msg("delete")},
	{ReviewNext, []string{"n"}, i18n.Msg("go to the next hunk or comment"), ""},
	{ReviewPrevious, []string{"N"}, i18n.Msg("go to the previous hunk or comment"), ""},
	{ReviewNextFile, []string{"]", "right"}, i18n.Msg("go to the next file"), i18n.Msg("next file")},
	{ReviewPreviousFile, []string{"[", "left"}, i18n.Msg("go to the previous file"), ""},
	{ReviewFindFile, []string{"f"}, i18n.Msg("find a file by its name"), ""},
	{ReviewHalfDown, []string{"ctrl+d", "space"}, i18n.Msg("move half a page down"), ""},
	{ReviewHalfUp, []string{"ctrl+u"}, i18n.Msg("move half a page up"), ""},
	{ReviewScope, []string{"s"}, i18n.Msg("show the whole branch, what is uncommitted, or what is new since you last looked"), i18n.Msg("scope")},
	{ReviewColumns, []string{"w"}, i18n.Msg("switch between one column and side by side"), ""},
	{ReviewCopy, []string{"y"}, i18n.Msg("copy the selection, or the line"), ""},
	{ReviewEdit, []string{"e"}, i18n.Msg("open the file at this line in your editor"), ""},
	{ReviewLand, []string{"L"}, i18n.Msg("land the seat's commits, after asking"), i18n.Msg("land")},
}

// The actions while a comment is being written.
const (
	CommentSave    Action = "comment-save"
	CommentNewLine Action = "comment-new-line"
	CommentCancel  Action = "comment-cancel"
)

var commentBindings = []Binding{
	{CommentSave, []string{"enter"}, i18n.Msg("keep the comment, to be sent later"), i18n.Msg("save")},
	{CommentNewLine, []string{"ctrl+j", "shift+enter", "alt+enter"}, i18n.Msg("break the line"), i18n.Msg("new line")},
	{CommentCancel, []string{"esc", "ctrl+c"}, i18n.Msg("drop what you have typed"), i18n.Msg("cancel")},
}
