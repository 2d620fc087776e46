package seats

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"pullcept/vterm"
)

// Environ returns the host's environment for a pane, without the variables by
// which a CLI would take itself to be running inside another.
func (m *Manager) Environ() []string { return m.projects.Environ("", nil) }

// environment returns a seat's environment: base with the account's own
// variables, and with bin, which holds pullcept, first on PATH.
func (m *Manager) environment(base, own []string, bin string) []string {
	env := slices.Concat(base, own)
	env = append(env, "PATH="+strings.TrimSuffix(bin+string(os.PathListSeparator)+vterm.Getenv(env, "PATH"), string(os.PathListSeparator)))
	// A proxy must not catch the seat's calls to its host.
	var bypass []string
	for host := range strings.SplitSeq(vterm.Getenv(env, "NO_PROXY")+","+vterm.Getenv(env, "no_proxy")+",127.0.0.1,localhost", ",") {
		if host != "" && !slices.Contains(bypass, host) {
			bypass = append(bypass, host)
		}
	}
	if bypass[0] != "*" { // which only means "all" when it stands alone
		env = append(env, "no_proxy="+strings.Join(bypass, ","), "NO_PROXY="+strings.Join(bypass, ","))
	}
	return lastWins(env)
}

// lastWins drops each variable that a later one overrides. On Windows that ignores case.
func lastWins(env []string) []string { return (&exec.Cmd{Env: env}).Environ() }
