package gemini

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"pullcept/internal/project"
	"pullcept/vterm"
)

const trustVariable = "GEMINI_CLI_TRUST_WORKSPACE"

// worktreeTrust returns the variable that gives a seat's worktree the trust that the
// user has given the account's own folder. Gemini would ask again in each worktree.
func (a *adapter) worktreeTrust() []string {
	if a.Dir == a.Launch.Base || vterm.Getenv(a.Env, trustVariable) != "" || !a.trusts(a.Launch.Base) {
		return nil
	}
	return []string{trustVariable + "=true"}
}

// trusts reports whether the user trusts a folder. The longest rule that covers it decides.
func (a *adapter) trusts(dir string) bool {
	path := cmp.Or(vterm.Getenv(a.Env, "GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(a.userHome(), folder, "trustedFolders.json"))
	var rules map[string]string
	text, err := readJSONC(path)
	if err != nil || json.Unmarshal(text, &rules) != nil {
		return false
	}
	var longest string
	for rule, level := range rules {
		covered := rule
		if level == "TRUST_PARENT" {
			covered = filepath.Dir(rule)
		}
		if len(rule) > len(longest) && (project.Project{Dir: project.RealPath(covered)}).Holds(project.RealPath(dir)) {
			longest = rule
		}
	}
	return rules[longest] == "TRUST_FOLDER" || rules[longest] == "TRUST_PARENT"
}
