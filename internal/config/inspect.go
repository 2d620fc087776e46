package config

// InspectSettings returns the settings of home, or the defaults if its file
// holds a mistake. It changes nothing.
func InspectSettings(home Home) Settings {
	settings, err := (&Store{home: home}).readSettings()
	if err != nil {
		return Defaults()
	}
	return settings
}
