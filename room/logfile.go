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
	r    *os.File
	// w is opened by the first append, so a read-only home can still be read, and
	// can be written as soon as it is writable again.
	w   appendFile
	end Pos
	// unended says that the last line lacks its LF, as an editor may leave it.
	unended bool
	// torn is the unreadable rest of the file past end, until it is kept aside.
	torn []byte
	// overrun says that the file may hold bytes past end.
	overrun bool
	// stranded says that torn is still in the log. Anyone may read it.
	stranded atomic.Bool
}

func openLog(path string) (*logFile, error) {
	r, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = disk.Replace(path, nil); err == nil {
			r, err = os.Open(path)
		}
	}
	if err != nil {
		return nil, err
	}
	l := &logFile{path: path, r: r}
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
	if l.end, err = lineStart(l.r, info.Size()); err != nil {
		return err
	}
	tail := make([]byte, info.Size()-l.end)
	if _, err := l.r.ReadAt(tail, l.end); err != nil || len(tail) == 0 {
		return err
	}
	if _, whole := decode(tail); whole || blank(tail) {
		l.end, l.unended = info.Size(), true
	} else {
		l.torn, l.overrun = tail, true
		l.stranded.Store(true)
	}
	return nil
}

var errTampered = errors.New("another program changed the log while it was open; run `pullcept stop`, and try again")

// tampered reports whether the file was edited, replaced or removed behind our back.
// A post written now would overwrite the edit, or go to a file that has no name.
func (l *logFile) tampered() bool {
	open, err := l.r.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(l.path)
	// Windows lets nobody replace a file that we hold open.
	replaced := errors.Is(err, fs.ErrNotExist) || err == nil && runtime.GOOS != "windows" && !os.SameFile(open, named)
	if l.overrun && l.torn == nil { // a failed write may have left any number of bytes
		return replaced || open.Size() < l.end
	}
	return replaced || open.Size() != l.end+Pos(len(l.torn))
}

// prepare makes the file end at l.end, with a whole line, and opens it for writing.
func (l *logFile) prepare() error {
	if l.w == nil {
		w, err := os.OpenFile(l.path, os.O_WRONLY, 0)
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
		l.stranded.Store(false)
	}
	if l.overrun {
		if err := errors.Join(l.w.Truncate(l.end), l.w.Sync()); err != nil {
			return err
		}
		l.overrun = false
	}
	if l.unended {
		if _, err := l.w.WriteAt([]byte{'\n'}, l.end); err != nil {
			return err
		}
		l.end, l.unended = l.end+1, false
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
