package claude

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/windows"
)

func TestTheMessageSocketIsANamedPipe(t *testing.T) {
	path := `\\.\pipe\pullcept-test-` + rand.Text()
	pipe, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(path), windows.PIPE_ACCESS_DUPLEX, windows.PIPE_TYPE_BYTE, 1, 4096, 4096, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	server := os.NewFile(uintptr(pipe), path)
	defer server.Close()
	if err := (messageSocket{path, "key"}).send(t.Context(), "一\n二"); err != nil {
		t.Fatal(err)
	}
	const want = `{"type":"auth","token":"key"}` + "\n" + `{"type":"user","message":{"role":"user","content":"一\n二"}}` + "\n"
	got := make([]byte, len(want))
	if _, err := io.ReadFull(server, got); err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}

	file := filepath.Join(t.TempDir(), "file")
	write(t, file, "mine")
	err = messageSocket{path: file}.send(t.Context(), "text")
	if text, readErr := os.ReadFile(file); err == nil || string(text) != "mine" {
		t.Errorf("a file was taken for the socket: %q, %v", text, errors.Join(err, readErr))
	}
}
