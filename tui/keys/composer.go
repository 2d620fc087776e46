package keys

import "pullcept/internal/i18n"

// The actions of the composer.
const (
	Send             Action = "send"
	NewLine          Action = "new-line"
	Attach           Action = "attach"
	AttachImage      Action = "attach-image"
	RemoveAttachment Action = "remove-attachment"
	ChooseLanguage   Action = "code-language"
	OpenEditor       Action = "editor"
	Undo             Action = "undo"
	Redo             Action = "redo"
	CaretUp          Action = "caret-up"
	CaretDown        Action = "caret-down"
	CaretLeft        Action = "caret-left"
	CaretRight       Action = "caret-right"
	WordLeft         Action = "word-left"
	WordRight        Action = "word-right"
	LineStart        Action = "line-start"
	LineEnd          Action = "line-end"
	DraftStart       Action = "draft-start"
	DraftEnd         Action = "draft-end"
	EraseBack        Action = "erase-back"
	EraseAhead       Action = "erase-ahead"
	EraseWordBack    Action = "erase-word-back"
	EraseWordAhead   Action = "erase-word-ahead"
	EraseToStart     Action = "erase-to-start"
	EraseToEnd       Action = "erase-to-end"
	Yank             Action = "yank"
	ClearDraft       Action = "clear-draft"
	ReadUp           Action = "read-up"
	ReadDown         Action = "read-down"
	ReadSelect       Action = "read-select"
	ReadSearch       Action = "read-search"
)

var composerBindings = []Binding{
	{Send, []string{"enter"}, i18n.Msg("send the post"), i18n.Msg("send")},
	// Ctrl+J is first because every terminal can tell it from Enter.
	{NewLine, []string{"ctrl+j", "shift+enter", "alt+enter"}, i18n.Msg("break the line"), i18n.Msg("new line")},
	{ReadSelect, []string{"esc", "alt+up"}, i18n.Msg("select a post, to copy or quote it"), i18n.Msg("select")},
	{ReadSearch, []string{"ctrl+r"}, i18n.Msg("search the posts"), ""},
	{SendNow, []string{"ctrl+t"}, i18n.Msg("send the post, and interrupt the seats that it names"), ""},
	{ReadUp, []string{"pgup"}, i18n.Msg("scroll the transcript up"), ""},
	{ReadDown, []string{"pgdown"}, i18n.Msg("scroll the transcript down"), ""},
	{Attach, []string{"ctrl+o"}, i18n.Msg("attach a file"), ""},
	// Windows Terminal keeps Ctrl+V for its own paste.
	{AttachImage, []string{"alt+v", "ctrl+v"}, i18n.Msg("attach the image on the clipboard"), ""},
	{RemoveAttachment, []string{"ctrl+x"}, i18n.Msg("remove an attachment"), ""},
	{ChooseLanguage, []string{"ctrl+l"}, i18n.Msg("choose the language of a code block"), ""},
	{OpenEditor, []string{"ctrl+g"}, i18n.Msg("write in your editor"), ""},
	{Undo, []string{"ctrl+z", "ctrl+_"}, i18n.Msg("undo"), ""},
	{Redo, []string{"alt+z"}, i18n.Msg("redo"), ""},
	{CaretUp, []string{"up", "ctrl+p"}, i18n.Msg("go up; in an empty composer, recall a sent post"), ""},
	{CaretDown, []string{"down", "ctrl+n"}, i18n.Msg("go down, or leave a code block"), ""},
	{CaretLeft, []string{"left", "ctrl+b"}, i18n.Msg("go back a character"), ""},
	{CaretRight, []string{"right", "ctrl+f"}, i18n.Msg("go forward a character"), ""},
	{WordLeft, []string{"ctrl+left", "alt+left", "alt+b"}, i18n.Msg("go back a word"), ""},
	{WordRight, []string{"ctrl+right", "alt+right", "alt+f"}, i18n.Msg("go forward a word"), ""},
	{LineStart, []string{"home", "ctrl+a"}, i18n.Msg("go to the start of the line"), ""},
	{LineEnd, []string{"end", "ctrl+e"}, i18n.Msg("go to the end of the line"), ""},
	{DraftStart, []string{"ctrl+home"}, i18n.Msg("go to the start of the draft"), ""},
	{DraftEnd, []string{"ctrl+end"}, i18n.Msg("go to the end of the draft and of the transcript"), ""},
	{EraseBack, []string{"backspace", "ctrl+h", "shift+backspace"}, i18n.Msg("erase a character, an empty code block or the last attachment"), ""},
	{EraseAhead, []string{"delete", "ctrl+d"}, i18n.Msg("erase the next character"), ""},
	{EraseWordBack, []string{"ctrl+w", "alt+backspace", "ctrl+backspace"}, i18n.Msg("erase a word"), ""},
	{EraseWordAhead, []string{"alt+d", "ctrl+delete"}, i18n.Msg("erase the next word"), ""},
	{EraseToStart, []string{"ctrl+u"}, i18n.Msg("erase to the start of the line"), ""},
	{EraseToEnd, []string{"ctrl+k"}, i18n.Msg("erase to the end of the line"), ""},
	{Yank, []string{"ctrl+y"}, i18n.Msg("put back the words last erased"), ""},
	{ClearDraft, []string{"alt+k"}, i18n.Msg("erase the whole draft"), ""},
}
