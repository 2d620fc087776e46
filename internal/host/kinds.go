package host

import (
	"pullcept/seats"
	"pullcept/seats/claude"
	"pullcept/seats/codex"
	"pullcept/seats/copilot"
	"pullcept/seats/gemini"
	"pullcept/seats/generic"
	"pullcept/seats/guide"
	"pullcept/seats/opencode"
)

// Kinds are the CLIs that can be seated, in the order in which they are offered.
// A new one needs its folder under seats, and a line here.
var Kinds = []seats.Kind{
	claude.Kind,
	codex.Kind,
	gemini.Kind,
	opencode.Kind,
	copilot.Kind,
	generic.Kind,
	guide.Kind,
}

// KindNames returns the names of the Kinds.
func KindNames() (names []string) {
	for _, kind := range Kinds {
		names = append(names, kind.Name)
	}
	return names
}
