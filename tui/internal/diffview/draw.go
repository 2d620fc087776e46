package diffview

import (
	"fmt"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/review"
	"pullcept/tui/internal/scroll"
	"pullcept/tui/look"
	"pullcept/tui/pane"
	"pullcept/tui/theme"
)

const (
	// sidebarFrom is the width from which the files are listed beside the diff.
	sidebarFrom = 116
	// allScopesFrom is the width from which the scopes that are not chosen are named too.
	allScopesFrom = 100
	maxDraftRows  = 6
)

// Draw puts the summary over the files and the diff, and a comment being written below the diff.
func (t *tile) Draw(scr uv.Screen, area uv.Rectangle, focused bool) (cursor uv.Position, typing bool) {
	l, v, body := t.env.Look, t.view, pane.Body(area)
	if body.Dy() < 2 {
		return cursor, false
	}
	summary := uv.Rect(body.Min.X, body.Min.Y, body.Dx(), 1)
	body.Min.Y++
	for _, text := range theme.Wrap(t.problem(), max(body.Dx()-2, minWidth)) {
		if text != "" && body.Dy() > 1 {
			theme.Put(scr, body.Min.X+1, body.Min.Y, body.Max.X, text, l.Bad)
			body.Min.Y++
		}
	}
	var sidebar uv.Rectangle
	if body.Dx() >= sidebarFrom && len(v.files) > 0 {
		sidebar = uv.Rect(body.Min.X, body.Min.Y, min(max(body.Dx()/5, 30), 44), body.Dy())
		body.Min.X = sidebar.Max.X + 1
	}
	if t.draft != nil {
		cursor, body = t.drawDraft(scr, body)
	}
	v.resize(body, sidebar)
	v.rendered.dropIfStale(l)
	t.summary(summary.Dx()).Draw(scr, summary.Min.X, summary.Min.Y, summary.Max.X)
	v.drawSidebar(scr)
	if len(v.files) > 0 {
		v.drawRows(scr, focused)
	} else if t.loaded && t.changes.Err == nil {
		text := theme.Truncate(l.Tr.T("No changes in this scope"), body.Dx())
		theme.Put(scr, body.Min.X+(body.Dx()-theme.Width(text))/2, body.Min.Y+body.Dy()/3, body.Max.X, text, l.Muted)
	}
	return cursor, t.draft != nil
}

// problem says what keeps the diff from being whole, if anything does.
func (t *tile) problem() string {
	tr := t.env.Look.Tr
	switch n := t.changes.LeftOut; {
	case t.changes.Err != nil:
		return tr.Error(t.changes.Err)
	case n > 0:
		return tr.N(n, "%d new file is left out", "%d new files are left out", n)
	}
	return ""
}

// summary names the scope and its totals, and at the right the file under the cursor.
func (t *tile) summary(width int) theme.Line {
	l, v := t.env.Look, t.view
	var left theme.Line
	for s := t.firstScope(); s <= sinceLastLook; s++ {
		name := " " + l.Tr.T(scopeNames[s]) + " "
		if s == t.scope {
			left = append(left, theme.Span{Text: name, Style: theme.Bold(l.Selected)})
		} else if width >= allScopesFrom {
			left = append(left, theme.Span{Text: name, Style: l.Muted})
		}
	}
	scopes := left
	if !t.loaded || t.changes.Partial {
		left = append(left, theme.Span{Text: "  " + l.Tr.T("Reading…"), Style: l.Muted})
	} else if n := len(t.changes.Files); n > 0 {
		var total review.File
		total.Added, total.Removed = t.changes.Totals()
		left = append(append(left, theme.Span{Text: "  " + l.Tr.N(n, "%d file", "%d files", n)}), counts(l, &total)...)
	}
	if t.scope == sinceLastLook && t.seen == "" {
		left = append(left, theme.Span{Text: "  " + l.Tr.T("your first look"), Style: l.Muted})
	}
	if n := len(t.comments); n > 0 {
		unsent := theme.Span{Text: "  " + l.Tr.N(n, "%d comment to send", "%d comments to send", n), Style: l.Accent}
		if spare := width - theme.Width(unsent.Text); left.Width() > spare { // the totals matter less
			left = scopes.Truncate(max(spare, 0))
		}
		left = append(left, unsent)
	}
	var right theme.Line
	if file, spare := v.current().file, width-left.Width()-2; file != none && spare >= minWidth {
		count := fmt.Sprintf("  %d/%d ", file+1, len(v.files))
		right = append(shortPath(l, v.files[file].Path, spare-len(count)), theme.Span{Text: count, Style: l.Muted})
	}
	return look.Spread(left, right, width)
}

