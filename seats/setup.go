package seats

import (
	"context"
	"slices"
	"strings"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/internal/project"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats/worktree"
)

// setUpTail is how many lines of a failed set-up the room is shown.
const setUpTail = 15

var notSetUp = event.DefineCard("seat.setup-failed", func(n worktreeNotice, r event.Reader) event.Card {
	return event.Card{Tone: event.Warning, Title: r.T("%s starts in a worktree that is not fully set up", n.Name), Body: strings.TrimSpace(n.Why.In(r) + "\n" + n.Output)}
})

// setUp gets a new worktree ready to run. The room is told of what fails, and the
// seat starts anyway.
func (l *launcher) setUp(tree *worktree.Tree) {
	ctx, cancel := context.WithTimeout(l.ctx, checkoutWait)
	defer cancel()
	l.tellNotSetUp(tree.Prepare(ctx, *l.options.Env), "")
	if !tree.NeedsSetUp() || ctx.Err() != nil {
		return
	}
	dir := project.Root(l.launch.Base)
	if l.baseBranch != nil {
		dir = project.Of(l.topic).Dir
	}
	script, err := l.manager.setupScript(dir)
	switch {
	case err != nil: // the next launch tries again
	case script == "":
		err = tree.SkipSetUp()
	default:
		err = tree.SetUp(l.ctx, func() { l.runSetUp(script, tree.Within(dir)) })
	}
	l.tellNotSetUp(err, "")
}

// setupScript returns the setup of the project in dir, if it has one, or why that may not run.
func (m *Manager) setupScript(dir string) (string, error) {
	if m.options.SetupScript != nil {
		return m.options.SetupScript()
	}
	file, err := m.projects.Read(dir)
	if err != nil || file.Setup == "" {
		return "", err
	}
	if !file.Trusted {
		return "", file.Refusal()
	}
	return file.Setup, nil
}

// SetupScript returns the setup of the topic's project, if it has one, or why that may not run.
func (m Mirror) SetupScript() (string, error) {
	return m.s.manager.setupScript(project.Of(m.s.topic).Dir)
}

func (l *launcher) runSetUp(script, dir string) {
	defer l.showSettingUp()()
	env := slices.DeleteFunc(slices.Clone(l.launch.Env), func(entry string) bool { return strings.HasPrefix(entry, "PULLCEPT_TOKEN=") })
	result, err := l.manager.projects.Run(l.ctx, project.Script{
		Topic: l.topic.ID(), Title: panes.Title{Message: i18n.Msg("setup for %s"), Name: l.account.Name},
		Text: script, Dir: dir, Env: append(env, panes.HostMark()),
		Started: func(*panes.Pane) { l.goToBackground() },
	})
	switch {
	case err != nil:
	case result.Stopped:
		err = i18n.Errorf("Its setup was stopped.")
	case result.ExitCode != 0:
		err = i18n.Errorf("Its setup ended with exit code %d.", result.ExitCode)
	}
	lines := strings.Split(room.Plain(result.Tail), "\n")
	l.tellNotSetUp(err, strings.Join(lines[max(0, len(lines)-setUpTail):], "\n"))
}

func (l *launcher) tellNotSetUp(cause error, output string) {
	if cause != nil && l.ctx.Err() == nil {
		l.tellOfWorktree(notSetUp, worktreeNotice{Why: event.Cause(cause), Output: output})
	}
}

// showSettingUp shows the seat as being set up, with the posts that wait for it,
// until done is called.
func (l *launcher) showSettingUp() (done func()) {
	ctx, cancel := context.WithCancel(l.ctx)
	waiting := ledger{topic: l.topic, log: l.log, speaker: speakerOf(l.account, l.kind), scanned: *l.options.Since}
	show := func(settingUp bool) {
		waiting.scan()
		l.update(func() { l.status.SettingUp, l.status.Pending = settingUp, waiting.pending() })
		l.republish()
	}
	show(true)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		wake.Each(ctx, l.topic.Watch, func() { show(true) })
	}()
	return func() {
		cancel()
		<-ended
		show(false)
	}
}
