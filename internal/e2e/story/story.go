// Package story is the cast of docs/guides/walkthrough.md: the real Gemini CLI, Claude
// Code and Codex, with models that are scripted to do what the page says they do. The
// page's test and the README's recording both play it.
package story

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/e2e/agent"
	"pullcept/internal/e2e/model"
)

const (
	// Folder is the project that the page makes.
	Folder = "greet"
	// Reader is the person who follows the page.
	Reader = "Aki"
)

// Cast has a model for each kind of CLI.
type Cast map[string]*model.Server

// Install sets home up as the reader's: git and pullcept know their name, and the three
// CLIs are in bin, signed in, and trust the project's folder, which is in home.
func Install(bin, home string, pullcept config.Home) (Cast, error) {
	// Without an account, the reader would be named after the system's user.
	owner := fmt.Appendf(nil, "[[account]]\nid = \"reader\"\nname = %q\nkind = \"person\"\n", Reader)
	if err := disk.WriteFile(pullcept.Accounts(), owner); err != nil {
		return nil, err
	}
	cast := Cast{"gemini": model.Start(), "claude": model.Start(), "codex": model.Start()}
	lead(cast["gemini"])
	implement(cast["claude"])
	review(cast["codex"])
	if err := cast.install(bin, home); err != nil {
		cast.Close()
		return nil, err
	}
	return cast, nil
}

// Close stops the models.
func (c Cast) Close() {
	for _, m := range c {
		m.Close()
	}
}

func (c Cast) install(bin, home string) error {
	for name, text := range map[string]string{
		".gitconfig": "[user]\nname = " + Reader + "\nemail = aki@example.com\n",
		// As many users do, the reader lets Claude Code test and commit unasked.
		".claude/settings.json": `{"permissions": {"allow": ["Bash(git *)", "Bash(node --test)"]}}`,
	} {
		if err := disk.WriteFile(filepath.Join(home, name), []byte(text)); err != nil {
			return err
		}
	}
	project := filepath.Join(home, Folder)
	if err := os.Mkdir(project, 0o700); err != nil {
		return err
	}
	for kind, m := range c {
		m.SetUsage(model.Usage{
			Tokens:   42_000,
			FiveHour: model.Window{Percent: 37, Resets: time.Now().Add(3 * time.Hour)},
			Weekly:   model.Window{Percent: 12, Resets: time.Now().Add(100 * time.Hour)},
		})
		cli, err := agent.Prepare(agent.Options{Kind: kind, Home: home, Dir: project, Model: m.URL, Subscription: true})
		if err != nil {
			return err
		}
		if kind == "codex" { // its usual status line would put the scratch folder's path in the recording
			cli.Args = append(cli.Args, "-c", `tui.status_line=["model-with-reasoning"]`)
		}
		if err := os.WriteFile(filepath.Join(bin, kind), launcher(cli), 0o700); err != nil { //nolint:gosec // it is a program
			return err
		}
	}
	return nil
}

// launcher is a shell script that runs a CLI against its model.
func launcher(cli agent.Account) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\nexec env %s %s %s \"$@\"\n", quote(cli.Env...), quote(cli.Command), quote(cli.Args...))
}

func quote(words ...string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(quoted, " ")
}

type taskCall struct {
	Action string `json:"action"`
	Number int    `json:"number,omitempty"`
	Title  string `json:"title,omitempty"`
	For    string `json:"for,omitempty"`
}

func lead(m *model.Server) {
	m.On("greet.js", // in the request, in either language
		model.Tool("task", taskCall{Action: "add", Title: "Greet by name", For: "Ada"}),
		model.Text("Ada has the task."))
	m.On("Task 1 is done",
		model.Say("It is on main. Try `node greet.js "+Reader+"`.", Reader),
		model.Text("All done."))
}

const (
	oldProgram = `console.log("Hello, world!");`
	newProgram = "const name = process.argv[2] ?? \"world\";\nconsole.log(`Hello, ${name}!`);"
	newTest    = `const { execSync } = require("node:child_process");

require("node:test")("greets by name", () => {
  const said = String(execSync("node greet.js Aki"));
  require("node:assert").equal(said, "Hello, Aki!\n");
});
`
)

func implement(m *model.Server) {
	edit := func(from, to string) model.Reply {
		return model.Tool("Edit", map[string]string{"file_path": "greet.js", "old_string": from, "new_string": to})
	}
	commit := func(subject string) model.Reply {
		return model.Shell("node --test && git add . && git commit -qm " + quote(subject))
	}
	m.On("task 1 from Lin",
		model.Tool("Read", map[string]string{"file_path": "greet.js"}),
		edit(oldProgram, newProgram),
		model.Tool("Write", map[string]string{"file_path": "greet.test.js", "content": newTest}),
		commit("Greet by name"),
		model.Say("@Cody `greet.js` takes a name now. Please review."),
		model.Text("Cody is reviewing it."))
	m.On("Looks good",
		model.Tool("task", taskCall{Action: "done", Number: 1}),
		model.Text("It is ready to land."))
	m.On("```diff", // the code that a comment quotes
		edit("argv[2] ??", "argv[2]?.trim() ||"),
		commit("Trim the name"),
		model.Say("Trimmed, and the test still passes.", Reader),
		model.Text("It is ready to land."))
}

func review(m *model.Server) {
	m.On("Please review",
		model.Shell("git log --patch --branches --not main"),
		model.Say("@Ada Looks good: with no name, it still greets the world."),
		model.Text("Reviewed."))
}
