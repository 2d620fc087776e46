package vterm

// Console is what stands between a program and its terminal. On Unix that is a
// PTY, which passes bytes on. The console that comes with Windows keeps a screen
// and sends its own drawing of it.
type Console string

const (
	// PassThrough is a Unix PTY, or the console in our Windows archives.
	PassThrough Console = ""
	// Windows11 is the console that comes with Windows 11.
	Windows11 Console = "windows11"
	// Windows10 is the console that comes with Windows 10.
	Windows10 Console = "windows10"
)

// ConsoleVariable names the console that a program is behind, for one that we
// only reach through another, such as wsl or ssh. On Windows, any value makes
// us use the system's console in place of the one in our archives.
const ConsoleVariable = "PULLCEPT_CONSOLE"

// ConsoleFor returns the console that a program started with env is behind.
func ConsoleFor(env []string) Console {
	if named := Console(Getenv(env, ConsoleVariable)); named == Windows10 || named == Windows11 {
		return named
	}
	return localConsole(env)
}

// ShippedConsoleError returns why a program started with env would not use the
// console of our Windows archives, or nil if it would. If the files are not
// beside the program, the error matches [io/fs.ErrNotExist].
func ShippedConsoleError(env []string) error { return shippedConsoleError(env) }

// Repaints reports whether the console sends its own drawing. The cursor's place
// is then known only while the cursor is visible, and the console answers the
// query for device attributes itself, ahead of our answers to other queries.
func (c Console) Repaints() bool { return c != PassThrough }

// StripsPasteMarks reports whether a bracketed paste reaches the program as
// plain keys, although the program asked for the brackets.
func (c Console) StripsPasteMarks() bool { return c == Windows10 }

// DropsFaint reports whether faint text is drawn as normal text.
func (c Console) DropsFaint() bool { return c == Windows10 }
