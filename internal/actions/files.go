package actions

import (
	"cmp"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anmitsu/go-shlex"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

const (
	// maxListed is how many names of one folder the path picker gets.
	maxListed = 20_000
	// maxDrop is the longest paste, in bytes, that may be a drop of files.
	maxDrop = 16 << 10
)

// Files reaches the host's files, editor and clipboard.
type Files struct{ *caller }

// Files returns the part of the session for the host's files.
func (s *Session) Files() Files { return Files{&s.caller} }

// File is an entry of a folder on the host.
type File struct {
	Name, Path string
	Folder     bool
	Size       int64
}

// ListFolder lists a folder of the host for the path picker, hidden names last.
// A relative folder starts at base, or at the user's home if base is empty.
func (s Files) ListFolder(base, folder string) ([]File, error) {
	if err := s.Need(HostFiles); err != nil {
		return nil, err
	}
	folder = config.ExpandHome(folder)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(config.ExpandHome(cmp.Or(base, "~/")), folder)
	}
	// Stat comes first because opening a named pipe would wait for ever.
	if _, err := os.Stat(folder + string(filepath.Separator)); err != nil {
		return nil, err
	}
	dir, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(maxListed)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var files []File
	for _, name := range names {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			files = append(files, File{name, path, info.IsDir(), info.Size()})
		}
	}
	order := func(f File) string {
		if f.Name[0] == '.' {
			return "1" + strings.ToLower(f.Name)
		}
		return "0" + strings.ToLower(f.Name)
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(order(a), order(b)) })
	return files, nil
}

// ReadText reads a small text file of the host's, such as one of keys or variables.
func (s Files) ReadText(path string) ([]byte, error) {
	if err := s.Need(HostFiles); err != nil {
		return nil, err
	}
	// A pipe or /dev/stdin would be the host's own, not the caller's.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, i18n.Errorf("%s is not a file on the host's machine; name one, or give - and pipe the text in", path)
	}
	return config.ReadText(path)
}

// DroppedPaths returns the ways in which pasted text can be read as nothing
// but absolute paths: terminals write a drop as it is, quoted or escaped for a
// shell, or as file URLs. It does not look at the disk.
func DroppedPaths(text string) (readings [][]string) {
	text = strings.TrimSpace(text)
	if text == "" || len(text) > maxDrop {
		return nil
	}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
	words, err := shlex.Split(text, filepath.Separator == '/')
	if err != nil {
		words = nil
	}
	for _, paths := range [][]string{lines, words} {
		for i, path := range paths {
			paths[i] = localPath(strings.Trim(path, `"`))
		}
		if len(paths) > 0 && !slices.Contains(paths, "") {
			readings = append(readings, paths)
		}
	}
	return readings
}

// localPath returns "" for what is no absolute path on this machine. That
// includes a Windows share, where a mere look sends the user's credentials.
func localPath(path string) string {
	if u, err := url.Parse(path); err == nil && u.Scheme == "file" {
		path = u.Path
		if filepath.VolumeName(strings.TrimPrefix(path, "/")) != "" {
			path = strings.TrimPrefix(path, "/")
		}
	}
	path = config.ExpandHome(path)
	if !filepath.IsAbs(path) || len(filepath.VolumeName(path)) > len("C:") {
		return ""
	}
	return filepath.Clean(path)
}

// Dropped returns the host's files that pasted text names, if it is
// nothing but their paths. To one who may not reach them, no text does.
func (s Files) Dropped(text string) []string {
	if !s.Can(HostFiles) {
		return nil
	}
	for _, paths := range DroppedPaths(text) {
		if !slices.ContainsFunc(paths, func(path string) bool {
			info, err := os.Stat(path)
			return err != nil || !info.Mode().IsRegular()
		}) {
			return paths
		}
	}
	return nil
}
