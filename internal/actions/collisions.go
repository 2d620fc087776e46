package actions

import (
	"context"
	"fmt"
	"time"

	"pullcept/internal/collision"
	"pullcept/internal/project"
	"pullcept/seats"
)

// watchCollisions starts to look for seats whose work will conflict, until ctx ends.
func (svc *Service) watchCollisions(ctx context.Context) {
	list := func() (all []collision.Seat) {
		for _, seat := range svc.Seats.Seats() {
			if !seat.IsFar() { // its paths are another machine's
				all = append(all, collisionSeat(seat))
			}
		}
		return all
	}
	edits := collision.NewEdits(list)
	svc.Seats.OnEdit(func(seat *seats.Seat, path string) { edits.Report(collisionSeat(seat), path) })
	svc.loops.Go(func() { edits.Run(ctx) })
	withFar := func() []collision.Seat { return append(list(), svc.farBranches()...) }
	svc.loops.Go(func() { collision.WatchBranches(ctx, withFar, svc.Seats.Watch) })
}

// farFetchWait bounds the fetch of a far branch, for which the other comparisons wait.
const farFetchWait = time.Minute

// farBranches returns the seats that have a worktree on another machine, in a topic with a base.
func (svc *Service) farBranches() (all []collision.Seat) {
	for _, seat := range svc.Seats.Seats() {
		status, p := seat.Status(), project.Of(seat.Topic())
		if !seat.IsFar() || status.Branch == "" || p.Base == "" {
			continue
		}
		hasWork := status.Ahead > 0 && status.Held != seats.HeldOffline && status.State != seats.Exited
		fetch := func(ctx context.Context) (head string) {
			ctx, cancel := context.WithTimeout(ctx, farFetchWait)
			defer cancel()
			if hasWork {
				head, _, _ = farWork{svc, seat}.Fetch(ctx) // none if its folder is no clone, or the link has dropped
			}
			return head
		}
		all = append(all, collision.Seat{Topic: seat.Topic(), Account: status.Account, Name: status.Name, Far: &collision.FarBranch{
			Repo: p.Dir, BaseRef: "refs/heads/" + p.Base, Fetch: fetch,
			State: fmt.Sprint(hasWork, status.Ahead, status.Behind, status.Uncommitted == 0, status.Turns),
		}})
	}
	return all
}

func collisionSeat(seat *seats.Seat) collision.Seat {
	status := seat.Status()
	s := collision.Seat{Topic: seat.Topic(), Account: status.Account, Name: status.Name, Dir: status.Dir}
	if tree := seat.Worktree(); tree != nil && tree.OwnedBy(status.Account) {
		s.Tree = tree
	}
	return s
}
