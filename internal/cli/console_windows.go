package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"unicode/utf16"

	xwindows "github.com/charmbracelet/x/windows"
	"golang.org/x/sys/windows"

	"pullcept/internal/i18n"
	"pullcept/tui/tty"
)

const (
	// No line editing, echo or Ctrl+C handling.
	rawInput = windows.ENABLE_VIRTUAL_TERMINAL_INPUT | windows.ENABLE_WINDOW_INPUT | windows.ENABLE_MOUSE_INPUT
	// A line feed only moves down, as on a raw Unix terminal.
	rawOutput = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_WRAP_AT_EOL_OUTPUT |
		windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING | windows.DISABLE_NEWLINE_AUTO_RETURN
)

// makeRaw leaves the code pages alone: both directions use the UTF-16 calls.
func (c *console) makeRaw(inFile *os.File) (undo func(), err error) {
	in, out := windows.Handle(inFile.Fd()), windows.Handle(c.out.Fd())
	var inMode, outMode uint32
	if err := errors.Join(windows.GetConsoleMode(in, &inMode), windows.GetConsoleMode(out, &outMode)); err != nil {
		return nil, err
	}
	restoreModes := func() {
		_ = windows.SetConsoleMode(in, inMode)
		_ = windows.SetConsoleMode(out, outMode)
	}
	// The extended flag, given without quick edit, stops a click from freezing the
	// classic console. One that does not report the flag, as after Git Bash, does not
	// report quick edit either, so we could not put it back.
	extended := inMode & windows.ENABLE_EXTENDED_FLAGS
	input := rawInput | extended
	if clicksCrashConsole() {
		input &^= windows.ENABLE_MOUSE_INPUT // with it the console would ask for clicks itself
	}
	if err := errors.Join(windows.SetConsoleMode(in, input), windows.SetConsoleMode(out, rawOutput)); err != nil {
		restoreModes()
		return nil, fmt.Errorf("this console has no VT mode; use Windows Terminal: %w", err)
	}
	c.Reader = &consoleReader{handle: in, resized: c.noteResize}
	return func() {
		// The release of the last key would reach the shell as text.
		_ = windows.FlushConsoleInputBuffer(in)
		restoreModes()
	}, nil
}

// clicksCrashConsole reports whether we run over ssh in a console that is
// reported to crash on a mouse report.
func clicksCrashConsole() bool {
	const firstSafeBuild = 22523
	return os.Getenv("SSH_CONNECTION") != "" && windows.RtlGetVersion().BuildNumber < firstSafeBuild
}

// consoleReader reads input records, which unlike text also tell of a new size.
// In VT mode the console spells every key, paste and click as characters.
type consoleReader struct {
	handle  windows.Handle
	resized func()
	units   []uint16 // between reads, at most the first half of a surrogate pair
	ready   bytes.Buffer
	records [4096]xwindows.InputRecord
}

func (r *consoleReader) Read(p []byte) (int, error) {
	for r.ready.Len() == 0 {
		var n uint32
		if err := xwindows.ReadConsoleInput(r.handle, &r.records[0], uint32(len(r.records)), &n); err != nil {
			return 0, err
		}
		r.take(r.records[:n])
	}
	return r.ready.Read(p)
}

func (r *consoleReader) take(records []xwindows.InputRecord) {
	for _, record := range records {
		switch record.EventType {
		case xwindows.WINDOW_BUFFER_SIZE_EVENT:
			r.resized()
		case xwindows.KEY_EVENT:
			if key := record.KeyEvent(); typesCharacter(key) {
				for range max(key.RepeatCount, 1) {
					r.units = append(r.units, uint16(key.Char))
				}
			}
		}
	}
	whole := len(r.units)
	if whole > 0 && r.units[whole-1]&0xfc00 == 0xd800 {
		whole--
	}
	r.ready.WriteString(string(utf16.Decode(r.units[:whole])))
	r.units = append(r.units[:0], r.units[whole:]...)
}

// typesCharacter reports whether a key event stands for its character.
func typesCharacter(key xwindows.KeyEventRecord) bool {
	switch key.VirtualKeyCode {
	case xwindows.VK_MENU: // a character that is entered by its number comes with the release of Alt
		return !key.KeyDown && key.Char != 0
	case xwindows.VK_SHIFT, xwindows.VK_CONTROL:
		return false
	}
	// The NUL of Ctrl+Space is made by the console, so it has no scan code.
	// Older consoles give it no key either.
	ctrl := key.ControlKeyState&(xwindows.LEFT_CTRL_PRESSED|xwindows.RIGHT_CTRL_PRESSED) != 0
	return key.KeyDown && (key.Char != 0 || key.VirtualScanCode == 0 && (ctrl || key.VirtualKeyCode == 0))
}

// consoleEnv is our environment, from which the host learns the terminal's
// abilities and the user's language. Windows keeps neither in a variable; every
// console that has ConPTY also has xterm's sequences and true colour.
func consoleEnv() []string {
	env := os.Environ()
	if os.Getenv("TERM") == "" {
		env = append(env, "TERM=xterm-256color", "COLORTERM=truecolor")
	}
	if clicksCrashConsole() {
		env = append(env, tty.NoMouseVariable+"=1")
	}
	if names, _ := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME); len(names) > 0 {
		env = append(env, i18n.SystemLanguage+"="+names[0])
	}
	return env
}
