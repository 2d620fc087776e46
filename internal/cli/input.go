package cli

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"

	gossh "golang.org/x/crypto/ssh"

	"pullcept/internal/commands"
)

// maxReplay is more than the input of any post, in any encoding that is read.
const maxReplay = 4 * commands.MaxInput

// input is standard input, of which the start is kept so that a command that is
// tried again reads it again.
type input struct {
	mu     sync.Mutex // held by the one try that is sending
	source io.Reader
	kept   []byte
	ended  bool // a terminal would go on after its Ctrl+D

	failure atomic.Pointer[error] // why the source could not be read
}

func newInput(source io.Reader) *input { return &input{source: source} }

func (in *input) Read(p []byte) (int, error) {
	if in.ended {
		return 0, io.EOF
	}
	n, err := in.source.Read(p)
	if len(in.kept) < maxReplay {
		in.kept = append(in.kept, p[:n]...)
	}
	in.ended = err == io.EOF
	if err != nil && !in.ended {
		in.failure.Store(&err)
	}
	return n, err
}

// sendTo sends all input from its start. If that cannot be read to its end, the
// command is cut off, so that no part of a text is posted as the whole.
func (in *input) sendTo(channel gossh.Channel) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if _, err := io.Copy(channel, io.MultiReader(bytes.NewReader(in.kept), in)); err != nil && in.failure.Load() != nil {
		_ = channel.Close()
		return
	}
	_ = channel.CloseWrite()
}
