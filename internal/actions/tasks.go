package actions

import (
	"cmp"
	"context"
	"errors"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/tasks"
	"pullcept/room"
	"pullcept/room/agent"
	"pullcept/seats"
)

// Tasks is the acts on one topic's tasks and pinned posts. Whoever may read the topic
// may read them, and whoever may post there may add and claim.
type Tasks struct {
	session *Session
	topic   *room.Topic
	all     *tasks.Service
}

// Tasks returns the caller's acts on a topic's tasks.
func (s *Session) Tasks(topic *room.Topic) Tasks { return Tasks{s, topic, s.svc.Tasks} }

func (t Tasks) mayRead() error {
	if !t.session.reaches(t.topic.ID()) {
		return errOtherTopic
	}
	return t.session.Need(Read)
}

// as runs an act that writes to the log, as the caller.
func (t Tasks) as(do func(tasks.Actor) (tasks.Result, error)) (tasks.Result, error) {
	if err := t.session.mayAddEvent(t.topic); err != nil {
		return tasks.Result{}, err
	}
	return do(t.actor())
}

func (t Tasks) actor() tasks.Actor {
	s := t.session
	by := tasks.Actor{Party: partyOf(s.Speaker()), Admin: s.role == Admin}
	if s.seat != nil {
		by.Launch = s.seat.Status().Launch
	}
	return by
}

func partyOf(p room.Participant) tasks.Party {
	return tasks.Party{ID: cmp.Or(p.Account, p.Origin), Name: p.Name}
}

// find returns the account that a name or id means in the topic.
func (t Tasks) find(name string) (tasks.Party, error) {
	account, err := t.session.FindAccount(name, t.topic)
	if me := t.actor(); errors.Is(err, config.ErrNoAccount) && config.SameName(name, me.Name) {
		return me.Party, nil
	}
	if err == nil && account.Kind == config.KindMCP {
		err = i18n.Errorf("%s is an MCP server, and cannot own a task", account.Name)
	}
	return tasks.Party{ID: account.ID, Name: account.Name}, err
}

// Shown returns the tasks as they were a moment ago. It does no I/O, and Session.Watch
// tells when it changes.
func (t Tasks) Shown() *tasks.List {
	if t.topic == nil || t.mayRead() != nil {
		return &tasks.List{}
	}
	return t.all.Shown(t.topic)
}

// List returns the tasks as they are now.
func (t Tasks) List() (*tasks.List, error) {
	if err := t.mayRead(); err != nil {
		return nil, err
	}
	return t.all.List(t.topic)
}

// Get returns one task.
func (t Tasks) Get(n int) (tasks.Task, error) {
	if err := t.mayRead(); err != nil {
		return tasks.Task{}, err
	}
	return t.all.Get(t.topic, n)
}

// Add adds a task for the account with a name or id, or with "" for nobody.
func (t Tasks) Add(d tasks.Draft, owner string) (tasks.Result, error) {
	return t.as(func(by tasks.Actor) (_ tasks.Result, err error) {
		if owner != "" {
			d.Owner, err = t.find(owner)
		}
		if err != nil {
			return tasks.Result{}, err
		}
		return t.all.Add(t.topic, by, d)
	})
}

// Edit changes a task's texts, or what it comes after.
func (t Tasks) Edit(n int, e tasks.Edit) (tasks.Result, error) {
	return t.as(func(by tasks.Actor) (tasks.Result, error) { return t.all.Edit(t.topic, by, n, e) })
}

// Claim takes task n, or for 0 the oldest that is ready.
func (t Tasks) Claim(ctx context.Context, n int) (tasks.Result, error) {
	return t.as(func(by tasks.Actor) (tasks.Result, error) { return t.all.Claim(ctx, t.topic, by, n) })
}

// Finish makes a task done, or puts it in review until its owner's work has landed.
func (t Tasks) Finish(ctx context.Context, n int, note string) (tasks.Result, error) {
	return t.as(func(by tasks.Actor) (tasks.Result, error) { return t.all.Finish(ctx, t.topic, by, n, note) })
}

// Release leaves a task with no owner.
func (t Tasks) Release(n int) (tasks.Result, error) {
	return t.as(func(by tasks.Actor) (tasks.Result, error) { return t.all.Release(t.topic, by, n) })
}

// Drop ends a task that is not to be done.
func (t Tasks) Drop(n int) (tasks.Result, error) {
	return t.as(func(by tasks.Actor) (tasks.Result, error) { return t.all.Drop(t.topic, by, n) })
}

// Assign gives a task to the account with a name or id.
func (t Tasks) Assign(ctx context.Context, n int, owner string) (tasks.Result, error) {
	return t.as(func(by tasks.Actor) (tasks.Result, error) {
		to, err := t.find(owner)
		if err != nil {
			return tasks.Result{}, err
		}
		return t.all.Assign(ctx, t.topic, by, n, to)
	})
}

// HandOver gives all the tasks of one account, and its branch, to another, whose seat is
// started if need be and if the caller may. It returns the tasks' numbers.
func (t Tasks) HandOver(ctx context.Context, from, to string) (numbers []int, err error) {
	var newOwner tasks.Party
	_, err = t.as(func(by tasks.Actor) (_ tasks.Result, err error) {
		owner, err := t.find(from)
		if err == nil {
			newOwner, err = t.find(to)
		}
		if err == nil {
			numbers, err = t.all.HandOver(ctx, t.topic, by, owner, newOwner)
		}
		return tasks.Result{}, err
	})
	if err != nil {
		return nil, err
	}
	s := t.session
	if account, _ := s.Config().Account(newOwner.ID); account.IsSeat() && s.Can(ManageSeats) {
		_, err = s.StartSeat(t.topic, account, seats.StartOptions{})
	}
	if errors.Is(err, seats.ErrRunning) {
		err = nil
	}
	return numbers, err
}

// Pin pins or unpins the post with an id.
func (t Tasks) Pin(id string, pin bool) error {
	_, err := t.as(func(by tasks.Actor) (tasks.Result, error) {
		if pin {
			return tasks.Result{}, t.all.Pin(t.topic, by, id)
		}
		return tasks.Result{}, t.all.Unpin(t.topic, by, id)
	})
	return err
}

// Pinned returns the pinned posts.
func (t Tasks) Pinned() ([]room.Post, error) {
	if err := t.mayRead(); err != nil {
		return nil, err
	}
	return t.all.Pinned(t.topic)
}

// taskTool serves the MCP tool. A program never acts as an admin, even on an admin's session.
func (s *Session) taskTool(ctx context.Context, topic *room.Topic, call agent.TaskCall) (string, error) {
	t := s.Tasks(topic)
	err := t.mayRead()
	if err == nil && call.Action != "list" && call.Action != "show" {
		err = s.Need(Post)
	}
	if err != nil {
		return "", err
	}
	by := t.actor()
	by.Admin = false
	return t.all.Tool(ctx, topic, by, call, t.find)
}
