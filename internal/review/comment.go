package review

import (
	"fmt"
	"slices"
	"strings"

	"pullcept/internal/i18n"
	"pullcept/seats"
)

// MaxQuote is the most lines that one comment quotes.
const MaxQuote = 200

// Comment is what a person has to say about the quoted lines, or with no Quote about the whole file.
type Comment struct {
	ID    string `json:"id"`
	Path  string `json:"path"`
	Quote []Line `json:"quote,omitempty"`
	Text  string `json:"text"`
}

// Subject returns the quoted lines that the file still had, or else the removed ones.
func (c Comment) Subject() []Line {
	kept := slices.DeleteFunc(slices.Clone(c.Quote), func(l Line) bool { return l.Sign == Removed })
	if len(kept) > 0 {
		return kept
	}
	return c.Quote
}

// Place says which lines the comment is about: by their numbers in f if they are
// found there, and else as they were. f may be nil.
func (c Comment) Place(tr i18n.Translator, f *File) string {
	lines := c.Subject()
	if len(lines) == 0 {
		return tr.T("the whole file")
	}
	from, to := lines[0], lines[len(lines)-1]
	if f != nil {
		if first, last, ok := f.FindQuote(c); ok {
			from, to = f.Lines[first], f.Lines[last]
		}
	}
	numbers := fmt.Sprint(from.Number())
	if len(lines) > 1 {
		numbers += fmt.Sprint("-", to.Number())
	}
	if from.Sign == Removed {
		return tr.N(len(lines), "removed line %s", "removed lines %s", numbers)
	}
	return tr.N(len(lines), "line %s", "lines %s", numbers)
}

// Compose writes comments as one post. files is the diff as it is now.
func Compose(tr i18n.Translator, comments []Comment, files []*File) string {
	var post strings.Builder
	post.WriteString(tr.N(len(comments), "Review of your changes, with %d comment:", "Review of your changes, with %d comments:", len(comments)))
	for _, c := range comments {
		var file *File
		if i := slices.IndexFunc(files, func(f *File) bool { return f.Path == c.Path }); i >= 0 {
			file = files[i]
		}
		fmt.Fprintf(&post, "\n\n%s, %s\n", codeSpan(c.Path), c.Place(tr, file))
		var quote strings.Builder
		for _, line := range c.Quote {
			quote.WriteString(string(line.Sign) + seats.SpellOut(line.Text) + "\n")
		}
		if quote.Len() > 0 {
			fence := backticks(quote.String(), 3)
			post.WriteString(fence + "diff\n" + quote.String() + fence + "\n")
		}
		post.WriteString(c.Text)
	}
	return post.String()
}

// backticks returns a run of backticks longer than any in text, so that no code can end its quote
// and be read as the reviewer's words.
func backticks(text string, atLeast int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		atLeast = max(atLeast, len(run)+1)
	}
	return strings.Repeat("`", atLeast)
}

func codeSpan(path string) string {
	path = ShowPath(path)
	ticks := backticks(path, 1)
	if len(ticks) > 1 {
		path = " " + path + " "
	}
	return ticks + path + ticks
}

// ShowPath returns a path as one line of visible text.
func ShowPath(path string) string { return strings.ReplaceAll(seats.SpellOut(path), "\n", `\n`) }
