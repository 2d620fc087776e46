package config

import (
	"errors"
	"io/fs"
	"os"

	"github.com/rogpeppe/go-internal/robustio"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pullcept/internal/i18n"
)

// maxFileSize bounds a file of settings, accounts or servers.
const maxFileSize = 4 << 20

// ReadText reads a file that a person may have saved, as UTF-8 with no byte
// order mark. It refuses one larger than maxFileSize.
func ReadText(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &Mistake{File: path, Err: i18n.Errorf("this is not a regular file; move it away")}
	}
	if info.Size() > maxFileSize {
		return nil, tooLarge(path, maxFileSize)
	}
	raw, err := robustio.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), raw)
	if err != nil {
		return nil, &Mistake{File: path, Line: lineAt(text, len(text)), Err: i18n.Errorf("the text is not UTF-8; save the file as UTF-8")}
	}
	return text, nil
}

func tooLarge(path string, limit int) error {
	return &Mistake{File: path, Err: i18n.Errorf("the file is larger than %d KiB; shorten it", limit>>10)}
}

// readOptional is ReadText for a file whose absence means the same as empty.
func readOptional(path string) ([]byte, error) {
	text, err := ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
