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
	byPath := map[string]statement{}
	for _, s := range oldStatements {
		byPath[s.path] = s
	}
	lines := strings.Split(string(fresh), "\n")
	for _, s := range statements(fresh) {
		was, ok := byPath[oldPath(s.path)]
		if !ok {
			continue
		}
		delete(byPath, was.path)
		line := strings.Join(append(commentsAbove(oldLines, was.line), lines[s.line-1]), "\n")
		if was.comment != "" {
			line += "  " + was.comment
		}
		lines[s.line-1] = line
	}
	var orphans []string
	for _, s := range oldStatements {
		if _, gone := byPath[s.path]; gone {
			orphans = append(orphans, commentsAbove(oldLines, s.line)...)
		}
	}
	orphans = append(orphans, commentsAbove(oldLines, len(oldLines)+1)...)
	if len(orphans) > 0 {
		lines = append(append(lines, orphans...), "")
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
