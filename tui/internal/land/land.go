// Package land asks a person whether to land a seat's work, or to cancel its landing.
package land

import (
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/landing"
	"pullcept/room"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/ui"
)

// A list takes few enough rows, and none that wraps, for the dialog to fit 24 rows.
const (
	listRows    = 7
	listColumns = 54
)

// Ask shows what landing an account's work in the open topic would do. If it is landing
// already, Ask offers to cancel that.
func Ask(env *ui.Env, accountID string) tea.Cmd {
	topic := env.Topic
	if topic == nil || !env.Allowed(actions.Land) {
		return nil
	}
	if _, isLanding := env.Session.LandingOf(topic.ID(), accountID); isLanding {
		return askToCancel(env, topic, accountID)
	}
	return func() tea.Msg {
		plan, err := env.Session.PlanLanding(context.Background(), topic, accountID)
		return ui.Then(func() tea.Cmd {
			if movedOn := env.Topic != topic || env.Dialog != nil; err != nil || movedOn {
				return env.Fail(err)
			}
			return confirm(env, topic, plan)
		})
	}
}

func confirm(env *ui.Env, topic *room.Topic, plan actions.LandingPlan) tea.Cmd {
	tr := env.Look.Tr
	title := tr.T("Land the work of %s on %s", plan.Name, room.OneLine(plan.Base))
	switch {
	case plan.Obstacle != nil:
		text := room.Plain(tr.Error(plan.Obstacle)) + list(plan.Uncommitted)
		return env.Show(dialog.ConfirmOneOf(env.Look, title, text))
	case len(plan.Commits) == 0:
		return env.Say(tr.T("%s has nothing to land on %s", plan.Name, room.OneLine(plan.Base)))
	}
	way := func(key, label string, request landing.Request) dialog.Item {
		request.Topic, request.Account, request.Commit = topic, plan.Account, plan.Commit
		start := func() error {
			_, err := env.Session.Land(context.Background(), request) // the room hears how it ends
			return err
		}
		return dialog.Item{Key: key, Label: label, Danger: request.NoCheck, Run: func() tea.Cmd {
			env.Focus.Zoomed = false // or the seat's changes would hide the check and the result
			return env.Attempt(start)
		}}
	}
	var ways []dialog.Item
	if plan.Untrusted == nil {
		ways = append(ways, way("y", tr.T("land"), landing.Request{}))
	}
	if plan.Untrusted == nil && len(plan.Commits) > 1 {
		ways = append(ways, way("s", tr.T("land as one commit"), landing.Request{Squash: true}))
	}
	if plan.Untrusted != nil || plan.Check != "" {
		ways = append(ways, way("u", tr.T("land unchecked"), landing.Request{NoCheck: true}))
	}
	return env.Show(dialog.ConfirmOneOf(env.Look, title, describe(tr, plan), ways...))
}

func describe(tr i18n.Translator, plan actions.LandingPlan) string {
	var commits []string
	for _, c := range plan.Commits {
		commits = append(commits, landing.Short(c.ID)+" "+c.Subject)
	}
	check := tr.T("The project has no check, so nothing tests the merged code.")
	if plan.Untrusted != nil {
		check = room.Plain(tr.Error(plan.Untrusted))
	} else if plan.Check != "" {
		check = tr.T("This check has to pass on the merged code:") + "\n  " + strings.ReplaceAll(room.Plain(plan.Check), "\n", "\n  ")
	}
	return tr.N(len(commits), "%d commit to land:", "%d commits to land:", len(commits)) + list(commits) + "\n\n" + check
}

// list returns rows that follow a heading.
func list(items []string) string {
	var rows strings.Builder
	for i, item := range items {
		if i == listRows-1 && len(items) > listRows {
			fmt.Fprintf(&rows, "\n  … (+%d)", len(items)-i)
			break
		}
		rows.WriteString("\n  " + ansi.Truncate(room.OneLine(item), listColumns, "…"))
	}
	return rows.String()
}

func askToCancel(env *ui.Env, topic *room.Topic, accountID string) tea.Cmd {
	tr := env.Look.Tr
	account, _ := env.Session.Config().Account(accountID)
	cancel := env.Attempt(func() error { return env.Session.CancelLanding(topic, account) })
	return env.Show(dialog.Menu(env.Look, tr.T("The work of %s is being landed", account.Name), "",
		dialog.Item{Key: "n", Label: tr.T("let it go on")},
		dialog.Item{Key: "x", Label: tr.T("cancel the landing"), Danger: true, Run: func() tea.Cmd { return cancel }}))
}
