// Package tty speaks to the terminal that a person sits at: it turns the
// bytes that come from it into events, and cells into the bytes that draw them.
// It does no I/O and has no clock.
package tty

import (
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/vterm"
)

const (
	pushTitle = "\x1b[22;2t"
	popTitle  = "\x1b[23;2t"

	// kittyKeys also asks for a chord's shifted key and for its place on a US keyboard.
	// Without them Alt+> would read as Alt+., and a Russian layout would have no Ctrl+C.
	kittyKeys = "\x1b[>5u"
)

// Enter puts a terminal into the modes that the screen needs. It asks for all
// three ways of telling Shift+Enter from Enter, since a terminal ignores those
// that it lacks: kitty's, xterm's (which tmux speaks) and Windows Terminal's.
// Without wrapping, a character of disputed width cannot push a row onto the next.
const Enter = pushTitle + ansi.SetModeAltScreenSaveCursor + ansi.ResetModeAutoWrap + ansi.SetModeUnicodeCore +
	ansi.SetModeBracketedPaste + ansi.SetModeFocusEvent + ansi.SetModeLightDark +
	kittyKeys + ansi.SetModifyOtherKeys2 + ansi.SetModeWin32Input + mouseOff

const mouseOff = ansi.ResetModeMouseAnyEvent + ansi.ResetModeMouseExtSgr + ansi.ResetModeMouseButtonEvent

// Mouse returns the sequence that turns reports of the mouse on or off. Enter
// turns them off, in case a dropped link left them on.
func Mouse(mode uv.MouseMode) string {
	switch mode {
	case uv.MouseModeDrag:
		return mouseOff + ansi.SetModeMouseButtonEvent + ansi.SetModeMouseExtSgr
	case uv.MouseModeMotion:
		return mouseOff + ansi.SetModeMouseAnyEvent + ansi.SetModeMouseExtSgr
	}
	return mouseOff
}

// NoMouseVariable, if set, says that reports of the mouse must stay off.
const NoMouseVariable = "PULLCEPT_NO_MOUSE"

// IsMac reports whether env is that of a terminal on macOS, where Option types a
// character instead of acting as Alt unless the person has changed that.
func IsMac(env uv.Environ) bool {
	return env.Getenv("__CFBundleIdentifier") != "" || env.Getenv("TERM_PROGRAM") == "Apple_Terminal" || env.Getenv("LC_TERMINAL") == "iTerm2"
}

// Leave undoes Enter and whatever a Canvas has set.
const Leave = ansi.ResetModeSynchronizedOutput + mouseOff +
	ansi.ResetModeWin32Input + ansi.ResetModifyOtherKeys + "\x1b[<u" +
	ansi.ResetModeLightDark + ansi.ResetModeFocusEvent + ansi.ResetModeBracketedPaste +
	ansi.ResetModeUnicodeCore + ansi.SetModeAutoWrap + "\x1b]8;;\a" + ansi.ResetStyle + "\x1b[0 q" + ansi.ShowCursor +
	ansi.ResetModeAltScreenSaveCursor + popTitle

// Query asks for the terminal's colours and keyboard protocol. Whoever sends it
// calls [Decoder.Asked].
const Query = ansi.RequestForegroundColor + ansi.RequestBackgroundColor + ansi.RequestKittyKeyboard +
	ansi.RequestPrimaryDeviceAttributes

// Profile returns the colours of the terminal that has this environment.
func Profile(env []string) colorprofile.Profile {
	// By convention any value turns colour off; the library knows only "1" and "true".
	if uv.Environ(env).Getenv("NO_COLOR") != "" {
		return colorprofile.ASCII
	}
	return max(colorprofile.Env(env), colorprofile.ASCII)
}

// Title returns the sequence that names the window.
func Title(text string) string { return ansi.SetWindowTitle(vterm.Printable(text)) }

// Notification returns the sequence that raises a desktop notification in the
// terminal that has this environment, or the bell where none is known to work.
func Notification(env []string, title, body string) string {
	e := uv.Environ(env)
	name := strings.ToLower(e.Getenv("TERM") + " " + e.Getenv("TERM_PROGRAM"))
	is := func(names ...string) bool {
		return slices.ContainsFunc(names, func(n string) bool { return strings.Contains(name, n) })
	}
	title, body = vterm.Printable(title), vterm.Printable(body)
	switch {
	case is("tmux", "screen"):
	case is("kitty"):
		return ansi.DesktopNotification(title + ": " + body)
	case is("iterm", "ghostty", "wezterm"):
		return ansi.Notify(title + ": " + body)
	case is("foot", "rxvt", "contour"):
		return "\x1b]777;notify;" + strings.ReplaceAll(title, ";", ",") + ";" + body + "\a"
	}
	return "\a"
}
