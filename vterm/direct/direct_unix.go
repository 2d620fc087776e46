//go:build unix

package direct

// TryWrite writes what f takes without waiting, and returns how much that was.
func TryWrite(f File, p []byte) (n int) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Write(func(fd uintptr) bool {
			n = writeOnce(fd, p)
			return true
		})
	}
	return n
}
