package actions

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

const draftVersion = 1

// Draft is what a person has written in a topic and not yet sent.
type Draft struct {
	Text        string   `json:"text"`
	Attachments []string `json:"attachments,omitempty"`
}

type draftFile struct {
	Version int `json:"version"`
	Draft
}

// draftPath lies under the topic, so that a draft goes when its topic does.
func (s *Session) draftPath(topicID string) (string, error) {
	if topicID == "" {
		return s.svc.Home.Path("people", s.account+".draft.json"), nil
	}
	topic, err := s.Topic(topicID)
	if err != nil {
		return "", err
	}
	return filepath.Join(topic.Dir(), "people", s.account+".json"), nil
}

// Draft returns the caller's draft in a topic; "" is the topic not made yet.
// One who cannot post has none.
func (s *Session) Draft(topicID string) (Draft, error) {
	if !s.Can(Post) || s.account == "" {
		return Draft{}, nil
	}
	path, err := s.draftPath(topicID)
	if err != nil {
		return Draft{}, err
	}
	s.svc.drafting.Lock()
	defer s.svc.drafting.Unlock()
	return readDraft(path)
}

// readDraft sets a damaged file aside, since it may still hold someone's words.
func readDraft(path string) (Draft, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Draft{}, nil
	} else if err != nil {
		return Draft{}, err
	}
	var file draftFile
	err = json.Unmarshal(data, &file)
	switch {
	case file.Version > draftVersion:
		return Draft{}, i18n.Errorf("your draft was %w", room.ErrNewer)
	case err != nil:
		aside := path + ".damaged"
		return Draft{}, errors.Join(i18n.Errorf("your draft could not be read, and is kept beside its place as %s", filepath.Base(aside)), os.Rename(path, aside))
	}
	return file.Draft, nil
}

// SaveDraft replaces the caller's draft in a topic. An empty one leaves no file.
func (s *Session) SaveDraft(topicID string, draft Draft) error {
	if err := s.Need(Post); err != nil {
		return err
	}
	path, err := s.draftPath(topicID)
	if err != nil {
		return err
	}
	s.svc.drafting.Lock()
	defer s.svc.drafting.Unlock()
	if _, err := readDraft(path); errors.Is(err, room.ErrNewer) {
		return err
	}
	defer s.noteDraftSaved(topicID)
	if draft.Text == "" && len(draft.Attachments) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := json.Marshal(draftFile{draftVersion, draft})
	if err != nil {
		return err
	}
	return config.WriteFile(path, data)
}

type draftKey struct{ account, topic string }

type draftSave struct {
	count int
	by    *Session
}

func (s *Session) noteDraftSaved(topicID string) {
	sc, key := &s.svc.screens, draftKey{s.account, topicID}
	sc.mu.Lock()
	defer sc.mu.Unlock()
	if sc.drafts == nil {
		sc.drafts = map[draftKey]draftSave{}
	}
	sc.drafts[key] = draftSave{sc.drafts[key].count + 1, s}
	sc.notify()
}

// DraftSaves counts the saves of the caller's draft in a topic, and reports
// whether the last came from another of their terminals. It does no I/O.
func (s *Session) DraftSaves(topicID string) (count int, elsewhere bool) {
	sc := &s.svc.screens
	sc.mu.Lock()
	defer sc.mu.Unlock()
	last := sc.drafts[draftKey{s.account, topicID}]
	return last.count, last.by != nil && last.by != s
}
