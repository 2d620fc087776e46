package worktree

import (
	"context"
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

// git runs git in dir and returns its output without the last line end.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
	p, err := vterm.StartProcess(vterm.Command{
		Path: "git", Dir: dir,
		Args: append([]string{"-c", "core.longpaths=true"}, args...),
		Env:  append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"),
	})
	if err != nil {
		return "", err
	}
	defer p.Close()
	defer context.AfterFunc(ctx, p.Close)()
	_ = p.Stdin.Close()
	stderr := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(p.Stderr)
		stderr <- text
	}()
	out, err := io.ReadAll(p.Stdout)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if p.ExitCode() != 0 {
		return "", fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(string(<-stderr)), " "))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
