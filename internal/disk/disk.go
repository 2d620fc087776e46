// Package disk reads and writes the home folder's whole files. A write is atomic: a
// reader or a crash finds the old contents or the new. A JSON file carries a version,
// and one from a newer program is refused.
package disk

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// TempPrefix starts the name of a file that is still being written.
const TempPrefix = ".new-"

// ErrNewer says that a file's version is above the one that this program knows.
// Leave such a file as it is.
var ErrNewer = errors.New("written by a newer pullcept; upgrade to read it")

// Replace writes a file that only its owner can read, in a folder that must exist.
func Replace(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), TempPrefix)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	err = errors.Join(err, f.Sync(), f.Close())
	if err == nil {
		err = Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return err
	}
	SyncDir(filepath.Dir(path))
	return nil
}

// WriteFile is Replace that first makes the folder. It keeps a symbolic link, since
// people link their settings into a repository of dotfiles.
func WriteFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Replace(path, data)
}

// WriteJSON is WriteFile of v, which should have a "version" field.
func WriteJSON(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return WriteFile(path, append(data, '\n'))
}

// ReadJSON reads a file of at most this version into v. Its error is fs.ErrNotExist,
// ErrNewer, one that IsDamaged, or the system's.
func ReadJSON(path string, version int, v any) error {
	data, err := robustio.ReadFile(path)
	if err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var head struct{ Version int }
	if json.Unmarshal(data, &head) == nil && head.Version > version {
		return &fs.PathError{Op: "read", Path: path, Err: ErrNewer}
	}
	if err := json.Unmarshal(data, v); err != nil {
		return &fs.PathError{Op: "read", Path: path, Err: damaged{err}}
	}
	return nil
}

type damaged struct{ error }

// IsDamaged reports whether ReadJSON found a file that is not what we wrote.
func IsDamaged(err error) bool {
	_, ok := errors.AsType[damaged](err)
	return ok
}

// Rename is os.Rename that waits up to two seconds for a virus scanner, which on
// Windows holds a new file for a moment.
func Rename(from, to string) error { return robustio.Rename(from, to) }

// SyncDir makes new names in a folder durable, on systems that can sync one.
func SyncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}

// Digest stands for a file's contents. It is empty for a folder or a pipe.
func Digest(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return string(sum.Sum(nil)), err
}
