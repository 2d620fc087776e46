package inbox

import (
	"errors"
	"log/slog"

	"pullcept/internal/disk"
	"pullcept/room"
)

const formatVersion = 1

// logged keeps the items that the sources find in the topics' logs, such as questions.
type logged struct {
	sources []Source
	topics  map[string]topicItems
	path    string // of the cache; empty if that is a newer pullcept's
}

// topicItems is what waited in a topic when its log ended at end.
type topicItems struct {
	end   room.Pos
	items []Item
	err   error
}

// cacheFile is inbox.json. It saves opening every log at the start, and may be lost.
type cacheFile struct {
	Version int `json:"version"`
	// Clear has the end of each log in which nothing waited.
	Clear map[string]room.Pos `json:"clear"`
}

func newLogged(path string, sources []Source) *logged {
	l := &logged{sources: sources, topics: map[string]topicItems{}, path: path}
	var file cacheFile
	if errors.Is(disk.ReadJSON(path, formatVersion, &file), disk.ErrNewer) {
		l.path = ""
	}
	for id, end := range file.Clear {
		l.topics[id] = topicItems{end: end}
	}
	return l
}

// items reads the topics whose logs have grown, and returns the items of all.
func (l *logged) items(rooms *room.Store) (all []Item) {
	now := make(map[string]topicItems, len(l.topics))
	for _, info := range rooms.Topics() {
		t := l.topics[info.ID]
		if t.end != info.End {
			t = l.read(rooms, info)
		}
		now[info.ID], all = t, append(all, t.items...)
	}
	l.topics = now
	return all
}

func (l *logged) read(rooms *room.Store, info room.Info) topicItems {
	topic, err := rooms.Topic(info.ID)
	if err != nil {
		return topicItems{end: info.End, err: err}
	}
	t := topicItems{end: info.End}
	for _, source := range l.sources {
		items, err := source(topic)
		for _, item := range items {
			item.Topic = info.ID
			t.items = append(t.items, item)
		}
		t.err = errors.Join(t.err, err)
	}
	if t.err != nil && !topic.Closed() {
		slog.Warn("the inbox cannot read a topic", "topic", info.ID, "error", t.err)
	}
	return t
}

func (l *logged) save() {
	file := cacheFile{formatVersion, map[string]room.Pos{}}
	for id, t := range l.topics {
		if len(t.items) == 0 && t.err == nil {
			file.Clear[id] = t.end
		}
	}
	if l.path != "" && len(file.Clear) > 0 {
		_ = disk.WriteJSON(l.path, file)
	}
}
