package room

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"pullcept/internal/disk"
)

// formatVersion is that of index.json, and of a topic's folder as its topic.json states it.
const formatVersion = 1

const (
	indexName       = "index.json"
	metaName        = "topic.json"
	logName         = "log.jsonl"
	idsName         = "ids.bin"
	eventsName      = "events.json"
	attachmentsName = "attachments"
	damagedName     = "damaged"
)

// readJSON reads a versioned file into v, and reports whether it did. One that does
// not parse is kept aside, since the caller is going to rebuild it.
func readJSON(path string, v any) (bool, error) {
	err := disk.ReadJSON(path, formatVersion, v)
	if disk.IsDamaged(err) {
		data, _ := os.ReadFile(path)
		// Where no copy can be made, no replacement can be written either.
		_ = keepAside(filepath.Dir(path), fmt.Sprintf("%08x-%s", crc32.ChecksumIEEE(data), filepath.Base(path)), data)
		return false, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// writeJSON differs from disk.WriteJSON in never bringing back a deleted topic's folder.
func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return disk.Replace(path, append(data, '\n'))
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
	return disk.Replace(path, data)
}

// makeDir makes one folder, durably. It never brings back a parent that was deleted.
func makeDir(dir string) error {
	err := os.Mkdir(dir, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	disk.SyncDir(filepath.Dir(dir))
	return err
}

func removeFiles(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path)
	}
}
