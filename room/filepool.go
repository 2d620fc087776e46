package room

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
)

// maxOpenFiles is how many idle files a store keeps open. A topic in use has up to three.
const maxOpenFiles = 96

// filePool bounds a store's descriptors, however many of its topics have been read.
// It closes the file that was used longest ago, which is opened again when needed.
type filePool struct {
	mu     sync.Mutex
	opened []*pooledFile // the most recently used is last
}

// pooledFile is a file that may have no descriptor between two calls.
type pooledFile struct {
	pool  *filePool
	path  string
	flag  int
	first fs.FileInfo // to know it again

	// Guarded by pool.mu.
	file   *os.File
	users  int
	closed bool
}

// open is os.OpenFile. Only the first opening creates or truncates.
func (p *filePool) open(path string, flag int) (*pooledFile, error) {
	file, info, err := openAndStat(path, flag)
	if err != nil {
		return nil, err
	}
	f := &pooledFile{pool: p, path: path, flag: flag &^ (os.O_CREATE | os.O_TRUNC), first: info, file: file}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.markUsed(f)
	return f, nil
}

func openAndStat(path string, flag int) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// markUsed puts f last, and makes room for it. The caller holds p.mu.
func (p *filePool) markUsed(f *pooledFile) {
	p.remove(f)
	for len(p.opened) >= maxOpenFiles {
		i := slices.IndexFunc(p.opened, func(other *pooledFile) bool { return other.users == 0 })
		if i < 0 {
			break
		}
		_ = p.opened[i].file.Close() // a later Sync still reaches what was written through it
		p.opened[i].file = nil
		p.opened = slices.Delete(p.opened, i, i+1)
	}
	p.opened = append(p.opened, f)
}

func (p *filePool) remove(f *pooledFile) {
	p.opened = slices.DeleteFunc(p.opened, func(other *pooledFile) bool { return other == f })
}

// use calls do with a descriptor, which stays open until do returns.
func (f *pooledFile) use(do func(*os.File) error) error {
	file, err := f.acquire()
	if err != nil {
		return err
	}
	err = do(file)
	f.pool.mu.Lock()
	defer f.pool.mu.Unlock()
	f.users--
	return err
}

func (f *pooledFile) acquire() (*os.File, error) {
	f.pool.mu.Lock()
	defer f.pool.mu.Unlock()
	if f.closed {
		return nil, os.ErrClosed
	}
	if f.file == nil {
		file, info, err := openAndStat(f.path, f.flag)
		if err == nil && !os.SameFile(info, f.first) {
			err = errors.Join(fs.ErrNotExist, file.Close())
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", f.path, errTampered)
		}
		if err != nil {
			return nil, err
		}
		f.file = file
	}
	f.users++
	f.pool.markUsed(f)
	return f.file, nil
}

func (f *pooledFile) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.use(func(file *os.File) error { n, err = file.ReadAt(p, offset); return err })
	return n, err
}

func (f *pooledFile) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.use(func(file *os.File) error { n, err = file.WriteAt(p, offset); return err })
	return n, err
}

func (f *pooledFile) Stat() (info fs.FileInfo, err error) {
	err = f.use(func(file *os.File) error { info, err = file.Stat(); return err })
	return info, err
}

func (f *pooledFile) Truncate(size int64) error {
	return f.use(func(file *os.File) error { return file.Truncate(size) })
}

func (f *pooledFile) Sync() error { return f.use((*os.File).Sync) }

func (f *pooledFile) Close() error {
	f.pool.mu.Lock()
	file := f.file
	f.file, f.closed = nil, true
	f.pool.remove(f)
	f.pool.mu.Unlock()
	if file == nil {
		return nil
	}
	return file.Close()
}
