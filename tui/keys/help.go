package keys

import (
	"slices"
	"strings"

	"pullcept/internal/i18n"
)

// InPane is the place of a pane whose program gets the keys. It has no bindings of its own.
const InPane Context = ""

// paneActions are the actions of Room that someone in a pane looks for.
var paneActions = []Action{
	FocusComposer, NextPane, PreviousPane, Zoom, CopyMode, PasteCopied, SeatMenu, ReviewSeat, LandSeat, Interrupt, OpenShell,
	CycleLayout, StartResize, HidePanes, StopSeat,
}

// HelpGroups returns the table as the help shows it at a place: the groups whose keys
// are that place's own, and then the rest, with Room's first. Any of them may be empty.
func (m *Map) HelpGroups(place Context) (here, rest []Group) {
	rest = slices.Clone(m.groups)
	index := func(c Context) int { return slices.IndexFunc(rest, func(g Group) bool { return g.Context == c }) }

	// The many keys that any text field has would push Room's out of sight.
	composer := &rest[index(Composer)]
	editing := Group{Context: Composer, Title: i18n.Msg("Editing a draft")}
	composer.Bindings, editing.Bindings = partition(composer.Bindings, editsDraft)
	rest = slices.Insert(rest, index(Composer)+1, editing)

	for _, c := range place.Stack() {
		if i := index(c); i >= 0 {
			here = append(here, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
	}
	if place == InPane || place == Stopped {
		room := &rest[index(Room)]
		room.Bindings, _ = partition(room.Bindings, func(b Binding) bool { return slices.Contains(paneActions, b.Action) })
		here = append(here, m.paneGroup())
	}
	return here, rest
}

// editsDraft is true from Undo to the end of the composer's table.
func editsDraft(b Binding) bool {
	row := func(a Action) int {
		return slices.IndexFunc(composerBindings, func(other Binding) bool { return other.Action == a })
	}
	return row(b.Action) >= row(Undo)
}

func partition(all []Binding, test func(Binding) bool) (failed, passed []Binding) {
	for _, b := range all {
		if test(b) {
			passed = append(passed, b)
		} else {
			failed = append(failed, b)
		}
	}
	return failed, passed
}

// paneGroup leaves out the keys that a pane's program would get.
func (m *Map) paneGroup() Group {
	group := Group{Context: Room, Title: i18n.Msg("In a pane")}
	for _, action := range paneActions {
		b := m.bindings[action]
		b.Keys = slices.DeleteFunc(slices.Clone(b.Keys), func(key string) bool {
			return !strings.HasPrefix(key, afterPrefix) && !strings.HasPrefix(key, always)
		})
		if len(b.Keys) > 0 {
			group.Bindings = append(group.Bindings, b)
		}
	}
	return group
}
