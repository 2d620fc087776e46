package seats

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/preset"
	"pullcept/vterm"
)

// describe finds the program, the folder and the environment of a launch.
func (l *launcher) describe() error {
	m := l.manager
	own, err := m.options.Config.Reveal(l.account.Env)
	if err != nil {
		return err
	}
	l.launch, l.kind, err = m.describe(l.account, *l.options.Env, own, chooseFolder(l.ledger.Dir, l.account.Dir, l.options))
	launch := &l.launch
	launch.Env = append(launch.Env, "PULLCEPT_ROOM_ID="+l.topic.ID(), "PULLCEPT_TOKEN="+l.token)
	launch.Files, launch.Keep = l.files, strings.TrimSuffix(l.ledger.path, ".json")
	launch.Session, launch.Fresh, launch.Link, launch.Log = l.ledger.Session, l.options.Fresh, link{l.Seat}, l.log
	return err
}

// describe works out what a launch and its preview have in common.
func (m *Manager) describe(account config.Account, env, own []string, dir string) (Launch, Kind, error) {
	kind, ok := m.Kind(account.Kind)
	if !ok {
		return Launch{}, kind, i18n.Errorf("an account of kind %s has no CLI to seat", account.Kind)
	}
	self, err := m.self.path()
	if err != nil {
		return Launch{}, kind, err
	}
	launch := Launch{Account: account, Brief: briefText(account.Brief), Self: self, MCPURL: m.options.MCPURL, HookURL: m.options.HookURL, Log: m.options.Log}
	launch.Language, launch.Prefix = m.translator().Lang(), m.settings().Keys.Prefix
	launch.Env = append(m.environment(env, own, filepath.Dir(self)),
		"PULLCEPT_HOME="+string(m.home()), "PULLCEPT_ACCOUNT_ID="+account.ID, "PULLCEPT_MCP_URL="+launch.MCPURL)
	launch.Dir, err = m.workingFolder(account, dir)
	if err != nil {
		return Launch{}, kind, err
	}
	launch.Base, launch.Path = launch.Dir, self
	if !kind.BuiltIn {
		launch.Path, err = m.findProgram(account, kind, launch)
	}
	return launch, kind, err
}

func (m *Manager) workingFolder(account config.Account, dir string) (string, error) {
	dir = config.ExpandHome(cmp.Or(dir, "~"))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", i18n.Errorf("its working folder %s is missing or is no folder; create it, or choose another with `pullcept account edit %s --dir DIR`", dir, m.options.Config.Argument(account))
	}
	return filepath.Abs(dir)
}

func (m *Manager) findProgram(account config.Account, kind Kind, launch Launch) (string, error) {
	command := cmp.Or(account.Command, kind.Command)
	if command == "" && account.Preset != "" {
		p, err := preset.Find(account.Preset)
		if err != nil {
			return "", err
		}
		command = p.Command
	}
	if command == "" {
		return "", i18n.Errorf("it has no command; give one with `pullcept account edit %s --command PATH`", m.options.Config.Argument(account))
	}
	if filepath.Base(command) != command && !filepath.IsAbs(command) {
		command = filepath.Join(launch.Dir, command)
	}
	path, err := vterm.LookPath(command, launch.Env)
	switch {
	case err == nil:
		return path, nil
	case errors.Is(err, exec.ErrNotFound) && kind.Install != "" && account.Command == "":
		return "", i18n.Errorf("%s was not found on PATH; install it with `%s`, or give its path with `pullcept account edit %s --command PATH`", command, kind.Install, m.options.Config.Argument(account))
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, os.ErrNotExist):
		return "", i18n.Errorf("%s was not found; install it, or give its path with `pullcept account edit %s --command PATH`", command, m.options.Config.Argument(account))
	}
	return "", i18n.Errorf("%s cannot be run: %w", command, err)
}

// Preview returns the program and arguments that a first launch of an account
// would have. It starts nothing, and reads the account's secrets only to find the program.
func (m *Manager) Preview(account config.Account) ([]string, error) {
	return m.PreviewIn(account, m.Environ())
}

// PreviewIn is Preview for a launch with the environment env.
func (m *Manager) PreviewIn(account config.Account, env []string) ([]string, error) {
	if account.Via != "" { // only that machine knows the rest
		via, err := config.SplitArgs(account.Via)
		return append(via, "pullcept", "far"), err
	}
	own, _ := m.options.Config.Reveal(account.Env) // the launch is what reports a value that will not open
	launch, kind, err := m.describe(account, env, own, cmp.Or(account.Dir, account.Project))
	if err != nil {
		return nil, err
	}
	launch.Files = filepath.Join(m.launchFiles(), "LAUNCH")
	launch.Keep = launch.Files
	adapter, err := kind.New(launch)
	if err != nil {
		return nil, err
	}
	plan, err := adapter.Plan()
	return append([]string{launch.Path}, plan.Args...), err
}
