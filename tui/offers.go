package tui

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/picker"
	"pullcept/tui/theme"
	"pullcept/tui/tty"
)

// offers are what one key can do for a topic that lacks seats. They stand above
// the composer and never take its keys.
type offers struct {
	*ui.Env
	seats     *seatActions
	team      *teamOffer
	searched  bool         // the next two are known
	installed []seats.Kind // the CLIs on the person's PATH
	desktop   bool         // there is a desktop app's folder to bring in
	problem   error        // a mistake in the settings
	restart   error        // why a restart failed, until it is put away

	accounts []config.Account // keep their keys while some of them are taken
	resume   []seats.Place
	taken    bool // one was taken, so the others stay until the first post
	posted   bool
	hidden   bool
}

func (o *offers) commands() ui.Commands {
	table := ui.Commands{keys.SeatAccount: o.pickAccount, keys.ResumeSeats: o.resumeSeats, keys.SeatTeam: o.team.take}
	for i := range keys.OfferKeys {
		table[keys.Offer(i+1)] = func() tea.Cmd { return o.take(i) }
	}
	return table
}

func (o *offers) reset() { o.accounts, o.taken, o.posted, o.hidden = nil, false, false, false }

func (o *offers) showsResume() bool { return len(o.resume) > 0 && !o.hidden }

// find looks on the disk for CLIs and for the desktop app's data.
func (o *offers) find() tea.Cmd {
	return func() tea.Msg {
		installed := o.Session.InstalledKinds()
		_, desktop := o.Session.Importer().Offer()
		return ui.Then(do(func() {
			o.searched, o.installed, o.desktop = true, installed, desktop
			o.refresh()
		}))
	}
}

func (o *offers) refresh() {
	o.resume, o.problem, o.restart = nil, o.Session.Problem(), o.Session.RestartProblem()
	if !o.Session.Can(actions.ManageSeats) {
		return
	}
	o.resume = o.Session.Interrupted()
	if len(o.Seats) == 0 {
		o.resume = o.resumable()
	}
	switch {
	case len(o.Seats) == 0 && !o.taken:
		o.accounts = o.candidates()
		o.accounts = o.accounts[:min(len(o.accounts), keys.OfferKeys)]
	case !o.taken || o.posted:
		o.accounts = nil
	}
}

// candidates returns the accounts that can be seated, and then one without an id
// for each installed CLI that has none.
func (o *offers) candidates() []config.Account {
	accounts := slices.DeleteFunc(o.Session.Config().Accounts(), func(a config.Account) bool { return !a.IsSeat() || !o.CanSit(a) })
	for _, kind := range o.installed {
		if !slices.ContainsFunc(accounts, func(a config.Account) bool { return a.Kind == kind.Name }) {
			name, _, _ := strings.Cut(kind.Title, " ")
			accounts = append(accounts, config.Account{Name: name, Kind: kind.Name})
		}
	}
	return accounts
}

func (o *offers) running(account config.Account) bool {
	return slices.ContainsFunc(o.Seats, func(seat ui.Seat) bool {
		same := seat.Account == account.ID || (account.ID == "" && seat.Kind == account.Kind)
		return same && seat.State != seats.Exited
	})
}

// resumable returns the seats that ended with the host, else those that have sat in this topic.
func (o *offers) resumable() []seats.Place {
	places := o.Session.Interrupted()
	if len(places) == 0 {
		for _, account := range o.Session.Resumable(o.TopicID()) {
			places = append(places, seats.Place{Topic: o.TopicID(), Account: account})
		}
	}
	return places
}

func (o *offers) take(i int) tea.Cmd {
	if o.hidden || i >= len(o.accounts) || o.running(o.accounts[i]) {
		return nil
	}
	o.taken, o.posted = true, false
	return o.seat(o.accounts[i])
}

// seat seats a candidate, and first makes its account if it has none.
func (o *offers) seat(account config.Account) tea.Cmd {
	if account.ID != "" {
		return o.seats.start(account.ID)
	}
	accounts := o.Session.Config().Accounts()
	if i := slices.IndexFunc(accounts, func(a config.Account) bool { return a.Kind == account.Kind && a.Project == "" }); i >= 0 {
		return o.seats.start(accounts[i].ID)
	}
	account, err := o.Session.Accounts().Save(actions.AccountDraft{Account: account})
	if err != nil {
		return o.Fail(err)
	}
	return o.seats.start(account.ID)
}

// pickAccount asks whom to seat.
func (o *offers) pickAccount() tea.Cmd {
	if !o.Allowed(actions.ManageSeats) {
		return nil
	}
	candidates := slices.DeleteFunc(o.candidates(), o.running)
	preview, members := *o.Look.Theme, legendAccounts(o.Env) // some have no account yet, and so no mark
	for _, c := range candidates {
		members = append(members, theme.Member{Name: c.Name, Hue: c.Hue})
	}
	preview.Legend = preview.Legend.With(members, nil)
	var items []picker.Item
	for i, c := range candidates {
		items = append(items, picker.Item{Label: c.Name, Detail: c.Kind, Icon: preview.Badge(c.Name, c.Avatar, c.Hue), Value: strconv.Itoa(i)})
	}
	items = append(items, picker.Item{Label: o.Look.Tr.T("add an account") + "…", Dim: true})
	return o.Show(dialog.Pick(o.Look, o.Look.Tr.T("Seat an account"), items, func(value string) tea.Cmd {
		if i, err := strconv.Atoi(value); err == nil {
			return o.seat(candidates[i])
		}
		return editAccount(o.Env, "")
	}))
}

