package config

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// encodeTOML writes v as TOML with the comments and line ends of old, the text
// that it replaces. A comment follows its key; oldPath says what a key was
// called there. The comments of a key that is gone move to the end of the file.
func encodeTOML(v any, old []byte, oldPath func(string) string) ([]byte, error) {
	fresh, err := toml.Marshal(v)
	if err != nil {
		return nil, err
	}
	oldLines := strings.Split(strings.ReplaceAll(string(old), "\r\n", "\n"), "\n")
	oldStatements := statements(old)
	notes := map[string]statement{}
	for _, s := range oldStatements {
		notes[s.path] = s
	}
	lines := strings.Split(string(fresh), "\n")
	for _, s := range statements(fresh) {
		was, ok := notes[oldPath(s.path)]
		if !ok {
			continue
		}
		delete(notes, was.path)
		line := strings.Join(append(commentsAbove(oldLines, was.line), lines[s.line-1]), "\n")
		if was.comment != "" {
			line += "  " + was.comment
		}
		lines[s.line-1] = line
	}
	var left []string
	for _, s := range oldStatements {
		if _, gone := notes[s.path]; gone {
			left = append(left, commentsAbove(oldLines, s.line)...)
		}
	}
	left = append(left, commentsAbove(oldLines, len(oldLines)+1)...)
	if len(left) > 0 {
		lines = append(append(lines, left...), "")
	}
	text := strings.Join(lines, "\n")
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), nil
}

// commentsAbove returns the comments between a line and the statement before it.
func commentsAbove(lines []string, line int) []string {
	var comments []string
	for _, text := range slices.Backward(lines[:line-1]) {
		text = strings.TrimSpace(text)
		if strings.HasPrefix(text, "#") {
			comments = append(comments, text)
		} else if text != "" {
			break
		}
	}
	slices.Reverse(comments)
	return comments
}
