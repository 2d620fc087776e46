package composer

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/config"
	"pullcept/room"
	"pullcept/tui/keys"
	"pullcept/tui/picker"
	"pullcept/tui/syntax"
)

// popup is a picker that has all the keys while it is open.
type popup struct {
	*picker.Model
	chosen func(picker.Item) tea.Cmd
	typed  func() tea.Cmd // may be nil
}

func (m *Model) openPopup(title string, items []picker.Item, chosen func(picker.Item) tea.Cmd) *popup {
	m.popup, m.mention = &popup{Model: picker.New(m.theme, title, items), chosen: chosen}, nil
	m.popup.Keys, m.popup.Empty = m.keys, m.tr.T("Nothing matches")
	return m.popup
}

func (m *Model) picked(result picker.Result) tea.Cmd {
	p := m.popup
	switch result {
	case picker.Chosen:
		m.popup = nil
		item, _ := p.Selected()
		return p.chosen(item)
	case picker.Cancelled:
		m.popup = nil
	case picker.Typed:
		if p.typed != nil {
			return p.typed()
		}
	case picker.Ignored, picker.Moved:
	}
	return nil
}

func (m *Model) chooseLanguage() {
	items := []picker.Item{{Label: m.tr.T("Detect the language"), Dim: true}}
	for _, l := range syntax.Languages() {
		items = append(items, picker.Item{Label: l.Name, Also: strings.Join(l.Words[1:], " "), Detail: l.Words[0], Value: l.Words[0]})
	}
	m.openPopup(m.tr.T("Language of the code"), items, func(item picker.Item) tea.Cmd {
		m.setLanguage(item.Value)
		return nil
	})
}

// participants lists those who can be mentioned: first who is here, then the
// accounts that are not.
func (m *Model) participants() []picker.Item {
	var items []picker.Item
	me := m.session.Account().ID
	add := func(a config.Account, detail string) {
		if a.ID != me && !slices.ContainsFunc(items, func(i picker.Item) bool { return strings.EqualFold(i.Label, a.Name) }) {
			items = append(items, picker.Item{Label: a.Name, Also: a.FullName, Icon: m.theme.Badge(a.Name, a.Avatar, a.Hue), Detail: detail, Dim: detail != ""})
		}
	}
	if m.topic != nil {
		for _, p := range m.topic.Roster() {
			a, _ := m.session.Config().Account(p.Account)
			add(config.Account{ID: p.Account, Name: p.Name, FullName: p.FullName, Hue: p.Hue, Avatar: a.Avatar}, "")
		}
	}
	for _, a := range m.session.Config().Accounts() {
		inProject := a.Project == "" || m.topic != nil && a.Project == m.topic.Info().Dir
		if a.Kind != config.KindMCP && inProject {
			add(a, m.tr.T("not here"))
		}
	}
	return items
}

// mentionAt returns the @ that the caret is writing a name after, and where
// that name starts.
func (b *buffer) mentionAt() (at textPos, name int, ok bool) {
	text := b.line().text[:b.caret.col]
	i := strings.LastIndexAny(text, "@＠")
	if i < 0 || b.line().kind != prose || len(text)-i > room.MaxName || strings.ContainsFunc(text[i:], unicode.IsSpace) {
		return textPos{}, 0, false
	}
	name = len(text) - len(strings.TrimLeft(text[i:], "@＠"))
	// The room's own rule says whether a name here would count.
	inCode := strings.Count(text[:i], "`")%2 == 1
	lead := text[max(i-len("語"), 0):i]
	return textPos{b.caret.row, i}, name, !inCode && len(room.Mentions(strings.TrimSpace(lead+"@x"), []string{"x"})) > 0
}

// offerMention opens, narrows or closes the picker of participants, to suit
// what was just typed.
func (m *Model) offerMention() {
	at, name, ok := m.mentionAt()
	if !ok {
		m.dismissed = nil
	}
	if !ok || m.popup != nil || m.last != typing && m.last != erasing || m.dismissed != nil && *m.dismissed == at {
		m.mention = nil
		return
	}
	if m.mention == nil {
		m.mention = picker.New(m.theme, m.tr.T("Mention"), m.participants())
		m.mention.Inline = true
	}
	m.mention.SetQuery(m.line().text[name:m.caret.col])
	if m.mention.Len() == 0 {
		m.mention = nil
	}
}

func (m *Model) actOnMention(action keys.Action) tea.Cmd {
	at, _, ok := m.mentionAt()
	if !ok {
		return nil // the text was replaced under the picker
	}
	switch m.mention.Do(action) {
	case picker.Cancelled:
		m.dismissed = &at
	case picker.Chosen:
		item, _ := m.mention.Selected()
		if action == keys.PickChoose && room.SameName(item.Label, m.mention.Query()) {
			return m.send(false) // the name is typed out, so there is nothing to choose
		}
		m.erase(at.col, single)
		m.splice("@" + item.Label + " ")
	case picker.Ignored, picker.Moved, picker.Typed:
	}
	return nil
}
