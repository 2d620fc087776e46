package push

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"time"

	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/vterm"
)

const commandTimeout = 30 * time.Second

// runCommand runs notify_command once for each item. A run that fails is not repeated,
// since it may have sent something first.
func (s *Service) runCommand(ctx context.Context, items []inbox.Item) (failure error) {
	for _, item := range items {
		script := s.config.Settings().NotifyCommand
		if script == "" || ctx.Err() != nil {
			break
		}
		s.store.change(func(f *file) { f.markSent(commandOutlet, []string{item.ID}, s.inbox.Items()) })
		if err := runScript(ctx, script, item); err != nil {
			failure = i18n.Errorf("notify_command failed: %w", err)
		}
	}
	return failure
}

// runScript gives the item to the script on its input alone, so that no text can become a command.
func runScript(ctx context.Context, script string, item inbox.Item) error {
	command := project.ShellCommand(script, os.Environ())
	command.Dir, _ = os.UserHomeDir() // without one, it runs in the host's folder
	p, err := vterm.StartProcess(command)
	if err != nil {
		return err
	}
	defer p.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, commandTimeout, errSlow)
	defer cancel()
	defer context.AfterFunc(ctx, p.Close)()
	go func() {
		_ = json.NewEncoder(p.Stdin).Encode(item.JSON()) // a program need not read it
		_ = p.Stdin.Close()
	}()
	go func() { _, _ = io.Copy(io.Discard, p.Stdout) }()
	said, _ := io.ReadAll(io.LimitReader(p.Stderr, maxErrorBody))
	_, _ = io.Copy(io.Discard, p.Stderr)
	if code := p.ExitCode(); code != 0 {
		return cmp.Or(context.Cause(ctx), i18n.Errorf("it ended with code %d: %s", code, shorten(room.OneLine(string(said)), previewWidth)))
	}
	return nil
}
