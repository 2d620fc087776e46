package claude

import (
	"cmp"
	"os"
	"path/filepath"

	"pullcept/internal/disk"
)

// Claude Code records a conversation's system prompt, and uses that on a resume until
// the next compaction. So a brief that has changed goes in the reply to the first
// prompt's hook. The brief that the conversation knows is kept in a file.

func (a *adapter) knownBriefPath() string { return filepath.Join(a.launch.Keep, "brief.md") }

// compareBrief notes whether the conversation that is about to start knows the brief.
func (a *adapter) compareBrief(resumed bool) {
	known, _ := os.ReadFile(a.knownBriefPath()) // with no file, it knows none
	switch {
	case string(known) == a.launch.Brief:
	case resumed:
		a.briefChanged.Store(true)
	default:
		a.saveBrief()
	}
}

// takeChangedBrief returns, once, what the model has to be told of a changed brief.
func (a *adapter) takeChangedBrief() string {
	if !a.briefChanged.Swap(false) {
		return ""
	}
	a.saveBrief()
	return "This replaces the brief in your system prompt.\n" + cmp.Or(a.launch.Brief, "You have no brief now.")
}

func (a *adapter) saveBrief() {
	if err := disk.WriteFile(a.knownBriefPath(), []byte(a.launch.Brief)); err != nil {
		a.launch.Log.Warn("the brief was not recorded, and may be given again", "error", err)
	}
}
