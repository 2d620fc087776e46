package generic

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/preset"
	"pullcept/vterm"
)

// withPreset returns the account as it is launched. Its own options come after the
// preset's, and its own patterns replace the preset's.
func withPreset(a config.Account, p preset.Preset) config.Account {
	if len(a.ResumeArgs) > 0 || len(p.ResumeArgs) > 0 {
		a.ResumeArgs = slices.Concat(argsOnResume(p.Args, p.ResumeArgs), argsOnResume(a.Args, a.ResumeArgs))
	}
	a.Args = slices.Concat(p.Args, a.Args)
	a.Ready, a.Busy, a.Dialog = cmp.Or(a.Ready, p.Ready), cmp.Or(a.Busy, p.Busy), cmp.Or(a.Dialog, p.Dialog)
	return a
}

// argsOnResume returns resumeArgs, or args if there are none.
func argsOnResume(args, resumeArgs []string) []string {
	if len(resumeArgs) == 0 {
		return args
	}
	return resumeArgs
}

func (a *adapter) presetDir() string { return filepath.Join(a.launch.Files, "preset") }

func (a *adapter) writePresetFiles() error {
	placeholders := strings.NewReplacer("{mcp_url}", a.launch.MCPURL, "{token}", vterm.Getenv(a.launch.Env, "PULLCEPT_TOKEN"))
	for name, text := range a.presetFiles {
		if err := disk.WriteFile(filepath.Join(a.presetDir(), name), []byte(placeholders.Replace(text))); err != nil {
			return err
		}
	}
	return nil
}
