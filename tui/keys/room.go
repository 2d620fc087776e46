package keys

import (
	"slices"
	"strconv"

	"pullcept/internal/i18n"
)

// The actions of the whole screen.
const (
	Help            Action = "help"
	Palette         Action = "palette"
	NextPane        Action = "next-pane"
	PreviousPane    Action = "previous-pane"
	FocusNext       Action = "focus-next"
	FocusPrevious   Action = "focus-previous"
	FocusLeft       Action = "focus-left"
	FocusRight      Action = "focus-right"
	FocusUp         Action = "focus-up"
	FocusDown       Action = "focus-down"
	FocusComposer   Action = "focus-composer"
	FocusTranscript Action = "focus-transcript"
	Jump            Action = "jump"
	OpenShell       Action = "shell"
	SeatAccount     Action = "seat"
	SeatTeam        Action = "seat-team"
	ShowWorktrees   Action = "worktrees"
	ResumeSeats     Action = "resume-seats"
	ShowBoard       Action = "board"
	HandOver        Action = "hand-over"
	ShowTopics      Action = "topics"
	ShowPeople      Action = "participants"
	NewTopic        Action = "new-topic"
	FindTopic       Action = "find-topic"
	NextTopic       Action = "next-topic"
	PreviousTopic   Action = "previous-topic"
	Zoom            Action = "zoom"
	HidePanes       Action = "hide-panes"
	CycleLayout     Action = "layout"
	StartResize     Action = "resize"
	CopyMode        Action = "copy-mode"
	PasteCopied     Action = "paste"
	SeatMenu        Action = "seat-menu"
	ReviewSeat      Action = "review"
	StopSeat        Action = "stop-seat"
	LandSeat        Action = "land"
	MarkSafe        Action = "safe-to-type"
	Unlock          Action = "unlock"
	StartFresh      Action = "start-fresh"
	CancelResume    Action = "cancel-resume"
	HideOffers      Action = "hide-offers"
	NewAccount      Action = "new-account"
	EditProfile     Action = "edit-profile"
	Settings        Action = "settings"
	Import          Action = "import"
	Redraw          Action = "redraw"
	Detach          Action = "detach"
	Quit            Action = "quit"
)

// How many panes and offers have a key of their own.
const (
	PaneKeys  = 9
	OfferKeys = 6
)

// Pane returns the action that goes to the nth pane, counting from 1.
func Pane(n int) Action { return Action("pane-" + strconv.Itoa(n)) }

// Offer returns the action that seats the nth account on offer, counting from 1.
func Offer(n int) Action { return Action("offer-" + strconv.Itoa(n)) }

func numbered(action func(int) Action, count int, key, help string) []Binding {
	bindings := make([]Binding, count)
	for i := range bindings {
		bindings[i] = Binding{action(i + 1), []string{key + strconv.Itoa(i+1)}, help, ""}
	}
	return bindings
}

var roomBindings = slices.Concat(namedBindings,
	numbered(Pane, PaneKeys, afterPrefix, i18n.Msg("go to the pane with this number")),
	numbered(Offer, OfferKeys, "alt+", i18n.Msg("seat the account offered under this number")))

