package diffview

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/review"
	"pullcept/tui/internal/parttest"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

func file(t *testing.T, path, rest string) *review.File {
	t.Helper()
	f, err := review.Parse(fmt.Appendf(nil, "diff --git a/%s b/%[1]s\n%s", path, rest))
	parttest.Must(t, err)
	return f
}

func newTile(files ...*review.File) *tile {
	l := &look.Look{Theme: theme.New(true, colorprofile.TrueColor), Keys: keys.Default()}
	t := &tile{env: &ui.Env{Look: l, Wakes: ui.NewWakes()}, view: newView(l, func() {}), checkout: review.Checkout{Base: "main"}}
	t.show(review.Changes{Files: files})
	return t
}

func (t *tile) drawn(cols, rows int) uv.ScreenBuffer {
	scr := uv.NewScreenBuffer(cols, rows)
	t.Draw(scr, scr.Bounds(), true)
	return scr
}

func (t *tile) press(action keys.Action, times int) {
	for range times {
		t.Do(action)
	}
}

func sample(t *testing.T) *tile {
	code := file(t, "sum.go", "@@ -8,4 +8,5 @@ func Sum() int {\n \tn := 0\n-\treturn add(n, 1)\n-\t// gone\n+\t// Explain.\n+\tn++\n+\treturn add(n, 2)\n }\n")
	tile := newTile(code,
		file(t, "docs/設計.md", "new file mode 100644\n@@ -0,0 +1,2 @@\n+"+strings.Repeat("全角の文章、", 18)+"\r\n+\x1b]0;title\a\u202e\r\n"),
		file(t, "pic.png", "Binary files a/pic.png and b/pic.png differ\n"),
		file(t, "x", "old mode 100644\nnew mode 100755\nrename from run.sh\nrename to bin/run.sh\n"))
	tile.comments = []review.Comment{
		{ID: "1", Path: "sum.go", Quote: code.Lines[5:7], Text: "Why two?\nIt was one."},
		{ID: "2", Path: "reverted.go", Quote: code.Lines[5:6], Text: "Still here."},
	}
	tile.show(tile.changes)
	return tile
}

func TestNarrowAndWide(t *testing.T) {
	parttest.Golden(t, "narrow", parttest.Text(sample(t).drawn(80, 40)))
	parttest.Golden(t, "wide", parttest.Text(sample(t).drawn(170, 32)))
}

func TestANarrowSummaryStillCountsTheComments(t *testing.T) {
	tile := sample(t)
	for tile.scope = tile.firstScope(); tile.scope <= sinceLastLook; tile.scope++ {
		if got := tile.summary(40).String(); !strings.Contains(got, "2 comments to send") {
			t.Errorf("the summary is %q", got)
		}
	}
}

func TestOnlyChangedWordsAreMarked(t *testing.T) {
	tile := newTile(file(t, "a.txt", "@@ -1 +1 @@\n-\tthe old way\n+\tthe new way\n"))
	scr, marked := tile.drawn(80, 10), ""
	for y := range scr.Height() {
		for _, cell := range scr.Line(y) {
			if l := tile.env.Look; cell.Style.Bg == l.AddedWord.Bg || cell.Style.Bg == l.RemovedWord.Bg {
				marked += cell.Content
			}
		}
	}
	if marked != "oldnew" {
		t.Errorf("marked %q", marked)
	}
}

func TestAnySizeAndAnyMove(t *testing.T) {
	for _, tile := range []*tile{sample(t), newTile()} {
		for _, size := range [][2]int{{1, 1}, {3, 3}, {12, 4}, {40, 5}, {130, 3}, {200, 9}} {
			for _, action := range []keys.Action{
				keys.ListLast, keys.ReviewColumns, keys.ReviewPrevious, keys.ReviewSelect, keys.ListPageUp, keys.ReviewNextFile, keys.ListFirst, keys.ReviewHalfDown,
			} {
				tile.draft = nil
				if action == keys.ReviewSelect {
					tile.draft = newDraft(review.Comment{Text: "長いコメント\nof two lines"})
				}
				tile.view.do(action)
				text := parttest.Text(tile.drawn(size[0], size[1]))
				if len(tile.view.files) > 0 && size[1] > 2 && tile.draft == nil && !strings.Contains(text, "▸") {
					t.Errorf("after %s at %v the cursor is out of view:\n%s", action, size, text)
				}
			}
		}
	}
}

