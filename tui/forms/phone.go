package forms

import (
	"cmp"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/config"
	"pullcept/internal/push"
	"pullcept/tui/theme"
)

// phonePages are the pages, above the settings, that set push up and show its address.
type phonePages struct {
	*Form
	below int // how many pages lie under them
}

func (f *Form) openPhone() tea.Cmd { return phonePages{f, len(f.pages)}.after(nil) }

// after runs job, if there is one, and then shows how things stand. Its warning is shown too.
func (p phonePages) after(job func() (warning, err error)) tea.Cmd {
	var status push.Status
	var warning error
	return p.await(func() (err error) {
		if job != nil {
			warning, err = job()
		}
		if err == nil {
			status, err = p.env.Session.Phone().Status()
		}
		return err
	}, func() tea.Cmd {
		p.pages = p.pages[:p.below]
		if status.URL == "" {
			return p.showSetup(status)
		}
		p.showAddress(status)
		if warning != nil {
			return p.fail(warning)
		}
		return nil
	})
}

func (p phonePages) showSetup(now push.Status) tea.Cmd {
	tr := p.env.Tr
	hidden := newTextLine("")
	hidden.input.EchoMode(huh.EchoModePassword)
	server := fieldRow("server", tr.T("ntfy server"), tr.T("ntfy.sh is public. You can also run your own."), newTextLine(cmp.Or(now.Server, push.DefaultServer)))
	token := fieldRow("token", tr.T("Access token"), tr.T("Only for a server that needs one. It is stored encrypted."), secretLine{hidden})
	answers := fieldRow("", tr.T("Answer buttons"), tr.T("Send the text of requests and questions too, with buttons that answer them."), yesOrNo(tr, now.Answers))
	typed := func() push.Setup {
		return push.Setup{Server: server.field.value(), Token: token.field.value(), Answers: answers.field.value() == "true", Language: tr.Lang()}
	}
	disclosure := &row{text: func(width int) (lines []theme.Line) {
		for _, sentence := range typed().Disclosure(tr) {
			lines = append(lines, wrap(sentence, p.env.Theme.Warn, width)...)
		}
		return lines
	}}
	turnOn := func() tea.Cmd {
		setup := typed()
		return p.after(func() (warning, err error) { return p.env.Session.Phone().Set(p.ctx, setup) })
	}
	return p.push(&page{
		title: tr.T("Phone"), rows: []*row{server, token, answers, p.textRow(""), disclosure},
		buttons: []*row{button(tr.T("Turn push on"), turnOn), button(tr.T("Back"), p.back)},
	})
}

func (p phonePages) showAddress(status push.Status) {
	tr, phone := p.env.Tr, p.env.Session.Phone()
	rows := []*row{p.textRow(tr.T("Subscribe to this address in the ntfy app, and keep it secret.")), p.textRow(status.URL)}
	for _, problem := range status.Problems {
		rows = append(rows, p.warningRow(problem.In(p.env.reader())))
	}
	sent := p.textRow(tr.T("A test message was sent."))
	wasSent := false
	sent.shown = func() bool { return wasSent }
	test := func() tea.Cmd {
		wasSent = false
		return p.await(func() error { return phone.Test(p.ctx) }, func() tea.Cmd {
			wasSent = true
			return nil
		})
	}
	turnOff := func() tea.Cmd { return p.after(func() (warning, err error) { return nil, phone.Off() }) }
	p.push(&page{title: tr.T("Phone"), rows: append(rows, sent, p.qrRow(status.URL)), buttons: []*row{
		button(tr.T("Send a test"), test), button(tr.T("Set up anew"), func() tea.Cmd { return p.showSetup(status) }),
		button(tr.T("Turn push off"), turnOff), button(tr.T("Back"), p.pop),
	}})
}

// qrRow shows a QR code, or says that the window is too narrow for it.
func (f *Form) qrRow(text string) *row {
	t := f.env.Theme
	style := uv.Style{Fg: t.Profile.Convert(ansi.BrightWhite), Bg: t.Profile.Convert(ansi.Black)}
	var lines []theme.Line
	for _, squares := range push.QRCode(text) {
		lines = append(lines, theme.Line{{Text: squares, Style: style}})
	}
	return &row{text: func(width int) []theme.Line {
		if len(lines) > 0 && lines[0].Width() > width {
			return wrap(f.env.Tr.T("A larger window shows a QR code."), t.Muted, width)
		}
		return lines
	}}
}

// secretLine is a textLine that stays masked when it has lost the focus.
type secretLine struct{ *textLine }

func (l secretLine) view(width, spare int) string {
	if !l.focused && l.text != "" {
		return config.Mask
	}
	return l.textLine.view(width, spare)
}
