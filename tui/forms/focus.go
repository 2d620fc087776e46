package forms

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
)

// focusable returns what can have the focus, in order.
func (p *page) focusable() []*row {
	return slices.DeleteFunc(slices.Concat(p.rows, p.buttons), func(r *row) bool {
		isText := r.field == nil && r.press == nil
		return isText || !r.visible()
	})
}

func (p *page) moveTo(r *row) {
	if p.focus != nil && p.focus.field != nil {
		p.focus.field.blur()
	}
	p.focus, p.follow = r, true
	if r.field != nil {
		r.field.focus()
	}
}

func (p *page) changeFocus(r *row) tea.Cmd {
	p.moveTo(r)
	if p.onChange == nil {
		return nil
	}
	return p.onChange()
}

func (p *page) step(by int) tea.Cmd {
	stops := p.focusable()
	return p.changeFocus(stops[(slices.Index(stops, p.focus)+by+len(stops))%len(stops)])
}

// arrow moves within a field of several lines, else between fields. On a page
// with none, it scrolls.
func (p *page) arrow(by int) tea.Cmd {
	switch area, ok := p.focus.field.(*textArea); {
	case ok && area.move(by):
		p.follow = true
	case slices.ContainsFunc(p.rows, func(r *row) bool { return r.field != nil }):
		return p.step(by)
	default:
		p.scroll(by)
	}
	return nil
}

func (p *page) page(by int) {
	if area, ok := p.focus.field.(*textArea); ok && area.rows == 0 {
		for range p.height {
			area.move(by)
		}
		return
	}
	p.scroll(by * max(p.height-1, 1))
}

// scroll leaves it to Draw to stop at the end, which only it knows.
func (p *page) scroll(by int) { p.top, p.follow, p.atEnd = max(p.top+by, 0), false, false }

func (p *page) enter() tea.Cmd {
	if p.focus.press != nil {
		return p.focus.press()
	}
	if _, ok := p.focus.field.(*textArea); ok {
		return p.typed(tea.KeyPressMsg{Code: tea.KeyEnter})
	}
	return p.step(1)
}

func (p *page) typed(msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyPressMsg)
	switch {
	case p.focus.field != nil:
		p.problem, p.follow = "", true
		p.focus.field.update(msg)
		if _, ok := p.focus.field.(*choice); ok && p.onChange != nil {
			return p.onChange()
		}
	case key.Code == tea.KeyRight:
		return p.step(1)
	case key.Code == tea.KeyLeft:
		return p.step(-1)
	}
	return nil
}

func (p *page) click(at uv.Position) tea.Cmd {
	for _, r := range p.focusable() {
		if !at.In(r.at) {
			continue
		}
		if _, ok := r.field.(*choice); ok && r == p.focus {
			return p.typed(tea.KeyPressMsg{Code: tea.KeyRight})
		}
		if cmd := p.changeFocus(r); r.press == nil {
			return cmd
		}
		return r.press()
	}
	return nil
}
