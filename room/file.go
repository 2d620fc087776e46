package room

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// formatVersion is that of index.json, and of a topic's folder as its topic.json states it.
const formatVersion = 1

const (
	indexName       = "index.json"
	metaName        = "topic.json"
	logName         = "log.jsonl"
	idsName         = "ids.bin"
	attachmentsName = "attachments"
	damagedName     = "damaged"
)

// writeFile replaces a file atomically and durably.
func writeFile(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

// rename waits out a virus scanner, which on Windows holds a new file for a moment.
func rename(from, to string) error {
	err := os.Rename(from, to)
	for wait := time.Millisecond; err != nil && runtime.GOOS == "windows" && wait < time.Second; wait *= 2 {
		time.Sleep(wait)
		err = os.Rename(from, to)
	}
	return err
}

// syncDir makes new names in a folder durable, on systems that can sync one.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, append(data, '\n'))
}

// readJSON reads a versioned file into v, and reports whether it did. One that does
// not parse is kept aside, since the caller is going to rebuild it.
func readJSON(path string, v any) (bool, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	var head struct{ Version int }
	if json.Unmarshal(trimLine(data), &head) == nil && head.Version > formatVersion {
		return false, fmt.Errorf("%s was %w", path, ErrNewer)
	}
	if json.Unmarshal(trimLine(data), v) == nil {
		return true, nil
	}
	// Where no copy can be made, no replacement can be written either.
	_ = keepAside(filepath.Dir(path), fmt.Sprintf("%08x-%s", crc32.ChecksumIEEE(data), filepath.Base(path)), data)
	return false, nil
}

// keepAside saves data in dir's damaged folder, unless it is there already.
func keepAside(dir, name string, data []byte) error {
	path := filepath.Join(dir, damagedName, name)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := makeDir(filepath.Dir(path)); err != nil {
		return err
	}
	return writeFile(path, data)
}

// makeDir makes one folder, durably. It never brings back a parent that was deleted.
func makeDir(dir string) error {
	err := os.Mkdir(dir, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	syncDir(filepath.Dir(dir))
	return err
}

func removeFiles(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path)
	}
}
