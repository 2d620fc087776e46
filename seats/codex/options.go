package codex

import (
	"slices"
	"strings"

	"pullcept/internal/i18n"
	"pullcept/seats/internal/adapt"
)

// options are an account's launch options, sorted by where they belong.
type options struct {
	server []string
	tui    []string
	// opening go to the TUI only for a new conversation. A resume must not send the first
	// prompt again, and a TUI that resumes on a server refuses to set permissions.
	opening []string
	// setsPermissions is set if an option chose permissions or further folders. A
	// resumed thread would keep its old ones, so they are sent to it.
	setsPermissions bool
	folders         []string
	// These are the values of --no-alt-screen, --cd, --profile and each --config.
	noAltScreen  bool
	dir, profile string
	settings     []string
}

// target is where an option goes when there is a server.
type target int

const (
	toTUI     target = iota
	toBoth           // the TUI hands some settings to the thread, and the server reads the rest
	toOpening        // see options.opening
	toFolders
	hookModeOnly // it does not work with a server
	refused      // it would change how Codex is started, or in which conversation
)

type flag struct {
	names  string
	value  bool
	target target
	// settings say the same to a server, with $ for the value.
	settings []string
}

var flags = []flag{
	{names: "-c --config --enable --disable", value: true, target: toBoth},
	{names: "--strict-config", target: toBoth},
	{names: "-m --model -p --profile -C --cd", value: true},
	{names: "--search --no-alt-screen --dangerously-bypass-hook-trust"},
	{names: "-i --image", value: true, target: toOpening},
	{names: "-s --sandbox", value: true, target: toOpening, settings: []string{"sandbox_mode=$"}},
	{names: "-a --ask-for-approval", value: true, target: toOpening, settings: []string{"approval_policy=$"}},
	{
		names: "--approve-for-me", target: toOpening,
		settings: []string{"sandbox_mode=workspace-write", "approval_policy=on-request", "approvals_reviewer=auto_review"},
	},
	{
		names: "--dangerously-bypass-approvals-and-sandbox --yolo", target: toOpening,
		settings: []string{"sandbox_mode=danger-full-access", "approval_policy=never"},
	},
	{names: "--add-dir", value: true, target: toFolders},
	{names: "--oss --worktree --no-daemon", target: hookModeOnly},
	{names: "--local-provider", value: true, target: hookModeOnly},
	{names: "--remote --remote-auth-token-env --cloud --env --last resume fork exec app-server -h --help -V --version", target: refused},
}

// permissionKeys start the settings that count as permissions.
var permissionKeys = []string{"approval_policy", "approvals_reviewer", "sandbox_mode", "sandbox_workspace_write", "default_permissions", "permissions"}

// readOptions sorts args. With hooked there is no server, so all go to the TUI.
func readOptions(args []string, hooked bool) (options, error) {
	var o options
	for len(args) > 0 {
		if args[0] == "--" {
			o.opening = append(o.opening, args...)
			break
		}
		name, value, joined := splitFlag(args[0])
		f := flag{target: toOpening} // a prompt
		if at := slices.IndexFunc(flags, func(f flag) bool { return slices.Contains(strings.Fields(f.names), name) }); at >= 0 {
			f = flags[at]
		} else if strings.HasPrefix(name, "-") {
			// Its value, if it has one, cannot be told from a prompt.
			f = flag{target: hookModeOnly, value: len(args) > 1 && !strings.HasPrefix(args[1], "-")}
		}
		n := 1
		if f.value && !joined {
			if len(args) < 2 {
				return o, i18n.Errorf("the option %s needs a value", name)
			}
			value, n = args[1], 2
		}
		if err := o.add(f, name, value, args[:n], hooked); err != nil {
			return o, err
		}
		args = args[n:]
	}
	return o, nil
}

// splitFlag takes apart --name=value, -n=value and -nvalue.
func splitFlag(arg string) (name, value string, joined bool) {
	switch {
	case strings.HasPrefix(arg, "--"):
		return strings.Cut(arg, "=")
	case strings.HasPrefix(arg, "-") && len(arg) > 2:
		return arg[:2], strings.TrimPrefix(arg[2:], "="), true
	}
	return arg, "", false
}

func (o *options) add(f flag, name, value string, words []string, hooked bool) error {
	setting := ""
	switch name {
	case "-c", "--config":
		setting = strings.TrimSpace(value)
		o.settings = append(o.settings, setting)
	case "-C", "--cd":
		o.dir = value
	case "-p", "--profile":
		o.profile = value
	case "--no-alt-screen":
		o.noAltScreen = true
	}
	firstPrompt := f.target == toOpening && f.settings == nil
	switch {
	case f.target == refused:
		return i18n.Errorf("%s has no place in a seat, where pullcept chooses how Codex is started; take it out of the account's options", name)
	case hooked && !firstPrompt, f.target == toTUI:
		o.tui = append(o.tui, words...)
		if f.target == toBoth {
			o.server = append(o.server, words...)
		}
	case f.target == hookModeOnly:
		return i18n.Errorf("%s has no place beside Codex's app-server; take it out of the account's options, or set the account's mode to hooks", name)
	case f.target == toFolders:
		o.folders, o.setsPermissions = append(o.folders, value), true
	case slices.ContainsFunc(permissionKeys, func(key string) bool { return strings.HasPrefix(setting, key) }):
		o.server, o.setsPermissions = append(o.server, words...), true
	case f.target == toBoth:
		o.server, o.tui = append(o.server, words...), append(o.tui, words...)
	default:
		o.opening = append(o.opening, words...)
		for _, s := range f.settings {
			o.server, o.setsPermissions = append(o.server, "-c", strings.Replace(s, "$", value, 1)), true
		}
	}
	return nil
}

func (o options) forTUI(resumed bool) []string {
	if resumed {
		return o.tui
	}
	return slices.Concat(o.tui, o.opening)
}

// quote returns s as a TOML string. JSON's escapes are all TOML's too.
func quote(s string) string { return string(adapt.JSON(s)) }
