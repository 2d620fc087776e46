package actions

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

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
	dir, err := os.MkdirTemp("", "pullcept-draft-")
	if err != nil {
		return nil, err
	}
	e := &Editor{path: filepath.Join(dir, "post.md")}
	err = os.WriteFile(e.path, []byte(text), 0o600)
	if err == nil {
		e.Pane, err = s.startEditor(command, "", e.path, 0)
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	return e, nil
}

// EditFile starts the editor in dir on one of its files, at a line. command is as for
// OpenEditor, and only the caller sees the pane.
func (s Files) EditFile(command, dir, name string, line int) (*panes.Pane, error) {
	if err := s.Need(HostFiles); err != nil {
		return nil, err
	}
	return s.startEditor(command, dir, filepath.Join(dir, name), line)
}

func (s Files) startEditor(command, dir, path string, line int) (*panes.Pane, error) {
	words, err := editorLine(cmp.Or(command, os.Getenv("VISUAL"), os.Getenv("EDITOR"), systemEditor()))
	if err != nil {
		return nil, err
	}
	pane, err := s.svc.Panes.Open(panes.Options{Unlisted: true, Options: vterm.Options{Command: vterm.Command{
		Path: words[0], Args: append(words[1:], fileAtLine(words[0], path, line)...), Dir: dir, Env: panes.Environ(os.Environ()),
		MayDetach: true, // a graphical editor leaves its window behind
	}}})
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, i18n.Errorf("the editor %s is not installed; set EDITOR to one that is", words[0])
	case err != nil:
		return nil, i18n.Errorf("cannot start the editor %s: %w; set EDITOR to one that is installed", words[0], err)
	}
	return pane, nil
}

// fileAtLine returns the arguments that open a file at a line, or with 0 at none.
// Most editors follow vi.
func fileAtLine(editor, path string, line int) []string {
	if line == 0 {
		return []string{path}
	}
	name, number := strings.ToLower(filepath.Base(editor)), strconv.Itoa(line)
	switch strings.TrimSuffix(name, filepath.Ext(name)) {
	case "notepad":
		return []string{path}
	case "notepad++":
		return []string{"-n" + number, path}
	case "code", "code-insiders", "codium", "cursor", "windsurf":
		return []string{"--goto", path + ":" + number}
	case "subl", "zed", "hx", "helix":
		return []string{path + ":" + number}
	case "idea", "goland", "pycharm", "webstorm", "kate", "mate":
		return []string{"--line", number, path}
	}
	return []string{"+" + number, path}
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
