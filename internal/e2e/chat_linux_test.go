package e2e_test

import (
	"os"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

// The clipboard is read by running xclip, so a script of that name plays it.
func TestClipboardImageIsAttached(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	script := h.WriteFile("bin/xclip", "#!/bin/sh\nexec cat '"+h.Work+"/clipboard'\n")
	if err := os.Chmod(script, 0o700); err != nil {
		t.Fatal(err)
	}
	h.Setenv("PATH", h.Work+"/bin:"+h.Getenv("PATH"))
	h.StandIn("Ada", "")
	s := h.Attach(120, 36)
	s.Expect(emptyComposer)
	h.WriteFile("clipboard", "only text")
	s.Press("M-v")
	s.Expect("there is no image")
	h.WriteFile("clipboard", "\x89PNG\r\n\x1a\nand its pixels")
	s.Type("\x1b[200~\x1b[201~") // Ctrl+V in Windows Terminal
	s.Expect("image-")
	s.Press("Enter")
	s.Expect("📎 image-")
}

func TestDraftIsEditedInAPane(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	editor := h.WriteFile("edit", "#!/bin/sh\nprintf 'editing: '; cat \"$1\"; read more; echo \" $more\" >>\"$1\"\n")
	if err := os.Chmod(editor, 0o700); err != nil {
		t.Fatal(err)
	}
	h.Setenv("EDITOR", editor)
	h.StandIn("Ada", "")
	s := h.Attach(120, 36)
	s.Expect(emptyComposer)
	s.Type("rough")
	s.Press("C-g")
	s.Expect("editing: rough")
	s.Type("and polished\r")
	s.ExpectGone("editing:")
	s.Expect("and polished")
	s.Press("Enter")
	if p := h.ExpectPost("", "and polished"); !strings.HasPrefix(p.Content, "rough") {
		t.Errorf("the post is %q", p.Content)
	}
}
