package codex

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"pullcept/internal/wake"
	"pullcept/seats"
)

// notification holds the fields that we read, of all the server's notifications.
type notification struct {
	ThreadID   string
	Thread     threadInfo
	Status     threadStatus
	Item       item
	Plan       plan
	RequestID  json.RawMessage
	RateLimits rateLimits
	TokenUsage struct {
		Last               struct{ TotalTokens int }
		ModelContextWindow int
	}
	ThreadSettings struct{ Model, Effort string }
	Turn           struct {
		ID    string
		Error *turnError
	}
}

// plan is the model's own list of steps, as the server and the tool update_plan give it.
type plan []struct{ Step, Status string }

func (p plan) report(link seats.Link) {
	var todos []seats.Todo
	for _, step := range p {
		todos = append(todos, seats.Todo{Text: step.Step, InProgress: step.Status == "inProgress" || step.Status == "in_progress"})
	}
	seats.ReportTodos(link, todos)
}

// item is a step of a turn.
type item struct {
	Type, ID string
	ClientID string
	Tool     string
	Source   string
	Status   string
	Changes  []fileChange
}

// itemTools names the items that are work other than thinking.
var itemTools = map[string]string{
	"commandExecution": "shell", "fileChange": "apply_patch", "webSearch": "web_search", "imageView": "view_image",
	"imageGeneration": "image_gen", "sleep": "sleep", "contextCompaction": "compact",
}

func (i item) tool() string { return cmp.Or(itemTools[i.Type], i.Tool) }

// byModel reports whether the item shows that the model has responded. Figures
// do not: a refused turn sends them too.
func (i item) byModel() bool {
	modelsToolCall := i.tool() != "" && i.Type != "contextCompaction" && i.Source != "userShell"
	return i.Type == "agentMessage" || i.Type == "reasoning" || modelsToolCall
}

// handle takes what the server sends unasked.
func (r *serverSeat) handle(c *conn, m message) {
	if m.ID != nil {
		r.ask(c, m)
		return
	}
	if strings.HasSuffix(m.Method, "elta") { // "delta" or "Delta": streaming text, which most notifications are
		return
	}
	// Other notifications use our field names for other types. Those fields are skipped.
	var n notification
	_ = json.Unmarshal(m.Params, &n)
	var joined bool
	var limits rateLimits
	r.change(func() {
		r.record(m.Method, n)
		joined, limits = n.ThreadID == r.joinedThread, r.limits
	})
	if m.Method == "item/completed" { // a subagent's too
		n.Item.reportEdits(r.Link)
	}
	switch {
	case m.Method == "account/rateLimits/updated":
		r.Link.Usage(func(u *seats.Usage) { limits.report(u, time.Now()) })
	case m.Method == "item/completed" && n.Item.Type == "userMessage":
		r.Link.Receipt(n.Item.ClientID)
	case joined:
		r.relay(m.Method, n, limits)
	}
}

// record keeps the state of the threads. The caller holds mu.
func (r *serverSeat) record(method string, n notification) {
	switch method {
	case "thread/started":
		t := r.thread(n.Thread.ID)
		t.subagent = n.Thread.ParentThreadID != ""
		t.background = t.subagent || n.Thread.Ephemeral
		r.setTUIThread(n.Thread.ID)
	case "thread/goal/cleared", "thread/goal/updated":
		// The only sign that the TUI has gone back to a thread that we have joined.
		if r.thread(n.ThreadID).status.Type != "active" {
			r.setTUIThread(n.ThreadID)
		}
	case "thread/status/changed":
		t := r.thread(n.ThreadID)
		justLoaded := t.status.Type == "" || t.status.Type == "notLoaded"
		t.status = n.Status
		t.statusUpdates++
		if justLoaded && n.Status.Type == "idle" {
			r.inspect(n.ThreadID)
		}
	case "item/started":
		if t := r.thread(n.ThreadID); n.Item.tool() != "" {
			t.tools = append(t.tools, n.Item)
		}
	case "item/completed":
		t := r.thread(n.ThreadID)
		t.tools = slices.DeleteFunc(t.tools, func(i item) bool { return i.ID == n.Item.ID })
		if n.Item.Type == "contextCompaction" {
			t.briefed = false
			wake.Send(r.wake)
		}
	case "turn/started":
		r.thread(n.ThreadID).turnID = n.Turn.ID
	case "turn/completed":
		t := r.thread(n.ThreadID)
		t.turnID, t.tools = "", nil
	case "serverRequest/resolved":
		if closeCard := r.cards[string(n.RequestID)]; closeCard != nil {
			closeCard()
		}
	case "account/rateLimits/updated":
		r.limits.update(n.RateLimits)
	}
}

// setTUIThread notes that the TUI is in a thread. The caller holds mu.
func (r *serverSeat) setTUIThread(id string) {
	if !r.thread(id).background {
		r.tuiThread = id
		wake.Send(r.wake)
	}
}

// inspect asks the server whether a thread is the TUI's or a subagent's. It is for one that
// was loaded with no thread/started, as a resumed one is. The caller holds mu.
func (r *serverSeat) inspect(id string) {
	c := r.conn
	if c == nil || id == r.tuiThread {
		return
	}
	go func() {
		defer c.recoverPanic()
		var read struct{ Thread threadInfo }
		if err := c.call(c.ctx, "thread/read", map[string]string{"threadId": id}, &read); err == nil {
			r.change(func() { r.record("thread/started", notification{Thread: read.Thread}) })
		}
	}()
}

// relay tells the seat what happened in its own thread.
func (r *serverSeat) relay(method string, n notification, limits rateLimits) {
	switch method {
	case "item/started":
		if n.Item.byModel() {
			r.Link.Answered()
		}
	case "item/completed":
		if n.Item.Type == "contextCompaction" {
			seats.ReportCompaction(r.Link)
		}
	case "turn/plan/updated":
		n.Plan.report(r.Link)
	case "thread/tokenUsage/updated":
		r.Link.Usage(func(u *seats.Usage) {
			reportContext(u, n.TokenUsage.Last.TotalTokens, n.TokenUsage.ModelContextWindow, time.Now())
		})
	case "thread/settings/updated":
		r.Link.Usage(func(u *seats.Usage) { u.Model, u.Effort = n.ThreadSettings.Model, n.ThreadSettings.Effort })
	case "turn/completed":
		if n.Turn.Error != nil {
			n.Turn.Error.report(r.Link, limits)
		}
		r.Link.TurnEnded()
	}
}
