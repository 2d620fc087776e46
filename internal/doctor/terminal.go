package doctor

import (
	"cmp"
	"context"
	"runtime"
	"strconv"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/config"
	"pullcept/tui/tty"
)

func (c checker) terminal(context.Context) (found []finding) {
	tr, name := c.Tr, c.getenv("TERM")
	if !c.Terminal {
		found = append(found, finding{note, tr.T("input or output is not a terminal, so the screen could not open here"),
			tr.T("over ssh, use ssh -t; in Git Bash, use Windows Terminal")})
	}
	switch profile := tty.Profile(c.Env); {
	case name == "" || name == "dumb":
		found = append(found, finding{warning, tr.T("TERM names no terminal that can draw a screen"), tr.T("set TERM=xterm-256color")})
	case c.getenv("NO_COLOR") != "":
		found = append(found, finding{level: note, fact: tr.T("NO_COLOR is set, so colours are off")})
	case profile == colorprofile.TrueColor:
		found = append(found, finding{level: good, fact: tr.T("%s, with true colour", name)})
	default:
		found = append(found, finding{note, tr.T("%s does not announce true colour, so colours are rounded", name),
			tr.T("if your terminal has it, set COLORTERM=truecolor")})
	}

	if runtime.GOOS == "windows" {
		if c.Terminal && cmp.Or(c.getenv("WT_SESSION"), c.getenv("TERM_PROGRAM"), c.getenv("SSH_CONNECTION")) == "" {
			found = append(found, finding{note, tr.T("this may be the classic console, where a paste of several lines can be sent line by line"),
				tr.T("use Windows Terminal")})
		}
		return found
	}
	locale := cmp.Or(c.getenv("LC_ALL"), c.getenv("LC_CTYPE"), c.getenv("LANG"), "C")
	if !strings.Contains(strings.ReplaceAll(strings.ToLower(locale), "-", ""), "utf8") {
		found = append(found, finding{warning, tr.T("the locale %s is not UTF-8, so programs in panes may garble text", locale),
			tr.T("set LANG to a UTF-8 locale such as C.UTF-8, and unset LC_ALL")})
	}
	return found
}

// slowEscape is the escape-time, in milliseconds, above which Esc feels late.
const slowEscape = 50

// tmuxOptions are asked for in one call. One that a version lacks comes back empty.
var tmuxOptions = []string{"version", "escape-time", "extended-keys", "set-clipboard", "focus-events", "prefix", "client_termfeatures"}

// tmux checks the server that we run in, if any.
func (c checker) tmux(ctx context.Context) []finding {
	if c.getenv("TMUX") == "" {
		return nil
	}
	answer, err := c.output(ctx, "tmux", "display-message", "-p", "#{"+strings.Join(tmuxOptions, "}|#{")+"}")
	if err != nil {
		return []finding{{warning, c.Tr.T("TMUX is set, but tmux cannot be asked: %s", c.Tr.Error(err)), c.Tr.T("outside tmux, unset TMUX")}}
	}
	option := map[string]string{}
	for i, value := range strings.SplitN(ansi.Strip(answer), "|", len(tmuxOptions)) {
		option[tmuxOptions[i]] = value
	}
	return c.checkTmuxOptions(option)
}

func (c checker) checkTmuxOptions(option map[string]string) (found []finding) {
	tr := c.Tr
	advise := func(l level, fact, line string) {
		found = append(found, finding{l, fact, tr.T("add to ~/.tmux.conf: %s", line)})
	}
	// The features of the terminal outside tmux, if one is attached.
	lacks := func(feature string) bool {
		return option["client_termfeatures"] != "" && !strings.Contains(option["client_termfeatures"], feature)
	}
	if ms, _ := strconv.Atoi(option["escape-time"]); ms > slowEscape {
		advise(warning, tr.T("tmux holds Esc back for %d ms", ms), "set -s escape-time 10")
	}
	if option["extended-keys"] == "off" || lacks("extkeys") {
		advise(warning, tr.T("tmux passes Shift+Enter on as Enter; Ctrl+J breaks a line meanwhile"),
			"set -s extended-keys on; set -as terminal-features 'xterm*:extkeys'")
	}
	if option["set-clipboard"] != "on" {
		advise(warning, tr.T("tmux keeps what you copy from reaching the clipboard"), "set -s set-clipboard on")
	}
	if option["focus-events"] == "0" {
		advise(note, tr.T("tmux does not say when you leave its pane or come back"), "set -s focus-events on")
	}
	if lacks("RGB") {
		advise(note, tr.T("tmux rounds true colours"), "set -as terminal-features 'xterm*:RGB'")
	}
	ours := config.InspectSettings(c.Home).Keys.Prefix
	if strings.EqualFold(strings.NewReplacer("C-", "ctrl+", "M-", "alt+").Replace(option["prefix"]), ours) {
		found = append(found, finding{warning, tr.T("tmux takes %s, which is pullcept's prefix too", ours),
			tr.T("choose another prefix under [keys] in %s", c.Home.Settings())})
	}
	if len(found) == 0 {
		return []finding{{level: good, fact: tr.T("tmux %s is set up well", option["version"])}}
	}
	return found
}
