package tasks

import (
	"fmt"
	"time"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/seats"
)

// owner is a task's owner at one moment. The zero value is a person or a guest's agent.
type owner struct {
	// isSeat is set for an account that runs in a seat. Status is zero while it has none.
	isSeat bool
	seats.Status
	// isOwed reports whether the post that ends at a position has yet to reach it.
	isOwed      func(room.Pos) bool
	hasWorktree bool
	isLanding   bool // it has a landing, queued or running
	undecided   int  // how many of its landings have no result yet
	// endedWithHost is set if its seat is gone only because a host stopped.
	endedWithHost bool
}

func (o owner) isRunning() bool { return !o.Started.IsZero() && o.State != seats.Exited }

func (o owner) isWorking() bool { return o.State == seats.Working || o.State == seats.Asking }

// mayGoOn reports whether it may work without a new post. Some CLIs go on by themselves
// when a limit resets.
func (o owner) mayGoOn() bool {
	return o.isWorking() || o.State == seats.Limited && !o.ResetsAt.IsZero()
}

// stall says why the owner cannot go on, if it cannot.
func (o owner) stall() Stall {
	switch {
	case !o.isSeat || o.endedWithHost:
		return ""
	case o.State == "" || o.State == seats.Exited:
		return Stopped
	case o.State == seats.Limited:
		return Limited
	case o.Problem.Code == seats.ProblemFailedTurn || o.Problem.Code == seats.ProblemSignIn:
		return Failed
	}
	return ""
}

// isBack reports whether an owner that stalled at since can go on. Being in a turn does
// not show that, because every try to resume after a usage limit starts one.
func (o owner) isBack(since time.Time) bool {
	return o.isRunning() && o.stall() == "" && (o.State == seats.Idle || o.Usage.RespondedAt.After(since))
}

// isDue reports whether the owner has yet to hear that a task is ready. A seat that has
// started fresh hears it again.
func (o owner) isDue(t Task) bool {
	forgot := o.isRunning() && !o.Resumed && o.Launch != t.launch
	return t.State == Claimed && (!t.started || forgot)
}

// canBeTold reports whether this is the moment to tell the owner of a task. A seat that
// is off would never get the post, and a branch is only moved between turns.
func (o owner) canBeTold() bool {
	branchIsBusy := o.hasWorktree && (o.isWorking() || o.State == seats.Starting || o.isLanding)
	return !o.isSeat || o.isRunning() && o.State != seats.Limited && !branchIsBusy
}

// news is what the room has yet to be told of a task, besides that it is ready.
type news int

const (
	noNews news = iota
	hasLanded
	hasFailed
	wasAbandoned // its landing failed, and its owner has not finished it anew
	hasStalled
	hasResumed
)

func (o owner) news(t Task) news {
	// A task for an account that has never been seated here is only waiting for it.
	canStall := t.State == Claimed && (t.started || o.State != "")
	switch {
	case t.unannounced:
		return hasLanded
	case t.State == Review && t.Failures >= maxFailures && !t.gaveUp:
		return hasFailed
	case t.awaitsMending() && !o.isLanding && !o.isMending(t):
		return wasAbandoned
	case canStall && t.Stalled == "" && o.stall() != "":
		return hasStalled
	case t.Stalled != "" && o.isBack(t.Since):
		return hasResumed
	}
	return noNews
}

// announce tells the news of a task, if there is any.
func (a *act) announce(t Task, o owner) {
	switch o.news(t) {
	case hasLanded:
		a.finish(t, t.Note)
	case hasFailed:
		a.emit(givenUp, t, change{Owner: t.Owner}, t.Author)
	case wasAbandoned:
		why := i18n.Errorf("%s has left it without saying again that it is done", a.name(t.Owner))
		if t.review.Uncommitted {
			why = i18n.Errorf("%s has left files that are not committed", a.name(t.Owner))
		}
		a.emit(notLanded, t, change{Owner: t.Owner, Why: event.Cause(why)})
	case hasStalled:
		author := t.Author
		if author.ID == t.Owner.ID {
			author = Party{}
		}
		a.emit(stalled, t, change{Owner: t.Owner, Stall: o.stall()}, author)
	case hasResumed:
		a.emit(resumed, t, change{Owner: t.Owner})
	case noNews:
	}
}

// maxToldDetail bounds the detail in the post that wakes an owner, which all seats read.
const maxToldDetail = 1500

// tell wakes a task's owner. branch says what it has to know of its branch, if anything.
func (a *act) tell(t Task, o owner, branch event.Phrase) {
	detail := event.Shorten(t.Detail, maxToldDetail)
	if detail != t.Detail {
		detail += "\n(`pullcept task show " + Numbers([]int{t.Number}) + "`)"
	}
	wake := t.Owner
	if !o.isSeat && t.Author.ID == t.Owner.ID && len(t.After) == 0 {
		wake = Party{} // a person who has just noted a task for themselves
	}
	a.emit(ready, t, change{By: t.Author, Owner: Party{t.Owner.ID, a.name(t.Owner)}, Detail: detail, Launch: o.Launch, Why: branch}, wake)
	if o.Launch != "" { // only models read an event's Content, and people have no use for this
		a.events[len(a.events)-1].Content += fmt.Sprintf("\nWhen it is finished, say so with the tool task or `pullcept task done %d`.", t.Number)
	}
}

// awaitsMending reports whether a task would land by itself if its owner mended it.
func (t Task) awaitsMending() bool {
	return t.State == Review && t.review.Auto && !t.review.needsPerson && t.Failures < maxFailures && !t.wantsLanding()
}

// isMending reports whether the owner of a task in review is at work, or about to be.
func (o owner) isMending(t Task) bool {
	hasUnreadFailure := o.State == seats.Idle && t.review.failureEnd > 0 && o.isOwed(t.review.failureEnd)
	return o.isWorking() || hasUnreadFailure
}
