package codex

import (
	"cmp"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"pullcept/internal/config"
	"pullcept/seats"
	"pullcept/vterm"
)

// home returns the folder of Codex's own files.
func home(env []string) string {
	return cmp.Or(vterm.Getenv(env, "CODEX_HOME"), filepath.Join(seats.UserHome(env), ".codex"))
}

// screenFlags keep the TUI off the alternate screen, so that the pane has a
// scrollback, unless the user has made that choice.
func (s *seat) screenFlags() []string {
	var settings struct {
		TUI struct {
			Screen string `toml:"alternate_screen"`
		}
	}
	// What is wrong with the file is for Codex to say.
	if text, err := config.ReadText(filepath.Join(home(s.Env), "config.toml")); err == nil {
		_ = toml.Unmarshal(text, &settings)
	}
	if s.options.screenChosen || settings.TUI.Screen != "" {
		return nil
	}
	return []string{"--no-alt-screen"}
}
