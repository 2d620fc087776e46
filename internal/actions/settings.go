package actions

import "pullcept/internal/config"

// Settings returns the settings to a caller who may change them.
func (s *Session) Settings() (config.Settings, error) {
	if err := s.Need(ManageAccounts); err != nil {
		return config.Settings{}, err
	}
	return s.svc.Config.Settings(), nil
}

// ChangeSettings saves what change makes of the settings as they are now.
func (s *Session) ChangeSettings(change func(*config.Settings) error) error {
	if err := s.Need(ManageAccounts); err != nil {
		return err
	}
	s.svc.editing.Lock()
	defer s.svc.editing.Unlock()
	_ = s.svc.Config.Reload() // see Accounts.Save
	settings := s.svc.Config.Settings()
	if err := change(&settings); err != nil {
		return err
	}
	return s.svc.Config.SaveSettings(settings)
}
