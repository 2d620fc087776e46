//go:build !linux

package direct

import "io"

// New returns f.
func New(f File) io.ReadWriter { return f }

// TryWrite writes nothing, and leaves it all to a write that may wait.
func TryWrite(File, []byte) int { return 0 }
