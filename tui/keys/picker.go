package keys

import "pullcept/internal/i18n"

// The actions of a fuzzy picker. Other keys type into its query.
const (
	PickUp       Action = "pick-up"
	PickDown     Action = "pick-down"
	PickPageUp   Action = "pick-page-up"
	PickPageDown Action = "pick-page-down"
	PickChoose   Action = "pick-choose"
	PickComplete Action = "pick-complete"
	PickCancel   Action = "pick-cancel"
)

var pickerBindings = []Binding{
	{PickUp, []string{"up", "ctrl+p", "shift+tab"}, i18n.Msg("move up"), ""},
	{PickDown, []string{"down", "ctrl+n"}, i18n.Msg("move down"), ""},
	{PickPageUp, []string{"pgup"}, i18n.Msg("move a page up"), ""},
	{PickPageDown, []string{"pgdown"}, i18n.Msg("move a page down"), ""},
	{PickChoose, []string{"enter"}, i18n.Msg("open or choose the row"), i18n.Msg("choose")},
	{PickComplete, []string{"tab"}, i18n.Msg("complete a name or path; in a search, switch between this topic and all"), ""},
	{PickCancel, []string{"esc", "ctrl+c"}, i18n.Msg("go back"), i18n.Msg("back")},
}
