package forms

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
)

// stops returns what can have the focus, in order.
func (p *page) stops() []*row {
	return slices.DeleteFunc(slices.Concat(p.rows, p.buttons), func(r *row) bool {
		return r.field == nil && r.press == nil || !r.visible()
	})
}

func (p *page) moveTo(r *row) {
	if p.focus != nil && p.focus.field != nil {
		p.focus.field.blur()
	}
	if p.focus, p.follow = r, true; r.field != nil {
		r.field.focus()
	}
}

func (p *page) leaveFor(r *row) tea.Cmd {
	if p.moveTo(r); p.moved == nil {
		return nil
	}
	return p.moved()
}

func (p *page) step(by int) tea.Cmd {
	stops := p.stops()
	return p.leaveFor(stops[(slices.Index(stops, p.focus)+by+len(stops))%len(stops)])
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
		if _, ok := p.focus.field.(*choice); ok && p.moved != nil {
			return p.moved()
		}
	case key.Code == tea.KeyRight:
		return p.step(1)
	case key.Code == tea.KeyLeft:
		return p.step(-1)
	}
	return nil
}

func (p *page) click(at uv.Position) tea.Cmd {
	for _, r := range p.stops() {
		if !at.In(r.at) {
			continue
		}
		if _, ok := r.field.(*choice); ok && r == p.focus {
			return p.typed(tea.KeyPressMsg{Code: tea.KeyRight})
		}
		if cmd := p.leaveFor(r); r.press == nil {
			return cmd
		}
		return r.press()
	}
	return nil
}
