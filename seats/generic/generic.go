// Package generic seats any command. It knows a program only by what its account
// says: placeholders in its arguments, and patterns for its screens.
package generic

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/internal/preset"
	"pullcept/seats"
	"pullcept/vterm"
)

// Kind is the kind of seat that runs any command.
var Kind = seats.Kind{Name: preset.Kind, Title: i18n.Msg("Any CLI"), Role: "cli", New: newAdapter}

func newAdapter(launch seats.Launch) (seats.Adapter, error) {
	var files map[string]string
	if name := launch.Account.Preset; name != "" {
		p, err := preset.Find(name)
		if err != nil {
			return nil, err
		}
		launch.Account, files = withPreset(launch.Account, p), p.Files
	}
	a := &adapter{launch: launch, presetFiles: files, console: vterm.ConsoleFor(launch.Env)}
	program, _ := filepath.EvalSymlinks(launch.Path) // a link may hide a shell's name
	a.isShell = runsItsInput(append([]string{launch.Path}, launch.Account.Args...)) ||
		runsItsInput(append([]string{program}, launch.Account.Args...))
	var readyErr, busyErr, dialogErr error
	a.ready, readyErr = compile(launch.Account.Ready)
	a.busy, busyErr = compile(launch.Account.Busy)
	a.dialog, dialogErr = compile(launch.Account.Dialog)
	return a, cmp.Or(readyErr, busyErr, dialogErr)
}

// compile returns nil for an empty pattern.
func compile(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	compiled, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return nil, i18n.Errorf("the pattern %q is not a regular expression: %w", pattern, err)
	}
	return compiled, nil
}

func (a *adapter) configPath() string { return filepath.Join(a.launch.Files, "mcp.json") }

func (a *adapter) Plan() (seats.Plan, error) {
	account := a.launch.Account
	plan := seats.Plan{Args: slices.Clone(account.Args), Typing: &seats.Typing{
		Escape: a.escape, Paste: a.paste, Limit: limit, Submit: "\r", Settle: settle, Blind: true, Unconfirmed: true,
	}}
	switch {
	case len(account.ResumeArgs) > 0 && a.launch.Session.ID != "" && !a.launch.Fresh:
		plan.Args, plan.Session, plan.Resumed = slices.Clone(account.ResumeArgs), a.launch.Session, true
	case len(account.ResumeArgs) > 0, strings.Contains(strings.Join(account.Args, " "), "{session_id}"):
		plan.Session.ID = uuid.NewString()
	}
	if strings.Contains(strings.Join(plan.Args, " "), "{brief}") {
		plan.BriefRoute = seats.BriefByAdapter
	}
	placeholders := strings.NewReplacer("{brief}", a.launch.Brief, "{mcp_url}", a.launch.MCPURL, "{mcp_config}", a.configPath(), "{files}", a.presetDir(), "{session_id}", plan.Session.ID)
	for i, arg := range plan.Args {
		plan.Args[i] = placeholders.Replace(arg)
	}
	return plan, nil
}

// Prepare writes {files} and {mcp_config}. They hold the token itself, since not every
// CLI expands variables there.
func (a *adapter) Prepare(_ context.Context, plan *seats.Plan) error {
	if err := a.writePresetFiles(); err != nil {
		return err
	}
	if !strings.Contains(strings.Join(plan.Args, " "), a.configPath()) {
		return nil
	}
	data, err := seats.MCPConfig(a.launch.MCPURL, vterm.Getenv(a.launch.Env, "PULLCEPT_TOKEN"))
	if err != nil {
		return err
	}
	return disk.WriteFile(a.configPath(), data)
}

// settle is longer than the 200 ms in which CLIs take an Enter for part of a paste.
const settle = 250 * time.Millisecond

// oneLine writes out the characters that would be keys outside a paste.
var oneLine = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// escape ends the text in a space, because after a backslash or a half-typed
// completion an Enter would not submit.
func (a *adapter) escape(text string, screen vterm.Screen) string {
	text = seats.EscapeMentions(text)
	if !screen.Modes.BracketedPaste || a.console.StripsPasteMarks() {
		text = oneLine.Replace(text)
	}
	if words := strings.Fields(text); len(words) > 0 && strings.ContainsAny(words[len(words)-1], `\@$/`) {
		text += " "
	}
	return text
}

func (a *adapter) paste(text string, screen vterm.Screen) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pastedQuestion = question.MatchString(text)
	a.guess.notePaste(text)
	if screen.Modes.BracketedPaste {
		text = seats.Bracketed(text)
	}
	a.echo.keys, a.echo.before = text, screenText(screen)
	return text
}

// limit keeps a line within what the kernel's line editing holds, past which it
// drops the rest in silence.
func limit(screen vterm.Screen) int {
	switch {
	case screen.Modes.BracketedPaste:
		return 0
	case runtime.GOOS == "darwin":
		return 1000
	}
	return 4000
}
