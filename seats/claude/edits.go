package claude

import (
	"encoding/json"
	"slices"

	"pullcept/hooks"
	"pullcept/seats"
)

var editTools = []string{"Edit", "Write", "MultiEdit", "NotebookEdit"}

// reportEdit names the file that a tool has changed, if it has.
func (a *adapter) reportEdit(e hooks.Event) {
	var input struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
	}
	if e.Name == "PostToolUse" && slices.Contains(editTools, e.Tool) && json.Unmarshal(e.ToolInput, &input) == nil {
		seats.ReportEdits(a.link, input.File, input.Notebook)
	}
}
