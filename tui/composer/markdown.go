package composer

import (
	"strings"

	"pullcept/room"
	"pullcept/tui/syntax"
)

// lineBreaks covers Windows, and terminals, which paste a line break as CR.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n", "\ufeff", "")

// clean leaves text with no control characters but tab and line feed.
func clean(text string) string {
	return room.Plain(lineBreaks.Replace(strings.ToValidUTF8(text, "\ufffd")))
}

// split cuts text into lines of a kind. In prose it finds the fenced blocks,
// and ends with a line of prose. A fence that is never closed stays text.
func split(text string, k kind) []line {
	texts := strings.Split(text, "\n")
	lines := make([]line, 0, len(texts)+1)
	fences := k == prose
	for i := 0; i < len(texts); i++ {
		n := leadingTicks(texts[i])
		if info := strings.TrimSpace(texts[i][n:]); fences && n >= len(ticks) && !strings.Contains(info, "`") {
			if end := closing(texts, i, n); end > 0 {
				lines, i = appendBlock(lines, info, texts[i+1:end]), end
				continue
			}
			fences = false
		}
		lines = append(lines, line{text: texts[i], kind: k})
	}
	if lines[len(lines)-1].kind != k {
		lines = append(lines, line{})
	}
	return lines
}

func leadingTicks(s string) int { return len(s) - len(strings.TrimLeft(s, "`")) }

// closing returns the row that closes the fence of n backticks at row open, or 0.
func closing(texts []string, open, n int) int {
	for i := open + 1; i < len(texts); i++ {
		if s := strings.TrimSpace(texts[i]); len(s) >= n && leadingTicks(texts[i]) == len(s) {
			return i
		}
	}
	return 0
}

func appendBlock(lines []line, info string, body []string) []line {
	if info != "" && !syntax.IsWord(info) {
		info, body = "", append([]string{info}, body...)
	}
	if len(body) == 0 {
		body = []string{""}
	}
	lines = append(lines, line{text: info, kind: fence})
	for _, text := range body {
		lines = append(lines, line{text: text, kind: code})
	}
	return lines
}

// markdown returns the text as it is sent: without blank lines at either end.
func (b *buffer) markdown() string {
	text := strings.TrimRight(b.source(), " \t\n\u3000")
	blank := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return text[strings.LastIndexByte(text[:blank], '\n')+1:]
}

// source returns the text as Markdown, without its empty blocks.
func (b *buffer) source() string {
	var out strings.Builder
	for row := 0; row < len(b.lines); row++ {
		l := b.lines[row]
		if l.kind == prose {
			out.WriteString(l.text)
			out.WriteByte('\n')
			continue
		}
		_, end := b.block(row)
		body := b.text(row+1, end, -1)
		if strings.TrimSpace(body) != "" {
			if l.text == "" && l.typed {
				l.text = syntax.Detect(body)
			}
			mark := strings.Repeat("`", max(len(ticks), longestTicks(body)+1))
			out.WriteString(mark + l.text + "\n" + body + mark + "\n")
		}
		row = end - 1
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// text joins rows, each with its line break, and stops past limit bytes
// unless that is negative.
func (b *buffer) text(from, to, limit int) string {
	var out strings.Builder
	for _, l := range b.lines[from:to] {
		if limit >= 0 && out.Len() > limit {
			break
		}
		out.WriteString(l.text)
		out.WriteByte('\n')
	}
	return out.String()
}

// size returns about how many bytes the text has.
func (b *buffer) size() int {
	n := 0
	for _, l := range b.lines {
		n += len(l.text) + 1
	}
	return n
}

func longestTicks(s string) (longest int) {
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}
