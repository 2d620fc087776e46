package keys

import "pullcept/internal/i18n"

// The actions of a pane whose program takes no keys.
const (
	StoppedResume  Action = "stopped-resume"
	StoppedUnlock  Action = "stopped-unlock"
	StoppedFresh   Action = "stopped-fresh"
	StoppedDismiss Action = "stopped-dismiss"
)

// None is a letter, which someone who has not noticed the pane stop may be typing.
var stoppedBindings = []Binding{
	{StoppedResume, []string{"alt+r"}, i18n.Msg("resume the conversation"), i18n.Msg("resume")},
	{StoppedUnlock, []string{"alt+u"}, i18n.Msg("let the cold seat go on"), i18n.Msg("unlock")},
	{StoppedFresh, []string{"alt+n"}, i18n.Msg("start a fresh conversation"), i18n.Msg("start fresh")},
	{StoppedDismiss, []string{"alt+x"}, i18n.Msg("dismiss the ended pane"), i18n.Msg("dismiss")},
}

// The actions while resizing.
const (
	Narrower   Action = "resize-narrower"
	Wider      Action = "resize-wider"
	Shorter    Action = "resize-shorter"
	Taller     Action = "resize-taller"
	ResizeEven Action = "resize-even"
	ResizeDone Action = "resize-done"
)

var resizeBindings = []Binding{
	{ResizeDone, []string{"enter", "esc", "q"}, i18n.Msg("stop resizing"), i18n.Msg("done")}, // first, so that a narrow hint line has it
	{Narrower, []string{"left", "h"}, i18n.Msg("make it narrower"), i18n.Msg("narrower")},
	{Wider, []string{"right", "l"}, i18n.Msg("make it wider"), i18n.Msg("wider")},
	{Shorter, []string{"up", "k"}, i18n.Msg("make it shorter"), i18n.Msg("shorter")},
	{Taller, []string{"down", "j"}, i18n.Msg("make it taller"), i18n.Msg("taller")},
	{ResizeEven, []string{"="}, i18n.Msg("give every pane the same size"), i18n.Msg("even")},
}

// The actions of copy mode.
const (
	CopyUp            Action = "copy-up"
	CopyDown          Action = "copy-down"
	CopyLeft          Action = "copy-left"
	CopyRight         Action = "copy-right"
	CopyPageUp        Action = "copy-page-up"
	CopyPageDown      Action = "copy-page-down"
	CopyHalfUp        Action = "copy-half-up"
	CopyHalfDown      Action = "copy-half-down"
	CopyTop           Action = "copy-top"
	CopyBottom        Action = "copy-bottom"
	CopyLineStart     Action = "copy-line-start"
	CopyLineEnd       Action = "copy-line-end"
	CopyNextWord      Action = "copy-next-word"
	CopyPreviousWord  Action = "copy-previous-word"
	CopyWordEnd       Action = "copy-word-end"
	CopySelect        Action = "copy-select"
	CopySelectLines   Action = "copy-select-lines"
	CopyYank          Action = "copy-yank"
	CopySearchUp      Action = "copy-search-up"
	CopySearchDown    Action = "copy-search-down"
	CopyNextMatch     Action = "copy-next-match"
	CopyPreviousMatch Action = "copy-previous-match"
	CopyLeave         Action = "copy-leave"
)

var copyBindings = []Binding{
	{CopyLeave, []string{"q", "esc", "ctrl+c"}, i18n.Msg("leave copy mode"), i18n.Msg("leave")}, // first, as in resizing
	{CopyUp, []string{"up", "k"}, i18n.Msg("move up"), ""},
	{CopyDown, []string{"down", "j"}, i18n.Msg("move down"), ""},
	{CopyLeft, []string{"left", "h"}, i18n.Msg("move left"), ""},
	{CopyRight, []string{"right", "l"}, i18n.Msg("move right"), ""},
	{CopyPageUp, []string{"pgup", "ctrl+b"}, i18n.Msg("move a page up"), ""},
	{CopyPageDown, []string{"pgdown", "ctrl+f"}, i18n.Msg("move a page down"), ""},
	{CopyHalfUp, []string{"ctrl+u"}, i18n.Msg("move half a page up"), ""},
	{CopyHalfDown, []string{"ctrl+d"}, i18n.Msg("move half a page down"), ""},
	{CopyTop, []string{"g"}, i18n.Msg("go to the oldest line"), ""},
	{CopyBottom, []string{"G"}, i18n.Msg("go to the newest line"), ""},
	{CopyLineStart, []string{"0", "home", "^"}, i18n.Msg("go to the start of the line"), ""},
	{CopyLineEnd, []string{"$", "end"}, i18n.Msg("go to the end of the line"), ""},
	{CopyNextWord, []string{"w"}, i18n.Msg("go to the next word"), ""},
	{CopyPreviousWord, []string{"b"}, i18n.Msg("go to the previous word"), ""},
	{CopyWordEnd, []string{"e"}, i18n.Msg("go to the end of the word"), ""},
	{CopySelect, []string{"v", "space"}, i18n.Msg("start or drop a selection"), i18n.Msg("select")},
	{CopySelectLines, []string{"V"}, i18n.Msg("select whole lines"), ""},
	{CopyYank, []string{"y", "enter"}, i18n.Msg("copy the selection, or the line"), i18n.Msg("copy")},
	{CopySearchUp, []string{"/", "?"}, i18n.Msg("search towards older lines"), i18n.Msg("search")},
	{CopySearchDown, []string{"ctrl+s"}, i18n.Msg("search towards newer lines"), ""},
	{CopyNextMatch, []string{"n"}, i18n.Msg("go to the next match"), ""},
	{CopyPreviousMatch, []string{"N"}, i18n.Msg("go to the previous match"), ""},
}
