package seats

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"pullcept/internal/i18n"
)

// ownProgram is pullcept itself, as seats run it. They do so for hours, in which time
// the original may be upgraded, or be deleted as `go run` does. So it is opened at
// the start, and put in the home folder when the first seat needs it.
type ownProgram struct {
	target string

	mu     sync.Mutex
	source *os.File
	err    error // of opening it
	copied bool
}

func openProgram(self, dir string) *ownProgram {
	p := &ownProgram{target: filepath.Join(dir, "pullcept")}
	if runtime.GOOS == "windows" {
		p.target += ".exe"
	}
	p.source, p.err = os.Open(self)
	return p
}

func (p *ownProgram) path() (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.err
	if err == nil && !p.copied {
		err = copyProgram(p.source, p.target)
	}
	if err != nil {
		return "", i18n.Errorf("pullcept could not put a copy of itself in %s: %w", filepath.Dir(p.target), err)
	}
	p.copied = true
	return p.target, nil
}

func (p *ownProgram) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.source.Close() // it was only read
}

func copyProgram(source *os.File, target string) error {
	info, err := source.Stat()
	if err != nil {
		return err
	}
	isCurrent := func() bool {
		existing, err := os.Stat(target)
		return err == nil && existing.Size() == info.Size() && existing.ModTime().Equal(info.ModTime())
	}
	if isCurrent() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	if os.Remove(target) != nil {
		// Windows cannot delete a program that still runs, as the last host may, but can rename it.
		_ = os.Rename(target, target+".old") // if it stays, creating it fails below
	}
	if os.Link(source.Name(), target) == nil {
		if isCurrent() {
			return nil
		}
		_ = os.Remove(target)
	}
	copied, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700) //nolint:gosec // it is a program
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.NewSectionReader(source, 0, info.Size()))
	if err := errors.Join(err, copied.Close()); err != nil {
		return err
	}
	return os.Chtimes(target, info.ModTime(), info.ModTime())
}
