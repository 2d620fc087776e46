package mcpserver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pullcept/room"
)

// entry shows a post as one item of a list in a tool result:
//
//   - 2026-03-01T00:30:05.120Z [id] Birch (Birch Aoki) <cli> -> Aki, Lin: the text
//     and its next line
//
// Only an entry starts at the margin, and a name that could be misread is quoted, so
// no post can pass for another or claim a role. The text starts at a byte offset, and
// is cut where it would take up more than maxBody bytes.
func entry(p room.Post, ts string, offset, maxBody int) (text string, cut bool) {
	var b strings.Builder
	b.WriteString("- ")
	if ts != "" {
		b.WriteString(word(ts) + " ")
	}
	id := "[" + word(p.ID) + "]"
	if strings.EqualFold(id, room.LabelPrefix) {
		id = "[" + strconv.Quote(p.ID) + "]"
	}
	b.WriteString(id + " " + who(p.Speaker, p.FullName, p.Role))
	separator := " -> "
	for _, to := range p.To {
		b.WriteString(separator + name(to))
		separator = ", "
	}
	body := room.Body(p)
	from := runeStart(body, offset)
	to := from + bytesThatFit(body[from:], maxBody)
	b.WriteString(": " + strings.ReplaceAll(body[from:to], "\n", "\n"+indent) + "\n")
	cut = to < len(body)
	if cut {
		fmt.Fprintf(&b, "(Cut at %d of %d bytes. For the rest, call %s with message_id=%s and offset=%d.)\n", to, len(body), toolHistory, word(p.ID), to)
	}
	return b.String(), cut
}

// newestEntries lists as many of the newest posts as fit in size bytes, and at least one,
// oldest first. whole are those that fit with all of their text.
func newestEntries(posts []room.Post, size int, show func(room.Post) (text string, cut bool)) (entries []string, whole []room.Post) {
	for _, p := range slices.Backward(posts) {
		e, cut := show(p)
		size -= len(e)
		if size < 0 && len(entries) > 0 {
			break
		}
		entries = slices.Insert(entries, 0, e)
		if !cut && size >= 0 {
			whole = append(whole, p)
		}
	}
	return entries, whole
}

const indent = "    "

// bytesThatFit returns how many bytes of text take up at most size once they are indented.
func bytesThatFit(text string, size int) int {
	for i, r := range text {
		size -= utf8.RuneLen(r)
		if r == '\n' {
			size -= len(indent)
		}
		if size < 0 {
			return i
		}
	}
	return len(text)
}

// runeStart returns the start of the character at i, or the nearer end of s.
func runeStart(s string, i int) int {
	i = min(max(i, 0), len(s))
	for i > 0 && i < len(s) && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}

func who(speaker, fullName, role string) string {
	text := name(speaker)
	if fullName != "" && fullName != speaker {
		text += " (" + name(fullName) + ")"
	}
	return text + " <" + word(cmp.Or(role, room.RoleUnknown)) + ">"
}

func name(s string) string { return quoteUnlessPlain(s, "_.' -") }
func word(s string) string { return quoteUnlessPlain(s, "_.:+=/~-") }

// quoteUnlessPlain quotes s if it holds anything but letters, digits and the marks given.
func quoteUnlessPlain(s, marks string) string {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune(marks, r)
	}
	if s != "" && !strings.ContainsFunc(s, odd) {
		return s
	}
	return strings.ReplaceAll(strconv.Quote(s), "[", `\u005b`)
}