func (o *offers) resumeSeats() tea.Cmd {
	if !o.Allowed(actions.ManageSeats) {
		return nil
	}
	places := o.resumable()
	if len(places) == 0 {
		return o.Fail(i18n.Errorf("there is no seat to resume here; %s seats an account", o.Look.Keys.Label(keys.SeatAccount)))
	}
	o.Focus.TilesHidden = false
	var launches []func() error
	for _, place := range places {
		launches = append(launches, o.seats.launcher(place, false))
	}
	return o.Attempt(func() (err error) {
		for _, launch := range launches {
			err = errors.Join(err, launch())
		}
		return err
	})
}

func (o *offers) hide() (cmd tea.Cmd) {
	if o.desktop {
		cmd = o.Attempt(o.Session.Importer().Decline)
	}
	if len(o.resume) > 0 {
		cmd = tea.Batch(cmd, o.Attempt(o.Session.ForgetInterrupted))
	}
	o.Session.ForgetRestartProblem()
	o.hidden, o.desktop, o.restart = true, false, nil
	return cmd
}

// note is a row above the composer: pieces of text, noteGap apart.
type note []piece

const noteGap = 3

type piece struct {
	theme.Line
	action keys.Action // what a click on it does
}

// notes returns what has gone wrong, what the person missed, and the offers
// but for one that is shown elsewhere.
func (o *offers) notes(width int, missed string, elsewhere keys.Action) (notes []note) {
	add := func(text string, style uv.Style) {
		const maxRows = 3
		rows := theme.Wrap(text, max(width, 1))
		for _, row := range rows[:min(len(rows), maxRows)] {
			notes = append(notes, note{{Line: theme.Line{{Text: row, Style: style}}}})
		}
	}
	if o.restart != nil {
		add(o.Look.Tr.Error(o.restart), o.Look.Bad)
	}
	if o.problem != nil {
		add(o.Look.Tr.Error(o.problem), o.Look.Bad)
	}
	if problem := o.team.found.problem; problem != nil && !o.hidden {
		add(o.Look.Tr.Error(problem), o.Look.Bad)
	}
	if missed != "" {
		add(missed, o.Look.Accent)
	}
	used := width
	for _, p := range o.pieces(elsewhere) {
		p.Line = p.Truncate(width)
		used += noteGap + p.Width()
		if used > width {
			notes, used = append(notes, nil), p.Width()
		}
		notes[len(notes)-1] = append(notes[len(notes)-1], p)
	}
	return notes
}

func (o *offers) pieces(elsewhere keys.Action) (pieces []piece) {
	for _, offered := range o.list() {
		style := o.Look.Text
		if offered.action == keys.HideOffers {
			style = o.Look.Muted
		}
		if offered.action != elsewhere {
			pieces = append(pieces, piece{theme.Line{{Text: offered.key, Style: o.Look.Key}, {Text: " " + offered.text, Style: style}}, offered.action})
		}
	}
	return pieces
}

// offer is a key and what it would do now.
type offer struct {
	action    keys.Action
	key, text string
}

// list returns the offers, the best first, and last the key that declines them.
func (o *offers) list() (list []offer) {
	l := o.Look
	noAlt := tty.IsMac(o.Outer.Env)
	add := func(a keys.Action, text string) {
		labels := l.Keys.Labels(a)
		if len(labels) == 0 || o.hidden {
			return
		}
		label := labels[len(labels)-1] // the one without the prefix
		if noAlt {
			label = labels[0]
		}
		list = append(list, offer{a, label, text})
	}
	var names []string
	for _, place := range o.resume {
		account, _ := o.Session.Config().Account(place.Account)
		names = append(names, account.Name)
	}
	if len(names) > 0 {
		add(keys.ResumeSeats, l.Tr.T("resume %s", strings.Join(names, ", ")))
	}
	if text := o.team.offer(); text != "" && (len(names) == 0 || o.team.found.file.Refusal() != nil) {
		add(keys.SeatTeam, text)
	}
	var unnumbered []string
	for i, account := range o.accounts {
		switch {
		case o.running(account) || len(names) > 0:
		case noAlt:
			unnumbered = append(unnumbered, account.Name)
		default:
			add(keys.Offer(i+1), l.Tr.T("seat %s", account.Name))
		}
	}
	if len(unnumbered) > 0 {
		add(keys.SeatAccount, l.Tr.T("seat %s", strings.Join(unnumbered, ", ")))
	}
	if o.desktop && !o.posted {
		add(keys.Import, l.Tr.T("bring in the desktop app's data"))
	}
	if len(list) > 0 {
		add(keys.HideOffers, l.Tr.T("not now"))
	} else if o.restart != nil {
		add(keys.HideOffers, l.Tr.T("dismiss it"))
	}
	return list
}
