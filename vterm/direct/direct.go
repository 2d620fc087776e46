// Package direct makes the small reads and writes between a key and its echo
// without the Go scheduler's part in them.
//
// An ordinary system call wakes the runtime's monitor thread after every quiet
// spell, in case the call blocks, and each key comes after a quiet spell. A
// descriptor that the poller serves never blocks, so on Linux, which alone allows
// it, these calls go straight to the kernel. That takes about a tenth off the time
// from key to echo, and a third off its 99th percentile.
package direct

import (
	"io"
	"net"
	"syscall"
)

// File is a file or a socket in non-blocking mode.
type File interface {
	io.ReadWriter
	syscall.Conn
}

// Conn returns a connection that is read and written as by New.
func Conn(conn net.Conn) net.Conn {
	if file, ok := conn.(File); ok {
		return directConn{conn, New(file)}
	}
	return conn
}

type directConn struct {
	net.Conn
	direct io.ReadWriter
}

func (c directConn) Read(p []byte) (int, error)  { return c.direct.Read(p) }
func (c directConn) Write(p []byte) (int, error) { return c.direct.Write(p) }
