package diffview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/review"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// minWidth is the least that rows are laid out for. A narrower tile crops them.
const minWidth = 16

// parts returns a row as it is drawn, to the right of the cursor's column.
func (v *view) parts(i int) []theme.Line {
	parts, ok := v.rendered.parts[i]
	if !ok {
		parts = v.render(v.rows[i], max(v.area.Dx()-1, minWidth))
		v.rendered.parts[i] = parts
	}
	return parts
}

func (v *view) render(r row, width int) []theme.Line {
	l := v.look
	switch r.kind {
	case listRow:
		return []theme.Line{listEntry(l, v.files[r.file], min(width-1, 64))}
	case moreRow:
		text := l.Tr.T("and %d more files; %s lists them", len(v.files)-maxListRows+1, l.Keys.Label(keys.ReviewFindFile))
		return []theme.Line{{{Text: "  " + text, Style: l.Muted}}}
	case fileRow:
		return v.heading(v.files[r.file], width)
	case noteRow:
		return indent(theme.Line{{Text: v.whyNoLines(v.files[r.file]), Style: l.Muted}}.Wrap(width-3), theme.Span{Text: "   "})
	case hunkRow:
		f := v.files[r.file]
		gap := fmt.Sprintf("%*s   ", numberWidth(f), "@@")
		return []theme.Line{theme.Line{{Text: gap, Style: l.Faint}, {Text: look.DiffText(f.Lines[r.left].Text), Style: l.Muted}}.Truncate(width)}
	case lineRow:
		return v.code(v.files[r.file], r.left, width, true, true)
	case splitRow:
		return v.sideBySide(r, width)
	case commentRow:
		return v.commentBox(r, width)
	}
	return []theme.Line{nil}
}

func indent(lines []theme.Line, lead ...theme.Span) []theme.Line {
	for i := range lines {
		lines[i] = slices.Concat(lead, lines[i])
	}
	return lines
}

// onSurface pads a line to a width, and puts a background under it.
func onSurface(line theme.Line, width int, surface uv.Style) theme.Line {
	line = append(line, theme.Span{Text: strings.Repeat(" ", max(width-line.Width(), 0))})
	for i := range line {
		line[i].Style = theme.Over(line[i].Style, surface)
	}
	return line
}

func counts(l *look.Look, f *review.File) (line theme.Line) {
	if f.Binary {
		return theme.Line{{Text: " " + l.Tr.T("binary"), Style: l.Muted}}
	}
	if f.Added > 0 {
		line = append(line, theme.Span{Text: " +" + strconv.Itoa(f.Added), Style: l.Good})
	}
	if f.Removed > 0 {
		line = append(line, theme.Span{Text: " -" + strconv.Itoa(f.Removed), Style: l.Bad})
	}
	return line
}

func changeLetter(l *look.Look, f *review.File) theme.Span {
	styles := map[review.Change]uv.Style{review.Modified: l.Warn, review.Created: l.Good, review.Deleted: l.Bad, review.Renamed: l.Accent}
	return theme.Span{Text: fmt.Sprintf("%-2s", f.Change.Letter()), Style: styles[f.Change]}
}

// shortPath drops the start of a path, since its end tells the most.
func shortPath(l *look.Look, path string, width int) theme.Line {
	path = review.ShowPath(path)
	if theme.Width(path) > width {
		rest := []rune(path)
		rest = rest[max(len(rest)-width, 0):]
		for len(rest) > 0 && theme.Width(string(rest)) >= width {
			rest = rest[1:]
		}
		path = "…" + string(rest)
	}
	name := strings.LastIndex(path, "/") + 1
	return theme.Line{{Text: path[:name], Style: l.Muted}, {Text: path[name:]}}
}

func listEntry(l *look.Look, f *review.File, width int) theme.Line {
	right := counts(l, f)
	return look.Spread(append(theme.Line{changeLetter(l, f)}, shortPath(l, f.Path, max(width-right.Width()-3, 1))...), right, width)
}

func (v *view) heading(f *review.File, width int) []theme.Line {
	l := v.look
	line := theme.Line{changeLetter(l, f)}
	if f.OldPath != "" {
		line = append(line, theme.Span{Text: review.ShowPath(f.OldPath) + " → ", Style: l.Muted})
	}
	line = append(append(line, theme.Span{Text: review.ShowPath(f.Path), Style: l.Title}, theme.Span{Text: " "}), counts(l, f)...)
	if f.NewMode != "" {
		line = append(line, theme.Span{Text: "  " + l.Tr.T("mode %s → %s", f.OldMode, f.NewMode), Style: l.Muted})
	}
	if f.CRLF {
		line = append(line, theme.Span{Text: "  CRLF", Style: l.Muted})
	}
	parts := line.Wrap(width)
	for i := range parts {
		parts[i] = onSurface(parts[i], width, l.Bar)
	}
	return parts
}