var namedBindings = []Binding{
	{Help, []string{"prefix ?", "f1", "?"}, i18n.Msg("show the keys"), i18n.Msg("help")},
	{Palette, []string{"prefix space", "prefix :", "f2", ":"}, i18n.Msg("find and run any command"), i18n.Msg("commands")},
	{NextPane, []string{"prefix o", "prefix n", "f6"}, i18n.Msg("go to the next pane, and after the last to the room"), i18n.Msg("next pane")},
	{PreviousPane, []string{"prefix O"}, i18n.Msg("go to the previous pane"), ""},
	{FocusNext, []string{"tab"}, i18n.Msg("go to the next part of the room"), ""},
	{FocusPrevious, []string{"shift+tab"}, i18n.Msg("go to the previous part of the room"), ""},
	{FocusLeft, []string{"prefix left"}, i18n.Msg("go to the part on the left"), ""},
	{FocusRight, []string{"prefix right"}, i18n.Msg("go to the part on the right"), ""},
	{FocusUp, []string{"prefix up"}, i18n.Msg("go to the part above"), ""},
	{FocusDown, []string{"prefix down"}, i18n.Msg("go to the part below"), ""},
	{FocusComposer, []string{"prefix i", "prefix 0", "prefix enter", "i"}, i18n.Msg("go to the composer"), i18n.Msg("room")},
	{FocusTranscript, []string{"prefix v"}, i18n.Msg("go to the transcript, to select a post"), ""},
	{Jump, []string{"prefix a", "f3"}, i18n.Msg("jump to whoever needs you"), i18n.Msg("who needs you")},
	{ShowInbox, []string{"prefix e", "f4"}, i18n.Msg("list all that waits for you, in every topic"), i18n.Msg("inbox")},
	{ShowOverview, []string{"prefix V", "prefix $"}, i18n.Msg("list every seat, with its task and what it has spent"), i18n.Msg("overview")},
	{SeatAccount, []string{"prefix s"}, i18n.Msg("seat an account in this topic"), i18n.Msg("seat")},
	{OpenShell, []string{"prefix %", `prefix "`}, i18n.Msg("open your shell in a pane, in the focused seat's folder"), i18n.Msg("shell")},
	{SeatTeam, []string{"prefix S", "alt+t"}, i18n.Msg("seat the project's team, or trust its file"), ""},
	{ShowWorktrees, []string{"prefix W"}, i18n.Msg("list the worktrees, to open one, seat a reviewer in it or discard it"), ""},
	{ResumeSeats, []string{"prefix R", "alt+r"}, i18n.Msg("resume the seats that were running"), ""},
	{ShowBoard, []string{"prefix b"}, i18n.Msg("open or close the board of tasks"), i18n.Msg("tasks")},
	{HandOver, []string{"prefix H"}, i18n.Msg("hand a seat's tasks and branch to another"), ""},
	{ShowTopics, []string{"prefix t"}, i18n.Msg("go to the topics, or fold them"), i18n.Msg("topics")},
	{ShowPeople, []string{"prefix p"}, i18n.Msg("go to the participants, or fold them"), i18n.Msg("people")},
	{NewTopic, []string{"prefix c"}, i18n.Msg("start a new topic"), i18n.Msg("new topic")},
	{FindTopic, []string{"prefix w"}, i18n.Msg("find a topic by its title"), ""},
	{NextTopic, []string{"prefix )"}, i18n.Msg("open the next topic"), ""},
	{PreviousTopic, []string{"prefix ("}, i18n.Msg("open the previous topic"), ""},
	{Zoom, []string{"prefix z"}, i18n.Msg("zoom the focused pane, or the room"), i18n.Msg("zoom")},
	{HidePanes, []string{"prefix h"}, i18n.Msg("hide or show all panes"), i18n.Msg("hide panes")},
	{CycleLayout, []string{"prefix l"}, i18n.Msg("cycle the layout"), i18n.Msg("layout")},
	{StartResize, []string{"prefix r"}, i18n.Msg("resize with the arrow keys"), i18n.Msg("resize")},
	{CopyMode, []string{"prefix [", "prefix pgup"}, i18n.Msg("scroll, search and copy in the pane"), i18n.Msg("scroll")},
	{PasteCopied, []string{"prefix ]"}, i18n.Msg("paste what you last copied"), ""},
	{SeatMenu, []string{"prefix m"}, i18n.Msg("open the menu of the pane's seat"), i18n.Msg("menu")},
	{ReviewSeat, []string{"prefix D"}, i18n.Msg("review the seat's changes"), i18n.Msg("changes")},
	{Interrupt, []string{"prefix X"}, i18n.Msg("end the seat's turn"), i18n.Msg("interrupt")},
	{PauseTopic, []string{"prefix Z"}, i18n.Msg("pause the topic, or let it go on"), ""},
	{StopSeat, []string{"prefix x"}, i18n.Msg("stop the pane's seat, dismiss an ended one, or close a shell"), ""},
	{LandSeat, []string{"prefix M"}, i18n.Msg("land the seat's commits, or cancel its landing"), i18n.Msg("land")},
	{MarkSafe, []string{"prefix g"}, i18n.Msg("say that a screen we do not recognise is safe to type in"), ""},
	{Unlock, []string{"prefix u"}, i18n.Msg("let cold or paused seats go on"), ""},
	{StartFresh, []string{"prefix F"}, i18n.Msg("restart the seat with a fresh conversation"), ""},
	{CancelResume, []string{"prefix C"}, i18n.Msg("cancel the resume after a usage limit"), ""},
	{HideOffers, []string{"prefix N", "alt+0"}, i18n.Msg("put away the offers above the composer"), ""},
	{NewAccount, []string{"prefix A"}, i18n.Msg("add an account"), ""},
	{EditProfile, nil, i18n.Msg("change your name and colour"), ""},
	{Settings, []string{"prefix ,"}, i18n.Msg("open the settings"), ""},
	{Import, []string{"prefix I", "alt+i"}, i18n.Msg("bring in the desktop app's data"), ""},
	{Redraw, []string{"prefix L"}, i18n.Msg("draw the screen again"), ""},
	{Detach, []string{"prefix d"}, i18n.Msg("leave; the seats keep working"), i18n.Msg("detach")},
	{Quit, []string{"prefix q", "ctrl+c"}, i18n.Msg("quit"), i18n.Msg("quit")},
}
