package people

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// Draft is what a person has written in a topic and not yet sent.
type Draft struct {
	Text        string   `json:"text"`
	Attachments []string `json:"attachments,omitempty"`
}

type draftFile struct {
	Version int `json:"version"`
	Draft
}

// Drafts are a person's drafts, one per topic. A nil topic is the one not made yet.
type Drafts struct {
	store   *Store
	account string
	fileMu  sync.Mutex // Windows lets nobody read a file while it is being replaced

	mu    sync.Mutex
	saves map[string]draftSave // by topic id
}

type draftSave struct {
	count    int
	terminal any
}

// locate puts a draft's file under its topic, so that it goes when the topic does.
func (d *Drafts) locate(topic *room.Topic) (topicID, path string) {
	if topic == nil {
		return "", d.store.Home.Path("people", d.account+".draft.json")
	}
	return topic.ID(), filepath.Join(topic.Dir(), "people", d.account+".json")
}

// Load returns the draft in a topic.
func (d *Drafts) Load(topic *room.Topic) (Draft, error) {
	d.fileMu.Lock()
	defer d.fileMu.Unlock()
	_, path := d.locate(topic)
	return readDraft(path)
}

// readDraft sets a damaged file aside, since it may still hold someone's words.
func readDraft(path string) (Draft, error) {
	var file draftFile
	switch err := disk.ReadJSON(path, formatVersion, &file); {
	case err == nil, errors.Is(err, fs.ErrNotExist):
		return file.Draft, nil
	case errors.Is(err, disk.ErrNewer):
		return Draft{}, i18n.Errorf("your draft was %w", disk.ErrNewer)
	case disk.IsDamaged(err):
		aside := path + ".damaged"
		return Draft{}, errors.Join(i18n.Errorf("your draft could not be read, and is kept beside its place as %s", filepath.Base(aside)), os.Rename(path, aside))
	default:
		return Draft{}, err
	}
}

// Save replaces the draft in a topic. An empty one leaves no file. terminal is any
// value that tells the caller from the person's other terminals.
func (d *Drafts) Save(topic *room.Topic, draft Draft, terminal any) error {
	d.fileMu.Lock()
	defer d.fileMu.Unlock()
	topicID, path := d.locate(topic)
	if _, err := readDraft(path); errors.Is(err, disk.ErrNewer) {
		return err
	}
	defer d.countSave(topicID, terminal)
	if draft.Text != "" || len(draft.Attachments) > 0 {
		return disk.WriteJSON(path, draftFile{formatVersion, draft})
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (d *Drafts) countSave(topicID string, terminal any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.saves[topicID] = draftSave{d.saves[topicID].count + 1, terminal}
	d.store.watchers.Notify()
}

// Saves counts the saves of the draft in a topic, and reports whether the last came
// from another terminal than this. It does no I/O.
func (d *Drafts) Saves(topicID string, terminal any) (count int, elsewhere bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := d.saves[topicID]
	return last.count, last.count > 0 && last.terminal != terminal
}
