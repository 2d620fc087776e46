package forms

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/room"
)

// Project is the form for a topic's folder and base branch.
func Project(env Env, topic room.Info) *Form {
	f, tr, projects := newForm(env), env.Tr, env.Session.Projects()
	dir := fieldRow("dir", tr.T("Folder"), tr.T("Where the topic's seats work. Those that have worked here stay where they were. Empty is no project."),
		newTextLine(cmp.Or(topic.Dir, projects.Here())))
	base := fieldRow("base", tr.T("Base branch"), tr.T("The branch that work starts from and lands on. Empty is the one checked out."), newTextLine(topic.Base))
	save := func() tea.Cmd {
		folder, branch := config.ExpandHome(unquote(dir.field.value())), strings.TrimSpace(base.field.value())
		return f.await(func() error {
			if folder == "" {
				return projects.Set(topic.ID, project.Project{})
			}
			if !filepath.IsAbs(folder) {
				return &config.Mistake{Key: dir.key, Err: i18n.Errorf("write the folder's whole path, or one that starts with ~")}
			}
			to, err := projects.Choose(folder, branch)
			if err == nil {
				return projects.Set(topic.ID, to)
			}
			if _, missing := os.Stat(folder); missing == nil && branch != "" {
				return &config.Mistake{Key: base.key, Err: err}
			}
			return &config.Mistake{Key: dir.key, Err: err}
		}, func() tea.Cmd { return f.finish(ClosedMsg{Note: tr.T("Saved the topic's project.")}) })
	}
	f.push(&page{title: tr.T("Project"), rows: []*row{dir, base}, buttons: []*row{button(tr.T("Save"), save), button(tr.T("Close"), f.back)}})
	return f
}
