package seats

import (
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Patch is what a tool would do to files.
type Patch struct{ Files []FileChange }

// FileChange is one file of a Patch.
type FileChange struct {
	Kind    ChangeKind
	Path    string // as the CLI gave it
	MovedTo string // the new path, if the file is moved as well
	// Hunks is a unified diff without its file headers.
	Hunks string
}

// ChangeKind says what happens to a file.
type ChangeKind int

// The kinds of change.
const (
	EditFile ChangeKind = iota
	CreateFile
	DeleteFile
	// OverwriteFile is for a file whose present text is not in the hunks.
	OverwriteFile
	// ReplaceAll is for hunks that stand for every occurrence of a text.
	ReplaceAll
)

// Hunks returns the difference between two texts, for FileChange.Hunks.
func Hunks(before, after string) string { return CutHunks(udiff.Unified("a", "b", before, after)) }

// CutHunks drops the file headers from the unified diff of one file.
func CutHunks(diff string) string {
	if i := strings.Index("\n"+diff, "\n@@"); i >= 0 {
		return diff[i:]
	}
	return ""
}

// WritePatch returns the patch of a tool that writes a whole file.
func WritePatch(path, content string) *Patch {
	before, ok := readSmallFile(path)
	change := FileChange{Kind: EditFile, Path: path, Hunks: Hunks(before, content)}
	if _, err := os.Lstat(path); os.IsNotExist(err) {
		change.Kind = CreateFile
	} else if !ok {
		change.Kind = OverwriteFile
	}
	return &Patch{[]FileChange{change}}
}

// EditPatch returns the patch of a tool that replaces a text in a file, once or
// everywhere. The lines around it are included if the file has the text as given.
func EditPatch(path, old, replacement string, everywhere bool) *Patch {
	if old == "" {
		return WritePatch(path, replacement)
	}
	change := FileChange{Kind: EditFile, Path: path}
	before, _ := readSmallFile(path)
	count := strings.Count(before, old)
	grows := count*len(replacement) > 2*maxDiffed
	if count == 1 || (everywhere && count > 1 && !grows) {
		change.Hunks = Hunks(before, strings.ReplaceAll(before, old, replacement))
		return &Patch{[]FileChange{change}}
	}
	_, change.Hunks, _ = strings.Cut(Hunks(old+"\n", replacement+"\n"), "\n") // its line numbers are not the file's
	if everywhere {
		change.Kind = ReplaceAll
	}
	return &Patch{[]FileChange{change}}
}

// maxDiffed is the largest file that is read to show a change to it.
const maxDiffed = 1 << 20

func readSmallFile(path string) (text string, ok bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxDiffed { // opening a pipe would block
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil
}
