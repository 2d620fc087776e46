package room

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// LabelPrefix starts every label, and occurs nowhere else in a Label or a Body.
const LabelPrefix = "[pullcept]"

// Label returns the line that tells a model who a post is from. It is the prefix
// and one JSON object, and no name can break out of either. recipient may be zero.
func Label(p Post, recipient Participant) string {
	var b strings.Builder
	field := func(key, value string) {
		if value != "" {
			b.WriteString(`,"` + key + `":` + quote(value))
		}
	}
	b.WriteString(LabelPrefix + ` {"role":` + quote(cmp.Or(p.Role, RoleUnknown)) + `,"from":` + quote(p.Speaker))
	field("message_id", p.ID)
	field("full_name", p.FullName)
	if at := p.Time(); !at.IsZero() {
		field("at", at.Local().Format("2006-01-02T15:04-07:00"))
	}
	if len(p.To) > 0 {
		to := make([]string, len(p.To))
		for i, name := range p.To {
			to[i] = quote(name)
		}
		b.WriteString(`,"to":[` + strings.Join(to, ",") + `]`)
		field("you", recipient.Name)
		if recipient.FullName != recipient.Name {
			field("your_full_name", recipient.FullName)
		}
	}
	return b.String() + "}"
}

// quote makes a JSON string. Beyond what JSON asks, it escapes the bracket that
// opens a label and the @ by which some CLIs attach a file.
func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range Plain(s) {
		switch r {
		case '"', '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case '\n', '\t', '[', '［', '@':
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String() + `"`
}

var (
	prefixInText = regexp.MustCompile(`(?i)\[(pullcept)\]`)
	// labelLike matches the skeleton of a line that has our prefix, or that has a
	// label's shape under a prefix spelt with look-alike letters.
	labelLike = regexp.MustCompile(`\[pullcept\]|^\[[^\]]*\]\{"`)
)

// Body returns a post's text as a model is to see it below its Label: Plain,
// followed by the paths of its attachments. A line that could be taken for a label
// is quoted with "> ", and the prefix in it gets round brackets.
func Body(p Post) string {
	body := p.Content
	if len(p.Attachments) > 0 {
		body = strings.TrimLeft(body+"\n\nAttachments:\n", "\n") + strings.Join(p.Attachments, "\n")
	}
	var b strings.Builder
	for line := range strings.Lines(Plain(body)) {
		if labelLike.MatchString(normalizeLine(line)) {
			line = "> " + prefixInText.ReplaceAllString(line, "($1)")
		}
		b.WriteString(line)
	}
	return b.String()
}

// normalizeLine drops the differences that a reader would overlook: width, letter
// case, accents, spaces and invisible characters.
func normalizeLine(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Mn) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(line))
}

// Plain makes text safe to show in a terminal or to type into one. Every kind of
// line break becomes LF; other control characters but tab are dropped, and so are
// those that change the direction of text.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r' || r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// SpellOut returns text for a person who is about to vouch for it. What a terminal would
// hide or obey, but for line feeds and tabs, is written as an escape such as \x1b or \u202e.
func SpellOut(text string) string {
	var b strings.Builder
	for _, r := range text {
		shows := unicode.IsGraphic(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
		if shows || r == '\n' || r == '\t' {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// OneLine is Plain with each run of white space made one space, for names and titles.
func OneLine(text string) string { return strings.Join(strings.Fields(Plain(text)), " ") }
