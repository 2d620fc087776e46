package room

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"pullcept/internal/textmatch"
)

// prefilters pick out the lines of a log that may hold every word of a query. The first
// is for the longest word, which is likely to be the rarest.
type prefilters []*prefilter

const maxPrefilters = 8

func newPrefilters(query textmatch.Query) (filters prefilters) {
	words := strings.Fields(strings.Join(query, " "))
	slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) })
	for _, word := range words[:min(len(words), maxPrefilters)] {
		filters = append(filters, newPrefilter(word))
	}
	return filters
}

func (filters prefilters) candidateLines(block []byte) []int {
	return slices.DeleteFunc(filters[0].candidateLines(block), func(start int) bool {
		line := firstLine(block[start:])
		return slices.ContainsFunc(filters[1:], func(f *prefilter) bool { return len(f.candidateLines(line)) == 0 })
	})
}

// prefilter picks out the lines of a log that may hold a text, without decoding them.
//
// It sets in every byte the bits by which letter cases differ, and then looks for parts of
// the text (needles) that are masked the same way. That also makes some other bytes equal,
// which costs only a line decoded in vain.
type prefilter struct {
	mask    byte
	needles [][]byte // one of them is in the line of any match that has the usual widths
	letters string   // the text, with its accents apart
	masked  []byte
}

const (
	asciiMask = 0x20
	// wideMask also merges the cases of Cyrillic, most Greek and extended Latin.
	wideMask = 0x21

	maxNeedles     = 4 // each is a pass over the log
	maxNeedleBytes = 32
)

func newPrefilter(text string) *prefilter {
	s := &prefilter{mask: asciiMask, letters: norm.NFD.String(text)}
	if strings.ContainsFunc(text, func(r rune) bool { return len(s.spellings(r)) > 1 }) {
		s.mask = wideMask
	}
	for _, form := range slices.Compact([]string{text, s.letters}) {
		for _, needle := range s.chooseNeedles(form) {
			s.needles = append(s.needles, []byte(needle))
		}
	}
	return s
}

// chooseNeedles returns the spellings of the longest part of text that has few of them.
func (s *prefilter) chooseNeedles(text string) (best []string) {
	run := []string{""}
	for _, r := range text {
		forms := s.spellings(r)
		if len(run)*len(forms) > maxNeedles || len(forms) == 0 {
			run = []string{""}
		}
		if len(forms) == 0 {
			continue
		}
		var longer []string
		for _, start := range run {
			for _, form := range forms {
				longer = append(longer, start+form)
			}
		}
		run = longer
		if best == nil || len(run[0]) > len(best[0]) {
			best = run
		}
		if len(best[0]) >= maxNeedleBytes {
			break
		}
	}
	if best == nil {
		return []string{string(s.applyMask([]byte(`\`)))} // all of text is escaped in the log
	}
	return best
}

// spellings returns the masked forms that r has in a log, or none if JSON escapes it.
// It leaves out rare variants of another length, such as the Kelvin sign for k.
func (s *prefilter) spellings(r rune) (forms []string) {
	if r < ' ' || strings.ContainsRune("\"\\\u2028\u2029", r) {
		return nil
	}
	cases := []rune{r, unicode.ToLower(r), unicode.ToUpper(r)}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if utf8.RuneLen(other) == utf8.RuneLen(r) {
			cases = append(cases, other)
		}
	}
	for _, c := range cases {
		if form := string(s.applyMask([]byte(string(c)))); !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	return forms
}

// applyMask returns src with the mask set in each byte. The result lasts until the next call.
func (s *prefilter) applyMask(src []byte) []byte {
	s.masked = slices.Grow(s.masked[:0], len(src))[:len(src)]
	le, dst, bits := binary.LittleEndian, s.masked, uint64(s.mask)*0x0101010101010101
	for len(src) >= 32 && len(dst) >= 32 {
		le.PutUint64(dst, le.Uint64(src)|bits)
		le.PutUint64(dst[8:], le.Uint64(src[8:])|bits)
		le.PutUint64(dst[16:], le.Uint64(src[16:])|bits)
		le.PutUint64(dst[24:], le.Uint64(src[24:])|bits)
		src, dst = src[32:], dst[32:]
	}
	for i, b := range src {
		dst[i] = b | s.mask
	}
	return s.masked
}

// linesWithOtherWidth returns the starts of the lines of block that have a character of the
// text in its other width, as Ａ for a or ｱ for ア.
func (s *prefilter) linesWithOtherWidth(block []byte) (starts []int) {
	const leadByte = 0xef // of all such characters in UTF-8
	for from := 0; ; {
		i := bytes.IndexByte(block[from:], leadByte)
		if i < 0 {
			return starts
		}
		r, size := utf8.DecodeRune(block[from+i:])
		from += i + size
		if usual := width.LookupRune(r).Folded(); usual != 0 && strings.ContainsRune(s.letters, unicode.ToLower(usual)) {
			start := bytes.LastIndexByte(block[:from], '\n') + 1
			starts, from = append(starts, start), start+len(firstLine(block[start:]))
		}
	}
}

// candidateLines returns, in order, the starts of the lines of block that may hold the text.
func (s *prefilter) candidateLines(block []byte) []int {
	starts := s.linesWithOtherWidth(block)
	if !slices.ContainsFunc(s.needles, func(needle []byte) bool { return s.mayStart(block, needle) }) {
		return starts
	}
	masked := s.applyMask(block)
	for _, needle := range s.needles {
		for from := 0; ; {
			i := bytes.Index(masked[from:], needle)
			if i < 0 {
				break
			}
			start := bytes.LastIndexByte(block[:from+i], '\n') + 1
			line := firstLine(block[start:])
			if lo, hi := contentSpan(line); bytes.Contains(masked[start+lo:start+hi], needle) {
				starts = append(starts, start)
			}
			from = start + len(line)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// mayStart reports whether block has a byte that masks to the needle's first. It spares
// masking a block that has nothing in the text's script. The loop tries each subset of the
// mask's bits.
func (s *prefilter) mayStart(block, needle []byte) bool {
	for cleared := s.mask; ; cleared = (cleared - 1) & s.mask {
		if bytes.IndexByte(block, needle[0]&^cleared) >= 0 {
			return true
		}
		if cleared == 0 {
			return false
		}
	}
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
	lo = bytes.Index(line, []byte(key))
	if lo < 0 {
		return 0, len(line)
	}
	lo += len(key)
	for hi = lo; ; hi++ {
		i := bytes.IndexByte(line[hi:], '"')
		if i < 0 {
			return lo, len(line)
		}
		hi += i
		if line[hi-1] != '\\' {
			return lo, hi
		}
	}
}
