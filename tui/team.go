package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/ui"
)

// teamOffer seats a project's team in one key, and asks for trust in its file first.
type teamOffer struct {
	*ui.Env
	layout  *layout
	found   foundTeam
	foundAt teamState
}

// teamState is what a foundTeam depends on, besides the disk.
type teamState struct {
	topic        *room.Topic
	project      project.Project
	seats        int
	trustChanges int64
}

// foundTeam is what the disk says of the open topic's project.
type foundTeam struct {
	project project.Project
	file    project.File
	pair    []config.TeamSeat // if there is no file
	problem error             // a mistake in the file
	noPair  error             // why there is no pair
}

// refresh reads the project again if it may have changed.
func (t *teamOffer) refresh() tea.Cmd {
	now := teamState{t.Topic, project.Project{Dir: t.Here}, len(t.Seats), t.Session.Projects().TrustChanges()}
	if t.Topic != nil && t.Topic.Info().Dir != "" {
		now.project = project.Of(t.Topic)
	}
	if now == t.foundAt || !t.Session.Can(actions.ManageAccounts) {
		return nil
	}
	if now.project != t.foundAt.project {
		t.found = foundTeam{}
	}
	t.foundAt = now
	if now.project.Dir == "" {
		return nil
	}
	return t.read(func() tea.Cmd { return nil })
}

// read looks at the disk off the screen's lock, and goes on unless the topic has changed.
func (t *teamOffer) read(then func() tea.Cmd) tea.Cmd {
	asked, projects := t.foundAt, t.Session.Projects()
	return func() tea.Msg {
		var found foundTeam
		found.project, found.problem = projects.OfTopic(asked.topic)
		if found.problem == nil {
			found.file, found.problem = projects.Read(found.project.Dir)
			found.pair, found.noPair = projects.OfferPair(found.project)
		}
		return ui.Then(func() tea.Cmd {
			if asked.topic != t.foundAt.topic || asked.project != t.foundAt.project {
				return nil
			}
			t.found = found
			return then()
		})
	}
}

// offer says what the key would do, or is empty if there is nothing to offer.
func (t *teamOffer) offer() string {
	tr, found := t.Look.Tr, t.found
	var names []string
	for _, seat := range found.file.Seats {
		names = append(names, seat.Name)
	}
	inProject := t.Topic == nil || t.Topic.Info().Dir != ""
	switch empty := len(t.Seats) == 0; {
	case found.problem != nil:
	case empty && len(names) > 0:
		return tr.T("seat the team: %s", strings.Join(names, ", "))
	case found.file.Refusal() != nil && inProject:
		return tr.T("read and trust %s", project.FileName)
	case empty && found.pair != nil:
		title := func(seat config.TeamSeat) string { return t.Session.KindOf(config.Account{Kind: seat.Kind}).Title }
		return tr.T("seat a pair: %s implements, %s reviews", title(found.pair[0]), title(found.pair[1]))
	}
	return ""
}

// take goes by the file as it is now, and not as it was when it was offered.
func (t *teamOffer) take() tea.Cmd {
	if !t.Allowed(actions.ManageAccounts) {
		return nil
	}
	return t.read(func() tea.Cmd {
		found, projects := t.found, t.Session.Projects()
		switch {
		case found.problem != nil:
			return t.Fail(found.problem)
		case found.file.Refusal() != nil:
			return t.askForTrust(found)
		case found.file.Exists:
			return t.start(found.project, func() ([]config.Account, error) { return projects.Team(found.project) })
		case found.noPair != nil:
			return t.Fail(found.noPair)
		}
		return t.start(found.project, func() ([]config.Account, error) { return projects.Pair(found.project) })
	})
}

func (t *teamOffer) askForTrust(found foundTeam) tea.Cmd {
	l, f, projects := t.Look, found.file, t.Session.Projects()
	path := room.OneLine(config.ShortenHome(f.Path()))
	intro := l.Tr.T("%s runs all this as you. Agree only if you trust whoever wrote it.", path)
	if f.Changed {
		intro = l.Tr.T("%s has changed since you trusted it. It now runs all this as you.", path)
	}
	text := []dialog.Paragraph{{Text: intro, Style: l.Muted}}
	for _, section := range f.Describe(l.Tr) {
		heading := dialog.Paragraph{Text: section.Heading, Style: l.Title}
		if section.Warning {
			heading.Style = l.Warn
		}
		text = append(text, heading)
		for _, line := range section.Lines {
			text = append(text, dialog.Paragraph{Text: line, Style: l.Text, Quoted: true})
		}
	}
	yes, agree := l.Tr.T("trust it"), func() tea.Cmd { return t.Attempt(func() error { return projects.Trust(f) }) }
	if len(t.Seats) == 0 && len(f.Seats) > 0 {
		yes, agree = l.Tr.T("trust it, and seat the team"), func() tea.Cmd {
			return t.start(found.project, func() ([]config.Account, error) {
				if err := projects.Trust(f); err != nil {
					return nil, err
				}
				return projects.Team(found.project)
			})
		}
	}
	return t.Show(dialog.Consent(l, l.Tr.T("Trust this project?"), text, yes, agree))
}

// start seats the accounts, which are found off the screen's lock, in the open topic.
func (t *teamOffer) start(in project.Project, accounts func() ([]config.Account, error)) tea.Cmd {
	opened, err := t.EnsureTopic()
	if err != nil {
		return t.Fail(err)
	}
	t.Focus.TilesHidden = false
	topic, options := t.Topic, seats.StartOptions{Since: new(t.Topic.End())}
	if area := t.layout.nextPane(); !area.Empty() {
		options.Cols, options.Rows = area.Dx(), area.Dy()
	}
	return tea.Batch(opened, t.Attempt(func() error {
		team, err := accounts()
		if err != nil {
			return err
		}
		return t.Session.Projects().StartTeam(topic, in, team, options)
	}))
}
