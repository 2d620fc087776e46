package keys

import "pullcept/internal/i18n"

// Board is the context of the board of tasks.
const Board Context = "board"

// The actions of the board.
const (
	TaskNew       Action = "task-new"
	TaskEdit      Action = "task-edit"
	TaskClaim     Action = "task-claim"
	TaskAssign    Action = "task-assign"
	TaskDone      Action = "task-done"
	TaskLand      Action = "task-land"
	TaskRelease   Action = "task-release"
	TaskDrop      Action = "task-drop"
	TaskHandOver  Action = "task-hand-over"
	TaskUnpin     Action = "task-unpin"
	TaskShowEnded Action = "task-show-ended"
)

var boardBindings = []Binding{
	{TaskNew, []string{"n"}, i18n.Msg("add a task"), i18n.Msg("new")},
	{TaskAssign, []string{"a"}, i18n.Msg("give the task to someone"), i18n.Msg("assign")},
	{TaskClaim, []string{"c"}, i18n.Msg("take the task yourself"), ""},
	{TaskDone, []string{"d"}, i18n.Msg("say that the task is finished"), i18n.Msg("finish")},
	{TaskLand, []string{"l"}, i18n.Msg("land its owner's work"), ""},
	{TaskHandOver, []string{"H"}, i18n.Msg("hand its owner's tasks and branch to another seat"), ""},
	{TaskEdit, []string{"e"}, i18n.Msg("change its title, detail or order"), ""},
	{TaskRelease, []string{"r"}, i18n.Msg("leave the task with no owner"), ""},
	{TaskDrop, []string{"x", "delete"}, i18n.Msg("drop the task, after asking"), ""},
	{TaskUnpin, []string{"P"}, i18n.Msg("unpin the post"), ""},
	{TaskShowEnded, []string{"A"}, i18n.Msg("show or hide the tasks that are done or dropped"), ""},
}
