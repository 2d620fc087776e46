package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
)

// FileName is the name of a project's file, in its folder.
const FileName = ".pullcept.toml"

// errUntrusted is wrapped by the error for a file that no admin has agreed to as it is now.
var errUntrusted = i18n.Errorf("nothing in it runs until an admin agrees")

// A File is a project's .pullcept.toml as it was at one moment.
type File struct {
	config.ProjectFile
	Dir     string
	Exists  bool
	Trusted bool // an admin has agreed to just these contents in this folder
	Changed bool // an admin has agreed to other contents, or to a file that is gone

	text string // with its comments, and LF line ends
}

// Path returns where the file is, or would be.
func (f File) Path() string { return filepath.Join(f.Dir, FileName) }

// sum is the hash that trust.json keeps. It covers both the text and the parsed values.
func (f File) sum() string { return fmt.Sprintf("%x", sha256.Sum256(append(f.TOML(), f.text...))) }

// Refusal returns an error that says how to trust the file, or nil if it is trusted or missing.
func (f File) Refusal() error {
	switch {
	case !f.Exists || f.Trusted:
		return nil
	case f.Changed:
		return i18n.Errorf("%s has changed, and %w; read it, then run `pullcept trust %s`", f.Path(), errUntrusted, config.QuoteWord(f.Dir))
	}
	return i18n.Errorf("%s is not trusted, and %w; read it, then run `pullcept trust %s`", f.Path(), errUntrusted, config.QuoteWord(f.Dir))
}

// Read reads the file in a project's folder, to show it. With no folder or no file it
// returns an empty one. To run anything, use Trusted.
func (s *Store) Read(dir string) (File, error) {
	if dir == "" {
		return File{}, nil
	}
	f := File{Dir: RealPath(dir)}
	contents, text, err := s.Config.ReadProjectFile(f.Path())
	f.Exists = !errors.Is(err, fs.ErrNotExist)
	if f.Exists && err != nil {
		return f, err
	}
	f.ProjectFile, f.text = contents, text
	trust, err := s.readTrust()
	agreed, known := trust.Sums[f.Dir]
	f.Trusted = f.Exists && agreed == f.sum()
	f.Changed = known && !f.Trusted
	return f, err
}

// Trusted returns the file in a project's folder if what it says may be run. With no
// folder or no file it returns an empty one. Its error is a mistake in the file, or
// wraps errUntrusted.
func (s *Store) Trusted(dir string) (File, error) {
	f, err := s.Read(dir)
	if err == nil {
		err = f.Refusal()
	}
	if err != nil {
		return File{}, err
	}
	return f, nil
}

// Trust records that an admin has agreed to the contents that they were shown. If the
// file has changed since f was read, it is still not trusted.
func (s *Store) Trust(f File) error {
	if s.InWorktree(f.Dir) {
		return i18n.Errorf("%s is a seat's worktree; trust the project's own folder", f.Dir)
	}
	return s.changeTrust(func(sums map[string]string) { sums[f.Dir] = f.sum() })
}

// Distrust withdraws the agreement to a folder's file.
func (s *Store) Distrust(dir string) error {
	return s.changeTrust(func(sums map[string]string) { delete(sums, RealPath(dir)) })
}

// InWorktree reports whether a folder lies in a seat's worktree.
func (s *Store) InWorktree(dir string) bool {
	return Project{Dir: RealPath(s.Config.Home().Worktrees())}.Holds(RealPath(dir))
}

const trustVersion = 1

// trustFile is trust.json in the home folder.
type trustFile struct {
	Version int               `json:"version"`
	Sums    map[string]string `json:"projects"` // by folder
}

func (s *Store) trustPath() string { return s.Config.Home().Path("trust.json") }

// readTrust takes a damaged file for an empty one, so that each project asks again.
func (s *Store) readTrust() (trustFile, error) {
	var trust trustFile
	err := disk.ReadJSON(s.trustPath(), trustVersion, &trust)
	if errors.Is(err, fs.ErrNotExist) || disk.IsDamaged(err) {
		return trustFile{}, nil
	}
	return trust, err
}

func (s *Store) changeTrust(edit func(sums map[string]string)) error {
	s.trusting.Lock()
	defer s.trusting.Unlock()
	trust, err := s.readTrust()
	if err != nil {
		return err
	}
	if trust.Sums == nil {
		trust.Sums = map[string]string{}
	}
	edit(trust.Sums)
	defer s.watchers.Notify()
	defer s.trustChanges.Add(1)
	return disk.WriteJSON(s.trustPath(), trustFile{trustVersion, trust.Sums})
}
