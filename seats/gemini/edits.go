package gemini

import (
	"encoding/json"

	"pullcept/hooks"
	"pullcept/seats"
)

// reportEdit names the file that a tool has changed, if it has.
func (a *adapter) reportEdit(event hooks.Event) {
	var call struct {
		Input struct {
			File string `json:"file_path"`
		} `json:"tool_input"`
		Response struct{ Error *json.RawMessage } `json:"tool_response"`
	}
	isEdit := event.Tool == "write_file" || event.Tool == "replace"
	if isEdit && json.Unmarshal(event.Raw, &call) == nil && call.Response.Error == nil {
		seats.ReportEdits(a.Link, call.Input.File)
	}
}
