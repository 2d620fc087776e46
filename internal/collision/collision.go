// Package collision tells two seats, once, that their work will conflict. It works that
// out from their commits, and in a shared folder from the edits that their CLIs report.
package collision

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/landing"
	"pullcept/room"
	"pullcept/seats/worktree"
)

// The most files that a notice holds, and shows.
const (
	maxFiles   = 1000
	shownFiles = 20
)

// Seat is what this package needs to know of a seat.
type Seat struct {
	Topic         *room.Topic
	Account, Name string
	Dir           string
	Tree          *worktree.Tree // nil unless it has one of its own
	Far           *FarBranch     // in place of Tree, for one on another machine
}

// A FarBranch is the branch of a seat on another machine.
type FarBranch struct {
	Repo, BaseRef string // the project's, here
	// State is a text that changes when the branch may have moved.
	State string
	// Fetch brings its commits into Repo and returns the newest, or "" if there is none to compare.
	Fetch func(context.Context) string
}

// repo returns the repository that the seat's branch is to land in, or "" if it has no branch.
func (s Seat) repo() (dir, baseRef string) {
	switch {
	case s.Tree != nil:
		return s.Tree.Repo, s.Tree.BaseRef()
	case s.Far != nil:
		return s.Far.Repo, s.Far.BaseRef
	}
	return "", ""
}

func (s Seat) is(other Seat) bool { return s.Topic == other.Topic && s.Account == other.Account }

// inOrder sorts two seats by account, so that a pair is the same either way round.
func inOrder(a, b Seat) (first, second Seat) {
	if a.Account > b.Account {
		return b, a
	}
	return a, b
}

// notice is the data of the event that tells of a collision.
type notice struct {
	Accounts [2]string `json:"account_ids"`
	Names    [2]string `json:"accounts"`
	Files    []string  `json:"files"`
	// InFolder is set if both edited the same copy of a file. After is then its last commit.
	InFolder bool   `json:"in_folder,omitempty"`
	After    string `json:"after,omitempty"`
}

var found = event.DefineCard("seat.collision", func(n notice, r event.Reader) event.Card {
	title := r.T("The branches of %s and %s will conflict", n.Names[0], n.Names[1])
	advice := r.T("Agree on who changes these files. Otherwise, whoever lands second has to resolve the conflict.")
	if n.InFolder {
		title = r.T("%s and %s have both edited the same file", n.Names[0], n.Names[1])
		advice = r.T("They share one copy of it. Agree on who changes it, and read it again before the next edit.")
	}
	var body strings.Builder
	for _, file := range i18n.FirstFew(n.Files, shownFiles) {
		fmt.Fprintf(&body, "  %s\n", room.OneLine(file))
	}
	return event.Card{Tone: event.Warning, Title: title, Body: body.String() + advice}
})

// A clash is one file of a notice.
type clash struct {
	accounts    [2]string
	inFolder    bool
	after, file string
}

func (n notice) clash(file string) clash { return clash{n.Accounts, n.InFolder, n.After, file} }

// told holds the clashes that a topic has been told of. When a seat's work lands, those of
// its branch are forgotten, so that a new one in the same file is told again.
var told = event.NewFold(
	event.On(found, func(told *map[clash]bool, n notice, _ room.Post) {
		if *told == nil {
			*told = map[clash]bool{}
		}
		for _, file := range n.Files {
			(*told)[n.clash(file)] = true
		}
	}),
	event.On(landing.Ended, func(told *map[clash]bool, o landing.Outcome, _ room.Post) {
		maps.DeleteFunc(*told, func(c clash, _ bool) bool {
			return o.Result == landing.Landed && !c.inFolder && slices.Contains(c.accounts[:], o.Account)
		})
	}),
)

// tell posts those of a notice's files that the two seats have not been told of.
func tell(a, b Seat, n notice) {
	a, b = inOrder(a, b)
	n.Accounts, n.Names = [2]string{a.Account, b.Account}, [2]string{a.Name, b.Name}
	wakes := map[*room.Topic][]string{a.Topic: {a.Name}}
	wakes[b.Topic] = append(wakes[b.Topic], b.Name)
	for topic, names := range wakes {
		_, err := told.Change(topic, func(told *map[clash]bool) ([]room.Event, error) {
			news := n
			news.Files = slices.DeleteFunc(slices.Clone(n.Files[:min(len(n.Files), maxFiles)]), func(file string) bool { return (*told)[n.clash(file)] })
			if len(news.Files) == 0 {
				return nil, nil
			}
			return []room.Event{found.New(a.Account, news, names...)}, nil
		})
		if err != nil && !errors.Is(err, room.ErrClosed) {
			slog.Warn("a collision was not posted", "error", err)
		}
	}
}
