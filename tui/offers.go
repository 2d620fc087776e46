package tui

import (
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

// offers are what one key can do for a topic that lacks seats. They stand above
// the composer and never take its keys.
type offers struct {
	installed []seats.Kind // the CLIs on the host's PATH
	desktop   bool         // there is a desktop app's folder to bring in

	// accounts keep their keys while some of them are taken.
	accounts []config.Account
	resume   []seats.Place
	taken    bool // one was taken, so the others stay until the first post
	posted   bool
	hidden   bool
}

func (o *offers) reopen() { *o = offers{installed: o.installed, desktop: o.desktop} }

// findOffers looks at the disk, once.
func (s *screen) findOffers() tea.Cmd {
	return func() tea.Msg {
		installed := s.session.InstalledKinds()
		_, desktop := s.session.ImportOffer()
		return then(func() tea.Cmd {
			s.offers.installed, s.offers.desktop = installed, desktop
			s.listOffers()
			return nil
		})
	}
}

// candidates returns the accounts that can be seated, and then one without an id
// for each installed CLI that has none.
func (s *screen) candidates() []config.Account {
	accounts := slices.DeleteFunc(s.session.Config().Accounts(), func(a config.Account) bool { return !a.IsSeat() })
	for _, kind := range s.offers.installed {
		if !slices.ContainsFunc(accounts, func(a config.Account) bool { return a.Kind == kind.Name }) {
			name, _, _ := strings.Cut(kind.Title, " ")
			accounts = append(accounts, config.Account{Name: name, Kind: kind.Name})
		}
	}
	return accounts
}

func (s *screen) running(account config.Account) bool {
	return slices.ContainsFunc(s.panes.tiles, func(t *tile) bool {
		same := t.Status.Account == account.ID || (account.ID == "" && t.Status.Kind == account.Kind)
		return same && t.seat != nil && t.Status.State != seats.Exited
	})
}

func (s *screen) listOffers() {
	o := &s.offers
	if o.resume = nil; !s.session.Can(actions.ManageSeats) {
		return
	}
	if o.resume = s.session.Interrupted(); len(o.resume) == 0 && len(s.panes.tiles) == 0 {
		o.resume = s.resumable()
	}
	switch {
	case len(s.panes.tiles) == 0 && !o.taken:
		o.accounts = s.candidates()
		o.accounts = o.accounts[:min(len(o.accounts), keys.OfferKeys)]
	case !o.taken || o.posted:
		o.accounts = nil
	}
}

func (s *screen) resumable() (places []seats.Place) {
	for _, account := range s.session.Resumable(s.topicID()) {
		places = append(places, seats.Place{Topic: s.topicID(), Account: account})
	}
	return places
}

func (s *screen) takeOffer(i int) tea.Cmd {
	o := &s.offers
	if o.hidden || i >= len(o.accounts) || s.running(o.accounts[i]) {
		return nil
	}
	o.taken, o.posted = true, false
	return s.seatCandidate(o.accounts[i])
}

// seatCandidate seats an account, which it first makes if it has no id.
func (s *screen) seatCandidate(account config.Account) tea.Cmd {
	if account.ID == "" {
		accounts := s.session.Config().Accounts()
		if i := slices.IndexFunc(accounts, func(a config.Account) bool { return a.Kind == account.Kind }); i >= 0 {
			return s.startSeat(accounts[i].ID, false)
		}
		var err error
		if account, err = s.session.AddAccount(account); err != nil {
			return s.fail(err)
		}
	}
	return s.startSeat(account.ID, false)
}

// resumeSeats starts those that ended with the host, else those that have sat in this topic.
func (s *screen) resumeSeats() tea.Cmd {
	if err := s.session.Need(actions.ManageSeats); err != nil {
		return s.fail(err)
	}
	places := s.session.Interrupted()
	if len(places) == 0 {
		places = s.resumable()
	}
	if len(places) == 0 {
		return s.fail(i18n.Errorf("there is no seat to resume here; %s seats an account", s.look.Keys.Label(keys.SeatAccount)))
	}
	s.view.hidden = false
	var launches []func() error
	var problems []error
	for _, place := range places {
		if topic, err := s.session.Topic(place.Topic); err != nil {
			problems = append(problems, err)
		} else {
			launches = append(launches, s.launcher(topic, place.Account, false))
		}
	}
	return s.attempt(func() error {
		for _, launch := range launches {
			problems = append(problems, launch())
		}
		return errors.Join(problems...)
	})
}

func (s *screen) hideOffers() tea.Cmd {
	s.offers.hidden, s.attention.away = true, away{}
	var cmds []tea.Cmd
	if s.offers.desktop {
		s.offers.desktop = false
		cmds = append(cmds, s.attempt(s.session.DeclineImport))
	}
	if len(s.offers.resume) > 0 {
		cmds = append(cmds, s.attempt(s.session.ForgetInterrupted))
	}
	return tea.Batch(cmds...)
}

// note is a row above the composer: pieces of text, some of which can be clicked.
type note []piece

type piece struct {
	theme.Line
	action keys.Action
}

// notes returns a mistake in the settings, what happened while the person was
// away, and the offers.
func (s *screen) notes(width int) []note {
	const mostRows = 3
	l := s.look
	var notes []note
	text := func(text string, style uv.Style) {
		if rows := theme.Wrap(text, max(width, 1)); text != "" {
			for _, row := range rows[:min(len(rows), mostRows)] {
				notes = append(notes, note{{Line: theme.Line{{Text: row, Style: style}}}})
			}
		}
	}
	text(s.problem, l.Bad)
	text(s.awayText(), l.Accent)
	used := width
	for _, p := range s.offerPieces() {
		if p.Line = p.Truncate(width); used+3+p.Width() > width {
			notes, used = append(notes, nil), -3
		}
		notes[len(notes)-1], used = append(notes[len(notes)-1], p), used+3+p.Width()
	}
	return notes
}

func (s *screen) offerPieces() (pieces []piece) {
	l, o := s.look, s.offers
	add := func(a keys.Action, text string, style uv.Style) {
		if labels := l.Keys.Labels(a); len(labels) > 0 { // the last is the one without the prefix
			pieces = append(pieces, piece{theme.Line{{Text: labels[len(labels)-1], Style: l.Key}, {Text: " " + text, Style: style}}, a})
		}
	}
	if o.hidden {
		return nil
	}
	var names []string
	for _, place := range o.resume {
		account, _ := s.session.Config().Account(place.Account)
		names = append(names, account.Name)
	}
	if len(names) > 0 {
		add(keys.ResumeSeats, l.Tr.T("resume %s", strings.Join(names, ", ")), l.Text)
	}
	for i, account := range o.accounts {
		if !s.running(account) && len(names) == 0 {
			add(keys.Offer(i+1), l.Tr.T("seat %s", account.Name), l.Text)
		}
	}
	if o.desktop && !o.posted {
		add(keys.Import, l.Tr.T("bring in the desktop app's data"), l.Text)
	}
	if len(pieces) > 0 {
		add(keys.HideOffers, l.Tr.T("not now"), l.Muted)
	}
	return pieces
}

func (s *screen) drawNotes(area uv.Rectangle, notes []note) {
	for i, row := range notes[:area.Dy()] {
		x, y := area.Min.X+1, area.Min.Y+i
		for _, p := range row {
			end := p.Draw(s.canvas, x, y, area.Max.X)
			if p.action != "" {
				s.areas.buttons = append(s.areas.buttons, button{uv.Rect(x, y, end-x, 1), func() tea.Cmd { return s.command(p.action) }})
			}
			x = end + 3
		}
	}
}
