package room

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"pullcept/internal/disk"
)

// Event is a typed line on its way to the log. A Draft cannot carry a kind, so only
// the host's own code can write one.
type Event struct {
	// Kind says what happened, such as "seat.limited". Subject is the id of what it
	// happened to, and Data is any value that can be written as JSON.
	Kind, Subject string
	Data          any
	// Content says it in English, for models and for clients that do not know Kind.
	Content string
	// To are the names of those whom it wakes. Other seats get it with their next input,
	// unless WakesAll is set.
	To       []string
	WakesAll bool
	// Except is the Origin of a participant who is not told.
	Except string
}

// IsEvent reports whether the host wrote the post as an Event.
func (p Post) IsEvent() bool { return p.Kind != "" && p.Role == RoleApp }

// Append writes the events that decide returns, with one sync. Nothing else reaches the
// log between the call of decide and the write, so what it has checked still holds.
// It may read the topic, but must be quick and must not post. Its error is returned.
func (t *Topic) Append(decide func() ([]Event, error)) ([]Post, error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	events, err := decide()
	if err != nil || len(events) == 0 {
		return nil, err
	}
	posts := make([]Post, len(events))
	for i, e := range events {
		posts[i], err = t.newEventPost(e)
		if err != nil {
			return nil, err
		}
	}
	if err := t.writeAll(posts); err != nil {
		return nil, err
	}
	return posts, nil
}

func (t *Topic) newEventPost(e Event) (Post, error) {
	p, _, err := t.newPost(App(), Draft{Content: e.Content, To: e.To})
	if err != nil {
		return Post{}, err
	}
	p.Kind, p.Subject, p.Quiet, p.Origin = e.Kind, e.Subject, !e.WakesAll, e.Except
	if e.Data != nil {
		p.Data, err = json.Marshal(e.Data)
	}
	if len(p.Data) > MaxContent {
		return Post{}, errors.New("the event's data is over the limit of 1 MiB")
	}
	return p, err
}

// Events returns the events of these kinds that start at or after from, oldest first.
// It reads only them, and the part of the log that no earlier call has passed over.
func (t *Topic) Events(from Pos, kinds ...string) ([]Post, error) {
	starts, err := t.eventStarts(from, kinds)
	if err != nil {
		return nil, err
	}
	var events []Post
	for _, start := range starts {
		posts, err := t.After(start, 1)
		if err != nil {
			return nil, err
		}
		if len(posts) == 1 && posts[0].IsEvent() && slices.Contains(kinds, posts[0].Kind) {
			events = append(events, posts[0])
		}
	}
	return events, nil
}

// saveEventsEvery is how many bytes of log are passed over before events.json is written.
// A shorter log needs no such file.
const saveEventsEvery = 1 << 20

// eventIndex says where a log's events are. It is only a cache: a file that is lost,
// or does not fit the log, is made again.
type eventIndex struct {
	mu    sync.Mutex
	file  eventsFile
	saved Pos // what the file on disk covers
}

// eventsFile is events.json.
type eventsFile struct {
	Version int              `json:"version"`
	Covered Pos              `json:"covered"`
	LogSum  uint32           `json:"log_sum"` // of the last bytes before Covered
	Starts  map[string][]Pos `json:"starts"`  // by kind, in order
}

func (t *Topic) eventStarts(from Pos, kinds []string) (starts []Pos, err error) {
	x := &t.events
	x.mu.Lock()
	defer x.mu.Unlock()
	if t.Closed() {
		return nil, ErrClosed
	}
	path, end := filepath.Join(t.dir, eventsName), t.End()
	if x.file.Starts == nil {
		x.load(path, t.log, end)
	}
	err = linesForward(t.log, x.file.Covered, end, func(start Pos, line []byte) bool {
		if bytes.Contains(line, []byte(`"kind"`)) { // far quicker than decoding each line
			if p, ok := decode(line); ok && p.IsEvent() {
				x.file.Starts[p.Kind] = append(x.file.Starts[p.Kind], start)
			}
		}
		x.file.Covered = start + Pos(len(line))
		return true
	})
	if err != nil {
		return nil, err
	}
	if x.file.Version == formatVersion && end-x.saved >= saveEventsEvery {
		x.file.LogSum, x.saved = tailSum(t.log, end), end
		_ = writeJSON(path, x.file)
	}
	for _, kind := range kinds {
		first, _ := slices.BinarySearch(x.file.Starts[kind], from)
		starts = append(starts, x.file.Starts[kind][first:]...)
	}
	slices.Sort(starts)
	return slices.Compact(starts), nil
}

func (x *eventIndex) load(path string, log io.ReaderAt, end Pos) {
	var file eventsFile
	err := disk.ReadJSON(path, formatVersion, &file)
	fitsLog := file.Covered <= end && file.LogSum == tailSum(log, file.Covered)
	if err != nil || file.Starts == nil || !fitsLog {
		file = eventsFile{Version: formatVersion, Starts: map[string][]Pos{}}
	}
	if errors.Is(err, ErrNewer) {
		file.Version = 0 // so it is never saved
	}
	x.file, x.saved = file, file.Covered
}

// tailSum is a checksum of the last bytes before end, by which an index knows its log.
func tailSum(log io.ReaderAt, end Pos) uint32 {
	tail := make([]byte, min(max(end, 0), firstRead))
	n, _ := log.ReadAt(tail, end-Pos(len(tail)))
	return crc32.ChecksumIEEE(tail[:n])
}
