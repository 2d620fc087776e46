//go:build unix

package vterm

import "syscall"

// writeAtOnce writes as much of b as the terminal takes without waiting.
func (p *ptyProcess) writeAtOnce(b []byte) (n int) {
	if conn, err := p.master.SyscallConn(); err == nil {
		_ = conn.Write(func(fd uintptr) bool {
			n, _ = syscall.Write(int(fd), b)
			return true
		})
	}
	return max(n, 0)
}
