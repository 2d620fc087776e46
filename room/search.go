package room

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hit is a post that a search found.
type Hit struct {
	Topic Info
	Post  Post
}

// Search is Topic.Search over every topic, newest topic first.
func (s *Store) Search(ctx context.Context, text string, limit int) ([]Hit, error) {
	var hits []Hit
	for _, info := range s.Topics() {
		if info.Posts == 0 {
			continue
		}
		t, err := s.Topic(info.ID)
		var posts []Post
		if err == nil {
			posts, err = t.Search(ctx, text, max(limit-len(hits), 0))
		}
		if deleted := errors.Is(err, ErrNoTopic) || errors.Is(err, ErrClosed); err != nil && !deleted {
			return hits, err
		}
		for _, p := range posts {
			hits = append(hits, Hit{info, p})
		}
		if limit > 0 && len(hits) == limit {
			break
		}
	}
	return hits, nil
}

// Search returns the newest limit posts whose content holds text in any letter case,
// newest first. A limit of zero returns all.
//
// Decoding JSON is some fifty times slower than grep, so the raw log is sifted for
// bytes that a match must contain, and only the lines that have them are decoded.
func (t *Topic) Search(ctx context.Context, text string, limit int) (found []Post, err error) {
	if text == "" {
		return nil, nil
	}
	want, needles := fold(text), needlesFor(text)
	check := t.posts(func(p Post) bool {
		if strings.Contains(fold(p.Content), want) {
			found = append(found, p)
		}
		return limit <= 0 || len(found) < limit
	})
	var blurred []byte
	err = blocksBackward(t.log, 0, t.End(), func(start Pos, block []byte) bool {
		blurred = blur(blurred, block)
		for _, at := range slices.Backward(sift(block, blurred, needles)) {
			if !check(start+Pos(at), firstLine(block[at:])) {
				return false
			}
		}
		return ctx.Err() == nil
	})
	return found, cmp.Or(err, ctx.Err())
}

func fold(s string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
}

// blur copies src with the bit set that tells ASCII's two cases apart, eight bytes
// at a time. Other bytes collide too, which costs only a false candidate.
func blur(dst, src []byte) []byte {
	dst = slices.Grow(dst[:0], len(src))[:len(src)]
	const bits = 0x2020202020202020
	le, d := binary.LittleEndian, dst
	for len(src) >= 32 && len(d) >= 32 {
		le.PutUint64(d, le.Uint64(src)|bits)
		le.PutUint64(d[8:], le.Uint64(src[8:])|bits)
		le.PutUint64(d[16:], le.Uint64(src[16:])|bits)
		le.PutUint64(d[24:], le.Uint64(src[24:])|bits)
		src, d = src[32:], d[32:]
	}
	for i, b := range src {
		d[i] = b | 0x20
	}
	return dst
}

// maxNeedles bounds the passes over the log for text in a cased script beyond ASCII.
const maxNeedles = 4

// needlesFor returns blurred byte strings, one of which is in the line of any match:
// the spellings of the longest stretch of text that has few of them.
func needlesFor(text string) [][]byte {
	var best []string
	run := []string{""}
	for _, r := range text {
		forms := spellings(r)
		if len(run)*len(forms) > maxNeedles || len(forms) == 0 {
			run = []string{""}
		}
		if len(forms) == 0 {
			continue
		}
		var longer []string
		for _, s := range run {
			for _, form := range forms {
				longer = append(longer, s+form)
			}
		}
		if run = longer; best == nil || len(run[0]) > len(best[0]) {
			best = run
		}
		if len(best[0]) >= 32 {
			break
		}
	}
	if best == nil {
		best = []string{string(blur(nil, []byte(`\`)))} // all of text is escaped in the log
	}
	needles := make([][]byte, len(best))
	for i, s := range best {
		needles[i] = []byte(s)
	}
	return needles
}

// spellings returns the blurred forms that r has in a log, or none if JSON escapes it.
func spellings(r rune) (forms []string) {
	if r < ' ' || strings.ContainsRune("\"\\\u2028\u2029", r) {
		return nil
	}
	add := func(r rune) {
		if form := string(blur(nil, []byte(string(r)))); !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	add(r)
	if r >= utf8.RuneSelf {
		add(unicode.ToLower(r))
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			add(other)
		}
	}
	return forms
}

// sift returns, in order, the starts of the lines of block with a needle in their content.
func sift(block, blurred []byte, needles [][]byte) (starts []int) {
	for _, needle := range needles {
		for from := 0; ; {
			i := bytes.Index(blurred[from:], needle)
			if i < 0 {
				break
			}
			start := bytes.LastIndexByte(block[:from+i], '\n') + 1
			line := firstLine(block[start:])
			if lo, hi := contentSpan(line); bytes.Contains(blurred[start+lo:start+hi], needle) {
				starts = append(starts, start)
			}
			from = start + len(line)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

func firstLine(b []byte) []byte {
	if i := bytes.IndexByte(b, '\n'); i >= 0 {
		return b[:i+1]
	}
	return b
}

// contentSpan returns a part of a line that holds its content, so that a search for a
// speaker's name or for "role" need not decode every post.
func contentSpan(line []byte) (lo, hi int) {
	const key = `,"content":"`
	if lo = bytes.Index(line, []byte(key)); lo < 0 {
		return 0, len(line)
	}
	lo += len(key)
	for hi = lo; ; hi++ {
		i := bytes.IndexByte(line[hi:], '"')
		if i < 0 {
			return lo, len(line)
		}
		if hi += i; line[hi-1] != '\\' {
			return lo, hi
		}
	}
}
