package codex

import (
	"strings"

	"pullcept/seats"
)

// fileChange is one file of the app-server's fileChange item. Diff is a unified
// diff for an update, and else the file's whole text.
type fileChange struct {
	Path, Diff string
	Kind       struct {
		Type     string
		MovePath string `json:"move_path"`
	}
}

// patchOf returns nil if there is a kind of change that we do not know.
func patchOf(changes []fileChange) *seats.Patch {
	patch := &seats.Patch{}
	for _, c := range changes {
		file := seats.FileChange{Path: c.Path, MovedTo: c.Kind.MovePath}
		switch c.Kind.Type {
		case "add": // it replaces a file that exists
			file = seats.WritePatch(c.Path, c.Diff).Files[0]
		case "delete":
			file.Kind, file.Hunks = seats.DeleteFile, seats.Hunks(c.Diff, "")
		case "update":
			file.Hunks = strings.TrimSuffix(c.Diff, "\n\nMoved to: "+c.Kind.MovePath)
		default:
			return nil
		}
		patch.Files = append(patch.Files, file)
	}
	return patch
}

// parsePatch reads the input of apply_patch, as a hook gets it. It returns nil for
// a text with a line that we do not know.
func parsePatch(text string) *seats.Patch {
	kinds := map[string]seats.ChangeKind{"*** Add File": seats.CreateFile, "*** Update File": seats.EditFile, "*** Delete File": seats.DeleteFile}
	var files []seats.FileChange
	var hunks strings.Builder
	for line := range strings.Lines(text) {
		marker, path, _ := strings.Cut(strings.TrimSpace(line), ": ")
		kind, startsFile := kinds[marker]
		switch last := len(files) - 1; {
		case startsFile && line[0] == '*':
			files = append(files, seats.FileChange{Kind: kind, Path: path})
			hunks.Reset()
		case marker == "*** Begin Patch", marker == "*** End Patch", marker == "*** End of File":
		case last < 0, startsFile: // Codex takes an indented marker for a marker in some places only
			return nil
		case marker == "*** Move to" && line[0] == '*':
			files[last].MovedTo = path
		case strings.ContainsAny(line[:1], "+- @\n"):
			hunks.WriteString(line)
			files[last].Hunks = hunks.String()
		default:
			return nil
		}
	}
	if len(files) == 0 {
		return nil
	}
	return &seats.Patch{Files: files}
}
