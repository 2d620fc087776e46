//go:build !windows

package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestACharacterIsNotReachedThroughALinkThatLeaves(t *testing.T) {
	s, outside := styles(t), t.TempDir()
	write(t, filepath.Join(outside, "x.md"), "outside")
	fresh := must(s.Read("fresh"))
	ok(t, os.Symlink(outside, filepath.Join(s.Dir, ".robot")))
	refused(t, s.Save(fresh, "text"), "link that leaves")
	ok(t, os.Remove(filepath.Join(s.Dir, ".robot")))

	write(t, filepath.Join(s.Dir, "shared.md"), "inside")
	ok(t, os.MkdirAll(filepath.Join(s.Dir, s.Folder), 0o700))
	ok(t, os.Symlink(filepath.Join(outside, "x.md"), filepath.Join(s.Dir, s.Folder, "out.md")))
	ok(t, os.Symlink("../../shared.md", filepath.Join(s.Dir, s.Folder, "in.md")))
	_, err := s.Read("out")
	refused(t, err, "link that leaves")
	ok(t, s.Save(must(s.Read("in")), "edited"))
	if read(filepath.Join(s.Dir, "shared.md")) != "edited" || len(must(os.ReadDir(outside))) != 1 {
		t.Error("a link within the folder was not followed, or one out of it was")
	}
}

func TestLinkedSettingsAreFollowedAndStayLinked(t *testing.T) {
	home, dotfile := Home(t.TempDir()), filepath.Join(t.TempDir(), "pullcept.toml")
	write(t, dotfile, "")
	ok(t, os.Symlink(dotfile, home.Settings()))
	s := openAt(t, home, testOptions)
	editByHand(t, s, dotfile, "theme = 'dark'", func() bool { return s.Settings().Theme == "dark" })
	ok(t, s.SaveSettings(Defaults()))
	if must(os.Readlink(home.Settings())) != dotfile || s.Settings().Theme != "auto" {
		t.Error("the link was replaced")
	}
}
