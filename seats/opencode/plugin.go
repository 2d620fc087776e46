package opencode

import (
	"cmp"
	_ "embed"
	"net/url"
	"path"
	"path/filepath"

	"pullcept/internal/disk"
	"pullcept/seats"
	"pullcept/vterm"
)

// pluginVariable holds the address of our plugin, which differs from seat to seat.
const pluginVariable = "PULLCEPT_OPENCODE_PLUGIN"

//go:embed plugin.js
var plugin []byte

func (a *adapter) pluginPath() string { return filepath.Join(a.Files, "plugin.js") }

func (a *adapter) pluginURL() string {
	address := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(a.pluginPath()))}
	return address.String()
}

// hasPluginAPI reports whether opencode has fetched its API for plugins, as it does in its
// first run with a network. Until then, any plugin makes each start wait for npm.
func (a *adapter) hasPluginAPI() bool {
	settings := cmp.Or(vterm.Getenv(a.Env, "XDG_CONFIG_HOME"), filepath.Join(seats.UserHome(a.Env), ".config"))
	return disk.Exists(filepath.Join(settings, "opencode", "node_modules", "@opencode-ai", "plugin"))
}
