// Package guide is the built-in seat for a machine with no agent CLI: a scripted
// program that sits in a pane and speaks through the MCP server as any CLI does.
package guide

import (
	"context"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"pullcept/hooks"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/vterm"
)

// Kind is the kind of seat that runs Run.
var Kind = seats.Kind{
	Name: "guide", Title: "Guide", Role: room.RoleGuide, BuiltIn: true,
	New: func(launch seats.Launch) (seats.Adapter, error) { return &adapter{launch: launch}, nil },
}

type adapter struct {
	seats.Base
	launch seats.Launch
}

func (a *adapter) Plan() (seats.Plan, error) {
	return seats.Plan{
		Args: []string{"guide", a.launch.Language, cases.Title(language.Und).String(a.launch.Prefix)},
		Typing: &seats.Typing{
			Paste:  func(text string, _ vterm.Screen) string { return seats.Bracketed(text) },
			Submit: "\r", Blind: true,
		},
	}, nil
}

func (a *adapter) Hook(_ context.Context, e hooks.Event) hooks.Reply {
	a.launch.Link.Receipt(e.Prompt)
	return hooks.Reply{}
}

// Look reads the prompt, which the guide shows whenever it is not answering.
func (a *adapter) Look(sight seats.Sight) seats.View {
	screen := sight.Screen
	draft, prompting := strings.CutPrefix(screen.Row(screen.Cursor.Y), strings.TrimSpace(prompt))
	switch {
	case !sight.ToolsListed || screen.Title == "":
		return seats.View{State: seats.Starting}
	case !prompting:
		return seats.View{State: seats.Working}
	case draft != "":
		return seats.View{State: seats.Idle, Box: seats.BoxFilled}
	}
	return seats.View{State: seats.Idle, Box: seats.BoxEmpty}
}
