package room

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"sync"
)

// request is a draft on its way to the log.
type request struct {
	post      Post
	line      *bytes.Buffer
	indexed   Pos  // what the id index covered when the id was not found
	floor     bool // the floor is to be checked
	checkedTo Pos  // the floor has been checked up to here

	result Result
	err    error
	// turn receives false when the request is answered, or true when its goroutine
	// is to commit the queue.
	turn chan bool
}

// buffers hold lines on their way to the log. They are pooled because collecting them
// would slow down a busy topic.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func recycle(b *bytes.Buffer) {
	b.Reset()
	buffers.Put(b)
}

// Post checks a draft against the floor, appends it, and returns once it is on disk.
// A refusal is a Result, not an error. After an error the post is not in the log.
func (t *Topic) Post(s Speaker, d Draft) (Result, error) {
	p, unknown, err := t.newPost(s, d)
	if err != nil {
		return Result{}, err
	}
	// The reading that the checks need is done here, where it holds up no other
	// speaker. The commit then looks only at what has been added since.
	r := &request{post: p, floor: d.Floor.checked && !p.Notice(), indexed: t.ids.covered(), turn: make(chan bool, 1)}
	if d.ID != "" {
		if old, err := t.Locate(d.ID); !errors.Is(err, ErrNoPost) {
			return answerRetry(old, p, err)
		}
	}
	if r.floor {
		r.checkedTo, r.post.LastSeen, err = t.resolveFloor(d.Floor)
		if err != nil {
			return Result{}, err
		}
		if err := t.checkFloor(r); err != nil {
			return Result{}, err
		}
	}
	if len(d.Attachments) > 0 && !r.result.Refused() {
		r.post.Attachments, err = t.attachAll(d.Attachments)
		if err != nil {
			return Result{}, err
		}
	}
	r.line = buffers.Get().(*bytes.Buffer)
	defer recycle(r.line)
	r.err = encode(r.line, r.post)
	if r.err == nil {
		t.submit(r)
	}
	if r.err != nil || r.result.Refused() || r.result.Repeat {
		removeFiles(r.post.Attachments)
	}
	if r.err != nil {
		return Result{}, r.err
	}
	r.result.Unknown = unknown
	return r.result, nil
}

// submit queues a request and waits for its answer. Speakers take turns to commit
// all that is queued, so a lone one needs no other goroutine, and those that arrive
// during a sync share the next.
func (t *Topic) submit(r *request) {
	t.mu.Lock()
	t.queue = append(t.queue, r)
	first := len(t.queue) == 1
	t.mu.Unlock()
	if !first {
		if !<-r.turn {
			return
		}
		// The speakers just answered may have more to say; let them into this batch.
		runtime.Gosched()
	}

	t.writing.Lock()
	t.mu.Lock()
	batch := t.queue
	t.mu.Unlock()
	t.commit(batch)
	t.writing.Unlock()

	for _, other := range batch[1:] {
		other.turn <- false
	}
	t.mu.Lock()
	t.queue = append([]*request(nil), t.queue[len(batch):]...)
	if len(t.queue) > 0 {
		t.queue[0].turn <- true
	}
	t.mu.Unlock()
}

// commit decides each request in order and writes those admitted with one sync.
func (t *Topic) commit(batch []*request) {
	admitted, lines := make([]*Post, 0, len(batch)), buffers.Get().(*bytes.Buffer)
	defer recycle(lines)
	end, unwritable := t.prepare()
	for _, r := range batch {
		r.err = t.decide(r, admitted)
		if r.err != nil || r.result.Repeat || r.result.Refused() {
			continue
		}
		r.err = unwritable
		if r.err != nil {
			continue
		}
		r.post.Start = end + Pos(lines.Len())
		lines.Write(r.line.Bytes())
		r.post.Pos = end + Pos(lines.Len())
		r.result.Post = r.post
		admitted = append(admitted, &r.post)
	}
	if err := t.write(admitted, lines.Bytes()); err != nil {
		// Refusals and repeats fail too: they may name posts of this batch, which was not saved.
		for _, r := range batch {
			r.err = err
		}
	}
}

// decide finds whether a request repeats or misses a post, in the log or ahead of
// it in its batch. A repeat comes first, so a retry gets the answer it got before.
func (t *Topic) decide(r *request, ahead []*Post) error {
	old, err := t.locateSince(r, ahead)
	if !errors.Is(err, ErrNoPost) {
		r.result, err = answerRetry(old, r.post, err)
		return err
	}
	if !r.floor {
		return nil
	}
	if err := t.checkFloor(r); err != nil {
		return err
	}
	for _, p := range ahead {
		if causesRefusal(*p, r.post.Origin) {
			r.result.addMissed(1, *p)
		}
	}
	return nil
}

// locateSince finds a post that has taken a request's id since Post looked for one.
func (t *Topic) locateSince(r *request, ahead []*Post) (Post, error) {
	for _, p := range ahead {
		if p.ID == r.post.ID {
			return *p, nil
		}
	}
	if !t.ids.mayHaveSince(r.post.ID, r.indexed) {
		return Post{}, ErrNoPost
	}
	return t.Locate(r.post.ID)
}

var errIDTaken = errors.New("this message_id belongs to a different post; use a new one")

// answerRetry answers a post whose id was looked up and gave old or err. Confirming a
// different text, or another speaker's, as a repeat would lose it in silence. A
// speaker with no account is known by its name, since a retry may have a new origin.
func answerRetry(old, p Post, err error) (Result, error) {
	sameSpeaker := old.Account == p.Account && (p.Account != "" || old.Speaker == p.Speaker)
	switch {
	case err != nil:
		return Result{}, err
	case old.Content != p.Content || !sameSpeaker:
		return Result{}, errIDTaken
	}
	return Result{Post: old, Repeat: true}, nil
}

// prepare readies the log for write, and returns where the next post will start.
// The caller holds t.writing through both.
func (t *Topic) prepare() (Pos, error) {
	if t.Closed() {
		return 0, ErrClosed
	}
	if t.log.tampered() {
		return 0, fmt.Errorf("%s: %w", t.log.path, errTampered)
	}
	err := notSaved(t.log.prepare())
	return t.log.end, err
}

var errNotSaved = errors.New("the post was not saved; free some disk space or make the folder writable, then send it again")

func notSaved(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w (%w)", errNotSaved, cause)
}

// writeAll appends posts as they are, and sets their positions. The caller holds t.writing.
func (t *Topic) writeAll(posts []Post) error {
	end, err := t.prepare()
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	written := make([]*Post, len(posts))
	for i := range posts {
		p := &posts[i]
		p.Start = end + Pos(lines.Len())
		if err := encode(&lines, *p); err != nil {
			return err
		}
		p.Pos, written[i] = end+Pos(lines.Len()), p
	}
	return t.write(written, lines.Bytes())
}

// write makes posts durable, and only then visible.
func (t *Topic) write(posts []*Post, lines []byte) error {
	if len(posts) == 0 {
		return nil
	}
	if err := t.log.append(lines); err != nil {
		return notSaved(err)
	}
	t.mu.Lock()
	for _, p := range posts {
		t.ids.add(*p)
		t.lastSpeaker.add(*p)
		t.countPost(*p)
	}
	t.info.End = t.log.end
	t.mu.Unlock()
	t.ids.saveSoon()
	t.changed()
	return nil
}
