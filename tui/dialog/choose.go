package dialog

import "pullcept/tui/look"

// ConfirmOneOf is Confirm for something that can be done in several ways.
func ConfirmOneOf(l *look.Look, title, text string, ways ...Item) Dialog {
	return &menu{look: l, title: title, text: text, selected: len(ways), items: append(ways, Item{Key: "n", Label: l.Tr.T("cancel")})}
}
