package forms

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"pullcept/room"
	"pullcept/tui/theme"
)

func (a *accountForm) remoteControlRow() *row {
	tr := a.env.Tr
	r := a.toggle(tr.T("Remote control"), tr.T("Turn on the CLI's own remote control, for its maker's phone app."),
		a.original.RemoteControl, func(d *draft) *bool { return &d.RemoteControl })
	r.shown = func() bool { return a.seatKind().RemoteControl }
	return r
}

func (a *accountForm) pairButton() *row {
	b := button(a.env.Tr.T("Pairing code"), a.showPairing)
	b.shown = func() bool {
		return a.original.RemoteControl && len(a.env.Session.Phone().RunningSeats(a.original.ID)) > 0
	}
	return b
}

// showPairing shows a code for each topic in which the account has a running seat.
func (a *accountForm) showPairing() tea.Cmd {
	t, tr, phone := a.env.Theme, a.env.Tr, a.env.Session.Phone()
	var rows []*row
	return a.await(func() error {
		for _, seat := range phone.RunningSeats(a.original.ID) {
			pairing, err := phone.Pair(a.ctx, seat)
			if err != nil {
				return err
			}
			title := room.OneLine(cmp.Or(seat.Topic().Info().Title, seat.Topic().ID()))
			code := &row{text: func(width int) []theme.Line {
				return append(wrap(title, t.Muted, width), wrap(room.OneLine(pairing.Code), theme.Bold(t.Accent), width)...)
			}}
			rows = append(rows, code, a.textRow(tr.T("Enter this code in the ChatGPT app before %s.", a.env.reader().Time(pairing.Expires))))
		}
		return nil
	}, func() tea.Cmd {
		return a.push(&page{title: tr.T("Pairing code"), rows: rows, buttons: []*row{button(tr.T("Back"), a.pop)}})
	})
}
