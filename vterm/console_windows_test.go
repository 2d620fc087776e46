package vterm

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestWithoutAWorkingConsoleOfOurOwnTheSystemsIsUsed(t *testing.T) {
	if err := ShippedConsoleError(nil); !errors.Is(err, fs.ErrNotExist) || !ConsoleFor(nil).Repaints() {
		t.Errorf("with no files: %v, and the console is %q", err, ConsoleFor(nil))
	}
	dir := t.TempDir()
	for _, name := range []string{"conpty.dll", "OpenConsole.exe"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("cut short"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := loadConsole(dir); err == nil {
			t.Errorf("a damaged %s was accepted", name)
		}
	}
}
