//go:build unix

package e2e_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

func TestAPersonReviewsByKeyboard(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	editor := h.WriteFile("../editor.sh", `printf 'editing at %s %s\n' "$1" "${2##*/}"; read line; echo "// $line" >>"$2"`)
	h.Setenv("EDITOR", "sh "+editor)
	git := func(dir string, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Dir, cmd.Env = dir, h.Env()
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %q: %v: %s", args, err, out)
		}
	}
	h.WriteFile("sum.go", "package sum\n\nconst limit = 10\n")
	git(h.Work, "init", "-q")
	git(h.Work, "add", ".")
	git(h.Work, "commit", "-qm", "Start")
	ada := h.StandIn("Ada", "\x1b[?2004hada> ", "--worktree").Start()
	found, err := filepath.Glob(filepath.Join(h.Getenv("PULLCEPT_HOME"), "worktrees", "*", "*", "sum.go"))
	if len(found) != 1 {
		t.Fatalf("the worktrees have %q: %v", found, err)
	}
	tree := filepath.Dir(found[0])
	h.WriteFile(tree+"/sum.go", "package sum\n\nconst limit = 99\nconst spare = 1\n")
	git(tree, "commit", "-qam", "Raise the limit")
	h.WriteFile(tree+"/メモ.txt", "note \x1b[2J\n")

	if patch := h.Run("seat", "diff", "Ada"); !strings.Contains(patch, "-const limit = 10\n") || !strings.Contains(patch, `+note \x1b[2J`) {
		t.Errorf("the patch is\n%s", patch)
	}
	if stat := h.Run("seat", "diff", "Ada", "--stat"); !strings.Contains(stat, "A  メモ.txt  +1 -0") || !strings.Contains(stat, "2 files   +3 -1") {
		t.Errorf("the list is\n%s", stat)
	}

	s := h.Attach(200, 50)
	s.Expect("ada>")
	afterPrefix(s, "D")
	s.Expect("Ada's changes", "2 files +3 -1", "- const limit = 10", "+ const limit = 99", `note \x1b[2J`)
	s.Type("jjjjvjcWhy so high?\nSay why: in a comment.\r")
	s.Expect("lines 3-4 · not sent", "1 comment to send")
	h.WriteFile(tree+"/sum.go", "// Package sum adds.\npackage sum\n\nconst limit = 99\nconst spare = 1\n")
	s.Expect("Package sum adds", "lines 4-5 · not sent")
	s.Type("e")
	s.Expect("editing at +5 sum.go")
	s.Type("by hand\r")
	s.Expect("+ // by hand")
	s.Type("s")
	s.Expect("2 files +3 ")
	s.Type("]cこれは不要")
	s.Expect("Comment on メモ.txt, the whole file")
	afterPrefix(s, "d")
	s.ExpectExit(0)

	viewer := h.Attach(80, 24, "attach", "--read-only")
	viewer.Expect("watching only")
	afterPrefix(viewer, "D")
	viewer.Expect("+ const limit = 99")
	viewer.Type("]c")
	viewer.Expect("may not write posts")
	viewer.Type("e")
	viewer.Expect("may not reach")

	s = h.Attach(80, 24)
	s.Expect("Ada")
	afterPrefix(s, "D")
	s.Expect("2 files +5 -1", "2 comments to send", "Why so high?")
	s.Type("S")
	ada.ExpectReceived("これは不要")
	ada.ExpectSettled()
	var sent []e2e.Post
	for _, post := range h.Log() {
		if strings.Contains(post.Content, "Review of") {
			sent = append(sent, post)
		}
	}
	want := "`sum.go`, lines 4-5\n```diff\n-const limit = 10\n+const limit = 99\n+const spare = 1\n```\nWhy so high?\nSay why: in a comment."
	if len(sent) != 1 || !strings.Contains(sent[0].Content, want) || strings.Join(sent[0].To, " ") != "Ada" {
		t.Errorf("sent %+v", sent)
	}
	s.ExpectGone("to send")
	s.Type("ss")
	s.Expect("Since I last looked", "No changes in this scope")
	h.WriteFile(tree+"/answer.txt", "mended\n")
	s.Expect("+ mended")
	s.Type("L")
	s.Expect("Land the work of Ada", "answer.txt")
	s.Press("Escape")
	s.ExpectGone("Land the work")
	s.Type("q")
	s.ExpectGone("Ada's changes")
}
