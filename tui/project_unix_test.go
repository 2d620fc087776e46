//go:build unix

package tui

import (
	"os/exec"
	"testing"

	"pullcept/internal/project"
	"pullcept/tui/internal/parttest"
	"pullcept/tui/keys"
)

func TestATaskThatStartsATopicStartsItInTheProject(t *testing.T) {
	st := boardStage{newStage(t, 200, 50, "en"), t}
	dir := project.RealPath(t.TempDir())
	parttest.Must(t, exec.Command("git", "init", dir).Run())
	st.Session = st.Session.In(dir)

	parttest.Run(st.openTopic(""), st)
	st.command(keys.ShowBoard)
	st.press("nWrite the parser\rs")
	st.expect("Write the parser")
	if got := st.Topic.Info().Dir; got != dir {
		t.Errorf("the topic's folder is %q, want %q", got, dir)
	}
}

func TestAShellOpensInTheTopicsProject(t *testing.T) {
	st := newStage(t, 200, 50, "en")
	st.Dir = t.TempDir()
	dir := t.TempDir()
	parttest.Must(t, st.Session.Projects().Set(st.TopicID(), project.Project{Dir: dir}))

	st.command(keys.OpenShell)
	shell := st.terminals.focused()
	if shell == nil {
		t.Fatalf("no shell in\n%s", st.text())
	}
	defer shell.program.Remove()
	if shell.program.Dir != dir {
		t.Errorf("the shell is in %s, want %s", shell.program.Dir, dir)
	}
}
