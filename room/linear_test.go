package room

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
)

// step is a post, or with no id a read of the whole log.
type step struct {
	id, origin, seen string
	notice           bool
}

// outcome is the ids that a read returned or that a post missed.
type outcome struct {
	ids    string
	repeat bool
}

// oneAtATime is the room as a list that one caller at a time may touch.
var oneAtATime = porcupine.Model{
	Init:  func() any { return []step(nil) },
	Equal: func(a, b any) bool { return slices.Equal(a.([]step), b.([]step)) },
	Step: func(state, input, output any) (bool, any) {
		log, in, out := state.([]step), input.(step), output.(outcome)
		index := func(id string) int { return slices.IndexFunc(log, func(s step) bool { return s.id == id }) }
		var ids []string
		switch {
		case in.id == "":
			for _, s := range log {
				ids = append(ids, s.id)
			}
		case index(in.id) >= 0:
			return out == outcome{repeat: true}, log
		case in.seen != "" && !in.notice:
			for _, s := range log[index(in.seen)+1:] {
				if !s.notice && s.origin != in.origin {
					ids = append(ids, s.id)
				}
			}
			ids = ids[max(0, len(ids)-maxMissed):]
		}
		if in.id != "" && len(ids) == 0 {
			log = append(slices.Clone(log), in)
		}
		return out == outcome{ids: strings.Join(ids, " ")}, log
	},
}

func perform(topic *Topic, in step) (out outcome, posts []Post) {
	if in.id == "" {
		posts = must(topic.After(0, 0))
	} else {
		s := Speaker{Origin: in.origin, Name: "same name"}
		if in.notice {
			s = App()
		}
		r := must(topic.Post(s, Draft{ID: in.id, Content: in.id, Floor: SeenID(in.seen)}))
		posts, out.repeat = r.Missed, r.Repeat
	}
	var ids []string
	for _, p := range posts {
		ids = append(ids, p.ID)
	}
	out.ids = strings.Join(ids, " ")
	return out, posts
}

func TestConcurrentPostsRefusalsAndReadsAreLinearizable(t *testing.T) {
	for seed := range uint64(30) {
		topic := newTopic(t)
		var (
			clock   atomic.Int64
			clients sync.WaitGroup
			history = make([][]porcupine.Operation, 5)
		)
		for client := range history {
			clients.Go(func() {
				random, seen := rand.New(rand.NewPCG(seed, uint64(client))), "nothing"
				for i := range 20 {
					// Pairs of clients share an origin, and all may race to send one id.
					in := step{id: fmt.Sprint(client, "-", i), origin: fmt.Sprint(client / 2), seen: seen}
					switch random.IntN(8) {
					case 0, 1, 2:
						in = step{}
					case 3:
						in.id = fmt.Sprint("shared-", i/2)
					case 4:
						in.seen, in.notice = "", random.IntN(2) == 0
					}
					call := clock.Add(1)
					out, posts := perform(topic, in)
					history[client] = append(history[client], porcupine.Operation{ClientId: client, Input: in, Output: out, Call: call, Return: clock.Add(1)})
					if len(posts) > 0 {
						seen = posts[len(posts)-1].ID
					}
				}
			})
		}
		clients.Wait()
		if got := porcupine.CheckOperationsTimeout(oneAtATime, slices.Concat(history...), time.Minute); got != porcupine.Ok {
			t.Fatalf("seed %d: %s\n%+v", seed, got, history)
		}
	}
}
