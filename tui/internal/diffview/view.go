package diffview

import (
	"cmp"
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/review"
	"pullcept/tui/internal/scroll"
	"pullcept/tui/look"
)

const (
	// splitFrom is the width from which old and new stand side by side.
	splitFrom = 130
	// maxListRows is how many files are listed above a diff that has no room for a list beside it.
	maxListRows = 6
	// none is the index of nothing.
	none = -1
)

type rowKind uint8

const (
	blankRow rowKind = iota
	listRow          // a file in the list above the diff
	moreRow          // the end of that list, if it is cut
	fileRow          // a file's heading
	noteRow          // why a file has no lines
	hunkRow
	lineRow  // one line, across the whole width
	splitRow // an old line beside a new one; either may be none
	commentRow
)

// row is one thing in the diff. It wraps into one or more parts, each a row of the screen.
type row struct {
	kind        rowKind
	file        int
	left, right int // in the file's Lines; both the same unless it is a splitRow
	comment     int
}

func fileLevel(kind rowKind, file int) row { return row{kind, file, none, none, none} }

// line returns the new line of the row, or else the old.
func (r row) line() int {
	if r.right != none {
		return r.right
	}
	return r.left
}

// view lays out a diff with its comments, and keeps the reader's place in it.
type view struct {
	look     *look.Look
	changed  []*review.File
	comments []review.Comment
	files    []*review.File // changed, and the others that have comments

	area     uv.Rectangle // of the diff
	sidebar  uv.Rectangle // of the list of files; may be empty
	listTop  int          // the first file in the sidebar
	otherWay bool         // the person prefers the columns that the width would not choose

	rows        []row
	headings    []int // the row of each file
	top, cursor scroll.Position
	anchor      int // the row at which a selection starts, or none
	rendered    rowCache
}

func newView(l *look.Look, redraw func()) *view {
	v := &view{look: l, anchor: none, area: uv.Rect(0, 0, 80, 24), rendered: newRowCache(l, redraw)}
	v.buildRows()
	return v
}

func (v *view) current() row  { return v.rows[v.cursor.Item] }
func (v *view) atStart() bool { return v.cursor == scroll.Position{} }
func (v *view) isSplit() bool { return (v.area.Dx() >= splitFrom) != v.otherWay }

// set shows another reading, or other comments.
func (v *view) set(changed []*review.File, comments []review.Comment) {
	v.keepingPlace(func() {
		v.changed, v.comments, v.files = changed, comments, slices.Clone(changed)
		for _, c := range comments {
			if !slices.ContainsFunc(v.files, func(f *review.File) bool { return f.Path == c.Path }) {
				v.files = append(v.files, &review.File{Path: c.Path})
			}
		}
	})
}

func (v *view) resize(area, sidebar uv.Rectangle) {
	if area.Dx() != v.area.Dx() || sidebar.Empty() != v.sidebar.Empty() {
		v.keepingPlace(func() { v.area, v.sidebar = area, sidebar })
	}
	v.area, v.sidebar = area, sidebar
	v.reveal()
}

func (v *view) buildRows() {
	v.rows, v.headings = v.rows[:0], nil
	v.rendered.clear()
	if v.sidebar.Empty() && len(v.files) > 1 {
		for i := range min(len(v.files), maxListRows) {
			v.rows = append(v.rows, fileLevel(listRow, i))
		}
		if len(v.files) > maxListRows {
			v.rows[maxListRows-1] = fileLevel(moreRow, none)
		}
		v.rows = append(v.rows, fileLevel(blankRow, none))
	}
	for i := range v.files {
		v.addFile(i)
	}
	if len(v.rows) == 0 {
		v.rows = append(v.rows, fileLevel(blankRow, none))
	}
}

// addFile puts each comment under its last line, or under the heading if that has changed.
func (v *view) addFile(file int) {
	f := v.files[file]
	commentsUnder := map[int][]row{}
	for i, c := range v.comments {
		if c.Path != f.Path {
			continue
		}
		_, last, ok := f.FindQuote(c)
		if !ok {
			last = none
		}
		commentsUnder[last] = append(commentsUnder[last], row{commentRow, file, last, last, i})
	}
	v.headings = append(v.headings, len(v.rows))
	v.rows = append(append(v.rows, fileLevel(fileRow, file)), commentsUnder[none]...)
	delete(commentsUnder, none)
	if len(f.Lines) == 0 {
		v.rows = append(v.rows, fileLevel(noteRow, file))
	}
	add := func(kind rowKind, left, right int) {
		v.rows = append(append(v.rows, row{kind, file, left, right, none}), commentsUnder[left]...)
		if right != left {
			v.rows = append(v.rows, commentsUnder[right]...)
		}
	}
	split := v.isSplit() && f.Change != review.Created && f.Change != review.Deleted
	shownUpTo := 0 // the last added line that has been put beside a removed one
	for i, line := range f.Lines {
		switch {
		case line.Sign == review.Hunk:
			add(hunkRow, i, i)
		case !split:
			add(lineRow, i, i)
		case line.Sign == review.Context:
			add(splitRow, i, i)
		case line.Sign == review.Added && i > shownUpTo:
			add(splitRow, none, i)
		case line.Sign == review.Removed && line.Pair == 0:
			add(splitRow, i, none)
		case line.Sign == review.Removed:
			pair := int(line.Pair)
			first := pair
			for first-1 > shownUpTo && f.Lines[first-1].Sign == review.Added {
				first--
			}
			for unpaired := first; unpaired < pair; unpaired++ {
				add(splitRow, none, unpaired)
			}
			add(splitRow, i, pair)
			shownUpTo = pair
		}
	}
	v.rows = append(v.rows, fileLevel(blankRow, file))
}

