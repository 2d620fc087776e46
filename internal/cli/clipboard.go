package cli

import (
	"bytes"
	"encoding/base64"
	"io"
	"os"
	"os/exec"

	"github.com/charmbracelet/x/ansi"
)

// maxCopyBytes is more than a pane's whole scrollback takes in base64.
const maxCopyBytes = 16 << 20

// inAppleTerminal reports whether we run in Terminal.app, perhaps inside tmux.
// Neither variable crosses ssh.
func inAppleTerminal() bool {
	return os.Getenv("TERM_PROGRAM") == "Apple_Terminal" || os.Getenv("__CFBundleIdentifier") == "com.apple.Terminal"
}

// clipboardCopier reads the host's output, and gives the text of each OSC 52 copy
// to the system's clipboard. Terminal.app ignores that sequence.
type clipboardCopier struct{ parser *ansi.Parser }

func newClipboardCopier() io.Writer {
	parser := ansi.NewParser()
	parser.SetDataSize(maxCopyBytes)
	parser.SetHandler(ansi.Handler{HandleOsc: func(command int, data []byte) {
		if command != 52 {
			return
		}
		text, err := base64.StdEncoding.AppendDecode(nil, data[bytes.LastIndexByte(data, ';')+1:])
		if err != nil {
			return
		}
		pbcopy := exec.Command("pbcopy")
		pbcopy.Stdin = bytes.NewReader(text)
		pbcopy.Env = append(os.Environ(), "LC_ALL=en_US.UTF-8") // it takes the encoding from the locale
		_ = pbcopy.Run()
	}})
	return clipboardCopier{parser}
}

func (c clipboardCopier) Write(p []byte) (int, error) {
	for _, b := range p {
		c.parser.Advance(b)
	}
	return len(p), nil
}
