// Package forms has the dialogs that change accounts and settings, and the one
// that imports the desktop app's data.
//
// The fields are huh's, and the paging is ours. huh's own form moves the focus
// by a command, so keys that arrive together, as they do over ssh, would land in
// the field that was just left.
package forms

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// Env is what a form needs of its terminal.
type Env struct {
	Session *actions.Session
	Theme   *theme.Theme
	Tr      i18n.Translator
	Keys    *keys.Map
	Zone    *time.Location // nil means the host's
}

func (e Env) reader() event.Reader { return event.Reader{Translator: e.Tr, Zone: e.Zone} }

// ClosedMsg is the last message of a form.
type ClosedMsg struct {
	Note    string // what was done, for the person; empty if nothing was
	Account string // the id of the account that was saved, if one was
}

// maxTypedAhead bounds the input that waits for a file to be read or written.
const maxTypedAhead = 4096

// A Form is a stack of pages, of which the top one is shown.
type Form struct {
	env    Env
	pages  []*page
	start  func() tea.Cmd
	ctx    context.Context
	cancel context.CancelFunc

	busy       bool
	typedAhead []func() tea.Cmd // input that came while busy
}

// A page is rows that scroll, above buttons that do not.
type page struct {
	title   string
	rows    []*row
	buttons []*row // the first is the one that the save key presses
	// back replaces going to the page below. onChange is called when a field is left
	// or a choice is turned.
	back, onChange func() tea.Cmd
	unsaved        func() bool // if set, reports changes that the fields do not show

	focus   *row
	problem string
	top     int  // the first line shown
	follow  bool // scroll to the focus at the next Draw
	atEnd   bool // stay at the end as lines are added
	height  int  // of the rows' area, at the last Draw
}

// A row is a field, a button, or text to read.
type row struct {
	key, label, help string // key is the one that a config.Mistake about it has
	shown            func() bool

	field   field
	initial string
	press   func() tea.Cmd
	text    func(width int) []theme.Line

	at uv.Rectangle // where it was last drawn
}

func (r *row) visible() bool { return r.shown == nil || r.shown() }

// edited reports whether a field that can be seen differs from how it began.
func (r *row) edited() bool { return r.field != nil && r.visible() && r.field.value() != r.initial }

func newForm(env Env) *Form {
	f := &Form{env: env, start: func() tea.Cmd { return nil }}
	f.ctx, f.cancel = context.WithCancel(context.Background())
	return f
}

// Init starts the form's own work.
func (f *Form) Init() tea.Cmd { return f.start() }

// Close ends that work. It may be called more than once.
func (f *Form) Close() { f.cancel() }

func (f *Form) page() *page { return f.pages[len(f.pages)-1] }

func (f *Form) push(p *page) tea.Cmd {
	f.pages = append(f.pages, p)
	if stops := p.focusable(); p.focus == nil && len(stops) > 0 {
		p.moveTo(stops[0])
	}
	return nil
}

func (f *Form) pop() tea.Cmd {
	if len(f.pages) == 1 {
		return f.finish(ClosedMsg{})
	}
	f.pages = f.pages[:len(f.pages)-1]
	return nil
}

func (f *Form) finish(msg ClosedMsg) tea.Cmd {
	f.Close()
	return func() tea.Msg { return msg }
}

// doneMsg brings the rest of a job back to the goroutine that owns the form.
type doneMsg struct {
	form *Form
	then func() tea.Cmd
}

// inBackground runs job, which may block, and then what it returns.
func (f *Form) inBackground(job func() (then func() tea.Cmd)) tea.Cmd {
	return func() (msg tea.Msg) {
		defer func() {
			if r := recover(); r != nil {
				msg = doneMsg{f, func() tea.Cmd {
					f.busy = false
					return f.fail(fmt.Errorf("internal error: %v", r))
				}}
			}
		}()
		return doneMsg{f, job()}
	}
}

// redrawOn has a frame drawn after each signal, at most ten a second, until ctx ends.
func (f *Form) redrawOn(ctx context.Context, changed <-chan struct{}) tea.Cmd {
	return f.inBackground(func() func() tea.Cmd {
		select {
		case <-changed:
			time.Sleep(time.Second / 10)
			return func() tea.Cmd { return f.redrawOn(ctx, changed) }
		case <-ctx.Done():
			return func() tea.Cmd { return nil }
		}
	})
}

