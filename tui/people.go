package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/keys"
	"pullcept/tui/panel"
)

// listPeople lists the accounts, people first and servers last, and whoever is
// connected without one.
func (s *screen) listPeople() {
	tr, me := s.look.Tr, s.session.Account().ID
	var roster []room.Participant
	if s.topic != nil {
		roster = s.topic.Roster()
	}
	kinds := s.session.Kinds()
	var people, agents, guests, servers []panel.Person
	known := map[string]bool{}
	for _, account := range s.session.Config().Accounts() {
		known[account.ID] = true
		p := panel.Person{Key: account.ID, Account: account, You: account.ID == me}
		i := slices.IndexFunc(roster, func(r room.Participant) bool { return r.Account == account.ID })
		p.Here = i >= 0 || p.You
		p.Picture = s.pictures[account.ID]
		switch account.Kind {
		case config.KindPerson:
			if p.Group = tr.T("People"); i >= 0 && roster[i].Role == room.RoleMember {
				p.Note = tr.T("guest")
			}
			people = append(people, p)
		case config.KindMCP:
			p.Group = tr.T("MCP servers")
			status, _ := s.session.ServerStatus(account) // a guest is not told
			p.Note, p.Here = tr.T(string(status.State)), status.PID != 0
			servers = append(servers, p)
		default:
			agents = append(agents, s.seated(p, kinds))
		}
	}
	for _, r := range roster {
		if !known[r.Account] && s.panes.find(r.Account) == nil {
			account := config.Account{Name: r.Name, FullName: r.FullName, Hue: r.Hue}
			guests = append(guests, panel.Person{Key: r.Origin, Account: account, Group: tr.T("Connected"), Here: true})
		}
	}
	s.people.Set(slices.Concat(people, agents, guests, servers))
}

func (s *screen) seated(p panel.Person, kinds []seats.Kind) panel.Person {
	var kind seats.Kind
	if i := slices.IndexFunc(kinds, func(k seats.Kind) bool { return k.Name == p.Kind }); i >= 0 {
		kind = kinds[i]
	}
	p.Group = cmp.Or(s.look.Tr.T(kind.Title), p.Kind)
	if !s.session.Can(actions.HostFiles) {
		p.Dir = ""
	}
	if t := s.panes.find(p.ID); t != nil {
		status := t.Status
		if !s.session.Can(actions.HostFiles) {
			status.Dir, status.Line = "", nil
		}
		// A kind with a program of its own is a CLI that we know, and reports usage.
		p.Seat, p.Here, p.Metered = &status, status.State != seats.Exited, kind.Command != "" && !kind.BuiltIn
	}
	return p
}

func (s *screen) doPeople(action keys.Action) tea.Cmd {
	p, ok := s.people.Selected()
	switch {
	case s.people.Move(action):
	case action == keys.PersonNew:
		return s.editAccount("")
	case ok:
		return s.actOn(p, action)
	}
	return nil
}

func (s *screen) actOn(p panel.Person, action keys.Action) tea.Cmd {
	t := s.panes.find(p.ID)
	switch {
	case action == keys.ListChoose && t != nil:
		s.focusPane(t)
	case action == keys.ListChoose, action == keys.PersonMenu:
		return s.personMenu(p.Key)
	case action == keys.PersonDetails:
		s.people.ToggleDetails(p.Key)
		s.setFocus(inPeople)
		s.people.Select(p.Key)
		return s.loadPicture(p.Account)
	case action == keys.PersonMention:
		s.setFocus(inComposer)
		return s.composer.Update(tea.PasteMsg{Content: "@" + p.Name + " "})
	case p.ID == "":
	case action == keys.PersonStart && p.Kind == config.KindMCP:
		return s.attempt(func() error { return s.session.RestartServer(p.Account) })
	case action == keys.PersonStart && p.IsSeat():
		return s.startSeat(p.ID, false)
	case action == keys.PersonEdit:
		return s.editAccount(p.ID)
	case action == keys.PersonDelete:
		return s.deleteAccount(p.ID)
	case t == nil:
		return s.fail(i18n.Errorf("%s has no seat in this topic", p.Name))
	case action == keys.PersonStop:
		return s.stopSeat(t.seat)
	case action == keys.PersonCopySession:
		return s.copy(t.Status.Session)
	}
	return nil
}

// personMenu offers what can be done with a participant as they are now.
func (s *screen) personMenu(key string) tea.Cmd {
	p, ok := s.people.Find(key)
	if !ok {
		return nil
	}
	var items []dialog.Item
	add := func(fits bool, a keys.Action) {
		if fits {
			items = append(items, s.menuItem(a, func() tea.Cmd { return s.actOn(p, a) }))
		}
	}
	manage, t := s.session.Can(actions.ManageSeats), s.panes.find(p.ID)
	addSeat := func(fits need, a keys.Action, run func(*seats.Seat) tea.Cmd) {
		if t != nil && manage && fits.test(t.Status) {
			items = append(items, s.menuItem(a, func() tea.Cmd { return run(t.seat) }))
		}
	}
	addSeat(locked, keys.Unlock, s.unlock)
	addSeat(unrecognised, keys.MarkSafe, s.markSafe)
	addSeat(resuming, keys.CancelResume, s.cancelResume)
	add(manage && p.ID != "" && p.Kind != config.KindPerson && (!p.Here || p.Kind == config.KindMCP), keys.PersonStart)
	add(!p.You && p.Kind != config.KindMCP && s.session.Can(actions.Post), keys.PersonMention)
	add(true, keys.PersonDetails)
	add(t != nil && t.Status.Session != "", keys.PersonCopySession)
	add(manage && t != nil, keys.PersonStop)
	addSeat(anySeat, keys.StartFresh, s.startFresh)
	accounts := p.ID != "" && s.session.Can(actions.ManageAccounts)
	add(accounts || (p.You && s.session.Can(actions.EditProfile)), keys.PersonEdit)
	add(accounts && !p.You, keys.PersonDelete)
	return s.show(dialog.Menu(s.look, p.Name, "", items...))
}
