package claude

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// dialSocket opens a named pipe. Any other path could be a file, or a share on
// another machine.
func dialSocket(_ context.Context, path string) (io.WriteCloser, error) {
	if !strings.HasPrefix(strings.ToLower(filepath.Clean(path)), `\\.\pipe\`) || strings.Contains(path, "..") {
		return nil, errors.New("the message socket is not a named pipe on this machine")
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// continueProcess has nothing to do, since Ctrl+Z suspends nothing on Windows.
func continueProcess(int) error { return nil }
