package forms

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/desktop"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/tui/theme"
)

// Import is the form that brings in the desktop app's data. Closing it also ends
// the first run's offer.
func Import(env Env) *Form {
	f, tr := newForm(env), env.Tr
	title := tr.T("Import from the desktop app")
	if _, err := env.Session.Settings(); err != nil {
		return f.errorPage(title, err)
	}
	found, offered := env.Session.Importer().Offer()
	folder := fieldRow("dir", tr.T("Folder"), tr.T("The desktop app's data folder, or a copy of it."), newTextLine(found))
	decline := func() tea.Cmd {
		if !offered {
			return f.pop()
		}
		return f.await(func() error {
			_ = env.Session.Importer().Decline() // at worst the offer is made again
			return nil
		}, func() tea.Cmd { return f.finish(ClosedMsg{Note: tr.T("You can import later with `pullcept import`.")}) })
	}
	next := button(tr.T("Continue"), func() tea.Cmd { return f.askWho(config.ExpandHome(unquote(folder.field.value()))) })
	p := &page{
		title: title, back: decline, buttons: []*row{next, button(tr.T("Not now"), decline)},
		rows: []*row{f.textRow(tr.T("Bring over your accounts, topics, conversations and servers? The desktop app's files are not changed.")), folder},
	}
	if found != "" {
		p.focus = next
	}
	f.push(p)
	return f
}

// askWho reads the folder, and asks which of its people is here: the desktop app
// keeps that elsewhere.
func (f *Form) askWho(dir string) tea.Cmd {
	if !filepath.IsAbs(dir) {
		return f.fail(i18n.Errorf("write the folder's whole path, or one that starts with ~"))
	}
	var source *desktop.Source
	return f.await(func() (err error) {
		source, err = f.env.Session.Importer().Open(dir)
		return err
	}, func() tea.Cmd {
		people := source.People()
		if len(people) == 0 {
			return f.runImport(dir, "")
		}
		tr := f.env.Tr
		var options []huh.Option[string]
		for _, person := range people {
			options = append(options, huh.NewOption(cmp.Or(person.FullName, person.Name), person.ID))
		}
		who := newChoice(people[0].ID, append(options, huh.NewOption(tr.T("none of them"), ""))...)
		return f.push(&page{
			title: f.page().title, back: f.pop,
			rows: []*row{f.textRow(tr.T("Which of its people are you?")), fieldRow("", tr.T("I am"), tr.T("Left and Right change a choice."), who)},
			buttons: []*row{
				button(tr.T("Import"), func() tea.Cmd { return f.runImport(dir, who.value()) }), button(tr.T("Back"), f.pop),
			},
		})
	})
}

func (f *Form) runImport(dir, me string) tea.Cmd {
	var (
		tr, t     = f.env.Tr, f.env.Theme
		progress  atomic.Pointer[desktop.Progress]
		moved     = make(chan struct{}, 1)
		ctx, stop = context.WithCancel(f.ctx)
	)
	progress.Store(&desktop.Progress{Total: 1})
	halt := func() tea.Cmd {
		stop()
		return nil
	}
	f.push(&page{title: f.page().title, back: halt, buttons: []*row{button(tr.T("Stop"), halt)}, rows: []*row{{
		text: func(width int) []theme.Line {
			p := progress.Load()
			done := width * p.Percent() / 100
			return append(wrap(tr.T("Importing topic %d of %d: %d%%", p.Topic, p.Topics, p.Percent()), t.Text, width),
				theme.Line{{Text: strings.Repeat("█", done), Style: t.Accent}, {Text: strings.Repeat("░", width-done), Style: t.Faint}})
		},
	}}})
	return tea.Batch(f.redrawOn(ctx, moved), f.inBackground(func() func() tea.Cmd {
		defer stop()
		report, err := f.env.Session.Importer().Run(ctx, dir, me, func(p desktop.Progress) {
			progress.Store(&p)
			wake.Send(moved)
		})
		return func() tea.Cmd { return f.showReport(report, me, err) }
	}))
}

func (f *Form) showReport(report desktop.Report, me string, err error) tea.Cmd {
	tr := f.env.Tr
	rows := []*row{f.textRow(actions.ImportSummary(tr, report))}
	if person, came := f.env.Session.Config().Account(me); err != nil {
		rows = append(rows, f.textRow(tr.T("It stopped early (%s). Import again to bring the rest.", tr.Error(err))))
	} else if came {
		rows = append(rows, f.textRow(tr.T("You are %s in each terminal that you attach from now on.", person.Name)))
	}
	if len(report.Left) > 0 {
		rows = append(rows, f.textRow(""), f.textRow(tr.T("Not brought, or in need of your hand:")))
	}
	for _, left := range report.Left {
		rows = append(rows, f.textRow("• "+theme.Clean(tr.Error(left))))
	}
	done := func() tea.Cmd { return f.finish(ClosedMsg{}) }
	return f.push(&page{title: f.page().title, rows: rows, back: done, buttons: []*row{button(tr.T("Close"), done)}})
}
