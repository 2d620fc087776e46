// Package composer is where a person writes a post.
//
// A Model belongs to the goroutine of its screen. It does no I/O there: all
// that touches the disk runs in the commands that it returns.
package composer

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/tui/keys"
	"pullcept/tui/picker"
	"pullcept/tui/syntax"
	"pullcept/tui/theme"
)

// SentMsg says that the room has answered a post. The composer shows a
// refusal or an error itself.
type SentMsg struct {
	// Topic is where the post went, which was made for it if there was none.
	Topic   *room.Topic
	Refused bool
	// Floor is how far the person had read: a refusal is for what lies past it.
	Floor room.Pos
}

// EditMsg asks the screen to let the person edit Text in their editor. Done
// makes the message that hands the result back.
type EditMsg struct {
	Text string
	Done func(text string) tea.Msg
}

// UnlockMsg asks the screen to let the named seat go on, or with no name all
// that are cold or paused.
type UnlockMsg struct{ Name string }

// ReadMsg asks the screen to pass an action on to the transcript. With Focus
// set, the transcript is to get the focus first.
type ReadMsg struct {
	Action keys.Action
	Focus  bool
}

// done is the result of a command, to be run on the screen's goroutine.
type done func() tea.Cmd

// Model is the composer of one terminal.
type Model struct {
	session *actions.Session
	theme   *theme.Theme
	tr      i18n.Translator
	keys    *keys.Map
	syntax  *syntax.Highlighter
	seen    func() room.Pos
	dir     string
	request tea.Msg

	*draft                   // the one in view
	drafts map[string]*draft // by topic id; "" for a topic not made yet

	// While a command decides what an input means, later input waits in held,
	// so that it keeps its order.
	waits int
	held  []func() tea.Cmd

	popup   *popup
	mention *picker.Model
	// dismissed is the @ whose picker was closed by hand.
	dismissed  *textPos
	goalColumn int // the column that Up and Down aim for, or -1
	drawn      drawn
}

// New returns a composer. Call Open before anything else.
func New(session *actions.Session, t *theme.Theme, tr i18n.Translator) *Model {
	m := &Model{
		session: session, theme: t, tr: tr, keys: keys.Default(), syntax: syntax.New(t),
		seen: func() room.Pos { return 0 }, drafts: map[string]*draft{}, goalColumn: -1,
	}
	m.draft = newDraft(nil)
	return m
}

// InBackground colours code late rather than making a key wait. When colours are ready,
// redraw is called from another goroutine.
func (m *Model) InBackground(redraw func()) { m.syntax.InBackground(redraw) }

// Configure takes the person's language and keys, whenever they change.
func (m *Model) Configure(tr i18n.Translator, bindings *keys.Map) { m.tr, m.keys = tr, bindings }

// Request returns, once, what the last call asks of the screen, or nil. It is
// no command, because the very next key may already be meant for another part.
func (m *Model) Request() tea.Msg {
	request := m.request
	m.request = nil
	return request
}

// SetDir names the folder in which the path picker starts; else it is the user's home.
func (m *Model) SetDir(dir string) { m.dir = dir }

// SetFloor names the source of the end of the newest post that was drawn.
func (m *Model) SetFloor(seen func() room.Pos) { m.seen = seen }

// Context says which bindings apply now. Input that is held may open a picker,
// so the keys behind it count as a picker's, and Tab stays in the composer.
func (m *Model) Context() keys.Context {
	if m.popup != nil || m.mention != nil || len(m.held) > 0 {
		return keys.Picker
	}
	return keys.Composer
}

// Typing reports whether the person is in the middle of writing.
func (m *Model) Typing() bool { return !m.empty() || m.popup != nil }

// InCode reports whether the caret is in a code block, where Tab indents.
func (m *Model) InCode() bool { return m.line().kind == code }

// Insert adds text, such as a quotation, on lines of its own.
func (m *Model) Insert(text string) tea.Cmd {
	return m.input(func() tea.Cmd {
		m.toEnd()
		if m.line().kind != prose {
			m.lineDown()
		}
		if m.line().text != "" {
			text = "\n\n" + text
		}
		m.pasteText(text)
		return nil
	})
}

// Update takes unbound keys, pastes, the mouse and the results of its commands.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case done:
		return msg()
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		return m.input(func() tea.Cmd { return m.handleInput(msg) })
	}
	return nil
}

// Do takes a bound key.
func (m *Model) Do(action keys.Action) tea.Cmd {
	if request, ok := reads[action]; ok {
		m.request = request
		return nil
	}
	return m.input(func() tea.Cmd { return m.act(action) })
}

// reads are the actions that are passed on to the transcript.
var reads = map[keys.Action]ReadMsg{
	keys.ReadUp:     {Action: keys.PageUp},
	keys.ReadDown:   {Action: keys.PageDown},
	keys.ReadSelect: {Focus: true},
	keys.ReadSearch: {Action: keys.SearchTopic, Focus: true},
}

// input runs one input in its turn, and then what follows from any change.
func (m *Model) input(apply func() tea.Cmd) tea.Cmd {
	if m.waits > 0 {
		m.held = append(m.held, apply)
		return nil
	}
	if !m.session.Can(actions.Post) {
		return nil
	}
	if !m.note.stays {
		m.note = note{}
	}
	cmd := apply()
	m.offerMention()
	return tea.Batch(cmd, m.saveSoon(m.draft))
}

// wait runs work as a command, and holds input back until its result is applied.
func (m *Model) wait(work func() (applyResult func())) tea.Cmd {
	m.waits++
	return func() tea.Msg {
		applyResult := work()
		return done(func() tea.Cmd {
			applyResult()
			cmds := []tea.Cmd{m.saveSoon(m.draft)}
			held := m.held
			m.waits, m.held = m.waits-1, nil
			for _, apply := range held {
				cmds = append(cmds, m.input(apply))
			}
			return tea.Batch(append(cmds, m.Refresh())...)
		})
	}
}

