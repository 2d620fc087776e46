package forms

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/tui/theme"
)

// Settings is the form for config.toml.
func Settings(env Env) *Form {
	f, tr := newForm(env), env.Tr
	now, err := env.Session.Settings()
	if err != nil {
		return f.errorPage(tr.T("Settings"), err)
	}
	var fields []*row
	for _, setting := range config.SettingTable {
		var editor field
		switch value := setting.Get(now); {
		case slices.Contains(setting.Choices, "true"):
			editor = yesOrNo(tr, value == "true")
		case setting.Choices != nil:
			editor = newChoice(value, namedOptions(tr, setting.Choices)...)
		default:
			editor = newTextLine(value)
		}
		fields = append(fields, fieldRow(setting.Key, tr.T(setting.Title), tr.T(setting.Help), editor))
	}
	where := &row{text: func(width int) []theme.Line {
		return wrap(tr.T("Key bindings are set in config.toml, under [keys.bind]."), env.Theme.Muted, width)
	}}
	f.push(&page{title: tr.T("Settings"), rows: append(slices.Clone(fields), f.textRow(""), where), buttons: []*row{
		button(tr.T("Save"), func() tea.Cmd { return f.saveSettings(fields) }), button(tr.T("Phone"), f.openPhone), button(tr.T("Close"), f.back),
	}})
	return f
}

// choiceNames word the values of config.toml. Each language is named in itself,
// for someone who cannot read the present one.
var choiceNames = map[string]string{
	"en": "English", "ja": "日本語", "auto": i18n.Msg("auto"), "dark": i18n.Msg("dark"), "light": i18n.Msg("light"),
	"bell": i18n.Msg("bell"), "desktop": i18n.Msg("desktop"), "both": i18n.Msg("both"), "off": i18n.Msg("off"),
}

func namedOptions(tr i18n.Translator, values []string) (options []huh.Option[string]) {
	for _, value := range values {
		options = append(options, huh.NewOption(tr.T(cmp.Or(choiceNames[value], value)), value))
	}
	return options
}

// saveSettings writes only what was edited, so a hand edit made meanwhile stays.
func (f *Form) saveSettings(fields []*row) tea.Cmd {
	edits := map[string]string{}
	for _, r := range fields {
		if r.edited() {
			edits[r.key] = r.field.value()
		}
	}
	change := func(settings *config.Settings) error {
		for _, setting := range config.SettingTable {
			if text, ok := edits[setting.Key]; ok {
				if err := setting.Set(settings, text); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return f.await(func() error { return f.env.Session.ChangeSettings(change) },
		func() tea.Cmd { return f.finish(ClosedMsg{Note: f.env.Tr.T("Saved the settings.")}) })
}
