package actions

import (
	"context"

	"pullcept/internal/collision"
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
	svc.loops.Go(func() { collision.WatchBranches(ctx, list, svc.Seats.Watch) })
}

func collisionSeat(seat *seats.Seat) collision.Seat {
	status := seat.Status()
	s := collision.Seat{Topic: seat.Topic(), Account: status.Account, Name: status.Name, Dir: status.Dir}
	if tree := seat.Worktree(); tree != nil && tree.OwnedBy(status.Account) {
		s.Tree = tree
	}
	return s
}