// bookmark is a row, told in a way that outlasts a new reading.
type bookmark struct {
	row
	source    *review.File
	commentID string
}

func (v *view) bookmark(i int) bookmark {
	b := bookmark{row: v.rows[i]}
	if b.file != none {
		b.source = v.files[b.file]
	}
	if b.kind == commentRow {
		b.commentID = v.comments[b.comment].ID
	}
	return b
}

// keepingPlace lays the diff out again after a change. The cursor stays on its line,
// and that line stays where it is on the screen.
func (v *view) keepingPlace(change func()) {
	wasAtStart, fromTop := v.atStart(), v.distance(v.top, v.cursor)
	cursor, anchor := v.bookmark(v.cursor.Item), v.bookmark(max(v.anchor, 0))
	change()
	v.buildRows()
	if v.anchor != none {
		v.anchor = v.find(anchor)
	}
	if !wasAtStart {
		v.cursor.Item = v.find(cursor)
		v.cursor.Row = min(v.cursor.Row, v.height(v.cursor.Item)-1)
	}
	v.top = v.step(v.cursor, -fromTop)
}

// find returns the row that is most like a bookmark's.
func (v *view) find(b bookmark) int {
	if b.source == nil || len(v.files) == 0 {
		return 0
	}
	file := v.nearest(b.source.Path)
	f, heading := v.files[file], v.headings[file]
	if f.Path != b.source.Path && f.OldPath != b.source.Path {
		return heading
	}
	if b.kind == commentRow {
		if i := slices.IndexFunc(v.rows, func(r row) bool { return r.kind == commentRow && v.comments[r.comment].ID == b.commentID }); i >= 0 {
			return i
		}
	}
	line := b.line()
	if line != none && f != b.source {
		line = f.FindLine(b.source, line)
	}
	i := slices.IndexFunc(v.rows, func(r row) bool {
		if line == none {
			return r.file == file && r.kind == b.kind
		}
		return r.file == file && (r.left == line || r.right == line)
	})
	if i < 0 {
		return heading
	}
	return i
}

// nearest returns the file that has or had a path, or else the one after where it would be.
func (v *view) nearest(path string) int {
	for _, matches := range []func(*review.File) bool{
		func(f *review.File) bool { return f.Path == path },
		func(f *review.File) bool { return f.OldPath == path },
		func(f *review.File) bool { return f.Path > path },
	} {
		if i := slices.IndexFunc(v.files, matches); i >= 0 {
			return i
		}
	}
	return len(v.files) - 1
}

// isSelected reports whether a row lies in the selection, which stays within the cursor's file.
func (v *view) isSelected(i int) bool {
	inRange := v.anchor != none && i >= min(v.anchor, v.cursor.Item) && i <= max(v.anchor, v.cursor.Item)
	return i == v.cursor.Item || inRange && v.rows[i].file == v.current().file
}

// selectedLines returns the lines of the selection, or those under the cursor, in a patch's order.
// A hunk's heading stands for its lines.
func (v *view) selectedLines() (lines []review.Line) {
	if r := v.current(); r.kind == hunkRow && v.anchor == none {
		lines = v.files[r.file].Lines[r.line()+1:]
		if next := slices.IndexFunc(lines, func(l review.Line) bool { return l.Sign == review.Hunk }); next >= 0 {
			lines = lines[:next]
		}
		return slices.Clone(lines)
	}
	var indexes []int
	for i, r := range v.rows {
		if (r.kind == lineRow || r.kind == splitRow) && v.isSelected(i) {
			indexes = append(indexes, r.left, r.right)
		}
	}
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		if i != none {
			lines = append(lines, v.files[v.current().file].Lines[i])
		}
	}
	return lines
}

// cursorLine returns the file under the cursor, or nil, and the number of the line as it is now.
func (v *view) cursorLine() (*review.File, int) {
	r := v.current()
	if r.file == none {
		return nil, 0
	}
	f := v.files[r.file]
	if len(f.Lines) == 0 {
		return f, 1
	}
	return f, cmp.Or(int(f.Lines[max(r.line(), 0)].New), 1)
}
