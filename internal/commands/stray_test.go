package commands

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOptionsWithoutDashesAreRefusedOnlyAsTheRestOfAValue(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "my old work"), 0o700); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"add Bot --command python3 --kind generic bot.py": "runs",
		"add Bot --kind generic --command sh Run":         "runs",
		"edit Bot --worktree serve":                       "runs",
		"edit Bot -- Wei":                                 "runs",
		"edit Bot bot.py":                                 "warns",
		"add Bot serve --kind generic":                    "warns",
		"edit Bot --dir my bot.py":                        "warns",
		"edit Bot --env A=1 bot.py":                       "warns",
		"add Lin Wei --kind claude":                       "is refused",
		"add 山田 花子 --kind claude":                         "is refused",
		"edit Lin --full-name Lin van Wei":                "is refused",
		"edit Lin --dir my old work":                      "is refused",
		"edit Lin --dir=my old work":                      "is refused",
		"edit Lin --brief review it":                      "is refused",
	} {
		var notes strings.Builder
		command, _ := Parse(strings.Fields("account "+line), nil, inEnglish, io.Discard, &notes)
		if command == nil {
			t.Fatalf("%s: %s", line, &notes)
		}
		got := "runs"
		if command.checkStrayWords(&Call{Dir: dir, Err: &notes}) != nil {
			got = "is refused"
		} else if notes.Len() > 0 {
			got = "warns"
		}
		if got != want {
			t.Errorf("%s: it %s; want: it %s", line, got, want)
		}
	}
}
