package commands

import (
	"strings"

	"github.com/alecthomas/kong"
)

// firstSteps are the examples of the first help page.
const firstSteps = `pullcept
pullcept account add Lin --kind claude
pullcept seat start Lin --wait
pullcept ask Lin "What does this project do?"`

// examples are shown on the help page of the command that they run, and of its group.
const examples = `pullcept attach --seat Lin
pullcept serve --ssh :2222
pullcept stop
pullcept restart
pullcept restart --now --yes
pullcept status --json
pullcept say "@Lin please review the parser"
pullcept say --to Lin --attach error.log "Why does this fail?"
pullcept ask Lin "Do the tests pass?" --timeout 5m
pullcept log -n 20 --follow
pullcept search slugs ascii
pullcept export --topic "Release notes"
pullcept events --json
pullcept pin POST_ID
pullcept unpin POST_ID
pullcept pins
pullcept topic new "Release notes" --dir ~/src/app
pullcept topic list --all
pullcept topic use "Release notes"
pullcept topic edit --base develop
pullcept topic rename "Release notes" "Version 2"
pullcept topic pin "Release notes"
pullcept topic unpin "Release notes"
pullcept topic archive "Release notes"
pullcept topic unarchive "Release notes"
pullcept topic rm "Release notes"
pullcept seat start Lin --wait
pullcept seat start Ada --in Lin
pullcept seat stop Lin
pullcept seat interrupt Lin
pullcept seat dismiss Lin
pullcept seat diff Lin
pullcept seat screen Lin
pullcept seat keys Lin Down Enter
pullcept seat land Lin --squash
pullcept seat pair Ada
pullcept seat safe Lin
pullcept seat explain Lin
pullcept pane new --seat Lin -- npm test
pullcept pane list
pullcept pane screen PANE_ID
pullcept pane keys PANE_ID "git status" Enter
pullcept pane close PANE_ID
pullcept worktree list
pullcept worktree rm BRANCH
pullcept approvals
pullcept approve REQUEST_ID
pullcept deny REQUEST_ID
pullcept pause
pullcept unlock Lin
pullcept usage --all
pullcept budget 5 usd 40 turns
pullcept team start
pullcept trust ~/src/app
pullcept init
pullcept task add "Write the parser"
pullcept task list
pullcept task show 3
pullcept task claim 3
pullcept task done 3 "Tests added"
pullcept task release 3
pullcept task drop 3
pullcept task assign 3 Lin
pullcept task edit 3 --after 2
pullcept task handover Lin Ada
pullcept inbox list
pullcept inbox dismiss ITEM_ID
pullcept question "Which database?" --option SQLite --option Postgres
pullcept answer QUESTION_ID SQLite
pullcept push setup
pullcept push status
pullcept push test
pullcept push off
pullcept account add Lin --kind claude --worktree
pullcept account add Ada --kind codex -- --search
pullcept account list
pullcept account preview Lin
pullcept account edit Lin --wake mention
pullcept account copy Lin Kim
pullcept account rm Lin
pullcept character list Lin
pullcept character show Lin
pullcept character write Lin reviewer.md
pullcept server list
pullcept server log github
pullcept server restart github
pullcept settings language ja
pullcept import
pullcept invite Kim --key kim.pub --role viewer
pullcept revoke Kim
pullcept token ci --topic "Release notes"
pullcept guests
pullcept mcp --name Scout
pullcept doctor
pullcept completion bash`

// examplesOf returns a command's examples or, for a group of commands, its first few.
func examplesOf(node *kong.Node) (lines []string) {
	if node.Parent == nil {
		return strings.Split(firstSteps, "\n")
	}
	for line := range strings.SplitSeq(examples, "\n") {
		if strings.HasPrefix(line+" ", pathOf(node)+" ") && len(lines) < 3 {
			lines = append(lines, line)
		}
	}
	return lines
}
