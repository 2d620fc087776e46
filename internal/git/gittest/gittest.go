// Package gittest makes real repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"pullcept/internal/git"
)

// Checkout is a folder in which a test runs git. Any failure ends the test.
type Checkout struct {
	Dir string
	t   testing.TB
}

// New returns a repository on the branch main, with no commit. It sets the test's
// environment so that git has an author, and reads none of the user's settings.
func New(t testing.TB) Checkout {
	if _, err := exec.LookPath("git"); err != nil && runtime.GOOS == "windows" {
		t.Skip("there is no git, as under Wine")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		t.Setenv("GIT_"+role+"_NAME", "test")
		t.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
	}
	dir, err := filepath.EvalSymlinks(t.TempDir()) // as git prints it
	if err != nil {
		t.Fatal(err)
	}
	c := At(t, dir)
	c.Git("init", "--quiet", "--initial-branch=main")
	return c
}

// At returns a folder that exists already, such as a worktree.
func At(t testing.TB, dir string) Checkout { return Checkout{dir, t} }

// Git returns the output of a command, without the last line end.
func (c Checkout) Git(args ...string) string {
	c.t.Helper()
	out, err := git.Run(c.t.Context(), c.Dir, args...)
	if err != nil {
		c.t.Fatal(err, out)
	}
	return out
}

// Write writes a file, and makes its folder.
func (c Checkout) Write(name, text string) {
	c.t.Helper()
	path := filepath.Join(c.Dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o644)
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

// Commit writes a file, and commits it with all other changes.
func (c Checkout) Commit(name, text string) {
	c.t.Helper()
	c.Write(name, text)
	c.Git("add", "--all")
	c.Git("commit", "--quiet", "--message=Write "+name)
}
