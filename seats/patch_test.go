package seats

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPatchShowsWhatAToolWouldDoToTheFile(t *testing.T) {
	dir := t.TempDir()
	file, large := filepath.Join(dir, "a.txt"), filepath.Join(dir, "large.txt")
	for path, text := range map[string]string{file: "one\ntwo\none\n", large: strings.Repeat("x", maxDiffed+1)} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, c := range map[string]struct {
		patch *Patch
		kind  ChangeKind
		lines string
	}{
		"edit":              {EditPatch(file, "tw", "TW", false), EditFile, " one\n-two\n+TWo\n one\n"},
		"everywhere":        {EditPatch(file, "one", "1", true), EditFile, "-one\n+1\n two\n-one\n+1\n"},
		"text not in file":  {EditPatch(file, "a", "b", true), ReplaceAll, "-a\n+b\n"},
		"edit from nothing": {EditPatch(file+".new", "", "b\n", false), CreateFile, "+b\n"},
		"write over":        {WritePatch(file, "two\n"), EditFile, "-one\n two\n-one\n"},
		"write over large":  {WritePatch(large, "@@ b\n"), OverwriteFile, "+@@ b\n"},
		"write over folder": {WritePatch(dir, "b\n"), OverwriteFile, "+b\n"},
	} {
		got := c.patch.Files[0]
		lines := got.Hunks
		if strings.HasPrefix(lines, "@@") {
			_, lines, _ = strings.Cut(lines, "\n")
		}
		if got.Kind != c.kind || lines != c.lines {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestARequestHidesNoCharacter(t *testing.T) {
	const command = "echo 日本\x1b[2K\u202e\u3164\ufe0e\U000e0141\n\tls"
	if got, want := SpellOut(command), `echo 日本\x1b[2K\u202e\u3164\ufe0e\U000e0141`+"\n\tls"; got != want {
		t.Errorf("it is shown as %q", got)
	}
}
