package actions

import (
	"cmp"
	"maps"
	"slices"

	"pullcept/internal/bridge"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// Servers watches and restarts local MCP servers.
type Servers struct{ *caller }

// Servers returns the part of the session for local MCP servers.
func (s *Session) Servers() Servers { return Servers{&s.caller} }

// ServerPreset returns the account for GitHub's webhook bridge, ready to be added.
func ServerPreset() config.Account {
	const name = "github-webhook-mcp"
	return config.Account{Name: name, Kind: config.KindMCP, Server: name, Command: "npx", Args: []string{"-y", name}}
}

// saveServerEntry moves a server's launch line from its account to its entry, and
// returns what is left of the account.
func (s Accounts) saveServerEntry(a config.Account, was config.Server) (config.Account, error) {
	entry := config.Server{Key: a.Server, Command: a.Command, Args: a.Args, Env: a.Env}
	a.ID, a.Command, a.Args, a.Env = cmp.Or(a.ID, config.ServerAccountID(a.Server)), "", nil, nil
	if entry.Command == was.Command && slices.Equal(entry.Args, was.Args) && maps.Equal(entry.Env, was.Env) {
		return a, nil
	}
	err := s.svc.Config.SaveServer(entry, nil)
	if err == nil && was.Key != "" && s.svc.Bridge != nil {
		err = s.svc.Bridge.Restart(entry.Key)
	}
	return a, err
}

func (s Servers) needServer(a config.Account) error {
	if err := s.Need(ManageAccounts); err != nil {
		return err
	}
	if a.Kind != config.KindMCP || s.svc.Bridge == nil {
		return i18n.Errorf("%s is not a local MCP server", a.Name)
	}
	return nil
}

// Status returns the state and the log of an account of kind mcp.
func (s Servers) Status(a config.Account) (bridge.Status, error) {
	if err := s.needServer(a); err != nil {
		return bridge.Status{}, err
	}
	return s.svc.Bridge.Status(a.Server), nil
}

// Restart starts a server again, as its entry now stands.
func (s Servers) Restart(a config.Account) error {
	if err := s.needServer(a); err != nil {
		return err
	}
	return s.svc.Bridge.Restart(a.Server)
}

// Watch sends on changed, without blocking, when a server's state or log
// changes. It is apart from Session.Watch so that a talkative server redraws no screen
// that does not show it.
func (s Servers) Watch(changed chan<- struct{}) (stop func()) {
	if s.svc.Bridge == nil {
		return func() {}
	}
	return s.svc.Bridge.Watch(changed)
}