func TestThePlaceAndTheSelectionOutlastEditsAndResizes(t *testing.T) {
	numbered := func(from, to int) *review.File {
		text := fmt.Sprintf("new file mode 100644\n@@ -0,0 +1,%d @@\n", to-from+1)
		for n := from; n <= to; n++ {
			text += fmt.Sprintf("+line %d.\n", n)
		}
		return file(t, "m.txt", text)
	}
	tile := newTile(numbered(100, 300))
	place := func(cols int) (y int, line string) {
		lines := strings.Split(parttest.Text(tile.drawn(cols, 24)), "\n")
		y = slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "▸") })
		_, line, _ = strings.Cut(lines[y], "+ ")
		return y, line
	}
	place(80)
	tile.press(keys.ListDown, 60)
	tile.press(keys.ListUp, 8)
	tile.press(keys.ReviewSelect, 1)
	tile.press(keys.ListDown, 1)
	wasAt, _ := place(80)
	tile.show(review.Changes{Files: []*review.File{file(t, "a.txt", "@@ -1 +1 @@\n-a\n+b\n"), numbered(60, 300)}})
	for _, cols := range []int{80, 200} {
		y, line := place(cols)
		if selected := tile.view.selectedLines(); y != wasAt || line != "line 151." || len(selected) != 2 || selected[0].New != 91 {
			t.Errorf("at %d columns: on %q in row %d, from row %d, with %+v", cols, line, y, wasAt, selected)
		}
	}
}

func TestAHunksHeadingStandsForItsLines(t *testing.T) {
	tile := newTile(file(t, "a.txt", "@@ -1 +1 @@\n-a\n+b\n@@ -9 +9 @@\n-c\n+d\n"))
	tile.drawn(80, 24)
	for _, want := range []string{"ab", "cd"} {
		tile.press(keys.ReviewNext, 1)
		got := ""
		for _, line := range tile.view.selectedLines() {
			got += line.Text
		}
		if got != want {
			t.Errorf("selected %q, want %q", got, want)
		}
	}
}

func TestClosingKeepsAHalfWrittenCommentOrSaysThatItCouldNot(t *testing.T) {
	r := parttest.NewRoom(t)
	closeWhileWriting := func(text string) *tile {
		tile := newTile()
		tile.review, tile.saves, tile.cancel = r.Session.Review(r.Topic, "ada"), new(queue), func() {}
		tile.draft = newDraft(review.Comment{ID: text, Path: "sum.go", Text: text})
		tile.Close()
		return tile
	}

	kept := closeWhileWriting("first")
	notes, err := kept.review.Notes()
	parttest.Must(t, err)
	if len(notes.Comments) != 1 || notes.Comments[0].Text != "first" || kept.env.Message.Text != "" {
		t.Errorf("the comments are %+v, and the message is %q", notes.Comments, kept.env.Message.Text)
	}

	folder := filepath.Join(r.Topic.Dir(), "people")
	parttest.Must(t, os.RemoveAll(folder))
	parttest.Must(t, os.WriteFile(folder, nil, 0o600)) // nothing can be saved under a file
	env := closeWhileWriting("second").env
	if !strings.Contains(env.Message.Text, "not saved, but Ctrl+Q ] pastes") || env.Copied != "second" {
		t.Errorf("the message is %q, and %q would be pasted", env.Message.Text, env.Copied)
	}
}
