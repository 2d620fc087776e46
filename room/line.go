package room

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
)

// encode adds a post's line to lines, with its LF. Text is left unescaped wherever
// JSON allows, so that grep and Search find it as it was typed.
func encode(lines *bytes.Buffer, p Post) error {
	p.Attachments = slices.Clone(p.Attachments)
	for i, path := range p.Attachments {
		p.Attachments[i] = filepath.Base(path)
	}
	enc := json.NewEncoder(lines)
	enc.SetEscapeHTML(false)
	return enc.Encode(p)
}

var byteOrderMark = []byte("\uFEFF")

func trimLine(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark)) }

func blank(line []byte) bool { return len(trimLine(line)) == 0 }

// decode reads a line, and reports whether it is a post.
func decode(line []byte) (p Post, ok bool) {
	err := json.Unmarshal(trimLine(line), &p)
	return p, err == nil && p.ID != ""
}

// Reads start small, since most want a post or two, and grow for a long scan.
const (
	firstRead = 4 << 10
	longRead  = 256 << 10
)

// blocksBackward calls yield with blocks of whole lines that cover [from, to), last
// block first, until it returns false. A block is valid only during the call.
func blocksBackward(f io.ReaderAt, from, to Pos, yield func(start Pos, block []byte) bool) error {
	var buf []byte
	for size := Pos(firstRead); to > from; {
		start := max(from, to-size)
		buf = slices.Grow(buf[:0], int(to-start))[:to-start]
		if _, err := f.ReadAt(buf, start); err != nil {
			return err
		}
		skip := 0
		if start > from {
			skip = bytes.IndexByte(buf[:len(buf)-1], '\n') + 1
			if skip == 0 {
				size *= 2 // one line fills the buffer
				continue
			}
		}
		to = start + Pos(skip)
		if !yield(to, buf[skip:]) {
			break
		}
		size = min(size*2, longRead)
	}
	return nil
}

// linesBackward calls yield with each line of [from, to), last first.
func linesBackward(f io.ReaderAt, from, to Pos, yield func(start Pos, line []byte) bool) error {
	return blocksBackward(f, from, to, func(start Pos, block []byte) bool {
		for len(block) > 0 {
			i := bytes.LastIndexByte(block[:len(block)-1], '\n') + 1
			if !yield(start+Pos(i), block[i:]) {
				return false
			}
			block = block[:i]
		}
		return true
	})
}

// linesForward calls yield with each line of [from, to), first first.
func linesForward(f io.ReaderAt, from, to Pos, yield func(start Pos, line []byte) bool) error {
	var buf []byte
	for size := Pos(firstRead); from < to; {
		n := min(size, to-from)
		buf = slices.Grow(buf[:0], int(n))[:n]
		if _, err := f.ReadAt(buf, from); err != nil {
			return err
		}
		if from+n < to {
			buf = buf[:bytes.LastIndexByte(buf, '\n')+1]
			if len(buf) == 0 {
				size *= 2 // one line fills the buffer
				continue
			}
		}
		for line := range bytes.Lines(buf) {
			if !yield(from, line) {
				return nil
			}
			from += Pos(len(line))
		}
		size = min(size*2, longRead)
	}
	return nil
}

// lineStart returns pos if a line starts there, else the start of the line it is in.
func lineStart(f io.ReaderAt, pos Pos) (Pos, error) {
	if pos <= 0 {
		return 0, nil
	}
	var last [1]byte
	if _, err := f.ReadAt(last[:], pos-1); err != nil || last[0] == '\n' {
		return pos, err
	}
	err := linesBackward(f, 0, pos, func(start Pos, _ []byte) bool {
		pos = start
		return false
	})
	return pos, err
}
