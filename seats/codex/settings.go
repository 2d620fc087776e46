package codex

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/vterm"
)

// home returns the folder of Codex's own files.
func home(env []string) string {
	return cmp.Or(vterm.Getenv(env, "CODEX_HOME"), filepath.Join(seats.UserHome(env), ".codex"))
}

// userSettings are those of the user's settings that we have to know.
type userSettings struct {
	TUI struct {
		AlternateScreen string `toml:"alternate_screen"`
		Keymap          struct {
			// Queue is a key or a list of keys.
			Global, Composer struct{ Queue any }
		}
	}
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
}

// readSettings reads config.toml, the profile and the account's -c options, each over
// the one before. What is wrong with them is left for Codex to report.
func readSettings(env []string, o options) (settings userSettings) {
	files := []string{"config.toml"}
	if o.profile != "" {
		files = append(files, o.profile+".config.toml")
	}
	for _, name := range files {
		text, _ := config.ReadText(filepath.Join(home(env), name))
		_ = toml.Unmarshal(text, &settings)
	}
	for _, setting := range o.settings {
		if key, value, _ := strings.Cut(setting, "="); toml.Unmarshal([]byte(setting), &settings) != nil {
			_ = toml.Unmarshal([]byte(key+"="+quote(strings.TrimSpace(value))), &settings) // Codex takes a bare word too
		}
	}
	return settings
}

// screenFlags keep the TUI off the alternate screen, so that the pane has a
// scrollback, unless the user has made that choice.
func (s *seat) screenFlags() []string {
	if s.options.noAltScreen || s.settings.TUI.AlternateScreen != "" {
		return nil
	}
	return []string{"--no-alt-screen"}
}

// queueKey returns the key that submits when Codex is idle and queues when it is
// busy, with the flags that bind it. Enter would cut a turn short, and approve in a
// dialog. It is Tab, unless the user has chosen other keys: then Tab may have another
// use, and Codex refuses a key with two. So it is F11, which nobody binds, since
// terminals keep it for themselves.
func (s *seat) queueKey() (key string, flags []string) {
	keymap := s.settings.TUI.Keymap
	users := cmp.Or(keymap.Composer.Queue, keymap.Global.Queue)
	if users == nil {
		return "\t", nil
	}
	names, isList := users.([]any)
	if !isList {
		names = []any{users}
	}
	var quoted []string
	for _, name := range append(names, "f11") {
		quoted = append(quoted, quote(fmt.Sprint(name)))
	}
	return "\x1b[23~", []string{"-c", "tui.keymap.composer.queue=[" + strings.Join(slices.Compact(quoted), ",") + "]"}
}

// trustFlags give a seat's worktree the trust that the user has given the account's
// own folder or its repository, for this launch alone.
func (s *seat) trustFlags() []string {
	base, err := filepath.EvalSymlinks(s.Launch.Base)
	if err != nil || s.Dir == s.Launch.Base || s.trustLevel(base) != "trusted" {
		return nil
	}
	dir, err := filepath.EvalSymlinks(s.Dir)
	if err != nil {
		return nil
	}
	return []string{"-c", "projects={" + quote(dir) + "={trust_level='trusted'}}"}
}

// trustLevel returns the nearest level that is set for dir, up to its repository's root.
func (s *seat) trustLevel(dir string) string {
	for {
		for path, project := range s.settings.Projects {
			// Rel ignores case where the system does.
			if relative, _ := filepath.Rel(strings.TrimPrefix(path, `\\?\`), dir); relative == "." {
				return project.TrustLevel
			}
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

var proxyVariable = regexp.MustCompile(`(?im)^[ \t]*(?:export[ \t]+)?((?:http|all|no)_proxy)[ \t]*=[ \t]*['"]?([^'"#\r\n]*)`)

// checkProxy refuses to send the seat's tokens through a proxy. We exempt loopback in
// the environment, but Codex lays the .env file of its home over that.
func checkProxy(env []string) error {
	path := filepath.Join(home(env), ".env")
	text, _ := config.ReadText(path) // most users have none
	env = slices.Clone(env)
	for _, found := range proxyVariable.FindAllStringSubmatch(string(text), -1) {
		env = append(env, found[1]+"="+strings.TrimSpace(found[2]))
	}
	hasProxy := slices.ContainsFunc([]string{"HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"}, func(name string) bool {
		return vterm.Getenv(env, name) != ""
	})
	exempt := cmp.Or(vterm.Getenv(env, "NO_PROXY"), vterm.Getenv(env, "no_proxy"))
	keepsOurs := strings.Contains(strings.ToUpper(exempt), "NO_PROXY") // as in NO_PROXY=$NO_PROXY,example.com
	if !hasProxy || exempt == "*" || keepsOurs || strings.Contains(exempt, "127.0.0.") {
		return nil
	}
	return i18n.Errorf("Codex would call pullcept through a proxy; add 127.0.0.1 to NO_PROXY in %s", path)
}
