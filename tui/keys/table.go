// Package keys holds the one table of key bindings. Dispatch, the hint line,
// the help, the command palette and the manual's page of keys all read it.
package keys

import (
	"slices"

	"pullcept/internal/i18n"
)

// Action names something that a key does. It is also the name under which
// users rebind it, so it is unique in the whole table and never changes.
type Action string

// Context names the part of the screen in which a binding applies.
type Context string

// The contexts. Room's bindings apply wherever the focused part has no use
// for the key.
const (
	Room       Context = "room"
	Composer   Context = "composer"
	Transcript Context = "transcript"
	Picker     Context = "picker"
	Form       Context = "form"
	List       Context = "list"
	Topics     Context = "topics"
	People     Context = "people"
	Card       Context = "card"
	Stopped    Context = "stopped"
	Resize     Context = "resize"
	Copy       Context = "copy"
	Review     Context = "review"
	Comment    Context = "comment"
)

// Stack returns c, and after it List if c is a list or scrolls like one.
func (c Context) Stack() []Context {
	if c == Question { // which is on the same card
		return []Context{c, Card, List}
	}
	if slices.Contains([]Context{Inbox, Overview, Topics, People, Card, Board, Review}, c) {
		return []Context{c, List}
	}
	return []Context{c}
}

// Binding is one row of the table.
type Binding struct {
	Action Action
	// Keys are the defaults, best first, spelled as Name spells them: "enter",
	// "ctrl+j", "G". In Room, "prefix z" follows the prefix key and
	// "always f2" works even inside a pane.
	Keys []string
	// Help says what the action does, as an i18n message id.
	Help string
	// Hint is a word or two for the hint line, as an i18n message id. A binding
	// without one is left off that line.
	Hint string
}

// Group is the bindings of one context.
type Group struct {
	Context  Context
	Title    string // an i18n message id
	Bindings []Binding
}

func table() []Group {
	return []Group{
		{Room, i18n.Msg("Anywhere"), roomBindings},
		{Composer, i18n.Msg("Composer"), composerBindings},
		{Transcript, i18n.Msg("Transcript"), transcriptBindings},
		{List, i18n.Msg("Lists and dialogs"), listBindings},
		{Topics, i18n.Msg("Topics"), topicBindings},
		{People, i18n.Msg("Participants"), peopleBindings},
		{Card, i18n.Msg("Permission request"), cardBindings},
		{Board, i18n.Msg("Board"), boardBindings},
		{Question, i18n.Msg("Question"), questionBindings},
		{Inbox, i18n.Msg("Inbox"), inboxBindings},
		{Overview, i18n.Msg("Overview"), overviewBindings},
		{Stopped, i18n.Msg("A pane that has ended or gone cold"), stoppedBindings},
		{Resize, i18n.Msg("Resizing"), resizeBindings},
		{Copy, i18n.Msg("Copy mode"), copyBindings},
		{Review, i18n.Msg("A seat's changes"), reviewBindings},
		{Comment, i18n.Msg("Writing a comment"), commentBindings},
		{Picker, i18n.Msg("Pickers"), pickerBindings},
		{Form, i18n.Msg("Forms"), formBindings},
	}
}
