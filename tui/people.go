package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/forms"
	"pullcept/tui/internal/board"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/panel"
	"pullcept/tui/theme"
)

// peopleList is the side panel of participants.
type peopleList struct {
	*ui.Env
	*panel.People
	seats    *seatActions
	pictures map[string][]theme.Line // avatars, by account
	realDirs map[string]string       // the seats' folders with their links followed
}

// refresh lists the accounts, people first and servers last, and whoever is
// connected without one.
func (l *peopleList) refresh() {
	tr, me := l.Look.Tr, l.Session.Account().ID
	var roster []room.Participant
	if l.Topic != nil {
		roster = l.Topic.Roster()
	}
	var people, agents, guests, servers []panel.Person
	for _, account := range l.Session.Config().Accounts() {
		i := slices.IndexFunc(roster, func(r room.Participant) bool { return r.Account == account.ID })
		you := account.ID == me
		p := panel.Person{Key: account.ID, Account: account, You: you, Here: i >= 0 || you, Picture: l.pictures[account.ID]}
		switch account.Kind {
		case config.KindPerson:
			p.Group = tr.T("People")
			if i >= 0 && roster[i].Role == room.RoleMember {
				p.Note = tr.T("guest")
			}
			people = append(people, p)
		case config.KindMCP:
			status, _ := l.Session.Servers().Status(account) // a guest is not told
			p.Group, p.Note, p.Here = tr.T("MCP servers"), tr.T(string(status.State)), status.PID != 0
			servers = append(servers, p)
		default:
			if _, seated := l.Seat(account.ID); seated || l.CanSit(account) {
				agents = append(agents, l.agentRow(p))
			}
		}
	}
	for _, r := range roster {
		_, known := l.Session.Config().Account(r.Account)
		if _, seated := l.Seat(r.Account); !known && !seated {
			account := config.Account{Name: r.Name, FullName: r.FullName, Hue: r.Hue}
			guests = append(guests, panel.Person{Key: r.Origin, Account: account, Group: tr.T("Connected"), Here: true})
		}
	}
	rows := slices.Concat(people, agents, guests, servers)
	l.recast(rows)
	l.Set(rows)
}

// recast gives each participant a mark and a colour that no other in the topic has.
func (l *peopleList) recast(rows []panel.Person) {
	var present []theme.Member
	for _, r := range rows {
		if r.Here || r.Seat != nil {
			present = append(present, theme.Member{Name: r.Name, Hue: r.Hue})
		}
	}
	l.Look.Legend = l.Look.Legend.With(legendAccounts(l.Env), present)
}

// legendAccounts returns the accounts that may take part in the open topic.
func legendAccounts(env *ui.Env) (members []theme.Member) {
	for _, a := range env.Session.Config().Accounts() {
		if _, seated := env.Seat(a.ID); seated || env.CanSit(a) {
			members = append(members, theme.Member{Name: a.Name, Hue: a.Hue})
		}
	}
	return members
}

func (l *peopleList) agentRow(p panel.Person) panel.Person {
	kind := l.Session.KindOf(p.Account)
	p.Group = cmp.Or(l.Look.Tr.T(kind.Title), p.Kind)
	seat, seated := l.Seat(p.ID)
	if !l.Session.Can(actions.HostFiles) {
		p.Dir, p.Brief, seat.Dir, seat.Line = "", "", "", nil
	}
	if seated {
		reportsUsage := kind.Command != "" && !kind.BuiltIn // a CLI that we know
		p.Seat, p.Here, p.Metered = &seat.Status, seat.State != seats.Exited, reportsUsage
		p.Elsewhere, p.Task = l.elsewhere(seat.Seat), board.SeatLines(l.Env, seat)
		if landing, ok := l.Session.LandingOf(seat.Topic, seat.Account); ok {
			p.Landing = landing.Describe(l.Look.Tr)
		}
	}
	return p
}

// elsewhere returns the name of a seat's own folder if that lies outside the topic's project.
func (l *peopleList) elsewhere(seat *seats.Seat) string {
	in := project.Project{Dir: l.ProjectDir()}
	if in.Dir == "" {
		return ""
	}
	dir := seat.Folder()
	if dir == "" || in.Holds(dir) {
		return ""
	}
	if l.realDirs[dir] == "" {
		l.realDirs[dir] = project.RealPath(dir)
	}
	if in.Holds(l.realDirs[dir]) {
		return ""
	}
	return project.Project{Dir: dir}.Name()
}

func (l *peopleList) Context() keys.Context { return keys.People }

func (l *peopleList) SeatAccount() string {
	p, _ := l.Selected()
	return p.ID
}

func (l *peopleList) Update(msg tea.Msg) tea.Cmd {
	return mouseInList(msg, l, keys.PersonDetails, keys.PersonMenu)
}

