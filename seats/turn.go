package seats

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"pullcept/internal/question"
	"pullcept/internal/wake"
	"pullcept/room"
)

const (
	// wordsLag is how long after a turn its last words are read, since a CLI writes its
	// transcript in the background.
	wordsLag = time.Second
	// maxWords is how many characters of them are kept, from their end.
	maxWords = 2000
	// maxTurnPosts is how many of the newest posts are searched for what a turn answered.
	maxTurnPosts = 200
	// watchedFor is how long after a key in its pane a turn's end counts as seen.
	watchedFor = 2 * time.Second
)

// Turn is how a seat's turn ended.
type Turn struct {
	Number int // as in Status.Turns
	Ended  time.Time
	// Words are the last that the model wrote in its pane.
	Words string
	// Spoke is set if the seat posted, or asked a question in the room.
	Spoke bool
	// Unheard is set if Words are an answer to a person, or a question, that the room did not get.
	Unheard bool
	// Asks is set if Words end in a question that the room did not get.
	Asks bool
}

// AsksInPane reports whether the seat is idle only because it waits for an answer to
// a question in its pane.
func (s Status) AsksInPane() bool {
	return s.State == Idle && s.LastTurn.Asks && s.LastTurn.Number == s.Turns
}

// turnTracker follows a seat from turn to turn. The seat's lock guards it.
type turnTracker struct {
	open bool
	// confirmed is set once a receipt or the adapter shows that the open turn is more than a busy screen.
	confirmed   bool
	interrupted bool // we have interrupted it
	begunInPane bool // a person began it in the pane
	// from is the cursor before the first turn that Status.LastTurn does not cover.
	from        room.Pos
	hasFrom     bool
	inputEnd    room.Pos  // the cursor as of the open turn's last input
	lastReceipt time.Time // the last receipt, as of the last step
	endedAt     time.Time
}

// followTurn counts the turns. The caller holds mu, and has just looked at the CLI.
func (s *Seat) followTurn(now time.Time) {
	t, x := &s.turns, &s.sender
	received := t.lastReceipt != x.receivedAt
	t.lastReceipt = x.receivedAt
	if !t.open && (received || s.view.State == Working) {
		t.open, t.begunInPane, t.inputEnd = true, x.snapshot.lastKey.After(t.endedAt), s.ledger.Cursor
	}
	if !t.open {
		t.confirmed = false
	}
	if !t.hasFrom && t.open {
		t.from, t.hasFrom = s.ledger.Cursor, true
	}
	if received {
		t.confirmed, t.begunInPane, t.from, t.inputEnd = true, false, min(t.from, x.lastArrived.From), x.lastArrived.To
	}
	atRest := s.view.State == Idle || s.view.Escape != ""
	if !t.open || !atRest || x.phase == entered { // a late receipt is this turn's
		return
	}
	if t.confirmed {
		s.status.Turns++
		go s.describeTurn(Turn{Number: s.status.Turns, Ended: now}, *t, now.Sub(x.snapshot.lastKey) < watchedFor)
	}
	t.open, t.confirmed, t.interrupted, t.endedAt = false, false, false, now
}

// describeTurn sets Status.LastTurn, unless another turn has ended meanwhile.
func (s *Seat) describeTurn(turn Turn, t turnTracker, watched bool) {
	if _, hasWords := s.adapter.(LastWorder); !hasWords {
		return
	}
	if !wake.Sleep(s.ctx, wordsLag) {
		return
	}
	words, _ := s.LastWords(s.ctx) // a turn that cannot be read has none
	runes := []rune(strings.TrimSpace(room.Plain(words)))
	turn.Words = string(runes[max(0, len(runes)-maxWords):])
	posts, _ := s.topic.Before(s.topic.End(), maxTurnPosts)
	posts = slices.DeleteFunc(posts, func(p room.Post) bool { return p.Pos <= t.from || s.Mark(p) == Waiting && isByPerson(p) })
	spokeAt, owesAnswer := lastSpoke(posts, s.Speaker())
	spoke := spokeAt > t.inputEnd
	s.update(func() {
		if s.status.Turns != turn.Number {
			return
		}
		failed := s.recovery.failure.Code != "" || s.ledger.Limit.active()
		finished := turn.Words != "" && !t.interrupted && !failed
		turn.Spoke, turn.Asks = spoke, finished && !spoke && endsInQuestion(turn.Words)
		answeredInPane := t.begunInPane && !spoke
		turn.Unheard = finished && !watched && (turn.Asks || owesAnswer || answeredInPane)
		s.status.LastTurn = turn
		if !s.turns.open {
			s.turns.hasFrom = false
		}
	})
}

func isByPerson(p room.Post) bool { return p.Role == room.RoleAdmin || p.Role == room.RoleMember }

// lastSpoke returns where a seat last spoke among these posts, and whether a person still
// waits for its answer. A post to nobody in particular may be answered by any seat.
func lastSpoke(posts []room.Post, seat room.Speaker) (spokeAt room.Pos, owesAnswer bool) {
	var named, general bool
	for _, p := range posts {
		switch {
		case p.Origin == seat.Origin && (!p.Notice() || question.IsAsked(p)):
			spokeAt, named, general = p.Pos, false, false
		case isByPerson(p):
			named, general = named || p.IsFor(seat), general || len(p.To) == 0
		case !p.Notice():
			general = false
		}
	}
	return spokeAt, named || general
}

// endsInQuestion reports whether words end in a question, or in one and a list of choices.
func endsInQuestion(words string) bool {
	for _, line := range slices.Backward(strings.Split(words, "\n")) {
		line = strings.TrimRight(strings.TrimSpace(line), `*_)）」"”`)
		switch {
		case strings.HasSuffix(line, "?"), strings.HasSuffix(line, "？"), strings.HasSuffix(line, "か。"):
			return true
		case line != "" && !listItem.MatchString(line):
			return false
		}
	}
	return false
}

var listItem = regexp.MustCompile(`^([-*・]|\w[.)]) ?`)

// LastWords returns what the seat's model wrote in its pane at the end of its last
// turn. The error is errors.ErrUnsupported if its adapter cannot tell.
func (s *Seat) LastWords(ctx context.Context) (string, error) {
	defer s.recoverPanic()
	if s.Status().Started.IsZero() {
		return "", nil
	}
	adapter, ok := s.adapter.(LastWorder)
	if !ok {
		return "", errors.ErrUnsupported
	}
	return adapter.LastWords(ctx, s.session())
}

func (s *Seat) session() Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ledger.Session
}
