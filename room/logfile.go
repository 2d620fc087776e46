package room

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"pullcept/internal/disk"
)

// appendFile is what a log needs of the disk to grow.
type appendFile interface {
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// logFile is a topic's log.jsonl. Anyone may read it below the topic's End; all
// else belongs to the holder of Topic.writing.
type logFile struct {
	path string
	pool *filePool
	r    *pooledFile
	// w is opened by the first append, so a read-only home can still be read, and
	// can be written as soon as it is writable again.
	w   appendFile
	end Pos
	// lacksNewline says that the last line lacks its LF, as an editor may leave it.
	lacksNewline bool
	// torn is a half-written last line, which lies past end, until it is kept aside.
	torn []byte
	// overrun says that the file may hold bytes past end.
	overrun bool
	// tornInLog says that torn is still in the log. Anyone may read it.
	tornInLog atomic.Bool
}

func openLog(pool *filePool, path string) (*logFile, error) {
	r, err := pool.open(path, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		err = disk.Replace(path, nil)
		if err == nil {
			r, err = pool.open(path, os.O_RDONLY)
		}
	}
	if err != nil {
		return nil, err
	}
	l := &logFile{path: path, pool: pool, r: r}
	if err := l.findEnd(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	// Best effort: where the disk allows no repair now, the first append tries again.
	// The sync is for lines that a killed host wrote but never confirmed, which are
	// about to be shown to readers.
	if l.prepare() == nil {
		_ = l.w.Sync()
	}
	return l, nil
}

func (l *logFile) findEnd() error {
	info, err := l.r.Stat()
	if err != nil {
		return err
	}
	l.end, err = lineStart(l.r, info.Size())
	if err != nil {
		return err
	}
	tail := make([]byte, info.Size()-l.end)
	if _, err := l.r.ReadAt(tail, l.end); err != nil || len(tail) == 0 {
		return err
	}
	if _, whole := decode(tail); whole || blank(tail) {
		l.end, l.lacksNewline = info.Size(), true
	} else {
		l.torn, l.overrun = tail, true
		l.tornInLog.Store(true)
	}
	return nil
}

var errTampered = errors.New("another program changed the log while it was open; run `pullcept stop`, and try again")

// tampered reports whether the file was edited, replaced or removed behind our back.
// A post written now would overwrite the edit, or go to a file that has no name.
func (l *logFile) tampered() bool {
	open, err := l.r.Stat()
	if err != nil {
		return errors.Is(err, errTampered)
	}
	named, err := os.Stat(l.path)
	// Windows lets nobody replace a file that we hold open.
	isOtherFile := err == nil && runtime.GOOS != "windows" && !os.SameFile(open, named)
	replaced := errors.Is(err, fs.ErrNotExist) || isOtherFile
	if l.overrun && l.torn == nil { // a failed write may have left any number of bytes
		return replaced || open.Size() < l.end
	}
	return replaced || open.Size() != l.end+Pos(len(l.torn))
}

// prepare makes the file end at l.end, with a whole line, and opens it for writing.
func (l *logFile) prepare() error {
	if l.w == nil {
		w, err := l.pool.open(l.path, os.O_WRONLY)
		if err != nil {
			return err
		}
		l.w = w
	}
	if l.torn != nil {
		if err := l.keepAside(l.end, l.torn); err != nil {
			return err
		}
		l.torn = nil
		l.tornInLog.Store(false)
	}
	if l.overrun {
		if err := errors.Join(l.w.Truncate(l.end), l.w.Sync()); err != nil {
			return err
		}
		l.overrun = false
	}
	if l.lacksNewline {
		if _, err := l.w.WriteAt([]byte{'\n'}, l.end); err != nil {
			return err
		}
		l.end, l.lacksNewline = l.end+1, false
	}
	return nil
}

// append writes whole lines to a prepared log and syncs them. If it fails, none of
// them stays.
func (l *logFile) append(lines []byte) error {
	_, err := l.w.WriteAt(lines, l.end)
	if err == nil {
		err = l.w.Sync()
	}
	if err != nil {
		l.overrun = true
		_ = l.prepare() // tried again before the next append
		return err
	}
	l.end += Pos(len(lines))
	return nil
}

// keepAside copies what cannot be read into the topic's damaged folder. The name
// depends only on the place and the bytes, so meeting them again adds nothing.
func (l *logFile) keepAside(start Pos, data []byte) error {
	name := fmt.Sprintf("log-%d-%08x.txt", start, crc32.ChecksumIEEE(data))
	return keepAside(filepath.Dir(l.path), name, data)
}

// ReadAt reads the log, and says in plain words why it cannot.
func (l *logFile) ReadAt(p []byte, off int64) (int, error) {
	n, err := l.r.ReadAt(p, off)
	switch {
	case errors.Is(err, os.ErrClosed):
		err = ErrClosed
	case errors.Is(err, io.EOF):
		err = fmt.Errorf("%s: %w", l.path, errTampered)
	}
	return n, err
}

func (l *logFile) close() error {
	if l.w == nil {
		return l.r.Close()
	}
	if l.overrun && !l.tampered() {
		_ = l.prepare() // else the next start would find the posts that failed
	}
	return errors.Join(l.w.Close(), l.r.Close())
}
