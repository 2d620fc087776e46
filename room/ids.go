package room

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"time"
)

// idIndex finds a post by its id in a few small reads, however long the log is.
//
// ids.bin is a header followed by hash tables, each four times the size of the one
// before. Posts fill a table to half and then go on in the next, so nothing is ever
// rehashed, and a look-up reads one bucket of each. A slot holds 24 bits of the id's
// hash and the position of the post; every hit is checked against the log.
//
// The file is only a cache. Its header says how much of the log it covers, and is
// written after the slots are synced. Newer ids are in memory, and after a crash
// they are read again from the log. A file that does not fit the log is started over.
type idIndex struct {
	path string
	pool *filePool
	log  io.ReaderAt

	saving sync.Mutex // held through a save; taken before mu
	mu     sync.Mutex
	file   *pooledFile // nil until there is something in it
	head   idHeader
	tags   *idTags          // of file; made by a save, once a busy topic has more than one table
	recent map[uint64][]Pos // by hash, the starts of the posts in unsaved
	// unsaved are the posts past head.Covered, in order.
	unsaved []idEntry
	due     int         // len(unsaved) at which a save waits no longer
	timer   *time.Timer // starts the next save
	closed  bool
}

type idEntry struct {
	hash       uint64
	start, end Pos
}

type idHeader struct {
	Magic   [7]byte
	Version uint8
	Covered Pos    // the tables hold every post before this
	Posts   int64  // how many those are
	Size    int64  // of this file
	LogSum  uint32 // of the last bytes before Covered
	Sum     uint32 // of the fields above
}

const (
	// A save dirties a page for each id, which would slow the log's own syncs. So it
	// waits for a quiet moment, unless maxUnsaved ids have piled up.
	saveEvery    = 512
	saveWhenIdle = time.Second
	maxUnsaved   = 32 * saveEvery // also about the most that opening reads after a crash

	bucketSize   = 512 // bytes: a disk sector, which is written whole or not at all
	slotSize     = 8
	firstBuckets = 256
	posBits      = 40
)

var idMagic = [7]byte{'p', 'c', 'e', 'p', 't', 'i', 'd'}

func hashID(id string) uint64 {
	sum := sha256.Sum256([]byte(id))
	return binary.LittleEndian.Uint64(sum[:])
}

func openIDs(pool *filePool, path string, log io.ReaderAt) *idIndex {
	x := &idIndex{path: path, pool: pool, log: log, recent: map[uint64][]Pos{}, due: maxUnsaved}
	f, err := pool.open(path, os.O_RDWR)
	if err != nil {
		f, err = pool.open(path, os.O_RDONLY)
	}
	if err != nil {
		return x
	}
	var h idHeader
	err = binary.Read(io.NewSectionReader(f, 0, bucketSize), binary.LittleEndian, &h)
	if usable := err == nil && f.first.Size() >= h.Size && h == x.withChecksums(h); !usable {
		_ = f.Close()
		return x
	}
	x.file, x.head = f, h
	return x
}

// withChecksums fills in the fields by which a header is known to be whole and to fit the log.
func (x *idIndex) withChecksums(h idHeader) idHeader {
	h.Magic, h.Version, h.LogSum, h.Sum = idMagic, formatVersion, tailSum(x.log, h.Covered), 0
	h.Sum = crc32.ChecksumIEEE(h.bytes())
	return h
}

func (h idHeader) bytes() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, h)
	return data
}

// idTable is the place of one hash table in the file.
type idTable struct {
	offset, buckets int64
	first           int64 // the number of the first post that it holds
}

var firstTable = idTable{offset: bucketSize, buckets: firstBuckets}

func (t idTable) next() idTable {
	return idTable{t.offset + t.buckets*bucketSize, t.buckets * 4, t.first + t.buckets*bucketSize/slotSize/2}
}

// probe calls visit with each slot in which hash may be, until it returns false.
func (t idTable) probe(hash uint64, bucket func(offset int64) ([]byte, error), visit func(slot []byte) bool) error {
	for i := range uint64(t.buckets) {
		b, err := bucket(t.offset + int64((hash+i)%uint64(t.buckets))*bucketSize)
		if err != nil {
			return err
		}
		for ; len(b) > 0; b = b[slotSize:] {
			if !visit(b[:slotSize]) {
				return nil
			}
		}
	}
	return errors.New("a table is full")
}

func readBucket(f *pooledFile, b []byte, offset int64) ([]byte, error) {
	n, err := f.ReadAt(b, offset)
	clear(b[n:])
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return b, err
}

