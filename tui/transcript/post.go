package transcript

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/room"
	"pullcept/tui/internal/scroll"
	"pullcept/tui/keys"
	"pullcept/tui/markdown"
	"pullcept/tui/picker"
	"pullcept/tui/theme"
)

// maxQuote is the most lines that a quotation takes from a post.
const maxQuote = 12

// actOnPost does what concerns the selected post.
func (m *Model) actOnPost(action keys.Action) tea.Cmd {
	m.Select()
	if m.selected == none {
		return nil
	}
	b := m.blocks[m.find(m.selected)]
	switch action {
	case keys.Unfold:
		m.toggle(b)
	case keys.ShowSource:
		b.source = !b.source && b.folded == nil
	case keys.CopyPost:
		return m.setRequest(CopyMsg{textOf(b)})
	case keys.CopyCode:
		return m.chooseCode(b)
	case keys.Quote:
		return m.setRequest(QuoteMsg{quote(b.Post)})
	case keys.MakeTask:
		return m.setRequest(TaskMsg{b.Post})
	case keys.PinPost:
		return m.setRequest(PinMsg{b.Post})
	case keys.ShowSeen:
		return m.showSeen(b)
	}
	return nil
}

// textOf returns a block as it was written, with the paths of its attachments.
func textOf(b block) string {
	entries := b.folded
	if entries == nil {
		entries = []*entry{b.entry}
	}
	var parts []string
	for _, e := range entries {
		if e.Content != "" {
			parts = append(parts, e.Content)
		}
		parts = append(parts, e.Attachments...)
	}
	return room.Plain(strings.Join(parts, "\n"))
}

// quote returns a post as a block quote. A mention in it would address its
// name again, so it loses its @.
func quote(p room.Post) string {
	text, cut := fold(room.Plain(p.Content))
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if cut || len(lines) > maxQuote {
		lines = append(lines[:min(len(lines), maxQuote)], "…")
	}
	text = "**" + room.OneLine(p.Speaker) + "**\n" + strings.Join(lines, "\n")
	text = theme.Line{{Text: text}}.Restyle(markdown.Mentions(text, p.To), func(s *theme.Span) {
		s.Text = strings.TrimLeft(s.Text, "@＠")
	}).String()
	return "> " + strings.ReplaceAll(text, "\n", "\n> ") + "\n\n"
}

// toggle unfolds a fold or a long post, or folds it again.
func (m *Model) toggle(b block) {
	m.setTop(m.first())
	_, long := fold(b.Content)
	switch {
	case b.folded != nil:
		m.unfold(b)
	case long:
		b.whole = !b.whole
	case b.open:
		i := m.find(b.Start)
		for _, direction := range []int{-1, 1} {
			for j := i; j >= 0 && j < len(m.blocks) && m.blocks[j].Notice(); j += direction {
				m.blocks[j].open = false
			}
		}
		m.arrange()
	default:
		return
	}
	at := scroll.Position{Item: m.find(b.Start)}
	m.selected, m.following = m.blocks[at.Item].Start, false
	if top := m.first(); top.Before(at) {
		at = top
	}
	m.setTop(at)
}

func (m *Model) unfold(b block) {
	for _, e := range b.folded {
		e.open = true
	}
	m.arrange()
}

func (m *Model) chooseCode(b block) tea.Cmd {
	codes := markdown.Codes(room.Plain(b.Content))
	switch {
	case len(codes) == 0 || b.folded != nil:
		m.note = m.tr.T("This post has no code block")
		return nil
	case len(codes) == 1:
		return m.setRequest(CopyMsg{codes[0].Text})
	}
	items := make([]picker.Item, len(codes))
	for i, code := range codes {
		lines := strings.Count(code.Text, "\n") + 1
		items[i] = picker.Item{
			Label: fmt.Sprintf("%d  %s", i+1, theme.Truncate(snippet(room.Post{Content: code.Text}), codesWidth)), Value: code.Text,
			Detail: strings.TrimSpace(code.Lang + " " + m.tr.N(lines, "%d line", "%d lines", lines)),
		}
	}
	m.codes = picker.New(m.theme, m.tr.T("Copy a code block"), items)
	m.codes.Keys, m.codes.Empty = m.keys, m.tr.T("Nothing matches")
	return nil
}

func (m *Model) pickedCode(result picker.Result) tea.Cmd {
	item, _ := m.codes.Selected()
	if result == picker.Chosen || result == picker.Cancelled {
		m.codes = nil
	}
	if result == picker.Chosen {
		return m.setRequest(CopyMsg{item.Value})
	}
	return nil
}

func (m *Model) showSeen(b block) tea.Cmd {
	switch {
	case b.seen != nil:
		m.goTo(b.seen.Start)
		return nil
	case b.LastSeen == "":
		m.note = m.tr.T("Its speaker did not say what they had seen")
		return nil
	}
	w, id := m.window, b.LastSeen
	return func() tea.Msg {
		post, err := w.topic.Locate(id)
		return done(func() tea.Cmd {
			if err != nil {
				m.note = m.tr.Error(err)
			} else if w == m.window {
				m.goTo(post.Start)
			}
			return nil
		})
	}
}