func (l *peopleList) Draw(scr uv.Screen, area uv.Rectangle, focused bool) (uv.Position, bool) {
	l.People.Draw(scr, area, focused)
	return uv.Position{}, false
}

func (l *peopleList) Do(action keys.Action) tea.Cmd {
	if p, ok := l.Selected(); ok && !l.Move(action) {
		return l.actOn(p, action)
	}
	return nil
}

func (l *peopleList) actOn(p panel.Person, action keys.Action) tea.Cmd {
	seat, seated := l.Seat(p.ID)
	switch tile := l.Tiles.Find(p.ID); {
	case action == keys.ListChoose && tile != nil:
		l.Focus.Set(tile)
	case action == keys.ListChoose, action == keys.PersonMenu:
		return l.menu(p.Key)
	case action == keys.PersonNew:
		return editAccount(l.Env, "")
	case action == keys.PersonDetails:
		l.ToggleDetails(p.Key)
		l.Focus.Set(l)
		l.Select(p.Key)
		return l.loadPicture(p.Account)
	case action == keys.PersonMention:
		l.Focus.Reset()
		return l.Focus.Composer.Update(tea.PasteMsg{Content: "@" + p.Name + " "})
	case p.ID == "":
	case action == keys.PersonStart && p.Kind == config.KindMCP:
		return l.Attempt(func() error { return l.Session.Servers().Restart(p.Account) })
	case action == keys.PersonStart && p.IsSeat():
		return l.seats.start(p.ID)
	case action == keys.PersonEdit:
		return editAccount(l.Env, p.ID)
	case action == keys.PersonCopy:
		return openForm(l.Env, actions.ManageAccounts, func(env forms.Env) *forms.Form { return forms.CopyAccount(env, p.ID) })
	case action == keys.PersonDelete:
		return openForm(l.Env, actions.ManageAccounts, func(env forms.Env) *forms.Form { return forms.DeleteAccount(env, p.ID) })
	case !seated:
		return l.Fail(i18n.Errorf("%s has no seat in this topic", p.Name))
	case action == keys.PersonStop:
		return l.seats.stop(seat)
	case action == keys.PersonInterrupt:
		return l.seats.interrupt(seat)
	case action == keys.PersonCopySession:
		return l.Copy(seat.Session)
	default:
		return l.seats.table()[action].run(seat)
	}
	return nil
}

// menu offers what can be done with a participant as they are now.
func (l *peopleList) menu(key string) tea.Cmd {
	p, ok := l.Find(key)
	if !ok {
		return nil
	}
	var items []dialog.Item
	add := func(a keys.Action, applies bool) {
		if applies {
			items = append(items, menuItem(l.Look, a, func() tea.Cmd { return l.actOn(p, a) }))
		}
	}
	seat, seated := l.Seat(p.ID)
	manageSeat := l.Session.Can(actions.ManageSeats) && p.ID != ""
	manageAccount := l.Session.Can(actions.ManageAccounts) && p.ID != ""
	for _, a := range []keys.Action{keys.Unlock, keys.MarkSafe, keys.CancelResume, keys.LandSeat} {
		add(a, manageSeat && seated && l.seats.table()[a].filter.matches(seat.Status))
	}
	add(keys.PersonInterrupt, manageSeat && seated && inTurn.matches(seat.Status))
	add(keys.PersonStart, manageSeat && (p.Kind == config.KindMCP || (p.IsSeat() && !p.Here)))
	add(keys.PersonMention, !p.You && p.Kind != config.KindMCP && l.Session.Can(actions.Post))
	add(keys.PersonDetails, true)
	add(keys.ReviewSeat, seated)
	add(keys.PersonCopySession, seat.Session != "")
	add(keys.PersonStop, manageSeat && seated)
	add(keys.StartFresh, manageSeat && seated)
	add(keys.PersonEdit, manageAccount || (p.You && l.Session.Can(actions.EditProfile)))
	add(keys.PersonCopy, manageAccount && p.IsSeat())
	add(keys.PersonDelete, manageAccount && !p.You)
	return l.Show(dialog.Menu(l.Look, p.Name, "", items...))
}

// loadPicture reads an account's avatar for its details.
func (l *peopleList) loadPicture(account config.Account) tea.Cmd {
	const cols = 16
	if account.Avatar != config.AvatarImage {
		return nil
	}
	return func() tea.Msg {
		picture, err := l.Session.Avatar(account.ID)
		return ui.Then(func() tea.Cmd {
			if picture != nil {
				l.pictures[account.ID] = forms.Avatar(l.Look.Theme, picture, cols)
				l.refresh()
			}
			return l.Fail(err)
		})
	}
}
