//go:build !linux

package direct

import "io"

// New returns f.
func New(f File) io.ReadWriter { return f }
