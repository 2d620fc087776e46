package tui

import (
	"slices"

	"pullcept/internal/actions"
	"pullcept/tui/keys"
)

// keysByRight lists the keys that are of no use without a right.
func keysByRight() map[actions.Right][]keys.Action {
	all := func(context keys.Context, except ...keys.Action) (list []keys.Action) {
		for _, b := range keys.Default().Bindings(context) {
			if !slices.Contains(except, b.Action) {
				list = append(list, b.Action)
			}
		}
		return list
	}
	var offers []keys.Action
	for n := range keys.OfferKeys {
		offers = append(offers, keys.Offer(n+1))
	}
	return map[actions.Right][]keys.Action{
		actions.Post: slices.Concat(
			all(keys.Composer, keys.ReadSelect, keys.ReadSearch, keys.ReadUp, keys.ReadDown, keys.DraftEnd),
			all(keys.Board, keys.TaskShowEnded), all(keys.Comment),
			[]keys.Action{
				keys.PasteCopied, keys.Quote, keys.MakeTask, keys.PinPost, keys.PersonMention, keys.HandOver,
				keys.ReviewComment, keys.ReviewSend, keys.ReviewDelete,
			}),
		actions.CreateTopics: {keys.NewTopic, keys.TopicNew},
		actions.ManageTopics: {keys.TopicRename, keys.TopicPin, keys.TopicArchive, keys.TopicDelete},
		actions.TypeInPanes:  {keys.MarkSafe},
		actions.UseShells:    {keys.OpenShell},
		actions.ManageSeats: slices.Concat(all(keys.Stopped), offers, []keys.Action{
			keys.SeatAccount, keys.ResumeSeats, keys.StopSeat, keys.Unlock, keys.StartFresh, keys.CancelResume, keys.PersonStart, keys.PersonStop,
		}),
		actions.Approve:         all(keys.Card, keys.CardPane, keys.CardNext),
		actions.Interrupt:       {keys.Interrupt, keys.PauseTopic, keys.PersonInterrupt, keys.OverviewInterrupt, keys.SendNow},
		actions.SetBudgets:      {keys.OverviewBudget},
		actions.AnswerQuestions: append(all(keys.Question), keys.InboxDismiss),
		actions.Land:            {keys.LandSeat, keys.TaskLand, keys.ReviewLand},
		actions.EditProfile:     {keys.EditProfile, keys.PersonEdit},
		actions.ManageAccounts:  {keys.SeatTeam, keys.NewAccount, keys.Settings, keys.Import, keys.PersonNew, keys.PersonCopy, keys.PersonDelete},
		actions.HostFiles: {
			keys.Attach, keys.AttachImage, keys.RemoveAttachment, keys.OpenEditor, keys.ShowWorktrees, keys.TopicProject, keys.ReviewEdit,
		},
	}
}

// usableKeys keeps the keys that a person's role rules out off the hints, the help and the palette.
func usableKeys(bindings *keys.Map, session *actions.Session) *keys.Map {
	var hidden []keys.Action
	for right, list := range keysByRight() {
		if !session.Can(right) {
			hidden = append(hidden, list...)
		}
	}
	if hidden == nil {
		return bindings
	}
	return bindings.Hiding(hidden)
}