func (v *view) whyNoLines(f *review.File) string {
	tr := v.look.Tr
	switch {
	case f.Binary:
		return tr.T("Not shown: binary, or over %d MiB", review.MaxFileBytes>>20)
	case f.TooLong:
		return tr.T("Too long to show here; `pullcept seat diff` prints it")
	case f.Change == review.Created, f.Change == review.Deleted:
		return tr.T("An empty file")
	case f.Change == "":
		return tr.T("No changes in this scope")
	}
	return tr.T("The contents are the same")
}

func numberWidth(f *review.File) int {
	last := f.Lines[len(f.Lines)-1]
	return max(len(strconv.Itoa(int(max(last.Old, last.New)))), 3)
}

func (v *view) sideBySide(r row, width int) []theme.Line {
	f, half := v.files[r.file], (width-1)/2
	left, right := v.code(f, r.left, half, true, false), v.code(f, r.right, width-1-half, false, true)
	parts := make([]theme.Line, max(len(left), len(right)))
	for i := range parts {
		parts[i] = onSurface(nil, half, uv.Style{})
		if i < len(left) {
			parts[i] = left[i]
		}
		parts[i] = append(parts[i], theme.Span{Text: "│", Style: v.look.Border})
		if i < len(right) {
			parts[i] = append(parts[i], right[i]...)
		}
	}
	return parts
}

// code wraps line i of a file, after its old or new number, or both, and its sign.
func (v *view) code(f *review.File, i, width int, showOld, showNew bool) []theme.Line {
	if i == none {
		return nil
	}
	l, line := v.look, f.Lines[i]
	ink, surface, marked := l.Faint, uv.Style{}, uv.Style{}
	switch line.Sign {
	case review.Added:
		ink, surface, marked = l.Good, l.Added, l.AddedWord
	case review.Removed:
		ink, surface, marked = l.Bad, l.Removed, l.RemovedWord
	}
	number := func(shown bool, n int32, lacking rune) string {
		switch {
		case !shown:
			return ""
		case line.Sign == lacking:
			return strings.Repeat(" ", numberWidth(f)+1)
		}
		return fmt.Sprintf("%*d ", numberWidth(f), n)
	}
	gutter := number(showOld && f.Change != review.Created, line.Old, review.Added) +
		number(showNew && f.Change != review.Deleted, line.New, review.Removed) + string(line.Sign) + " "

	text := v.markedText(f, i, marked)
	plain := text.String()
	room := max(width-len(gutter), 2)
	hang := min(len(plain)-len(strings.TrimLeft(plain, " ")), room/3) // a wrapped line keeps its indent
	starts := append(theme.HardBreaks(plain[hang:], room-hang), len(plain)-hang)
	parts := make([]theme.Line, len(starts)-1)
	for j := range parts {
		lead := theme.Line{{Text: gutter, Style: ink}, {Text: plain[:hang]}}
		if j == 0 {
			lead = append(lead[:1], text.Slice(0, hang)...)
		}
		parts[j] = onSurface(append(lead, text.Slice(hang+starts[j], hang+starts[j+1])...), width, surface)
		gutter = strings.Repeat(" ", len(gutter))
	}
	return parts
}

// markedText returns a line's code in colour, with its changed words marked.
func (v *view) markedText(f *review.File, i int, marked uv.Style) theme.Line {
	l, line := v.look, f.Lines[i]
	text := v.rendered.coloured(f, i)
	if hasTints := l.Added.Bg != nil; !hasTints && line.Sign != review.Context {
		text = theme.Line{{Text: text.String()}} // the line's own colour must tell added from removed
	}
	if line.Pair != 0 {
		other := look.DiffText(f.Lines[line.Pair].Text)
		var words [][]int
		if line.Sign == review.Removed {
			words, _ = review.ChangedWords(text.String(), other)
		} else {
			_, words = review.ChangedWords(other, text.String())
		}
		text = text.Restyle(words, func(s *theme.Span) { s.Style = theme.Over(marked, s.Style) })
	}
	if line.Cut > 0 {
		text = append(text, theme.Span{Text: " " + l.Tr.T("… and %d more bytes", line.Cut), Style: l.Warn})
	}
	if line.NoNewline {
		text = append(text, theme.Span{Text: "  " + l.Tr.T("(no newline at the end)"), Style: l.Muted})
	}
	return text
}

func (v *view) commentBox(r row, width int) []theme.Line {
	l, c := v.look, v.comments[r.comment]
	title := theme.Line{{Text: c.Place(l.Tr, v.files[r.file]), Style: l.Accent}, {Text: " · " + l.Tr.T("not sent"), Style: l.Muted}}
	if r.line() == none && len(c.Quote) > 0 {
		title = append(title, theme.Span{Text: " · " + l.Tr.T("those lines have changed, or are not in this scope"), Style: l.Warn})
	}
	parts := title.Wrap(width - 6)
	for _, text := range theme.Wrap(c.Text, width-6) {
		parts = append(parts, theme.Line{{Text: text}})
	}
	for i, part := range indent(parts, theme.Span{Text: "┃ ", Style: l.Accent}) {
		parts[i] = onSurface(part, width-3, l.Code)
	}
	return indent(parts, theme.Span{Text: "   "})
}
