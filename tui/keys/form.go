package keys

import "pullcept/internal/i18n"

// The actions of a form.
const (
	FormNext     Action = "form-next"
	FormPrevious Action = "form-previous"
	FormDown     Action = "form-down"
	FormUp       Action = "form-up"
	FormEnter    Action = "form-enter"
	FormSave     Action = "form-save"
	FormCancel   Action = "form-cancel"
	FormPageDown Action = "form-page-down"
	FormPageUp   Action = "form-page-up"
)

var formBindings = []Binding{
	{FormNext, []string{"tab"}, i18n.Msg("go to the next field or button"), i18n.Msg("next")},
	{FormPrevious, []string{"shift+tab"}, i18n.Msg("go to the previous field or button"), ""},
	{FormDown, []string{"down"}, i18n.Msg("go down a line or a field"), ""},
	{FormUp, []string{"up"}, i18n.Msg("go up a line or a field"), ""},
	{FormEnter, []string{"enter"}, i18n.Msg("press the button, break the line, or go to the next field"), ""},
	{FormSave, []string{"ctrl+s"}, i18n.Msg("press the form's first button"), i18n.Msg("save")},
	{FormCancel, []string{"esc", "ctrl+c"}, i18n.Msg("go back, or close the form"), i18n.Msg("back")},
	{FormPageDown, []string{"pgdown"}, i18n.Msg("scroll the form down"), ""},
	{FormPageUp, []string{"pgup"}, i18n.Msg("scroll the form up"), ""},
}
