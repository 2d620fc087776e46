package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"pullcept/internal/wake"
	"pullcept/vterm"
)

const (
	outputPattern = "git-*.out"
	// stopWait is how long git has to remove its locks, once it is told to stop.
	stopWait = 5 * time.Second
)

// RunDetached runs a command that goes on to its end even if the host is killed, because a
// git that is killed leaves locks and half a checkout behind. Its output goes to a file
// in the folder scratch, and is returned only in an Error. Stdin and Stdout are not used.
// If ctx ends, git is told to stop.
func (c Command) RunDetached(ctx context.Context, scratch string) error {
	env := c.environment()
	path, err := vterm.LookPath("git", env)
	if err != nil {
		return err
	}
	output, err := os.CreateTemp(scratch, outputPattern)
	if err != nil {
		return err
	}
	defer os.Remove(output.Name())
	defer output.Close()
	cmd := exec.CommandContext(ctx, path, c.arguments()...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, env, output, output, stopWait
	detach(cmd, output)
	err = cmd.Run()
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		text, _ := os.ReadFile(output.Name()) // the code alone still tells of the failure
		return &Error{c.name(), exit.ExitCode(), string(text)}
	}
	return err
}

// AwaitDetached returns once the commands that a killed host left running with this
// scratch folder have ended, or ctx has.
func AwaitDetached(ctx context.Context, scratch string) {
	entries, _ := os.ReadDir(scratch) // none ran if it is missing
	for _, entry := range entries {
		if isOutput, _ := filepath.Match(outputPattern, entry.Name()); !isOutput {
			continue
		}
		for isOpen(filepath.Join(scratch, entry.Name())) {
			if !wake.Sleep(ctx, settleTime) { // it is not our child, so we can only poll
				return
			}
		}
	}
}
