package config

import (
	"bytes"
	"errors"
	"sort"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"pullcept/internal/i18n"
)

// formatVersion is the newest version of the files that this build reads.
const formatVersion = 1

// decodeTOML fills v from text, and refuses keys that v has no place for, so
// that a misspelt one is reported and not ignored.
func decodeTOML(path string, text []byte, v any) error {
	var head struct {
		Version int `toml:"version"`
	}
	if toml.Unmarshal(text, &head) == nil && head.Version > formatVersion {
		return &Mistake{File: path, Line: lineOfKey(text, "version"), Key: "version", Err: newerVersionError(head.Version)}
	}
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(v)
	if err == nil {
		return nil
	}
	m := &Mistake{File: path, Err: err}
	at, hasPosition := errors.AsType[*toml.DecodeError](err)
	if !hasPosition {
		// The decoder gives no position for a number that a type of ours refused.
		// So find the fewest leading lines that give the same error.
		lines := bytes.SplitAfter(text, []byte("\n"))
		m.Line = sort.Search(len(lines), func(n int) bool {
			partial := toml.Unmarshal(bytes.Join(lines[:n], nil), v)
			return partial != nil && partial.Error() == err.Error()
		})
		m.Key = keyOnLine(text, m.Line)
		return m
	}
	m.Line, _ = at.Position()
	m.Key = keyOnLine(text, m.Line)
	reason := strings.TrimPrefix(at.Error(), "toml: ")
	switch {
	case errors.As(err, new(*toml.StrictMissingError)):
		m.Err = i18n.Errorf("there is no such key; check its spelling and the [table] above it")
	case strings.Contains(reason, "escape") || strings.Contains(reason, "hex"):
		m.Err = i18n.Errorf("%s; put a Windows path in single quotes, as in 'C:\\work'", reason)
	case strings.HasPrefix(reason, "cannot decode TOML"):
		m.Err = errWrongType
	case strings.ContainsAny(textOfLine(text, m.Line), "\u00a0\u3000“”‘’＝"):
		m.Err = i18n.Errorf("%s; the line has a full-width or no-break space, or a curly quote; type plain ones", reason)
	default:
		m.Err = i18n.Errorf("%s; correct this line", reason)
	}
	return m
}

var errWrongType = i18n.Errorf("the value is of the wrong type; text goes in quotes, a number, true and false go without, and a list goes in [ ]")

func newerVersionError(version int) error {
	return i18n.Errorf("version %d was written by a newer pullcept; upgrade to read it", version)
}

// A statement is a table header or a key with its value.
type statement struct {
	path    string // lower case and dotted; a table of an array has its index, as in "account.2.name"
	line    int
	comment string // at the end of the line
}

// statements lists those of text, up to its first syntax error.
func statements(text []byte) []statement {
	var (
		all          []statement
		table, array string
		counts       = map[string]int{}
		line, seen   = 1, 0
		p            = unstable.Parser{KeepComments: true}
	)
	for p.Reset(text); p.NextExpression(); {
		node := p.Expression()
		if node.Kind == unstable.Comment {
			continue
		}
		var parts []string
		for keys := node.Key(); keys.Next(); {
			parts = append(parts, strings.ToLower(string(keys.Node().Data)))
			offset := int(keys.Node().Raw.Offset)
			line, seen = line+bytes.Count(text[seen:offset], []byte("\n")), offset
		}
		path := strings.Join(parts, ".")
		switch node.Kind {
		case unstable.ArrayTable:
			array = path
			counts[array]++
			path += "." + strconv.Itoa(counts[array]-1)
			table = path + "."
		case unstable.Table:
			if rest, ok := strings.CutPrefix(path, array+"."); ok {
				path = array + "." + strconv.Itoa(counts[array]-1) + "." + rest
			}
			table = path + "."
		default:
			path = table + path
		}
		s := statement{path: path, line: line}
		if next := node.Next(); next != nil && next.Kind == unstable.Comment {
			s.comment = strings.TrimSpace(string(next.Data))
		}
		all = append(all, s)
	}
	return all
}

// lineOfKey finds the line of a key, or else of the nearest table around it.
func lineOfKey(text []byte, path string) int {
	path = strings.ToLower(path) + "."
	var best statement
	for _, s := range statements(text) {
		if strings.HasPrefix(path, s.path+".") && len(s.path) > len(best.path) {
			best = s
		}
	}
	return best.line
}

// keyOnLine names the key of a line, which need not be valid TOML.
func keyOnLine(text []byte, line int) string {
	for _, s := range statements(text) {
		if s.line == line {
			return withoutIndex(s.path)
		}
	}
	key, _, found := strings.Cut(textOfLine(text, line), "=")
	key = strings.TrimSpace(key)
	if !found || CheckName(key) != nil {
		return ""
	}
	return key
}

func textOfLine(text []byte, line int) string {
	lines := bytes.SplitN(text, []byte("\n"), line+1)
	return string(lines[max(min(line, len(lines))-1, 0)])
}

func withoutIndex(path string) string {
	parts := strings.SplitN(path, ".", 3)
	if len(parts) > 1 {
		if _, err := strconv.Atoi(parts[1]); err == nil {
			parts = append(parts[:1], parts[2:]...)
		}
	}
	return strings.Join(parts, ".")
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(0, min(offset, len(text)))], []byte("\n"))
}

// locate completes a mistake found in the values of table with its file and line.
func locate(err error, path string, text []byte, table string) error {
	m, ok := errors.AsType[*Mistake](err)
	if !ok {
		return err
	}
	key := strings.TrimPrefix(table+"."+m.Key, ".")
	return &Mistake{File: path, Line: lineOfKey(text, key), Key: withoutIndex(key), Err: m.Err}
}
