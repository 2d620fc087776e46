package far

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// maxFile is the room's limit on an attachment.
const maxFile = 256 << 20

// fileHead comes before a file's bytes.
type fileHead struct {
	Name string
	Size int64
}

// farPath is a path as a far seat gave it, and the folder that it may be relative to.
type farPath struct{ Dir, Path string }

func openFile(path string) (*os.File, fileHead, error) {
	info, err := os.Stat(path) // before it is opened, since opening a pipe would wait for ever
	switch {
	case err != nil:
		return nil, fileHead{}, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, fileHead{}, i18n.Errorf("it is not a file; put a folder in an archive, or give its path")
	case info.Size() > maxFile:
		return nil, fileHead{}, errFileTooLarge
	}
	file, err := os.Open(path)
	return file, fileHead{info.Name(), info.Size()}, errors.Unwrap(err)
}

var errFileTooLarge = i18n.Errorf("it is over the limit of 256 MiB; give its path instead")

// saveFile writes a file into dir, whole or not at all, and returns its path.
func saveFile(dir string, head fileHead, from io.Reader) (string, error) {
	if head.Size > maxFile {
		return "", errFileTooLarge
	}
	name := head.Name
	if !filepath.IsLocal(name) || filepath.Base(name) != name || name == "." {
		name = "file"
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	partial, err := os.CreateTemp(dir, disk.TempPrefix)
	if err != nil {
		return "", err
	}
	defer os.Remove(partial.Name())
	_, err = io.CopyN(partial, from, head.Size)
	if err := errors.Join(err, partial.Close()); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return path, disk.Rename(partial.Name(), path)
}

func (c *connection) copyAttachments(ctx context.Context, posts []room.Post) error {
	for _, p := range posts {
		for _, path := range p.Attachments {
			if err := c.copyAttachment(ctx, path); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyAttachment fails only if the link does. A file that cannot be read here or saved
// there is logged and skipped, so that it does not hold up its post.
func (c *connection) copyAttachment(ctx context.Context, path string) error {
	if _, done := c.copied.Load(path); done {
		return nil
	}
	err := c.putFile(ctx, path)
	switch {
	case errors.Is(err, errDropped):
		return err
	case err != nil:
		c.launch.Log.Warn("an attachment was not copied", "file", path, "error", err)
	default:
		c.copied.Store(path, true)
	}
	return nil
}

func (c *connection) putFile(ctx context.Context, path string) error {
	file, head, err := openFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s, err := open(ctx, c.session, callPutFile, head)
	if err != nil {
		return err
	}
	if wanted, err := receiveReply[bool](s); !wanted {
		return err
	}
	if _, err := io.CopyN(s, file, head.Size); errors.Is(err, io.EOF) {
		return err // the file has shrunk
	}
	_, err = receiveReply[none](s)
	return err
}

func (k *keeper) servePutFile(_ context.Context, s *stream, head fileHead) error {
	topic, err := k.topic()
	if err != nil {
		return sendReply(s, false, err)
	}
	info, err := os.Stat(filepath.Join(topic.AttachmentsDir(), head.Name))
	wanted := err != nil || info.Size() != head.Size
	if err := sendReply(s, wanted, nil); err != nil || !wanted {
		return err
	}
	body := io.LimitReader(s, head.Size)
	_, err = saveFile(topic.AttachmentsDir(), head, body)
	_, _ = io.Copy(io.Discard, body) // the host reads the reply only after its last byte
	return sendReply(s, none{}, err)
}

// relocateAttachments copies to the keeper the attachments whose paths occur in some JSON,
// and returns the JSON with the paths of the copies.
func (c *connection) relocateAttachments(ctx context.Context, text []byte) ([]byte, error) {
	inJSON := func(text string) []byte {
		quoted, _ := json.Marshal(text) // a string always can be
		return quoted[1 : len(quoted)-1]
	}
	dir := c.mirror.Seat().Topic().AttachmentsDir() + string(filepath.Separator)
	if !bytes.Contains(text, inJSON(dir)) {
		return text, nil
	}
	entries, _ := os.ReadDir(dir) // with none, the paths lead nowhere on either machine
	for _, entry := range entries {
		if path := dir + entry.Name(); bytes.Contains(text, inJSON(path)) {
			if err := c.copyAttachment(ctx, path); err != nil {
				return nil, err
			}
		}
	}
	return bytes.ReplaceAll(text, inJSON(dir), inJSON(c.reply.Attachments)), nil
}

func (l *link) Fetch(ctx context.Context, dir, path, into string) (string, error) {
	c, err := l.online()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s, err := open(ctx, c.session, callGetFile, farPath{dir, path})
	if err != nil {
		return "", err
	}
	head, err := receiveReply[fileHead](s)
	if err != nil {
		return "", err
	}
	head.Name = strings.ReplaceAll(head.Name, ":", "_") // on Windows, a colon would name an alternate data stream
	return saveFile(into, head, s)
}

func serveGetFile(_ context.Context, s *stream, at farPath) error {
	path := config.ExpandHome(at.Path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(at.Dir, path)
	}
	file, head, err := openFile(path)
	if err != nil {
		return sendReply(s, head, err)
	}
	defer file.Close()
	if err := sendReply(s, head, nil); err != nil {
		return err
	}
	_, err = io.CopyN(s, file, head.Size)
	return err
}
