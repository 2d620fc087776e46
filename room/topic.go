package room

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pullcept/internal/wake"
)

// Info describes a topic at one moment.
type Info struct {
	ID string `json:"id"`
	// Title is the one given, else the start of the first post, else empty.
	Title    string    `json:"title"`
	Created  time.Time `json:"created_at"`
	Pinned   bool      `json:"pinned,omitempty"`
	Archived bool      `json:"archived,omitempty"`
	// Unarchived is when it was last taken out of the archive.
	Unarchived time.Time `json:"unarchived_at,omitzero"`
	// Dir and Base are the folder and the base branch of its project, if it has one.
	Dir  string `json:"dir,omitempty"`
	Base string `json:"base,omitempty"`

	// Posts, LastPost (the time of the last one) and End come from the log.
	Posts    int       `json:"posts,omitempty"`
	LastPost time.Time `json:"last_post_at,omitzero"`
	End      Pos       `json:"end,omitempty"`
}

// Topic is one room: a log and those present.
type Topic struct {
	id, dir  string
	store    *Store
	watchers wake.Set

	// Lock order: writing, then that of events, then mu, then the locks of ids.
	// writing is held to load, append to, describe on disk or close the topic.
	writing sync.Mutex
	loaded  atomic.Bool // log and ids are set, and stay so
	done    chan struct{}
	log     *logFile
	ids     *idIndex
	events  eventIndex

	mu          sync.Mutex
	info        Info
	lastSpeaker lastSpeaker
	queue       []*request // the head's goroutine is the one that commits
	present     []*Participant
	damaged     map[Pos]bool // the starts of unreadable lines met so far
}

// ID returns the topic's id, which is also the name of its folder.
func (t *Topic) ID() string { return t.id }

// Dir returns the topic's folder. Other packages may keep files of their own in it.
func (t *Topic) Dir() string { return t.dir }

// Info returns the topic's present description.
func (t *Topic) Info() Info {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.info
}

// End returns the position past the last post that is on disk.
func (t *Topic) End() Pos { return t.Info().End }

// Done is closed when the topic is deleted or its store closed.
func (t *Topic) Done() <-chan struct{} { return t.done }

// Closed reports whether Done is closed.
func (t *Topic) Closed() bool { return wake.IsClosed(t.done) }

// Watch sends on wake, without blocking, after each post, each change of the roster
// or of Info, and when the topic closes. Give wake a buffer of one.
func (t *Topic) Watch(wake chan<- struct{}) (stop func()) { return t.watchers.Watch(wake) }

func (t *Topic) changed() {
	t.watchers.Notify()
	t.store.watchers.Notify()
}

// After returns the first limit posts that end past pos, oldest first.
// A limit of zero returns all.
func (t *Topic) After(pos Pos, limit int) (posts []Post, err error) {
	for p, err := range t.From(pos) {
		if err != nil {
			return posts, err
		}
		posts = append(posts, p)
		if len(posts) == limit {
			break
		}
	}
	return posts, nil
}

// From yields the posts that end past pos, oldest first, up to the present end of the
// log. An error is the last thing that it yields.
func (t *Topic) From(pos Pos) iter.Seq2[Post, error] {
	return func(yield func(Post, error) bool) {
		end := t.End()
		start, err := t.snapToLine(pos, end)
		if err == nil {
			err = t.forward(start, end, func(p Post) bool { return yield(p, nil) })
		}
		if err != nil {
			yield(Post{}, err)
		}
	}
}

// Before returns the last limit posts that end at or before pos, oldest first.
// A limit of zero returns all. To page back, pass the Start of the first.
func (t *Topic) Before(pos Pos, limit int) (posts []Post, err error) {
	pos, err = t.snapToLine(pos, t.End())
	if err != nil {
		return nil, err
	}
	err = t.backward(0, pos, func(p Post) bool {
		posts = append(posts, p)
		return len(posts) != limit
	})
	slices.Reverse(posts)
	return posts, err
}

// Locate returns the post with an id, or ErrNoPost.
func (t *Topic) Locate(id string) (Post, error) {
	if t.Closed() {
		return Post{}, ErrClosed
	}
	starts, err := t.ids.candidates(id)
	if err != nil {
		return Post{}, err
	}
	for _, start := range starts {
		posts, err := t.After(start, 1)
		if err != nil {
			return Post{}, err
		}
		if len(posts) == 1 && posts[0].ID == id {
			return posts[0], nil
		}
	}
	return Post{}, ErrNoPost
}

