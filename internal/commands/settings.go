package commands

import (
	"pullcept/internal/config"
)

type settingsCmd struct {
	Key   string  `arg:"" optional:"" help:"The one setting to print or change, such as guards.cold_after."`
	Value *string `arg:"" optional:"" help:"Its new value."`
}

func (cmd *settingsCmd) Run(c *Call) error {
	now, err := c.Session.Settings()
	if err != nil {
		return err
	}
	if cmd.Key == "" {
		var rows [][]string
		for _, setting := range config.SettingTable {
			rows = append(rows, []string{setting.Key, setting.Get(now), c.Tr.T(setting.Help)})
		}
		return c.table(rows)
	}
	setting, err := config.FindSetting(cmd.Key)
	switch {
	case err != nil:
		return exitError{err, ExitUsage}
	case cmd.Value == nil:
		return c.println(setting.Get(now))
	}
	return c.Session.ChangeSettings(func(s *config.Settings) error { return setting.Set(s, *cmd.Value) })
}
