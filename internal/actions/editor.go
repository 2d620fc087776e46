package actions

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/anmitsu/go-shlex"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/vterm"
)

// Editor is the host's editor at work on a text, in a pane that only its caller sees.
type Editor struct {
	Pane *panes.Pane
	path string
}

// OpenEditor starts the editor on a private copy of text. command is the
// caller's $VISUAL or $EDITOR; if it is empty the host's own is used.
func (s Files) OpenEditor(command, text string) (*Editor, error) {
	if err := s.Need(HostFiles); err != nil {
		return nil, err
	}
	words, err := editorLine(cmp.Or(command, os.Getenv("VISUAL"), os.Getenv("EDITOR"), systemEditor()))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "pullcept-draft-")
	if err != nil {
		return nil, err
	}
	e := &Editor{path: filepath.Join(dir, "post.md")}
	if err = os.WriteFile(e.path, []byte(text), 0o600); err == nil {
		e.Pane, err = s.svc.Panes.Open(panes.Options{Unlisted: true, Options: vterm.Options{Command: vterm.Command{
			Path: words[0], Args: append(words[1:], e.path), Env: s.svc.Projects.Environ("", s.env),
			MayDetach: true, // a graphical editor leaves its window behind
		}}})
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		if errors.Is(err, exec.ErrNotFound) {
			return nil, i18n.Errorf("the editor %s is not installed; set EDITOR to one that is", words[0])
		}
		return nil, i18n.Errorf("cannot start the editor %s: %w; set EDITOR to one that is installed", words[0], err)
	}
	return e, nil
}

func systemEditor() string {
	if runtime.GOOS == "windows" {
		return "notepad"
	}
	return "vi"
}

// editorLine splits a command such as "code --wait". A path that exists is taken
// whole, since people seldom quote one with spaces.
func editorLine(command string) ([]string, error) {
	if _, err := vterm.LookPath(command, nil); err == nil {
		return []string{command}, nil
	}
	words, err := shlex.Split(filepath.ToSlash(command), true)
	if err != nil || len(words) == 0 {
		return nil, i18n.Errorf("cannot read the editor's command %q; check the quotes in EDITOR", command)
	}
	return words, nil
}

// Wait returns the saved text once the editor has ended, and removes the copy.
// An editor that fails, as vi does for :cq, gives an error along with the text.
func (e *Editor) Wait() (string, error) {
	<-e.Pane.Done()
	text, err := config.ReadText(e.path)
	if err != nil {
		return "", i18n.Errorf("cannot read the edited text, which stays in %s: %w", e.path, err)
	}
	_ = os.RemoveAll(filepath.Dir(e.path)) // what an editor still holds open is left to the system
	if code := e.Pane.ExitCode(); code != 0 {
		return string(text), i18n.Errorf("the editor ended with code %d, so the draft is as it was", code)
	}
	return string(text), nil
}
