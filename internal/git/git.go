// Package git runs the git command, and tells when a repository changes.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pullcept/vterm"
)

// repositoryVariables would point git at another repository than the folder's.
// A host that was started from a git hook has them.
var repositoryVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}

// RepositoryVariables returns the names of those variables, for other programs' environments.
func RepositoryVariables() []string { return slices.Clone(repositoryVariables) }

// diffCommands run the programs that a repository names for its diffs, unless told not to.
var diffCommands = []string{"diff", "diff-files", "diff-index", "diff-tree", "log", "show"}

// Command is one run of git. It never asks for a password and never pages.
type Command struct {
	Dir  string
	Args []string
	// Env is the whole environment, and nil is the host's. RepositoryVariables are taken
	// out of it. Extra is added afterwards, so it may set one, such as GIT_INDEX_FILE.
	Env, Extra []string
	Stdin      string
	// Look is for a command that only reads, and whose first argument is its name. It
	// takes no lock that a seat's own git could run into, and starts no external diff,
	// text conversion or file monitor. Since it may not refresh the index, `diff
	// --name-only` against the files also lists those that were only touched.
	// Filters still run on the files that it reads: to show a checkout, use a View.
	Look bool
	// Config holds settings for this run alone, each as "name=value".
	Config []string
	// Stdout, if set, gets the output as it comes, and Output returns none.
	Stdout io.Writer
}

// Error is the failure of a git that ran.
type Error struct {
	Command string
	Code    int
	Stderr  string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: %s", e.Command, strings.Join(strings.Fields(e.Stderr), " "))
}

// ExitCode returns git's exit code: 0 for no error, and -1 if it did not run to its end.
func ExitCode(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	if err != nil {
		return -1
	}
	return 0
}

// Run runs a command that may change the repository, and returns its output without
// the last line end.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return Command{Dir: dir, Args: args}.Text(ctx)
}

// Look is Run for a command that only reads. See Command.Look.
func Look(ctx context.Context, dir string, args ...string) (string, error) {
	return Command{Dir: dir, Args: args, Look: true}.Text(ctx)
}

// List is Look for a command that ends each item with a NUL.
func List(ctx context.Context, dir string, args ...string) ([]string, error) {
	return Command{Dir: dir, Args: args, Look: true}.List(ctx)
}

// Text returns the output without its last line end.
func (c Command) Text(ctx context.Context) (string, error) {
	out, err := c.Output(ctx)
	return strings.TrimSuffix(string(out), "\n"), err
}

// List returns the output split at each NUL.
func (c Command) List(ctx context.Context) ([]string, error) {
	out, err := c.Output(ctx)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

// Output returns what git wrote, also if it failed. If ctx ends, so does git, with
// all that it has started.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	p, err := vterm.StartProcess(vterm.Command{Path: "git", Dir: c.Dir, Args: c.arguments(), Env: c.environment(), LeavesNothing: c.Look})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	defer context.AfterFunc(ctx, p.Close)()
	go func() {
		_, _ = io.WriteString(p.Stdin, c.Stdin) // git's exit code tells why it stopped reading
		_ = p.Stdin.Close()
	}()
	stderr := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(p.Stderr)
		stderr <- text
	}()
	if c.Stdout != nil {
		if _, err := io.Copy(c.Stdout, p.Stdout); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	out, err := io.ReadAll(p.Stdout)
	code := p.ExitCode()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case code != 0:
		return out, &Error{c.name(), code, string(<-stderr)}
	}
	return out, err
}

// name returns the first argument after the options for git itself.
func (c Command) name() string {
	for i, arg := range c.Args {
		isSetting := i > 0 && c.Args[i-1] == "-c"
		if !strings.HasPrefix(arg, "-") && !isSetting {
			return arg
		}
	}
	return ""
}

func (c Command) arguments() []string {
	args := []string{"--no-pager", "-c", "core.longpaths=true"}
	for _, setting := range c.Config {
		args = append(args, "-c", setting)
	}
	if !c.Look {
		return append(args, c.Args...)
	}
	// An empty fsmonitor is off in every version; before 2.35, "false" named a program.
	args = append(args, "-c", "core.fsmonitor=", "-c", "diff.autoRefreshIndex=false", "-c", "color.ui=false", "-c", "log.showSignature=false")
	if slices.Contains(diffCommands, c.Args[0]) {
		return slices.Concat(args, []string{c.Args[0], "--no-ext-diff", "--no-textconv", "--no-color"}, c.Args[1:])
	}
	return append(args, c.Args...)
}

func (c Command) environment() []string {
	env := slices.Clone(c.Env)
	if env == nil {
		env = os.Environ()
	}
	env = slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
	return slices.Concat(env, []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}, c.Extra)
}
