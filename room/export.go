package room

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
)

// Export writes the topic as Markdown: a heading for each post, and its text as a
// block quote, so that no post can pass for a heading or leave a code fence open.
func (t *Topic) Export(w io.Writer) error {
	info, out := t.Info(), bufio.NewWriter(w)
	_, failed := fmt.Fprintf(out, "# %s\n", literal(cmp.Or(info.Title, info.ID)))
	err := t.forward(0, info.End, func(p Post) bool {
		_, failed = out.WriteString(markdown(p))
		return failed == nil
	})
	return cmp.Or(err, failed, out.Flush())
}

func markdown(p Post) string {
	var b strings.Builder
	b.WriteString("\n## " + literal(p.Speaker))
	if len(p.To) > 0 {
		b.WriteString(" → " + literal(strings.Join(p.To, ", ")))
	}
	if at := p.Time(); !at.IsZero() {
		b.WriteString(at.Local().Format(" · 2006-01-02 15:04 -07:00"))
	}
	b.WriteString("\n\n")
	for line := range strings.Lines(Plain(p.Content)) {
		b.WriteString("> " + strings.TrimSuffix(line, "\n") + "\n")
	}
	if len(p.Attachments) > 0 {
		b.WriteString("\n")
	}
	for _, path := range p.Attachments {
		link := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
		fmt.Fprintf(&b, "- [%s](<%s>)\n", literal(filepath.Base(path)), &link)
	}
	return b.String()
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>#&~]")

// literal keeps a name from being read as Markdown.
func literal(name string) string { return markup.ReplaceAllString(OneLine(name), `\$0`) }
