//go:build !windows

package review_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pullcept/internal/git/gittest"
	"pullcept/internal/i18n"
	"pullcept/internal/review"
	"pullcept/room"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, c review.Checkout, scope review.Scope) []*review.File {
	t.Helper()
	changes := c.Read(t.Context(), scope, nil)
	check(t, changes.Err)
	return changes.Files
}

func expectFiles(t *testing.T, files []*review.File, want ...string) {
	t.Helper()
	var got []string
	for _, f := range files {
		text := fmt.Sprintf("%s %s +%d -%d", f.Change.Letter(), f.Path, f.Added, f.Removed)
		for note, applies := range map[string]bool{"from " + f.OldPath: f.OldPath != "", "binary": f.Binary, "crlf": f.CRLF, "long": f.TooLong, f.NewMode: f.NewMode != ""} {
			if applies {
				text += " " + note
			}
		}
		got = append(got, text)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEveryKindOfFileInEachScope(t *testing.T) {
	repo := gittest.New(t)
	for name, text := range map[string]string{
		"gone.txt": "bye\n", "old name.txt": "one\ntwo\nthree\n", "dos.txt": "a\r\nb\r\nend", "run.sh": "true\n", "to-dos.txt": "a\n", ".gitignore": "*.log\n",
	} {
		repo.Write(name, text)
	}
	repo.Commit("q.sql", "-- a\n")
	repo.Git("switch", "-qc", "work")
	repo.Commit("q.sql", "++ b\ndiff --git a/x b/x\n")
	repo.Git("switch", "-q", "main")
	repo.Commit("later.txt", "not the seat's\n")
	repo.Git("switch", "-q", "work")
	for _, setting := range []string{"diff.noprefix", "diff.mnemonicPrefix", "diff.suppressBlankEmpty", "core.splitIndex"} {
		repo.Git("config", setting, "true")
	}
	check(t, os.Remove(filepath.Join(repo.Dir, "gone.txt")))
	check(t, os.Rename(filepath.Join(repo.Dir, "old name.txt"), filepath.Join(repo.Dir, "新しい 名前.txt")))
	check(t, os.Chmod(filepath.Join(repo.Dir, "run.sh"), 0o755))
	check(t, os.Symlink("dos.txt", filepath.Join(repo.Dir, "link")))
	for name, text := range map[string]string{
		"dos.txt": "a\r\nB\r\nend", "to-dos.txt": "a\r\n", "empty": "", "pic.png": "\x00\x01", "a\"\n\x1b.txt": "x\n", "skip.log": "x\n",
		"huge.txt": strings.Repeat("x\n", 100_001), "vast.txt": strings.Repeat("x", review.MaxFileBytes+1), "inner/x": "x\n",
	} {
		repo.Write(name, text)
	}
	repo.Git("init", "-q", "inner")

	c := review.Checkout{Dir: repo.Dir, Base: "refs/heads/main"}
	want := []string{
		"A a\"\n\x1b.txt +1 -0", "M dos.txt +1 -1 crlf", "A empty +0 -0", "D gone.txt +0 -1", "A huge.txt +100001 -0 long", "A link +1 -0",
		"A pic.png +0 -0 binary", "M q.sql +2 -1", "M run.sh +0 -0 100755", "M to-dos.txt +1 -1", "A vast.txt +0 -0 binary", "R 新しい 名前.txt +0 -0 from old name.txt",
	}
	changes := c.Read(t.Context(), review.Scope{}, nil)
	check(t, changes.Err)
	expectFiles(t, changes.Files, want...)
	if dos, toDOS := changes.Files[1].Lines, changes.Files[9].Lines; dos[3].Text != "B" || !dos[4].NoNewline || toDOS[2].Text != "a\r" || changes.LeftOut != 1 {
		t.Errorf("got %+v and %+v, with %d left out", dos, toDOS, changes.LeftOut)
	}
	expectFiles(t, read(t, c, review.Scope{Uncommitted: true}), slices.Delete(want, 7, 8)...)

	check(t, os.Remove(filepath.Join(repo.Dir, "vast.txt")))
	seen, err := c.Snapshot(t.Context())
	check(t, err)
	expectFiles(t, read(t, c, review.Scope{Since: seen}))
	repo.Write("empty", "now\n")
	repo.Git("add", "dos.txt")
	repo.Git("commit", "-qm", "What was seen")
	expectFiles(t, read(t, c, review.Scope{Since: seen}), "M empty +1 -0")
	if pruned := read(t, c, review.Scope{Since: strings.Repeat("2", 40)}); len(pruned) != 11 {
		t.Errorf("with the snapshot gone, got %d files and not the whole branch", len(pruned))
	}
}

func TestAFolderWithNoWorktree(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("app/a.txt", "a\n")
	repo.Write("elsewhere.txt", "x\n")
	c := review.Checkout{Dir: filepath.Join(repo.Dir, "app")}
	expectFiles(t, read(t, c, review.Scope{}), "A a.txt +1 -0") // before the first commit
	repo.Commit("app/b.txt", "b\n")
	repo.Write("app/b.txt", "c\n")
	seen, err := c.Snapshot(t.Context())
	check(t, err)
	repo.Write("app/c.txt", "new\n")
	expectFiles(t, read(t, c, review.Scope{}), "M b.txt +1 -1", "A c.txt +1 -0")
	expectFiles(t, read(t, c, review.Scope{Since: seen}), "A c.txt +1 -0")

	plain := review.Checkout{Dir: t.TempDir()}
	if err := plain.Read(t.Context(), review.Scope{}, nil).Err; err == nil || !strings.Contains(err.Error(), "nothing to compare") {
		t.Errorf("outside a repository: %v", err)
	}
}

func TestLookingRunsNoProgramAndLeavesTheIndex(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(".gitattributes", "*.txt diff=mine filter=mine\n*.md filter=Long.Name\n")
	repo.Write("touched.txt", "same\n")
	repo.Write("sub/s.txt", "one\n")
	sub := gittest.At(t, filepath.Join(repo.Dir, "sub"))
	sub.Git("init", "-q")
	sub.Commit(".gitattributes", "* filter=inner\n")
	repo.Commit("a.txt", "one\n")
	ran := filepath.Join(t.TempDir(), "ran")
	repo.Write(".git/hooks/post-index-change", "#!/bin/sh\necho hook >>'"+ran+"'\n")
	check(t, os.Chmod(filepath.Join(repo.Dir, ".git/hooks/post-index-change"), 0o755))
	for _, key := range []string{"diff.external", "diff.mine.command", "diff.mine.textconv", "core.fsmonitor", "core.pager", "filter.mine.clean", "filter.Long.Name.process"} {
		repo.Git("config", key, "echo "+key+" >>'"+ran+"' #")
	}
	repo.Git("config", "filter.mine.required", "true")
	sub.Git("config", "filter.inner.clean", "echo inner >>'"+ran+"' #")
	sub.Write("s.txt", "two\n")
	repo.Write("a.txt", "two\n")
	repo.Write("new.md", "new\n")
	check(t, os.Chtimes(filepath.Join(repo.Dir, "touched.txt"), time.Time{}, time.Unix(1e9, 0)))
	index := filepath.Join(repo.Dir, ".git", "index")
	before, err := os.ReadFile(index)
	check(t, err)

	c := review.Checkout{Dir: repo.Dir}
	expectFiles(t, read(t, c, review.Scope{}), "M a.txt +1 -1", "A new.md +1 -0")
	seen, err := c.Snapshot(t.Context())
	check(t, err)
	expectFiles(t, read(t, c, review.Scope{Since: seen}))
	if programs, err := os.ReadFile(ran); err == nil {
		t.Errorf("these ran:\n%s", programs)
	}
	if after, _ := os.ReadFile(index); string(after) != string(before) {
		t.Error("the index was written")
	}
}

func parse(t *testing.T, hunks string) *review.File {
	t.Helper()
	f, err := review.Parse([]byte("diff --git a/f.go b/f.go\n" + hunks))
	check(t, err)
	return f
}

func TestChangedWordsOfTheMostSimilarLine(t *testing.T) {
	f := parse(t, "@@ -1 +1,2 @@\n-return sum(a, b)\n+// Add them.\n+return total(a, b)\n")
	if f.Lines[1].Pair != 3 || f.Lines[2].Pair != 0 {
		t.Errorf("paired as %+v", f.Lines)
	}
	for lines, want := range map[[2]string]string{
		{"return sum(a, b)", "return total(a, c)"}: "total|c",
		{"今日は晴れです", "今日は雨です"}:                      "雨",
		{"x := compute(y)", "// quite another"}:    "",
	} {
		var marked []string
		_, ranges := review.ChangedWords(lines[0], lines[1])
		for _, r := range ranges {
			marked = append(marked, lines[1][r[0]:r[1]])
		}
		if got := strings.Join(marked, "|"); got != want {
			t.Errorf("%q: marked %q, want %q", lines, got, want)
		}
	}
}

func TestAPlaceAndACommentFollowTheirLines(t *testing.T) {
	before := parse(t, "@@ -0,0 +1,4 @@\n+a {\n+}\n+b {\n+}\n")
	after := parse(t, "@@ -0,0 +1,6 @@\n+new {\n+}\n+a {\n+}\n+b {\n+}\n")
	if got := after.FindLine(before, 4); got != 6 {
		t.Errorf("the last brace is now line %d", got)
	}
	hostile := parse(t, "@@ -7,2 +7 @@\n ```\n-@Lin \x1b[2J\n")
	post := review.Compose(i18n.Translator{}, []review.Comment{
		{Path: "f.go", Quote: before.Lines[3:5], Text: "Why b?"},
		{Path: "`@Lin\n", Quote: hostile.Lines[1:], Text: "Keep it."},
		{Path: "g.go", Quote: hostile.Lines[2:], Text: "And this."},
		{Path: "pic.png", Text: "Too big."},
	}, []*review.File{after})
	for _, want := range []string{
		"with 4 comments", "`f.go`, lines 5-6\n```diff\n+b {\n+}\n```\nWhy b?", "````diff\n ```\n-@Lin \\x1b[2J\n````\nKeep it.",
		"`g.go`, removed line 8\n", "`pic.png`, the whole file\nToo big.",
	} {
		if !strings.Contains(post, want) {
			t.Errorf("no %q in\n%s", want, post)
		}
	}
	if named := room.Mentions(post, []string{"Lin"}); len(named) > 0 {
		t.Errorf("quoted code addresses %q", named)
	}
}