// snapToLine moves a position back to the start of its line. A cursor saved before the
// log was edited by hand may point into the middle of one.
func (t *Topic) snapToLine(pos, end Pos) (Pos, error) {
	switch {
	case t.Closed():
		return 0, ErrClosed
	case pos >= end:
		return end, nil
	}
	return lineStart(t.log, pos)
}

func (t *Topic) forward(from, to Pos, yield func(Post) bool) error {
	return linesForward(t.log, from, to, t.posts(yield))
}

func (t *Topic) backward(from, to Pos, yield func(Post) bool) error {
	return linesBackward(t.log, from, to, t.posts(yield))
}

// posts turns a reader of posts into a reader of lines.
func (t *Topic) posts(yield func(Post) bool) func(Pos, []byte) bool {
	return func(start Pos, line []byte) bool {
		p, ok := decode(line)
		if !ok {
			t.recordDamage(start, line)
			return true
		}
		p.Start, p.Pos = start, start+Pos(len(line))
		for i, name := range p.Attachments {
			p.Attachments[i] = filepath.Join(t.dir, attachmentsName, safeName(name))
		}
		return yield(p)
	}
}

// load opens the log, and reads only the part that the id index does not cover.
func (t *Topic) load() error {
	if t.loaded.Load() {
		return nil
	}
	t.writing.Lock()
	defer t.writing.Unlock()
	if t.loaded.Load() {
		return nil
	}
	if t.Closed() {
		return ErrClosed
	}
	log, err := openLog(&t.store.files, filepath.Join(t.dir, logName))
	if err != nil {
		return err
	}
	t.log, t.ids = log, openIDs(&t.store.files, filepath.Join(t.dir, idsName), log)
	if err := t.catchUp(); err != nil {
		t.ids.close()
		_ = log.close()
		return err
	}
	t.loaded.Store(true)
	return nil
}

// rebuildEvery is how many ids are saved at once while a long log is read.
const rebuildEvery = 4 * maxUnsaved

func (t *Topic) catchUp() error {
	count, end := int(t.ids.head.Posts), t.log.end
	var first, last Post
	err := t.forward(t.ids.head.Covered, end, func(p Post) bool {
		t.ids.add(p)
		count++
		if count%rebuildEvery == 0 {
			t.ids.save()
		}
		return true
	})
	if err == nil {
		err = t.forward(0, end, func(p Post) bool { first = p; return false })
	}
	if err == nil {
		err = t.backward(0, end, func(p Post) bool { last = p; return false })
	}
	if err != nil {
		return err
	}
	t.ids.saveSoon()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.info.Posts, t.lastSpeaker = 0, lastSpeaker{end: end}
	if count > 0 {
		t.countPost(first)
	}
	t.info.Posts, t.info.LastPost, t.info.End = count, last.Time(), end
	return nil
}

// countPost brings Info up to date with the next post. The caller holds t.mu.
func (t *Topic) countPost(p Post) {
	t.info.Posts++
	t.info.LastPost = p.Time()
	if t.info.Title == "" && !p.IsEvent() { // a failed set-up may come before anyone speaks
		t.info.Title = autoTitle(p)
	}
	if t.info.Posts == 1 && t.info.Created.IsZero() {
		t.info.Created = p.Time()
	}
}

// autoTitleLength is how many characters of its first post name a topic.
const autoTitleLength = 40

func autoTitle(p Post) string {
	text := OneLine(p.Content)
	text = withoutLeading(text, MentionSpans(text, p.To)) // whom a request is for does not say what it is about
	if text == "" && len(p.Attachments) > 0 {
		text = filepath.Base(p.Attachments[0])
	}
	if runes := []rune(text); len(runes) > autoTitleLength {
		return string(runes[:autoTitleLength]) + "…"
	}
	return text
}

// withoutLeading drops the spans that text starts with, if they are words of their own and others follow.
func withoutLeading(text string, spans [][]int) string {
	start := 0
	for _, span := range spans {
		if span[0] == start && strings.HasPrefix(text[span[1]:], " ") {
			start = span[1] + 1
		}
	}
	return text[start:]
}

// close waits for the commit under way; later ones fail with ErrClosed.
func (t *Topic) close() error {
	t.writing.Lock()
	defer t.writing.Unlock()
	defer t.changed()
	if t.Closed() {
		return nil
	}
	close(t.done)
	if !t.loaded.Load() {
		return nil
	}
	t.ids.save()
	t.ids.close()
	return t.log.close()
}