func (m *Model) handleInput(msg tea.Msg) tea.Cmd {
	if m.popup != nil {
		return m.picked(m.popup.Update(msg))
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if keys.Types(uv.Key(msg)) {
			m.goalColumn = -1
			m.typeText(msg.Text)
		} else if msg.String() == "tab" && m.InCode() {
			m.typeText("\t")
		} else if action, ok := m.keys.Lookup(uv.Key(msg), keys.Composer); ok {
			return m.Do(action) // it came as a picker's key, and is none
		}
	case tea.PasteMsg:
		return m.pasteOrDrop(msg.Content)
	case tea.MouseClickMsg:
		if m.mention != nil && m.mention.Update(msg) == picker.Chosen {
			return m.actOnMention(keys.PickComplete)
		}
		m.click(uv.Pos(msg.X, msg.Y))
	}
	return nil
}

func (m *Model) pasteText(text string) {
	m.goalColumn = -1
	if m.size()+len(text) > room.MaxContent {
		m.fail(i18n.Errorf("Not pasted: a post holds at most %d KB. Attach it as a file.", room.MaxContent>>10))
	} else if text != "" {
		m.paste(text)
	}
}

func (m *Model) act(action keys.Action) tea.Cmd {
	goalColumn := m.goalColumn
	m.goalColumn = -1
	instead, ofPicker := withoutPicker[action]
	switch {
	case m.popup != nil:
		return m.picked(m.popup.Do(action))
	case m.mention != nil && ofPicker:
		return m.actOnMention(action)
	case action == keys.PickComplete && m.InCode():
		m.typeText("\t")
		return nil
	case ofPicker:
		return m.Do(instead)
	}
	switch action {
	case keys.Send, keys.SendNow:
		return m.send(action == keys.SendNow)
	case keys.CaretUp, keys.CaretDown:
		if action == keys.CaretUp && m.sentSince > 0 && m.empty() {
			return m.readSent()
		}
		m.upOrDown(action == keys.CaretUp, goalColumn)
	case keys.Attach:
		return m.choosePath()
	case keys.AttachImage:
		return m.attachImage()
	case keys.RemoveAttachment:
		m.chooseRemoval()
	case keys.ChooseLanguage:
		m.chooseLanguage()
	case keys.OpenEditor:
		m.openEditor()
	case keys.DraftEnd:
		m.toEnd()
		m.request = ReadMsg{Action: keys.LastPost}
	case keys.Undo:
		if !m.undoDrop() {
			m.undo()
		}
	case keys.EraseBack:
		if m.caret == (textPos{}) && m.line().kind == prose && len(m.files) > 0 {
			m.detach(len(m.files) - 1)
		} else {
			m.eraseBack(m.charBack(), erasing)
		}
	default:
		if edit := edits[action]; edit != nil {
			edit(m.buffer)
		}
	}
	return nil
}

// withoutPicker is what a picker's key means if no picker opened after all.
var withoutPicker = map[keys.Action]keys.Action{
	keys.PickChoose: keys.Send, keys.PickCancel: keys.ReadSelect, keys.PickComplete: "",
	keys.PickUp: keys.CaretUp, keys.PickDown: keys.CaretDown, keys.PickPageUp: keys.ReadUp, keys.PickPageDown: keys.ReadDown,
}

// edits are the actions that concern the text alone.
var edits = map[keys.Action]func(*buffer){
	keys.NewLine:        (*buffer).newline,
	keys.Redo:           (*buffer).redo,
	keys.CaretLeft:      func(b *buffer) { b.back(b.charBack()) },
	keys.CaretRight:     func(b *buffer) { b.ahead(b.charAhead()) },
	keys.WordLeft:       func(b *buffer) { b.back(b.wordBack()) },
	keys.WordRight:      func(b *buffer) { b.ahead(b.wordAhead()) },
	keys.LineStart:      func(b *buffer) { b.moveTo(textPos{b.caret.row, 0}) },
	keys.LineEnd:        func(b *buffer) { b.moveTo(textPos{b.caret.row, len(b.line().text)}) },
	keys.DraftStart:     (*buffer).toStart,
	keys.EraseAhead:     func(b *buffer) { b.eraseAhead(b.charAhead(), erasing) },
	keys.EraseWordBack:  func(b *buffer) { b.kill(b.eraseBack(b.wordBack(), single)) },
	keys.EraseWordAhead: func(b *buffer) { b.kill(b.eraseAhead(b.wordAhead(), single)) },
	keys.EraseToStart:   func(b *buffer) { b.kill(b.eraseBack(0, single)) },
	keys.EraseToEnd:     func(b *buffer) { b.kill(b.eraseAhead(len(b.line().text), single)) },
	keys.Yank:           func(b *buffer) { b.paste(b.killed) },
	keys.ClearDraft:     func(b *buffer) { b.set("") },
}

func (m *Model) upOrDown(up bool, goalColumn int) {
	if m.recall(up) {
		return
	}
	m.goalColumn = goalColumn
	if goalColumn < 0 {
		_, m.goalColumn = m.caretViewRow()
	}
	m.vertical(up, m.goalColumn)
}

func (m *Model) openEditor() {
	d := m.draft
	m.request = EditMsg{Text: d.markdown(), Done: func(text string) tea.Msg {
		return done(func() tea.Cmd {
			d.set(strings.TrimRight(text, "\r\n"))
			return m.saveSoon(d)
		})
	}}
}
