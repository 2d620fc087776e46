package generic

import (
	"regexp"
	"slices"
	"strings"
)

// sshValueOptions are the letters of ssh's options that take a value.
const sshValueOptions = "BbcDEeFIiJLlmOoPpQRSWw"

// commandSeparator comes between two commands of a shell's line.
var commandSeparator = regexp.MustCompile(`&&|\|\||[;\n]`)

// opensShell reports whether a program starts a login shell because it is given no
// command, or passes on a line that ends in a shell. We cannot see such a shell's
// process, and its prompt may be anything.
func opensShell(name string, args []string) bool {
	switch name {
	case "ssh":
		command := sshCommand(args)
		isRemoteCommand := func(arg string) bool { return strings.Contains(strings.ToLower(arg), "remotecommand") }
		if len(command) == 0 {
			return !slices.ContainsFunc(args, isRemoteCommand)
		}
		commands := commandSeparator.Split(strings.Join(command, " "), -1)
		last := strings.Fields(strings.TrimPrefix(strings.TrimSpace(commands[len(commands)-1]), "exec "))
		startsUsersShell := len(last) > 0 && last[0] == "$SHELL" && !hasScript(last[1:], "s")
		return startsUsersShell || runsItsInput(last)
	case "mosh":
		return len(operands(args, "-p", "--port", "--ssh", "--server", "--client", "--predict")) < 2
	case "wsl":
		return len(operands(args, "-d", "--distribution", "-u", "--user", "--cd", "--shell-type")) == 0
	case "sudo", "doas":
		return len(operands(args, "-u", "--user", "-g", "--group")) == 0
	case "su":
		return !slices.ContainsFunc(args, func(arg string) bool {
			isShortOptions := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
			return strings.HasPrefix(arg, "--command") || isShortOptions && strings.Contains(arg, "c")
		})
	}
	return false
}

// sshCommand returns the words after ssh's options and destination.
func sshCommand(args []string) []string {
	hasDestination := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "-"):
			if strings.IndexAny(arg, sshValueOptions) == len(arg)-1 {
				i++
			}
		case hasDestination:
			return args[i:]
		default:
			hasDestination = true
		}
	}
	return nil
}

// operands returns the arguments that are neither an option nor the value of one of these.
func operands(args []string, withValue ...string) (found []string) {
	for i := 0; i < len(args); i++ {
		if slices.Contains(withValue, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") && args[i] != "~" { // wsl's word for the home folder
			found = append(found, args[i])
		}
	}
	return found
}
