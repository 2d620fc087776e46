package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pullcept/internal/e2e/agent"
	"pullcept/internal/e2e/model"
)

type seatStatus struct {
	Type, State string
	Pending     int
}

// seat seats a pinned CLI, and returns its scripted model.
func (h *host) seat(kind, name string, flags ...string) *model.Server {
	if h.topic == "" {
		h.topic = h.run("topic", "new", "benchmark")
	}
	server := model.Start()
	h.lab.cleanup(server.Close)
	account, err := agent.Prepare(agent.Options{Kind: kind, Home: filepath.Join(h.dir, name), Dir: h.dir, Model: server.URL})
	h.lab.check(err)
	h.run(account.AddCommand(name, flags...)...)
	h.run("seat", "start", name, "--wait")
	return server
}

// settle waits until every seat is idle, and is owed nothing that would wake it.
func (h *host) settle() {
	h.lab.wait("the seats to settle", func() bool {
		var status struct {
			Seats []struct {
				seatStatus
				Held string
			}
		}
		h.lab.check(json.Unmarshal([]byte(h.run("status", "--json")), &status))
		for _, seat := range status.Seats {
			if seat.State != "idle" || seat.Pending > 0 && seat.Held != "mention" {
				return false
			}
		}
		return true
	})
}

func benchReceipt(l *lab) {
	for _, kind := range []string{"claude", "opencode", "copilot"} {
		var times timings
		l.check(l.try(func(l *lab) { times = timeReceipts(l, kind) }))
		l.report(figure{what: "post to receipt on an idle " + kind + " seat, median", unit: "ms", ours: times.percentile(50), atMost: 150})
		l.report(figure{what: "  p90", unit: "ms", ours: times.percentile(90)})
	}
}

// timeReceipts times from the start of `pullcept say` until `pullcept events`
// reports that the seat is working and is owed nothing.
func timeReceipts(l *lab, kind string, flags ...string) (times timings) {
	h := l.newHost()
	server := h.seat(kind, "Ada", flags...)
	follow := h.command("events", "--json")
	stream, err := follow.StdoutPipe()
	l.check(err)
	l.check(follow.Start())
	l.cleanup(func() { _, _ = follow.Process.Kill(), follow.Wait() })
	events := json.NewDecoder(stream)
	await := func(want seatStatus) {
		for got := (seatStatus{}); got != want; l.check(events.Decode(&got)) {
			got = seatStatus{}
		}
	}
	await(seatStatus{Type: "ready"})

	for i := range 40 {
		turn := model.NewGate()
		server.Then(model.Text("ok").After(turn))
		start := time.Now()
		h.run("say", fmt.Sprint("please look at change ", i))
		await(seatStatus{"state", "working", 0})
		times = append(times, time.Since(start))
		turn.Open()
		await(seatStatus{"state", "idle", 0})
		l.sleep(300 * time.Millisecond) // for what the CLI does after a turn
	}
	return times
}

// benchTurns counts the model requests of one talk. Paced so that no seat is ever
// owed two posts, it costs a turn per post.
func benchTurns(l *lab) {
	count := func(paced bool, wake string) (n float64) {
		l.check(l.try(func(l *lab) { n = float64(playTalk(l, paced, wake)) }))
		return n
	}
	each := count(true, "all")
	l.report(figure{what: "model requests for 60 posts, batched", ours: count(false, "all"), base: each, against: "a turn per post"})
	l.report(figure{what: `model requests for 60 posts, wake = "mention"`, ours: count(false, "mention"), base: each, against: "a turn per post"})
}

// playTalk plays twelve rounds of five posts: a person sends a seat three in a row,
// the seat asks the next one for a review, and that one answers the person.
func playTalk(l *lab, paced bool, wake string) (requests int) {
	const thinking = time.Second
	h := l.newHost()
	names := []string{"Ada", "Bo", "Kai", "Lin"}
	var servers []*model.Server
	for i, name := range names {
		server := h.seat("claude", name, "--wake", wake)
		servers = append(servers, server)
		ownCue := regexp.MustCompile(`(go ahead|please review), ` + name + `, round (\d+)`)
		server.Otherwise(func(r model.Request) model.Reply {
			time.Sleep(thinking)
			cue := ownCue.FindStringSubmatch(r.News)
			if cue == nil {
				return model.Text("ok")
			}
			time.Sleep(2 * thinking) // an answer takes longer than a silence
			if next := names[(i+1)%len(names)]; cue[1] == "go ahead" {
				return model.Say("please review, "+next+", round "+cue[2], next)
			}
			return model.Say("approved in round "+cue[2]+".", "bench")
		})
	}
	for round := range 12 {
		name := names[round%len(names)]
		for _, text := range []string{"here is a task", "and a detail of it", fmt.Sprintf("go ahead, %s, round %d", name, round)} {
			h.run("say", "--to", name, text)
			l.sleep(thinking / 4)
			if paced {
				h.settle()
			}
		}
		l.wait("the review", func() bool {
			l.sleep(thinking / 4)
			return strings.Contains(h.run("log", "--tail", "1"), fmt.Sprintf("approved in round %d.", round))
		})
		l.sleep(thinking / 4)
		h.settle()
	}
	if posts := slices.Collect(strings.Lines(h.run("log", "--json"))); len(posts) != 60 {
		l.check(fmt.Errorf("the talk had %d posts", len(posts)))
	}
	for _, server := range servers {
		requests += len(server.Requests())
	}
	return requests
}
