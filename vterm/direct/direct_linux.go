package direct

import (
	"io"
	"runtime"
	"syscall"
	"unsafe"
)

// small is the most bytes that go directly. A flood takes the ordinary way, since
// it is the monitor thread that makes a busy goroutine yield.
const small = 1024

// New returns a reader and writer of f, for one reading goroutine at a time.
// Deadlines and Close of f still apply.
func New(f File) io.ReadWriter {
	conn, err := f.SyscallConn()
	if err != nil {
		return f
	}
	return &file{ordinary: f, conn: conn}
}

type file struct {
	ordinary io.ReadWriter
	conn     syscall.RawConn
	flooded  bool // the last read was not small
}

func (f *file) Read(p []byte) (n int, err error) {
	if f.flooded || len(p) == 0 {
		n, err = f.ordinary.Read(p)
	} else {
		n, err = call(f.conn.Read, syscall.SYS_READ, p)
		if n == 0 && err == nil {
			err = io.EOF
		}
	}
	f.flooded = n > small
	if f.flooded {
		// This thread may be the one that waited in the poller. While a flood keeps it
		// busy, no other would look there for a key for 10 ms; yielding wakes one.
		runtime.Gosched()
	}
	return n, err
}

func (f *file) Write(p []byte) (written int, err error) {
	if len(p) > small {
		return f.ordinary.Write(p)
	}
	for written < len(p) && err == nil {
		var n int
		n, err = call(f.conn.Write, syscall.SYS_WRITE, p[written:])
		written += n
	}
	return written, err
}

func writeOnce(fd uintptr, p []byte) int {
	n, _ := try(syscall.SYS_WRITE, fd, p)
	return n
}

// call makes one system call on p, once the descriptor is ready for it.
func call(whenReady func(func(fd uintptr) bool) error, trap uintptr, p []byte) (n int, err error) {
	var errno syscall.Errno
	err = whenReady(func(fd uintptr) bool {
		n, errno = try(trap, fd, p)
		return errno != syscall.EAGAIN
	})
	if err == nil && errno != 0 {
		err = errno
	}
	return n, err
}

func try(trap, fd uintptr, p []byte) (int, syscall.Errno) {
	for {
		n, _, errno := syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
		if errno == 0 {
			return int(n), 0
		}
		if errno != syscall.EINTR {
			return 0, errno
		}
	}
}
