package collision

import (
	"context"
	"log/slog"
	"slices"

	"pullcept/internal/git"
	"pullcept/internal/wake"
	"pullcept/room"
)

// WatchBranches looks for conflicts between the seats' branches whenever one of them
// moves, until ctx ends. list returns the seats, and watch tells when they change.
func WatchBranches(ctx context.Context, list func() []Seat, watch wake.Source) {
	seatsChanged := make(chan struct{}, 1)
	defer watch(seatsChanged)()
	b := branches{refsChanged: make(chan struct{}, 1)}
	defer b.unwatch()
	for {
		b.follow(ctx, slices.DeleteFunc(list(), func(s Seat) bool { return s.Tree == nil && s.Far == nil }))
		select {
		case <-ctx.Done():
			return
		case <-seatsChanged:
		case <-b.refsChanged:
			b.look(ctx)
		}
	}
}

// branches is the state of WatchBranches.
type branches struct {
	seats       []Seat
	groups      map[base][]int // indexes of seats
	refsChanged chan struct{}
	stops       []func()
	compared    map[[2]string]bool  // the pairs of commits of the last look
	fetched     map[farState]string // the heads of far branches at the last look
}

// farState is a far seat's branch at one moment.
type farState struct {
	topic          *room.Topic
	account, state string
}

func (s Seat) farState() farState {
	if s.Far == nil {
		return farState{}
	}
	return farState{s.Topic, s.Account, s.Far.State}
}

func isSameBranch(a, b Seat) bool {
	aDir, aBase := a.repo()
	bDir, bBase := b.repo()
	return a.is(b) && aDir == bDir && aBase == bBase && (a.Tree == nil || a.Tree.Is(b.Tree))
}

// A base is a branch of a repository, on which seats' work will meet.
type base struct{ commonDir, ref string }

// follow watches each repository in which two of these seats have a branch.
func (b *branches) follow(ctx context.Context, seats []Seat) {
	same := slices.EqualFunc(seats, b.seats, isSameBranch)
	if !slices.EqualFunc(seats, b.seats, func(x, y Seat) bool { return x.farState() == y.farState() }) {
		wake.Send(b.refsChanged) // a far branch may have moved, which changes no ref on this machine
	}
	b.seats = seats
	if same {
		return
	}
	b.unwatch()
	b.groups = map[base][]int{}
	if len(seats) < 2 {
		return
	}
	for i, s := range seats {
		dir, baseRef := s.repo()
		repo, err := git.Find(ctx, dir)
		if err != nil { // its seat's row shows that it is gone
			continue
		}
		key := base{repo.CommonDir, baseRef}
		b.groups[key] = append(b.groups[key], i)
		if len(b.groups[key]) != 2 { // the watch starts with the second seat
			continue
		}
		stop, err := git.WatchRefs(ctx, dir, b.refsChanged)
		if err != nil {
			slog.Warn("a repository is not watched for collisions", "dir", dir, "error", err)
			continue
		}
		b.stops = append(b.stops, stop)
	}
	wake.Send(b.refsChanged)
}

func (b *branches) unwatch() {
	for _, stop := range b.stops {
		stop()
	}
	b.stops = nil
}

// look compares each pair of branches of which one has moved.
func (b *branches) look(ctx context.Context) {
	before, fetched := b.compared, b.fetched
	b.compared, b.fetched = map[[2]string]bool{}, map[farState]string{}
	for _, group := range b.groups {
		if len(group) < 2 {
			continue
		}
		var withWork []Seat
		var heads []string
		for _, i := range group {
			if head := b.unlandedHead(ctx, b.seats[i], fetched); head != "" {
				withWork, heads = append(withWork, b.seats[i]), append(heads, head)
			}
		}
		for i, seat := range withWork {
			for j := range i {
				pair := [2]string{heads[j], heads[i]}
				b.compared[pair] = true
				if !before[pair] {
					compare(ctx, withWork[j], seat, pair)
				}
			}
		}
	}
}

// unlandedHead returns a seat's commit, or "" if its base has that already. A far one is
// fetched unless it is among those fetched before.
func (b *branches) unlandedHead(ctx context.Context, s Seat, before map[farState]string) string {
	if s.Far != nil {
		head, known := before[s.farState()]
		if !known {
			head = s.Far.Fetch(ctx)
		}
		b.fetched[s.farState()] = head
		if head != "" {
			head, _ = git.Look(ctx, s.Far.Repo, "rev-list", "--max-count=1", head, "--not", s.Far.BaseRef, "--") // empty if the base is gone
		}
		return head
	}
	head, _ := git.Look(ctx, s.Tree.Root(), "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--not", s.Tree.BaseRef(), s.Tree.Base, "--")
	return head // empty too if the worktree is gone
}

func compare(ctx context.Context, a, b Seat, heads [2]string) {
	dir, baseRef := a.repo()
	files, err := git.Conflicts(ctx, dir, heads[0], heads[1])
	if err != nil && ctx.Err() == nil {
		slog.Warn("two branches were not compared, which needs git 2.38", "error", err)
	}
	if len(files) == 0 {
		return
	}
	// One branch may hold newer commits of the base. A conflict with those is not the other seat's doing.
	withBase := map[string]bool{}
	for _, head := range heads {
		conflicts, _ := git.Conflicts(ctx, dir, head, baseRef) // none if the base has no commit
		for _, file := range conflicts {
			withBase[file] = true
		}
	}
	if ctx.Err() == nil {
		tell(a, b, notice{Files: slices.DeleteFunc(files, func(file string) bool { return withBase[file] })})
	}
}