// drawDraft takes rows from the bottom of an area, and returns the rest.
func (t *tile) drawDraft(scr uv.Screen, area uv.Rectangle) (cursor uv.Position, rest uv.Rectangle) {
	l, c := t.env.Look, t.draft.comment
	rows, at := t.draft.rows(max(area.Dx()-5, 2))
	shown := min(len(rows), maxDraftRows, max(area.Dy()-3, 1))
	box := area
	box.Min.Y = max(area.Max.Y-shown-2, area.Min.Y)
	area.Max.Y = box.Min.Y
	in := theme.Box(scr, box, l.Tr.T("Comment on %s, %s", review.ShowPath(c.Path), c.Place(l.Tr, nil)), l.Focus)
	first := max(at.Y-shown+1, 0)
	for i, text := range rows[first : first+min(shown, in.Dy())] {
		theme.Put(scr, in.Min.X+1, in.Min.Y+i, in.Max.X, text, l.Text)
	}
	return uv.Pos(in.Min.X+1+at.X, in.Min.Y+at.Y-first), area
}

func (v *view) drawSidebar(scr uv.Screen) {
	l, area, current := v.look, v.sidebar, v.current().file
	v.listTop = max(min(v.listTop, current, len(v.files)-area.Dy()), current-area.Dy()+1, 0)
	for i := range area.Dy() {
		file, y := v.listTop+i, area.Min.Y+i
		theme.Put(scr, area.Max.X, y, area.Max.X+1, "│", l.Border)
		if file >= len(v.files) {
			continue
		}
		f, mark, surface := v.files[file], " ", uv.Style{}
		if slices.ContainsFunc(v.comments, func(c review.Comment) bool { return c.Path == f.Path }) {
			mark = "┃"
		}
		if file == current {
			surface = l.Selected
		}
		line := slices.Concat(theme.Line{{Text: mark, Style: l.Accent}}, listEntry(l, f, area.Dx()-2), theme.Line{{Text: " "}})
		line.DrawOn(scr, area.Min.X, y, area.Max.X, surface)
	}
}

func (v *view) drawRows(scr uv.Screen, focused bool) {
	l, at := v.look, v.top
	for y := v.area.Min.Y; y < v.area.Max.Y && at.Item < len(v.rows); y++ {
		parts := v.parts(at.Item)
		at.Row = min(at.Row, len(parts)-1) // another language may have shortened the row
		line, mark := parts[at.Row], theme.Span{Text: " ", Style: l.Accent}
		switch {
		case at == v.cursor:
			mark.Text = "▸"
		case v.anchor != none && v.isSelected(at.Item):
			mark.Text = "▌"
		}
		if !focused {
			mark.Style = l.Faint
		} else if v.isSelected(at.Item) {
			line = v.highlight(line)
		}
		mark.Style.Attrs |= uv.AttrBold
		theme.Line{mark}.Draw(scr, v.area.Min.X, y, v.area.Max.X)
		line.Draw(scr, v.area.Min.X+1, y, v.area.Max.X)
		at.Row++
		if at.Row == len(parts) {
			at = scroll.Position{Item: at.Item + 1}
		}
	}
}

// highlight puts a row on the selection's colour. Its changed words stay marked.
func (v *view) highlight(line theme.Line) theme.Line {
	l := v.look
	line = append(slices.Clone(line), theme.Span{Text: strings.Repeat(" ", max(v.area.Dx()-1-line.Width(), 0))})
	for i, span := range line {
		if bg := span.Style.Bg; bg == nil || bg != l.AddedWord.Bg && bg != l.RemovedWord.Bg {
			line[i].Style = theme.Over(l.Selected, span.Style)
		}
	}
	return line
}
