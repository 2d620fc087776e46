package room

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pullcept/internal/disk"
)

// trashPrefix marks the folder of a deleted topic until it is removed.
const trashPrefix = ".deleted-"

// indexFile is index.json. It saves opening every log at start-up, and stands in
// for a lost topic.json. It can always be rebuilt.
type indexFile struct {
	Version int    `json:"version"`
	Topics  []Info `json:"topics"`
}

// metaFile is topic.json: the part of Info that a log cannot tell.
type metaFile struct {
	Version int `json:"version"`
	Info
}

// scan finds the topics by their folders.
func (s *Store) scan() error {
	var index indexFile
	found, err := readJSON(filepath.Join(s.dir, indexName), &index)
	if err != nil {
		return err
	}
	cached := map[string]Info{}
	for _, info := range index.Topics {
		cached[info.ID] = info
	}
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	stale := !found
	for _, e := range entries {
		id := e.Name()
		if strings.HasPrefix(id, trashPrefix) || strings.HasPrefix(id, disk.TempPrefix) { // left by a crash
			_ = os.RemoveAll(filepath.Join(s.dir, id))
		}
		if !validTopicID(id) {
			continue
		}
		if dir := filepath.Join(s.dir, id); !isTopicDir(dir) {
			removeIncomplete(dir)
			continue
		}
		t, err := s.readTopic(id, cached[id])
		if err != nil {
			s.refused[id] = fmt.Errorf("topic %s: %w", id, err)
			continue
		}
		s.topics[id] = t
		stale = stale || t.loaded.Load()
	}
	if stale || len(cached) != len(s.topics) {
		s.saveIndex()
	}
	return nil
}

func isTopicDir(dir string) bool {
	_, noLog := os.Stat(filepath.Join(dir, logName))
	_, noMeta := os.Stat(filepath.Join(dir, metaName))
	return noLog == nil || noMeta == nil || os.IsPermission(noLog)
}

// removeIncomplete removes a folder that holds only what a crash left of making a
// topic in it, so that the topic can be made again.
func removeIncomplete(dir string) {
	entries, err := os.ReadDir(dir)
	finished := func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), disk.TempPrefix) }
	if err == nil && !slices.ContainsFunc(entries, finished) {
		_ = os.RemoveAll(dir)
	}
}

func (s *Store) readTopic(id string, cached Info) (*Topic, error) {
	var meta metaFile
	found, err := readJSON(filepath.Join(s.dir, id, metaName), &meta)
	if err != nil {
		return nil, err
	}
	info := cached
	if found {
		info = meta.Info
		info.Posts, info.LastPost, info.End = cached.Posts, cached.LastPost, cached.End
		info.Title = cmp.Or(info.Title, cached.Title)
		if info.Created.IsZero() {
			info.Created = cached.Created
		}
	}
	info.ID, info.Title = id, OneLine(info.Title)
	t := s.newTopic(info)
	log, err := os.Stat(filepath.Join(t.dir, logName))
	if os.IsNotExist(err) && cached.Posts > 0 {
		note := fmt.Sprintf("%s was gone, and an empty one was made. It had held %d posts.\n", logName, cached.Posts)
		if err := keepAside(t.dir, "log-lost.txt", []byte(note)); err != nil {
			return nil, err
		}
	}
	if err != nil || log.Size() != cached.End {
		if err := t.load(); err != nil {
			return nil, err
		}
	}
	if !found {
		_ = t.saveMeta(t.Info()) // a home that cannot be written can still be read
	}
	return t, nil
}

// saveIndex writes the index if it can; Open copes with one that is stale.
func (s *Store) saveIndex() {
	_ = writeJSON(filepath.Join(s.dir, indexName), indexFile{formatVersion, s.Topics()})
}

func (t *Topic) saveMeta(info Info) error {
	meta := info
	meta.Posts, meta.LastPost, meta.End = 0, time.Time{}, 0
	return writeJSON(filepath.Join(t.dir, metaName), metaFile{formatVersion, meta})
}

// updateInfo changes Info on disk, and then in memory.
func (t *Topic) updateInfo(change func(*Info)) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	if t.Closed() {
		return ErrClosed
	}
	info := t.Info()
	change(&info)
	if err := t.saveMeta(info); err != nil {
		return fmt.Errorf("%w: %w", errNotChanged, err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.info = info
	return nil
}