// candidates returns the starts of the posts that may have this id, oldest first.
func (x *idIndex) candidates(id string) (starts []Pos, err error) {
	hash := hashID(id)
	x.mu.Lock()
	f, saved, recent := x.file, x.head.Posts, x.recent[hash]
	absent := x.tags.rulesOut(hash)
	x.mu.Unlock()
	if absent {
		return recent, nil
	}
	var buf [bucketSize]byte
	bucket := func(offset int64) ([]byte, error) { return readBucket(f, buf[:], offset) }
	for t := firstTable; t.first < saved; t = t.next() {
		err := t.probe(hash, bucket, func(slot []byte) bool {
			v := binary.LittleEndian.Uint64(slot)
			if v != 0 && v>>posBits == hash>>posBits {
				starts = append(starts, Pos(v&(1<<posBits-1))-1)
			}
			return v != 0
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w; stop pullcept and delete this file to have it rebuilt", x.path, err)
		}
	}
	return append(starts, recent...), nil
}

func (x *idIndex) covered() Pos {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.head.Covered
}

// mayHaveSince reports, with no I/O, whether an id that was absent when the file
// covered so much may be present now.
func (x *idIndex) mayHaveSince(id string, covered Pos) bool {
	hash := hashID(id)
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.head.Covered != covered || len(x.recent[hash]) > 0
}

func (x *idIndex) add(p Post) {
	e := idEntry{hashID(p.ID), p.Start, p.Pos}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.unsaved = append(x.unsaved, e)
	x.recent[e.hash] = append(x.recent[e.hash], e.start)
}

// saveSoon arranges for a save in the background, so that no speaker waits for it.
func (x *idIndex) saveSoon() {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case len(x.unsaved) >= x.due:
		x.due = len(x.unsaved) + maxUnsaved
		go x.save()
	case len(x.unsaved) < saveEvery:
	case x.timer == nil:
		x.timer = time.AfterFunc(saveWhenIdle, x.save)
	default:
		x.timer.Reset(saveWhenIdle)
	}
}

// save moves the unsaved ids to the file. If it cannot, they stay in memory.
func (x *idIndex) save() {
	x.saving.Lock()
	defer x.saving.Unlock()
	x.mu.Lock()
	f, head, tags, entries, closed := x.file, x.head, x.tags, x.unsaved, x.closed
	x.mu.Unlock()
	if closed {
		return
	}
	var err error
	if f == nil && len(entries) > 0 {
		f, err = x.pool.open(x.path, os.O_RDWR|os.O_CREATE|os.O_TRUNC)
	}
	if err == nil && len(entries) > 0 {
		head, err = x.insert(f, head, entries)
	}
	busyAndLong := len(entries) >= saveEvery && head.Posts > firstTable.next().first
	if err == nil && tags == nil && busyAndLong {
		tags = readTags(f, head.Size)
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	x.file = f
	if err != nil {
		return
	}
	x.head, x.tags, x.due = head, tags, maxUnsaved
	if tags != nil {
		for _, e := range entries {
			tags.add(e.hash)
		}
	}
	x.unsaved = append([]idEntry(nil), x.unsaved[len(entries):]...)
	x.recent = make(map[uint64][]Pos, len(x.unsaved))
	for _, e := range x.unsaved {
		x.recent[e.hash] = append(x.recent[e.hash], e.start)
	}
}

// insert writes slots and then the header that covers them. Doing it again after a
// crash finds each slot in place.
func (x *idIndex) insert(f *pooledFile, head idHeader, entries []idEntry) (idHeader, error) {
	touched := map[int64][]byte{}
	bucket := func(offset int64) (b []byte, err error) {
		if touched[offset] == nil {
			touched[offset], err = readBucket(f, make([]byte, bucketSize), offset)
		}
		return touched[offset], err
	}
	t := firstTable
	for _, e := range entries {
		for t.next().first <= head.Posts {
			t = t.next()
		}
		want := e.hash>>posBits<<posBits | uint64(e.start+1)
		err := t.probe(e.hash, bucket, func(slot []byte) bool {
			if v := binary.LittleEndian.Uint64(slot); v != 0 && v != want {
				return true
			}
			binary.LittleEndian.PutUint64(slot, want)
			return false
		})
		if err != nil {
			return head, err
		}
		head.Posts, head.Covered = head.Posts+1, e.end
	}
	for offset, b := range touched {
		if _, err := f.WriteAt(b, offset); err != nil {
			return head, err
		}
		head.Size = max(head.Size, offset+bucketSize)
	}
	if err := f.Sync(); err != nil {
		return head, err
	}
	head = x.withChecksums(head)
	_, err := f.WriteAt(head.bytes(), 0)
	return head, err
}

// close waits for a save that is under way, and lets no other start.
func (x *idIndex) close() {
	x.saving.Lock()
	defer x.saving.Unlock()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.closed = true
	if x.file != nil {
		_ = x.file.Close()
	}
}
