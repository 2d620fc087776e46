//go:build unix

package claude

import (
	"context"
	"io"
	"net"
	"syscall"
)

func dialSocket(ctx context.Context, path string) (io.WriteCloser, error) {
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

func continueProcess(pid int) error { return syscall.Kill(pid, syscall.SIGCONT) }
