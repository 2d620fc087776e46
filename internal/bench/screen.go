package main

import (
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"
)

// benchPostToScreen times from a post's leaving a socket client until its text
// is sent to an attached terminal. That includes syncing it to disk.
func benchPostToScreen(l *lab) {
	var times [2]timings
	for i, size := range roomSizes {
		l.check(l.try(func(l *lab) { times[i] = timePosts(l, size) }))
		l.report(figure{what: "post to screen, " + size.String() + ", median", unit: "ms", ours: times[i].percentile(50)})
		l.report(figure{what: "  p99", unit: "ms", ours: times[i].percentile(99)})
	}
	l.report(figure{what: "post to screen at ten times the size, median", unit: "ms", ours: times[1].percentile(50), base: times[0].percentile(50), against: "the smaller"})
}

func timePosts(l *lab, size roomSize) (t timings) {
	const posts, gap = 100, 250 * time.Millisecond // time for the seats to take each post
	h := l.newHost()
	h.topic = h.fillTopic(size.posts)
	for range size.seats {
		h.addPane("stty -echo; printf " + ready + "; exec cat >/dev/null") // so that only the transcript shows a post
	}
	c, _ := l.startClient(h.attachRoom(), ready)

	header := http.Header{"Authorization": {"Bearer " + h.run("token", "poster")}}
	conn, _, err := websocket.Dial(l.ctx, h.status().SocketURL, &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // Dial closes it
	l.check(err)
	l.cleanup(func() { _ = conn.CloseNow() })
	send := func(format string, args ...any) {
		l.check(conn.Write(l.ctx, websocket.MessageText, fmt.Appendf(nil, format, args...)))
	}
	send(`{"type":"hello","protocol":10,"name":"poster","room":%q}`, h.topic)
	go func() {
		for err := error(nil); err == nil; {
			_, _, err = conn.Read(l.ctx)
		}
	}()
	c.settle()

	for i := range posts {
		mark := string(rune('一' + i)) // one that no earlier post has
		t = append(t, c.timeUntil(mark, func() { send(`{"type":"post","content":"the tests pass now %s"}`, mark) }))
		l.sleep(gap)
	}
	return t
}
