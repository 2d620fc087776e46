package bridge

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/vterm"
)

// unsupported returns why an entry can never run as it is written, or nil.
func unsupported(s config.Server) error {
	switch kind := strings.ToLower(s.Type); {
	case slices.Contains([]string{"http", "sse", "ws", "streamable-http", "streamablehttp", "remote"}, kind), s.Command == "" && s.URL != "":
		return i18n.Errorf("it is a remote server, and only those that speak over stdio can be run; give it a command that bridges to it, or remove it")
	case s.Command == "":
		return i18n.Errorf("the entry has no command; only servers that speak over stdio can be run")
	}
	texts := slices.Concat([]string{s.Command, s.Dir, s.EnvFile}, s.Args)
	for _, name := range s.Env.Names() {
		texts = append(texts, string(s.Env[name]))
	}
	if found := editorVariable.FindString(strings.Join(texts, "\n")); found != "" {
		return i18n.Errorf("only VS Code can fill in %s; write the value in its place", found)
	}
	return nil
}

var (
	editorVariable = regexp.MustCompile(`\$\{(workspaceFolder\w*|(input|command|config):[\w.-]+)\}`)
	// A plain ${NAME} counts only as a whole value, since a longer one may be a shell's script.
	variableReference = regexp.MustCompile(`\$\{env:(\w+)\}|\$\{(userHome)\}|^\$\{(\w+)(?::-([^}]*))?\}$`)
)

// expandVariables fills in the references that VS Code and Claude Code allow in such a file.
func expandVariables(text string, env []string) string {
	return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		m := variableReference.FindStringSubmatch(reference)
		switch {
		case m[1] != "":
			return vterm.Getenv(env, m[1])
		case m[2] != "":
			return config.ExpandHome("~")
		}
		return cmp.Or(vterm.Getenv(env, m[3]), m[4], reference)
	})
}

// commandFor returns how to start a server. Its Env holds only the entry's own
// variables, to be added to hostEnv. Relative paths start at the home folder.
func commandFor(store *config.Store, server config.Server, hostEnv []string) (vterm.Command, error) {
	path := func(text string) string {
		text = config.ExpandHome(expandVariables(text, hostEnv))
		if filepath.IsAbs(text) {
			return text
		}
		return store.Home().Path(text)
	}
	env := config.Env{}
	if server.EnvFile != "" {
		text, err := config.ReadText(path(server.EnvFile))
		if err == nil {
			env, err = config.ParseEnv(string(text), nil)
		}
		if err != nil {
			return vterm.Command{}, i18n.Errorf("%s: %w", "envFile", err)
		}
	}
	env.Merge(server.Env)
	own, err := store.Reveal(env)
	if err != nil {
		return vterm.Command{}, err
	}
	for i, variable := range own {
		name, value, _ := strings.Cut(variable, "=")
		own[i] = name + "=" + expandVariables(value, hostEnv)
	}
	whole := slices.Concat(hostEnv, own)
	command := vterm.Command{Path: config.ExpandHome(expandVariables(server.Command, whole)), Dir: path(server.Dir), Env: own}
	for _, arg := range server.Args {
		command.Args = append(command.Args, expandVariables(arg, whole))
	}
	return command, nil
}
