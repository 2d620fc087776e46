package review

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

const (
	// maxFileLines is the longest patch whose lines are kept.
	maxFileLines = 100_000
	// maxLineBytes is how much of a line is kept. Longer ones are minified code or data.
	maxLineBytes = 4000
)

// Change is what happened to a file.
type Change string

// The changes.
const (
	Modified Change = "modified"
	Created  Change = "new"
	Deleted  Change = "deleted"
	Renamed  Change = "renamed"
)

// Letter returns git's letter for the change.
func (c Change) Letter() string {
	return map[Change]string{Modified: "M", Created: "A", Deleted: "D", Renamed: "R"}[c]
}

// File is one changed file.
type File struct {
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
	Change  Change `json:"change"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary"` // or past MaxFileBytes

	OldMode, NewMode string `json:"-"` // set if the mode changed
	CRLF             bool   `json:"-"` // every line ends in CR LF, and Lines are without the CR
	TooLong          bool   `json:"-"` // its lines were counted and not kept
	Lines            []Line `json:"-"`
}

// The signs of lines, as in a patch.
const (
	Context = ' '
	Added   = '+'
	Removed = '-'
	Hunk    = '@' // the start of a hunk; the text is the function that it lies in
)

// Line is a line of a patch.
type Line struct {
	Text string `json:"text"`
	// Old and New are its numbers before and after the change. On the side that lacks the
	// line, the number is that of the next line.
	Old  int32 `json:"old"`
	New  int32 `json:"new"`
	Sign rune  `json:"sign"`
	// Pair is the index of the line that it replaces or is replaced by, or 0.
	Pair      int32 `json:"-"`
	Cut       int32 `json:"-"` // bytes left out at the end
	NoNewline bool  `json:"-"` // it is the last, and has no line end
}

// Number returns the line's number in the file as it is now, or for a removed line as it was.
func (l Line) Number() int {
	if l.Sign == Removed {
		return int(l.Old)
	}
	return int(l.New)
}

// Parse reads the patch of one file.
func Parse(patch []byte) (*File, error) {
	header, body := patch, []byte(nil)
	if at := bytes.Index(patch, []byte("\n@@ ")); at >= 0 {
		header, body = patch[:at], patch[at+1:]
	}
	f := parseHeader(string(header))
	if bytes.Count(body, []byte("\n")) > maxFileLines {
		f.Added, f.Removed, f.TooLong = bytes.Count(body, []byte("\n+")), bytes.Count(body, []byte("\n-")), true
		return f, nil
	}
	hunks, err := diff.ParseHunksOptions(body, diff.ParseOptions{KeepCR: true})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	f.Lines, f.CRLF = make([]Line, 0, bytes.Count(body, []byte("\n"))), AllCRLF(string(body))
	for _, hunk := range hunks {
		f.addHunk(hunk)
	}
	pairLines(f.Lines)
	return f, nil
}

// parseHeader reads what go-diff leaves as text.
func parseHeader(header string) *File {
	f := &File{Change: Modified}
	for line := range strings.SplitSeq(header, "\n") {
		if names, ok := strings.CutPrefix(line, patchStart); ok {
			f.Path = strings.TrimPrefix(unquote(names[:len(names)/2]), "a/") // both are the same, but for a rename
		} else if name, ok := strings.CutPrefix(line, "rename from "); ok {
			f.Change, f.OldPath = Renamed, unquote(name)
		} else if name, ok := strings.CutPrefix(line, "rename to "); ok {
			f.Path = unquote(name)
		} else if mode, ok := strings.CutPrefix(line, "old mode "); ok {
			f.OldMode = mode
		} else if mode, ok := strings.CutPrefix(line, "new mode "); ok {
			f.NewMode = mode
		} else if strings.HasPrefix(line, "new file ") {
			f.Change = Created
		} else if strings.HasPrefix(line, "deleted file ") {
			f.Change = Deleted
		} else if strings.HasPrefix(line, "Binary files ") {
			f.Binary = true
		}
	}
	return f
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

func (f *File) addHunk(hunk *diff.Hunk) {
	next := Line{Old: max(hunk.OrigStartLine, 1), New: max(hunk.NewStartLine, 1)}
	f.Lines = append(f.Lines, Line{Text: hunk.Section, Old: next.Old, New: next.New, Sign: Hunk})
	read := 0
	for raw := range strings.Lines(string(hunk.Body)) {
		read += len(raw)
		text, ended := strings.CutSuffix(raw[1:], "\n")
		if f.CRLF {
			text = strings.TrimSuffix(text, "\r")
		}
		line := next
		line.Sign, line.Text, line.NoNewline = rune(raw[0]), text, !ended || read == int(hunk.OrigNoNewlineAt)
		if len(text) > maxLineBytes {
			line.Text = strings.ToValidUTF8(text[:maxLineBytes], "")
			line.Cut = int32(len(text) - len(line.Text))
		}
		f.Lines = append(f.Lines, line)
		switch line.Sign {
		case Added:
			f.Added, next.New = f.Added+1, next.New+1
		case Removed:
			f.Removed, next.Old = f.Removed+1, next.Old+1
		default:
			next.Old, next.New = next.Old+1, next.New+1
		}
	}
}

// AllCRLF reports whether every line of a file in these hunks ends in CR LF. Then the
// CRs need not be shown. Where only some lines have one, that may be the change.
func AllCRLF(hunks string) bool {
	crlf := strings.Count(hunks, "\r\n")
	headings := strings.Count(hunks, "\n@@")
	if strings.HasPrefix(hunks, "@@") {
		headings++
	}
	unended := strings.Count(hunks, "\n\\") // each is a line with no end, and git's remark on it
	return crlf > 0 && crlf >= strings.Count(hunks, "\n")-headings-2*unended
}
