package actions

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/vterm"
)

// PaneOptions say what a pane without a seat runs, and where.
type PaneOptions struct {
	// Topic is where the pane is shown. If nil, it is Seat's.
	Topic *room.Topic
	// The pane starts in Dir, else in Seat's folder, else in the topic's, else in the caller's.
	Dir  string
	Seat *seats.Seat
	// Command is a program and its arguments. If empty, it is the user's shell.
	Command []string
	// Cols and Rows hold while no terminal shows the pane. Zero is 120x40.
	Cols, Rows int
}

// OpenPane starts a shell or a command in a pane that is no participant. The pane
// goes when its program ends, except that a command which fails stays to be read.
func (s *Session) OpenPane(o PaneOptions) (*panes.Pane, error) {
	if err := s.Need(UseShells); err != nil {
		return nil, err
	}
	if o.Seat != nil && o.Seat.IsFar() && o.Dir == "" {
		return nil, i18n.Errorf("that seat's folder is on %s; open a pane here, and connect from it", o.Seat.Account().Machine())
	}
	if o.Seat != nil {
		o.Topic, o.Dir = cmp.Or(o.Topic, o.Seat.Topic()), cmp.Or(o.Dir, o.Seat.Status().Dir)
	}
	dir := config.ExpandHome(cmp.Or(o.Dir, o.Topic.Info().Dir, s.dir, "~"))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, i18n.Errorf("the folder %s is missing or is no folder", dir)
	}
	env := append(s.bringEnviron(o.Topic.ID()), "PULLCEPT_HOME="+string(s.svc.Home), panes.HostMark())
	command, isShell := o.Command, len(o.Command) == 0
	if isShell {
		command = []string{panes.Shell(env)}
	}
	pane, err := s.svc.Panes.Open(panes.Options{
		Options: vterm.Options{Command: vterm.Command{
			Path: command[0], Args: command[1:], Env: env, Dir: dir, Cols: o.Cols, Rows: o.Rows,
			MayDetach: true, // as in any terminal, `code .` or an ssh-agent may outlive the shell
		}},
		Topic: o.Topic.ID(), ByPerson: true,
		Title: panes.Title{Name: room.OneLine(strings.Join(append([]string{filepath.Base(command[0])}, command[1:]...), " "))},
		Keep:  func(exitCode int) bool { return exitCode != 0 && !isShell },
	})
	if err != nil {
		return nil, i18n.Errorf("%s cannot start: %w", command[0], err)
	}
	return pane, nil
}

// Panes returns the panes of all topics that the caller may see, oldest first.
// They are to be read: acts go through the session.
func (s *Session) Panes() []*panes.Pane {
	return slices.DeleteFunc(s.svc.Panes.All(), func(pane *panes.Pane) bool {
		if pane.Account == "" {
			return !s.Can(UseShells)
		}
		return !s.Can(WatchPanes)
	})
}

// FindPane returns the pane with an id, among those that the caller may see.
func (s *Session) FindPane(id string) (*panes.Pane, error) {
	if err := s.Need(WatchPanes); err != nil {
		return nil, err
	}
	for _, pane := range s.Panes() {
		if strings.EqualFold(pane.ID, id) {
			return pane, nil
		}
	}
	return nil, i18n.Errorf("there is no pane %q; `pullcept pane list` shows those that are open", id)
}

// TypeInPane passes the caller's keys to a pane of any kind.
func (s *Session) TypeInPane(pane *panes.Pane, keys []byte) error {
	if err := s.Need(TypeInPanes); err != nil {
		return err
	}
	return pane.Type(s.Account().Name, keys)
}

// ClosePane ends a pane's program and takes the pane away. For a seat's pane it
// is DismissSeat.
func (s *Session) ClosePane(pane *panes.Pane) error {
	if seat := s.svc.Seats.Seat(pane.Topic, pane.Account); seat != nil {
		return s.DismissSeat(seat)
	}
	return s.ifAllowed(UseShells, pane.Remove)
}

// Viewer returns a new viewer, by which one of the caller's terminals sizes panes.
func (s *Session) Viewer() *panes.Viewer {
	return &panes.Viewer{Account: s.account, ReadOnly: !s.Can(TypeInPanes)}
}
