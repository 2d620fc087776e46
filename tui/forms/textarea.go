package forms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"pullcept/tui/theme"
)

// textArea is a field of several lines. It is not huh's, which stops at 99.
//
// The library lays out all of its text for each key, and holds 10,000 lines at
// most. So it is given only the lines around the cursor.
type textArea struct {
	area         textarea.Model
	above, below string // the rest of the text

	rows int // the most that it takes; 0 for all that the page can spare
	// tidy, if set, rewrites the text when the field is left.
	tidy func(string) string
	// shown is the last view, until something changes. A busy pane behind the form
	// asks for many.
	shown string
}

const (
	// shownTab stands in for a tab, which the library would turn into spaces.
	shownTab = "␉"
	// slack is how many lines the cursor can move before the library needs others.
	slack = 20
)

func newTextArea(text string, rows int) *textArea {
	a := &textArea{area: textarea.New(), rows: rows}
	a.area.Prompt, a.area.ShowLineNumbers, a.area.MaxHeight = "", false, 0
	a.area.SetStyles(textarea.Styles{})
	// A selection would not be drawn, and the next key would delete it unseen.
	k := &a.area.KeyMap
	for _, b := range []*key.Binding{
		&k.SelectAll, &k.SelectCharacterForward, &k.SelectCharacterBackward,
		&k.SelectWordForward, &k.SelectWordBackward, &k.SelectLineUp, &k.SelectLineDown,
	} {
		b.Unbind()
	}
	a.set(text, "")
	return a
}

// change returns the library's model, to be changed.
func (a *textArea) change() *textarea.Model {
	a.shown = ""
	return &a.area
}

// typable drops the characters that the library would, and stands in for tabs.
func typable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == utf8.RuneError || unicode.IsControl(r) && r != '\n' {
			return -1
		}
		return r
	}, strings.NewReplacer("\t", shownTab, "\r", "\n").Replace(text))
}

// set replaces the text, and puts the cursor between its two parts.
func (a *textArea) set(before, after string) { a.fill(before, after, a.area.Height()-1) }

// fill is set with the cursor on a row of the field, if there is that much above it.
func (a *textArea) fill(before, after string, row int) {
	height := a.area.Height()
	reach := height + slack
	up, down := strings.SplitAfter(typable(before), "\n"), strings.SplitN(typable(after), "\n", reach+1)
	first := max(len(up)-reach, 0)
	a.above, a.below = strings.Join(up[:first], ""), ""
	if len(down) > reach {
		a.below, down = "\n"+down[reach], down[:reach]
	}
	a.change().SetValue(strings.Join(down, "\n"))
	a.area.MoveToBegin()
	a.area.InsertString(strings.Join(up[first:], ""))
	a.resize(row + 1)
	a.area.SetHeight(height)
}

// resize also scrolls to the cursor.
func (a *textArea) resize(height int) {
	a.change().View() // it can only scroll within what it has laid out
	a.area.SetHeight(height)
}

// parts returns the text on each side of the cursor.
func (a *textArea) parts() (before, after string) {
	lines := strings.SplitAfter(a.area.Value(), "\n")
	at := a.area.Line()
	line, column := []rune(lines[at]), a.area.Column()
	return a.above + strings.Join(lines[:at], "") + string(line[:column]), string(line[column:]) + strings.Join(lines[at+1:], "") + a.below
}

// slide gives the library other lines if it has less than a page on a side of the
// cursor. The cursor keeps its row on the screen.
func (a *textArea) slide() {
	height, at := a.area.Height(), a.area.Line()
	if (a.above == "" || at >= height) && (a.below == "" || a.area.LineCount()-at > height) {
		return
	}
	cursor, _ := cursorIn(a.area.View())
	before, after := a.parts()
	a.fill(before, after, cursor.Y)
}

func (a *textArea) value() string {
	return strings.ReplaceAll(a.above+a.area.Value()+a.below, shownTab, "\t")
}

func (a *textArea) focus() { a.change().Focus() }

func (a *textArea) blur() {
	a.change().Blur()
	if a.tidy != nil {
		a.set(a.tidy(a.value()), "")
	}
}

func (a *textArea) update(msg tea.Msg) {
	msg = plainInput(msg)
	pressed, _ := msg.(tea.KeyPressMsg)
	paste, isText := msg.(tea.PasteMsg)
	if isText {
		paste.Content = typable(paste.Content)
		msg = paste
	}
	switch {
	case strings.Count(paste.Content, "\n") > slack:
		before, after := a.parts()
		a.set(before+paste.Content, after)
	case key.Matches(pressed, a.area.KeyMap.InputBegin):
		a.set("", a.value())
	case key.Matches(pressed, a.area.KeyMap.InputEnd):
		a.set(a.value(), "")
	default:
		a.area, _ = a.change().Update(msg)
		a.slide()
	}
}

// move takes the cursor a row up or down, and reports whether there was one.
func (a *textArea) move(by int) bool {
	defer a.slide()
	line, row := a.area.Line(), a.area.LineInfo().RowOffset
	if by < 0 {
		a.change().CursorUp()
	} else {
		a.change().CursorDown()
	}
	return line != a.area.Line() || row != a.area.LineInfo().RowOffset
}

func (a *textArea) view(width, spare int) string {
	height := spare
	if a.rows > 0 {
		height = min(a.rows, spare, len(theme.Wrap(a.area.Value()+" ", width-1)))
	}
	height = max(height, 1)
	if width != a.area.Width() || height != a.area.Height() {
		a.area.SetWidth(width)
		a.resize(height)
		a.slide()
	}
	if a.shown == "" {
		a.shown = a.area.View()
	}
	return a.shown
}
