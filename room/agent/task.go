package agent

// TaskActions are what the tool task can do.
var TaskActions = []string{"list", "show", "add", "claim", "done", "release", "drop", "assign", "edit"}

// TaskCall is the arguments of the tool task.
type TaskCall struct {
	Action string `json:"action"`
	Number int    `json:"number"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	For    string `json:"for"`
	After  []int  `json:"after"`
	Note   string `json:"note"`
}
