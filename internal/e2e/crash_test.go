package e2e_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pullcept/internal/e2e"
)

var (
	killsFlag    = flag.Int("kills", 12, "how often TestKilledHostKeepsEveryConfirmedPost kills the host")
	killSeedFlag = flag.Uint64("kill-seed", 1, "the seed of the moments at which it does")
)

// crashSpeaker posts name-0, name-1 and so on. A post with no answer is sent again
// under its id, as any client should.
type crashSpeaker struct {
	name, topic string
	confirmed   int
	lastSeen    string
}

func (s *crashSpeaker) draft() (id, content string) {
	id = fmt.Sprint(s.name, "-", s.confirmed)
	return id, crashContent(id)
}

// crashContent is now and then long enough for a write to be cut in the middle.
func crashContent(id string) string {
	if strings.HasSuffix(id, "77") {
		return id + strings.Repeat("語", 10_000)
	}
	return id
}

func (s *crashSpeaker) overMCP(ctx context.Context, p program) {
	for {
		id, content := s.draft()
		if _, err := p.tool(ctx, s.topic, "say_to_room", map[string]any{"message_id": id, "content": content}); err != nil {
			return
		}
		s.confirmed++
	}
}

func (s *crashSpeaker) overSocket(ctx context.Context, p program) {
	socket, err := p.dial(ctx, socketFrame{Room: s.topic})
	for err == nil {
		id, content := s.draft()
		var answer socketFrame
		answer, err = socket.ask(ctx, socketFrame{Type: "post", ID: id, Content: content, LastSeen: s.lastSeen})
		if answer.Delivered {
			s.confirmed, s.lastSeen = s.confirmed+1, id
		} else if len(answer.Missed) > 0 {
			s.lastSeen = answer.Missed[len(answer.Missed)-1].ID
		}
	}
}

func (s *crashSpeaker) byCommand(ctx context.Context, h *e2e.Home) {
	for ctx.Err() == nil {
		if id, content := s.draft(); h.Pipe(content, "say", "--topic", s.topic, "--id", id, "-").Code == 0 {
			s.confirmed++
		}
	}
}

// followPushes adds to ids what a topic pushes after the last of them.
func followPushes(ctx context.Context, p program, topic string, ids *[]string) {
	after := ""
	if len(*ids) > 0 {
		after = (*ids)[len(*ids)-1]
	}
	socket, err := p.dial(ctx, socketFrame{Room: topic, After: &after})
	for err == nil {
		var f socketFrame
		if f, err = socket.next(ctx); f.Type == "post" {
			*ids = append(*ids, f.ID)
		}
	}
}

// The long run:
//
//	go test ./internal/e2e -run TestKilledHost -v -timeout 0 -kills 500
func TestKilledHostKeepsEveryConfirmedPost(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	random := rand.New(rand.NewPCG(*killSeedFlag, 0))
	p := newProgram(h, "bot")
	// One token's MCP calls are one speaker to the floor, so they share syncs.
	// In the other topic, sockets and a command compete for the floor.
	shared, contested := h.Topic, strings.TrimSpace(h.Run("topic", "new", "contested"))
	overMCP := []*crashSpeaker{{name: "a", topic: shared}, {name: "b", topic: shared}, {name: "c", topic: shared}, {name: "d", topic: shared}}
	overSocket := []*crashSpeaker{{name: "e", topic: contested}, {name: "f", topic: contested}}
	byCommand := &crashSpeaker{name: "g", topic: contested}
	var pushed []string

	for range *killsFlag {
		h.Run("topic", "list") // starts a host, with no help
		status := h.Status()
		p.addr = strings.TrimPrefix(status.SocketURL, "ws://")
		ctx, cancel := context.WithCancel(t.Context())
		var clients sync.WaitGroup
		for _, s := range overMCP {
			clients.Go(func() { s.overMCP(ctx, p) })
		}
		for _, s := range overSocket {
			clients.Go(func() { s.overSocket(ctx, p) })
		}
		clients.Go(func() { byCommand.byCommand(ctx, h) })
		clients.Go(func() { followPushes(ctx, p, shared, &pushed) })

		time.Sleep(time.Duration(random.Int64N(int64(200 * time.Millisecond))))
		e2e.Kill(t, status.PID)
		cancel()
		clients.Wait()

		if random.IntN(3) == 0 { // and again, while the next one is recovering
			serve := h.Command(e2e.Binary(t), "serve")
			if err := serve.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Duration(random.Int64N(int64(60 * time.Millisecond))))
			_ = serve.Process.Kill()
			_ = serve.Wait()
		}
	}

	logged, total := map[string]int{}, 0
	for _, topic := range []string{shared, contested} {
		for i, post := range h.Log("--topic", topic) {
			name, _, _ := strings.Cut(post.ID, "-")
			if want := fmt.Sprint(name, "-", logged[name]); post.ID != want || post.Content != crashContent(want) {
				t.Fatalf("post %s, of %d bytes, stands where %s should", post.ID, len(post.Content), want)
			}
			if topic == shared && i < len(pushed) && pushed[i] != post.ID {
				t.Fatalf("a reader was given %s where the log has %s", pushed[i], post.ID)
			}
			logged[name]++
			total++
		}
		if topic == shared && len(pushed) > total {
			t.Fatalf("a reader was given %d posts, and the log has %d", len(pushed), total)
		}
	}
	for _, s := range slices.Concat(overMCP, overSocket, []*crashSpeaker{byCommand}) {
		// The last post may have landed with no answer.
		if n := logged[s.name]; s.confirmed == 0 || n < s.confirmed || n > s.confirmed+1 {
			t.Errorf("%d posts of %s were confirmed, and the log has %d", s.confirmed, s.name, n)
		}
	}
	t.Logf("%d kills, %d posts, %d pushed", *killsFlag, total, len(pushed))
}
