package generic

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/seats"
)

// problemShell is the code of a seat whose posts would be run as commands.
const problemShell seats.ProblemCode = "shell"

var (
	shells       = []string{"sh", "bash", "rbash", "zsh", "dash", "ash", "ksh", "mksh", "yash", "csh", "tcsh", "fish", "nu", "elvish", "xonsh"}
	interpreters = []string{"python", "py", "ipython", "node", "deno", "ruby", "perl", "php", "lua", "tclsh"}
	// consoleModules make Python read code from its input.
	consoleModules = []string{"code", "asyncio", "pdb", "IPython"}
	// consoles run what is typed whatever their arguments are.
	consoles = []string{"irb", "psql", "mysql", "sqlite", "gdb", "vi", "vim", "nvim"}
	// wrappers run a command that is among their arguments.
	wrappers = []string{"env", "sudo", "doas", "nice", "busybox", "winpty", "wsl", "ssh", "mosh", "docker", "podman", "kubectl"}
	// valueOptions of shells and interpreters are followed by a word that is no script.
	valueOptions = []string{"-o", "+o", "-O", "+O", "-C", "-W", "-X", "--rcfile", "--init-file", "--init-command", "--config", "--require"}

	programSuffix = regexp.MustCompile(`[-\d.]*(\.exe)?$`)
	// shellPrompt matches the usual prompts, for a shell whose process we cannot see, as behind ssh.
	shellPrompt = regexp.MustCompile(`^(\(\S+\) )?(\[?[\w.-]+@[\w.-]+[: ].*[$#%]|\w*sh(-[\d.]+)?[$#]|(PS )?[A-Z]:\\.*>|PS /.*>)\s*$`)
	// barePrompt matches those of sh, BusyBox and zsh, which other output can also begin with.
	barePrompt = regexp.MustCompile(`^(([~/][!-~]* ?)?[$#%]|[A-Za-z][\w.-]*%)$`)
)

// programName returns "python" for C:\bin\Python3.13.exe, and "bash" for a login's -bash.
func programName(command string) string {
	base := path.Base(strings.ToLower(strings.ReplaceAll(command, `\`, "/")))
	return strings.TrimPrefix(programSuffix.ReplaceAllString(base, ""), "-")
}

// runsItsInput reports whether a command line starts a shell or the like with no
// script, so that it runs what is typed to it.
func runsItsInput(line []string) bool {
	if len(line) == 0 {
		return false
	}
	name, args := programName(line[0]), line[1:]
	has := func(options ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(options, strings.ToLower(arg)) })
	}
	switch {
	case slices.Contains(shells, name):
		return !hasScript(args, "s")
	case slices.Contains(interpreters, name):
		return !hasScript(args, "i")
	case name == "cmd":
		return !has("/c")
	case name == "pwsh", name == "powershell":
		runsFile := slices.ContainsFunc(args, func(arg string) bool { return strings.EqualFold(path.Ext(arg), ".ps1") })
		return has("-noexit", "-") || !runsFile && !has("-c", "-command", "-f", "-file", "-e", "-ec", "-encodedcommand")
	case opensShell(name, args):
		return true
	case slices.Contains(wrappers, name):
		inner := slices.IndexFunc(args, func(arg string) bool { return runsItsInput([]string{arg}) })
		return inner >= 0 && runsItsInput(args[inner:])
	}
	return slices.Contains(consoles, name)
}

// hasScript reports whether args name a script or hold one, as after -c, and lack
// the short option that makes the program read its input all the same.
func hasScript(args []string, readsInput string) bool {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(valueOptions, arg):
			i++
		case strings.HasPrefix(arg, "--"), strings.HasPrefix(arg, "+"):
		case !strings.HasPrefix(arg, "-"):
			return true
		case arg == "-m" && i+1 < len(args):
			return !slices.Contains(consoleModules, args[i+1])
		case strings.HasPrefix(arg, "-m") && len(arg) > 2: // as in python -maider
			return !slices.Contains(consoleModules, arg[2:])
		case strings.Contains(arg, readsInput):
			return false
		}
	}
	return false
}

// foregroundLine returns the command line of the job that has the terminal of
// process pid. Only Linux tells; elsewhere it returns nil.
func foregroundLine(pid int) []string {
	const terminalGroup = 5 // among the fields of stat that follow the name
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= terminalGroup {
		return nil
	}
	line, _ := os.ReadFile("/proc/" + fields[terminalGroup] + "/cmdline")
	// A program that sets its own title leaves one word, such as "node", and padding.
	if strings.HasSuffix(string(line), "\x00\x00") {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
}

// showsShellPrompt reports whether the cursor stands at what looks like a shell's prompt.
func showsShellPrompt(sight seats.Sight) bool {
	cursor := sight.Screen.Cursor
	row := strings.TrimRight(sight.Screen.Row(cursor.Y), " ")
	waitsAfterSpace := cursor.X == len(row)+1 && sight.Quiet >= quiet
	return shellPrompt.MatchString(row) || waitsAfterSpace && barePrompt.MatchString(row)
}

// shellProblem holds the posts of a program that would run them, unless the
// account has a ready pattern. Once a shell has been in the foreground, the problem
// stays: the shell would read whatever input its commands leave unread.
func (a *adapter) shellProblem(sight seats.Sight) seats.Problem {
	if a.ready != nil {
		return seats.Problem{}
	}
	a.isShell = a.isShell || runsItsInput(foregroundLine(sight.PID))
	a.atShellPrompt = showsShellPrompt(sight)
	if !a.isShell && !a.atShellPrompt {
		return seats.Problem{}
	}
	return seats.Problem{
		Code: problemShell, Holds: true,
		Cause: i18n.Errorf("It is a shell or the like, which would run a post as a command."),
		Cure: i18n.Errorf("For a shell of your own, use `pullcept pane new`. To give posts to a program in it, describe that program's prompt with `pullcept account edit %s --ready REGEXP`, and start the seat again.",
			config.QuoteWord(a.launch.Account.Name)),
	}
}
