package room

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"pullcept/internal/disk"
)

// AttachmentsDir returns the folder that holds the topic's attachments. It is made
// with the first of them.
func (t *Topic) AttachmentsDir() string { return filepath.Join(t.dir, attachmentsName) }

var errAttach = errors.New("cannot attach")

// attachAll copies all of the files, or none.
func (t *Topic) attachAll(paths []string) (copies []string, err error) {
	for _, path := range paths {
		saved, err := t.attach(path, t.createUnique)
		if err != nil {
			removeFiles(copies)
			return nil, err
		}
		copies = append(copies, saved)
	}
	disk.SyncDir(t.AttachmentsDir())
	return copies, nil
}

func (t *Topic) attach(path string, create func(name string) (*os.File, error)) (saved string, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w %s: %w", errAttach, path, err)
		}
	}()
	// Looked at before it is opened, since opening a pipe would wait for ever.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a file; put a folder in an archive, or give its path")
	case info.Size() > maxAttachmentSize:
		return "", errors.New("it is over the limit of 256 MiB; give its path instead")
	}
	src, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer src.Close()
	if err := makeDir(t.AttachmentsDir()); err != nil {
		return "", err
	}
	dst, err := create(safeName(filepath.Base(path)))
	if err != nil {
		return "", err
	}
	_, err = io.Copy(dst, io.LimitReader(src, maxAttachmentSize))
	err = errors.Join(err, dst.Sync(), dst.Close())
	if err != nil {
		_ = os.Remove(dst.Name())
		return "", err
	}
	return dst.Name(), nil
}

// createUnique makes a new attachment called name, or "name (2)" and so on.
func (t *Topic) createUnique(name string) (*os.File, error) {
	for n := 1; ; n++ {
		numbered := name
		if n > 1 {
			numbered = fitName(name, fmt.Sprintf(" (%d)", n))
		}
		f, err := os.OpenFile(filepath.Join(t.AttachmentsDir(), numbered), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return f, err
		}
	}
}

// The longest file name, in characters and in bytes. File systems allow 255 bytes.
const (
	maxNameRunes = 80
	maxNameBytes = 240
)

var (
	// Besides what Windows forbids: @ would attach a file or address someone, and
	// format characters can disguise an extension.
	unsafeInName = regexp.MustCompile(`[<>:"|?*/\\@＠\p{Cc}\p{Cf}\p{Zl}\p{Zp}\x{FFFD}]`)
	deviceName   = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)
)

// safeName turns any text into a file name that every system accepts, so that a
// home folder can move between them. A safe name is left as it is.
func safeName(name string) string {
	name = strings.TrimRight(fitName(unsafeInName.ReplaceAllString(name, "_"), ""), ". ")
	if deviceName.MatchString(name) {
		return safeName("_" + name)
	}
	if name == "" {
		return "file"
	}
	return name
}

// fitName puts suffix before name's extension, and shortens the stem to fit.
func fitName(name, suffix string) string {
	ext := filepath.Ext(name)
	if len(ext) > maxNameRunes/4 {
		ext = ""
	}
	stem, end := strings.TrimSuffix(name, ext), suffix+ext
	runes := utf8.RuneCountInString(end)
	for i, r := range stem {
		runes++
		if runes > maxNameRunes || i+utf8.RuneLen(r)+len(end) > maxNameBytes {
			return stem[:i] + end
		}
	}
	return stem + end
}