// await is inBackground for a job that input has to wait for. If it fails, the page
// that is on top says why.
func (f *Form) await(job func() error, then func() tea.Cmd) tea.Cmd {
	f.busy = true
	return f.inBackground(func() func() tea.Cmd {
		err := job()
		return func() tea.Cmd {
			ahead := f.typedAhead
			f.busy, f.typedAhead = false, nil
			if err != nil {
				return f.fail(err)
			}
			cmds := []tea.Cmd{then()}
			for _, input := range ahead {
				cmds = append(cmds, f.input(input))
			}
			return tea.Batch(cmds...)
		}
	})
}

// fail shows an error, at its field if any page has that.
func (f *Form) fail(err error) tea.Cmd {
	if m, ok := errors.AsType[*config.Mistake](err); ok && m.File == "" {
		for i, p := range f.pages {
			for _, r := range p.rows {
				isAboutRow := r.key != "" && strings.HasPrefix(m.Key+".", r.key+".")
				if isAboutRow && r.field != nil && r.visible() {
					f.pages, err = f.pages[:i+1], m.Err
					p.moveTo(r)
				}
			}
		}
	}
	f.page().problem = f.env.Tr.Error(err)
	return nil
}

func (f *Form) input(handle func() tea.Cmd) tea.Cmd {
	switch {
	case f.ctx.Err() != nil:
		return nil
	case !f.busy:
		return handle()
	case len(f.typedAhead) < maxTypedAhead:
		f.typedAhead = append(f.typedAhead, handle)
	}
	return nil
}

// Do performs an action of the context keys.Form.
func (f *Form) Do(action keys.Action) tea.Cmd {
	return f.input(func() tea.Cmd {
		p := f.page()
		p.problem = ""
		switch action {
		case keys.FormNext:
			return p.step(1)
		case keys.FormPrevious:
			return p.step(-1)
		case keys.FormDown:
			return p.arrow(1)
		case keys.FormUp:
			return p.arrow(-1)
		case keys.FormPageDown:
			p.page(1)
		case keys.FormPageUp:
			p.page(-1)
		case keys.FormEnter:
			return p.enter()
		case keys.FormSave:
			return p.buttons[0].press()
		case keys.FormCancel:
			return f.back()
		}
		return nil
	})
}

// back leaves the page, and asks first if that would lose what was typed.
func (f *Form) back() tea.Cmd {
	p := f.page()
	if p.back != nil {
		return p.back()
	}
	if !slices.ContainsFunc(p.rows, (*row).edited) && (p.unsaved == nil || !p.unsaved()) {
		return f.pop()
	}
	tr := f.env.Tr
	return f.push(&page{
		title: p.title, rows: []*row{f.textRow(tr.T("Discard your changes?"))},
		buttons: []*row{button(tr.T("Keep editing"), f.pop), button(tr.T("Discard"), func() tea.Cmd {
			f.pop()
			return f.pop()
		})},
	})
}

// Update takes unbound keys, pastes, the mouse and the form's own messages.
func (f *Form) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case doneMsg:
		if msg.form == f && f.ctx.Err() == nil {
			return msg.then()
		}
	case tea.KeyPressMsg, tea.PasteMsg:
		return f.input(func() tea.Cmd { return f.page().typed(msg) })
	case tea.MouseWheelMsg:
		f.page().scroll(look.WheelRows(msg))
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && !f.busy {
			return f.input(func() tea.Cmd { return f.page().click(uv.Pos(msg.X, msg.Y)) })
		}
	}
	return nil
}

func button(label string, press func() tea.Cmd) *row { return &row{label: label, press: press} }

func fieldRow(key, label, help string, editor field) *row {
	return &row{key: key, label: label, help: help, field: editor, initial: editor.value()}
}

// textRow is a row of fixed text.
func (f *Form) textRow(text string) *row {
	return &row{text: func(width int) []theme.Line { return wrap(text, f.env.Theme.Text, width) }}
}

// warningRow is textRow for something that the person should not miss.
func (f *Form) warningRow(text string) *row {
	return &row{text: func(width int) []theme.Line { return wrap(text, f.env.Theme.Warn, width) }}
}

// errorPage is the whole of a form that cannot be opened.
func (f *Form) errorPage(title string, err error) *Form {
	f.push(&page{title: title, rows: []*row{f.textRow(f.env.Tr.Error(err))}, buttons: []*row{button(f.env.Tr.T("Close"), f.pop)}})
	return f
}
