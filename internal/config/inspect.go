package config

import "cmp"

// Inspect returns the first mistake in the files of home, and changes nothing.
func Inspect(home Home, opts Options) error {
	s := &Store{home: home, opts: opts}
	_, _, settingsErr := s.settingsOnDisk()
	_, serversErr := ReadServers(home.Servers())
	return cmp.Or(settingsErr, s.CheckAccountsFile(), serversErr)
}

// InspectSettings returns the settings of home, or the defaults if its file
// holds a mistake. It changes nothing.
func InspectSettings(home Home) Settings {
	settings, _, err := (&Store{home: home}).settingsOnDisk()
	if err != nil {
		return Defaults()
	}
	return settings
}
