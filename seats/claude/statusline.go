package claude

// Claude Code has only one status line, and its figures are given to no hook. So ours
// takes the user's place, reports to the host, and then runs the user's command.

func usersStatusLine(settings layers) (line object, command string) {
	for _, line := range settings.section("statusLine") {
		if line.get("command", &command) == nil && command != "" {
			return line, command
		}
	}
	return object{}, ""
}

// statusLineCommand returns the command that reports through relay and then runs the
// user's, if there is one.
func statusLineCommand(relay, users, goos string) string {
	switch {
	case users == "":
		return relay + " --quiet " + statusEvent
	case goos == "windows":
		// It runs in Git Bash if that is installed, and else in PowerShell. The two have
		// no pipe into a group of commands in common, so the relay starts the user's
		// command, in the shell that it was itself started by.
		return relay + " " + statusEvent + ` "--next-in=$BASH"`
	}
	return relay + " --tee " + statusEvent + " | {\n" + users + "\n}"
}
