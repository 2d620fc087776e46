package desktop

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// topic is an entry of the index, a log, or both.
type topic struct {
	ID       string            `json:"topic_id"` // empty for the one log from before topics
	Title    string            `json:"title"`
	Created  string            `json:"created_at"`
	Sessions map[string]string `json:"sessions"`

	log      string // empty if it has none
	size     int64
	modified time.Time
}

// fallbackDate is for a first post whose own date cannot be read.
func (t topic) fallbackDate() time.Time {
	if created, _ := parseDate(t.Created); !created.IsZero() {
		return created
	}
	return t.modified
}

func (s *Source) readTopics() ([]topic, error) {
	var index struct {
		Topics []topic `json:"topics"`
	}
	indexPath := s.path("logs", "main", "index.json")
	if err := readJSON(indexPath, &index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, i18n.Errorf("%w; or import a copy of the folder without this file, which loses only titles and session ids", err)
	}
	byID := map[string]topic{}
	for _, t := range index.Topics {
		if t.ID == "" {
			return nil, &config.Mistake{File: indexPath, Key: "topic_id", Err: i18n.Errorf("a topic has no id; give it one or remove it")}
		}
		byID[t.ID] = t
	}
	addLog := func(id, path string) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			t := byID[id]
			t.ID, t.log, t.size, t.modified = id, path, info.Size(), info.ModTime()
			byID[id] = t
		}
	}
	addLog("", s.path("logs", "main.jsonl"))
	files, err := os.ReadDir(s.path("logs", "main"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		if ext := filepath.Ext(file.Name()); strings.EqualFold(ext, ".jsonl") && ext != file.Name() {
			addLog(strings.TrimSuffix(file.Name(), ext), s.path("logs", "main", file.Name()))
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b topic) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
	}), nil
}

func (r *importer) importTopics(ctx context.Context) error {
	r.progress.Topics = len(r.topics)
	for _, t := range r.topics {
		r.progress.Total += t.size
	}
	lines := bufio.NewReaderSize(nil, maxLine)
	for _, t := range r.topics {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.progress.Topic++
		done := r.progress.Bytes + t.size
		if err := (&topicImporter{importer: r, from: t, attached: map[string]string{}}).importTopic(ctx, lines); err != nil {
			return err
		}
		r.progress.Bytes = done
		r.report()
	}
	return nil
}

func (r *importer) report() {
	if r.Progress != nil {
		r.Progress(r.progress)
	}
}

// topicImporter is the import of one topic.
type topicImporter struct {
	*importer
	from     topic
	to       *room.Topic       // nil until open
	attached map[string]string // by path below the attachments folder, the copy
}

func (t *topicImporter) warn(err error) {
	t.importer.warn(i18n.Errorf("topic %s: %w", oneLine(cmp.Or(t.from.Title, t.from.ID, "main.jsonl"), room.MaxTitle), err))
}

// maxID bounds the id of a topic or a session, in bytes.
const maxID = 64

// isPlainID is strict because an id goes on a command line and into a path.
func isPlainID(id string) bool {
	return len(id) <= maxID && config.ValidID(id) && !strings.Contains(id, "%")
}

// id returns the topic's id in the home folder. The log from before topics gets one
// from its first post, and keeps it after the desktop app moves it into a topic.
func (t *topicImporter) id(firstPost string) string {
	id, oldLog := t.from.ID, derivedID("main.jsonl\x00"+firstPost)
	if id == "" {
		return oldLog
	}
	if len(id) < 8 || !isPlainID(id) { // a short word may be one that the store uses itself
		id = derivedID(id)
	}
	_, missing := t.Rooms.Topic(id)
	_, oldLogMissing := t.Rooms.Topic(oldLog)
	oldLogMoved := oldLogMissing == nil && !slices.ContainsFunc(t.topics, func(o topic) bool { return o.ID == "" })
	if missing != nil && oldLogMoved {
		return oldLog
	}
	return id
}

// open creates the topic, unless that has been done.
func (t *topicImporter) open(firstPost string) (err error) {
	if t.to != nil {
		return nil
	}
	id := t.id(firstPost)
	_, missing := t.Rooms.Topic(id)
	created, _ := parseDate(t.from.Created)
	if created.IsZero() && t.from.Created != "" {
		t.warn(i18n.Errorf("its date %q is not RFC 3339, so it has that of its first post", t.from.Created))
	}
	t.to, err = t.Rooms.Ensure(id, oneLine(t.from.Title, room.MaxTitle), created.UTC())
	if err == nil && missing != nil {
		t.Topics++
	}
	return err
}

func (t *topicImporter) importTopic(ctx context.Context, lines *bufio.Reader) error {
	if t.from.log != "" {
		if err := t.importLog(ctx, lines); err != nil {
			return err
		}
	}
	if t.to == nil && t.from.ID == "" {
		return nil
	}
	if err := t.open(""); err != nil {
		return err
	}
	if filepath.IsLocal(t.from.ID) { // files that only a post's free text names come too
		files, _ := os.ReadDir(t.path("logs", "main", "attachments", t.from.ID))
		for _, file := range files {
			t.attach(filepath.Join(t.from.ID, file.Name()))
		}
	}
	return t.importSessions()
}

func (t *topicImporter) importSessions() error {
	for _, id := range slices.Sorted(maps.Keys(t.from.Sessions)) {
		session := t.from.Sessions[id]
		switch a, known := t.Config.Account(accountID(id)); {
		case !known || !a.IsSeat():
			t.warn(i18n.Errorf("the conversation of %q was not brought, because that account is gone", id))
		case !isPlainID(session):
			t.warn(i18n.Errorf("the conversation of %q was not brought, because %q is no session id", a.Name, session))
		default:
			if err := t.AdoptSession(t.to, a.ID, session); err != nil {
				return err
			}
			t.Sessions++
		}
	}
	return nil
}
