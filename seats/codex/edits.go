package codex

import (
	"encoding/json"

	"pullcept/hooks"
	"pullcept/seats"
)

// reportEdits names the files that an item has changed, now that it has ended.
func (i item) reportEdits(link seats.Link) {
	if i.Type != "fileChange" || i.Status != "completed" {
		return
	}
	for _, change := range i.Changes {
		seats.ReportEdits(link, change.Path, change.Kind.MovePath)
	}
}

// reportPatched is reportEdits for a hook.
func reportPatched(link seats.Link, event hooks.Event) {
	var input struct{ Command string }
	if event.Name != "PostToolUse" || event.Tool != "apply_patch" || json.Unmarshal(event.ToolInput, &input) != nil {
		return
	}
	if patch := parsePatch(input.Command); patch != nil {
		for _, file := range patch.Files {
			seats.ReportEdits(link, file.Path, file.MovedTo)
		}
	}
}
