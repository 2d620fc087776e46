package doctor

import (
	"context"
	"errors"
	"io/fs"
	"runtime"

	"pullcept/vterm"
)

// system checks what only Windows or macOS can get wrong.
func (c checker) system(ctx context.Context) []finding {
	switch runtime.GOOS {
	case "windows":
		return []finding{c.console(vterm.ConsoleFor(c.Env), vterm.ShippedConsoleError(c.Env))}
	case "darwin":
		session, _ := c.output(ctx, "/bin/launchctl", "managername")
		return []finding{c.loginSession(session)}
	}
	return nil
}

// console says which console panes use. shippedErr is why it is not our own.
func (c checker) console(console vterm.Console, shippedErr error) finding {
	tr := c.Tr
	if shippedErr == nil {
		return finding{level: good, fact: tr.T("panes use the console that ships with pullcept (conpty.dll)")}
	}
	reason := tr.Error(shippedErr)
	if errors.Is(shippedErr, fs.ErrNotExist) {
		reason = tr.T("conpty.dll and OpenConsole.exe are not beside pullcept.exe")
	}
	cure := tr.T("put both files from a release archive beside pullcept.exe, then run `pullcept stop`")
	if console.StripsPasteMarks() {
		return finding{warning, tr.T("panes use Windows 10's own console, which cannot pass posts to every CLI: %s", reason), cure}
	}
	return finding{note, tr.T("panes use Windows' own console, which redraws their output: %s", reason), cure}
}

// loginSession judges what `launchctl managername` printed.
func (c checker) loginSession(name string) finding {
	if name == "Aqua" {
		return finding{level: good, fact: c.Tr.T("a host started here can use your Keychain until you log out")}
	}
	return finding{warning, c.Tr.T("this is not a desktop login, so CLIs may not find their sign-in in the Keychain"),
		c.Tr.T("start pullcept from a terminal on the Mac's desktop, or run `security unlock-keychain` first")}
}
