package vterm

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// LookPath returns the absolute path of the program that name stands for on the
// PATH of env, or of our own environment if env is nil. A name with a folder in
// it is only checked. Relative folders on PATH are passed over, so a project
// cannot plant a program. On Windows it finds .exe, .com, .cmd and .bat files,
// and never the shell scripts that npm leaves beside them.
//
// The error for a name that is not on PATH matches [exec.ErrNotFound].
func LookPath(name string, env []string) (string, error) {
	if isPath(name) {
		path, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		return executable(path)
	}
	if env == nil {
		env = os.Environ()
	}
	for _, dir := range filepath.SplitList(Getenv(env, "PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := executable(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

func isPath(name string) bool { return name != "" && filepath.Base(name) != name }

// Getenv returns the value that a program started with env would see: the last
// of that name, in any letter case on Windows.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}
