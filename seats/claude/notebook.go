package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/seats"
)

// maxNotebook is the largest notebook that is read to show a change to it. Its outputs hold images.
const maxNotebook = 32 << 20

// notebookPatch returns the diff of one cell's source, under a line that says which
// cell and what becomes of it. It is nil if the text that would be lost cannot be shown.
func notebookPatch(toolInput json.RawMessage) *seats.Patch {
	var input struct {
		Path   string `json:"notebook_path"`
		Cell   string `json:"cell_id"`
		Source string `json:"new_source"`
		Type   string `json:"cell_type"`
		Mode   string `json:"edit_mode"`
	}
	decoder := json.NewDecoder(bytes.NewReader(toolInput))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&input) != nil || !filepath.IsAbs(input.Path) {
		return nil
	}
	before, found := cellSource(input.Path, input.Cell)
	after, mode := endLine(input.Source), cmp.Or(input.Mode, "replace")
	switch {
	case mode == "insert" && input.Cell == "":
		before, mode = "", "insert at the start"
	case mode == "insert":
		before, mode = "", "insert after"
	case mode == "delete" && found:
		after = ""
	case mode != "replace" || !found:
		return nil
	}
	heading := strings.Join(strings.Fields(fmt.Sprintf("@@ %s %s @@ %s", mode, input.Cell, input.Type)), " ")
	hunks := heading + "\n" + seats.Hunks(endLine(before), after)
	return &seats.Patch{Files: []seats.FileChange{{Kind: seats.EditFile, Path: input.Path, Hunks: hunks}}}
}

func endLine(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}

type notebookCell struct {
	ID     string
	Source json.RawMessage // a text, or a list of its lines
}

// cellSource returns the source of the cell with this id, or else of the one that
// Claude Code calls so by its place, as in "cell-0".
func cellSource(path, id string) (source string, found bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxNotebook || id == "" {
		return "", false
	}
	var notebook struct{ Cells []notebookCell }
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &notebook) != nil {
		return "", false
	}
	at := slices.IndexFunc(notebook.Cells, func(cell notebookCell) bool { return cell.ID == id })
	for i := range notebook.Cells {
		if at < 0 && id == fmt.Sprint("cell-", i) {
			at = i
		}
	}
	if at < 0 {
		return "", false
	}
	var lines []string
	if json.Unmarshal(notebook.Cells[at].Source, &lines) == nil {
		return strings.Join(lines, ""), true
	}
	err = json.Unmarshal(notebook.Cells[at].Source, &source)
	return source, err == nil
}
