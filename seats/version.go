package seats

import (
	"cmp"
	"context"
	"io"

	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/vterm"
)

// checkVersion warns the room of a CLI that is older than any known to work. It
// runs beside the launch, which it never holds up.
func (s *Seat) checkVersion(launch Launch) {
	defer s.recoverPanic()
	oldest := cmp.Or(s.plan.Oldest, s.kind.Oldest)
	if oldest == "" {
		return
	}
	ctx, cancel := context.WithTimeout(s.ctx, prepareWait)
	defer cancel()
	read := s.kind.Version
	if read == nil {
		read = AskVersion
	}
	text, err := read(ctx, launch)
	installed := version.Find(text)
	if installed == "" {
		s.log.Info("the CLI's version is not known", "error", err)
		return
	}
	s.update(func() {
		s.health.version = installed
		if version.Compare(installed, oldest) < 0 {
			s.health.oldVersion = Problem{
				Code:  ProblemOldVersion,
				Cause: i18n.Errorf("%s %s is older than %s, the oldest version known to work.", s.kind.Title, installed, oldest),
				Cure:  i18n.Errorf("If it misses posts, upgrade it with `%s` and start the seat again.", s.kind.Install),
			}
		}
	})
}

// AskVersion returns what a launch's program prints for --version.
func AskVersion(ctx context.Context, launch Launch) (string, error) {
	p, err := vterm.StartProcess(vterm.Command{Path: launch.Path, Args: []string{"--version"}, Env: launch.Env, Dir: launch.Dir})
	if err != nil {
		return "", err
	}
	defer p.Close()
	defer context.AfterFunc(ctx, p.Close)()
	_ = p.Stdin.Close()
	text, err := io.ReadAll(io.LimitReader(p.Stdout, 4<<10))
	return string(text), err
}
