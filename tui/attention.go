package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/inbox"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/internal/ui"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

const (
	// awayAfter is how long without a key counts as having been away.
	awayAfter = 10 * time.Minute
	// watchingFor is how long after a key the person is taken to be looking at the screen.
	watchingFor = 10 * time.Second
	// maxScanned is how many of a topic's newest unread posts are searched for
	// mentions, and counted for the line about time away.
	maxScanned = 1000
)

// attention knows who waits for this person, and what they missed while away.
type attention struct {
	*ui.Env
	waiting []waiter // most urgent first
	// news is what the jump key also visits, though it calls nobody.
	news     []waiter
	finished []inbox.Item // until their panes have been seen
	visited  waiter       // by the last jump
	opened   time.Time

	mentions  map[string]mention  // by topic
	scanned   map[string]room.Pos // how far each topic has been searched for them; nil before the first scan
	scanning  bool
	scanAgain bool

	lastKey time.Time
	lastEnd room.Pos // of the open topic, at lastKey
	missed  missed
}

// waiter is a permission request, a seat that needs a person, an item of the inbox or a
// mention. approval is the id of its card, if it has one.
type waiter struct {
	topic, name, approval, account, item string
	hasWork                              bool // that waits to be landed
}

// missed counts what came to the open topic while the person was away.
type missed struct {
	posts, limits int
	more          bool // than were counted
}

// mention is the newest post of a topic that names this person.
type mention struct {
	speaker string
	pos     room.Pos
	at      time.Time
}

// refresh works out who waits, and announces new requests.
func (a *attention) refresh() tea.Cmd {
	before := a.waiting
	a.waiting = nil
	for _, request := range a.Session.Approvals() {
		if !a.Session.Can(actions.Approve) {
			break
		}
		w := waiter{topic: request.Topic, name: request.Name, approval: request.ID, account: request.Account, item: request.ID}
		a.waiting = append(a.waiting, w)
		if !slices.Contains(before, w) {
			a.Outer.Notify(a.Look.Tr.T("%s asks to use %s", request.Name, request.Tool))
		}
	}
	for _, seat := range a.Session.Seats() {
		status := seat.Status()
		listed := slices.ContainsFunc(a.waiting, func(w waiter) bool { return w.topic == status.Topic && w.account == status.Account })
		if look.NeedsPerson(status) && !listed && a.Session.Can(actions.TypeInPanes) {
			a.waiting = append(a.waiting, waiter{topic: status.Topic, name: status.Name, account: status.Account})
		}
	}
	a.addInbox(before)
	topics := a.Session.Topics()
	for _, info := range topics {
		m, mentioned := a.mentions[info.ID]
		// The open topic's posts count as read once drawn, so only a key shows that someone looked.
		watching := !a.Outer.Blurred && m.at.Sub(a.lastKey) < watchingFor
		looked := info.ID != a.TopicID() || a.lastKey.After(m.at) || watching
		if mentioned && looked && a.Session.Screen().ReadMark(info) >= m.pos {
			delete(a.mentions, info.ID)
		} else if mentioned {
			a.waiting = append(a.waiting, waiter{topic: info.ID, name: m.speaker})
		}
	}
	return a.findMentions(topics)
}

// findMentions searches the posts that are new since the last time.
func (a *attention) findMentions(topics []room.Info) tea.Cmd {
	a.scanAgain = a.scanning
	if a.scanning {
		return nil
	}
	first := a.scanned == nil
	if first {
		a.scanned, a.mentions = map[string]room.Pos{}, map[string]mention{}
	}
	type span struct{ from, to room.Pos }
	unread := map[string]span{}
	for _, info := range topics {
		from := a.scanned[info.ID]
		if first {
			from = a.Session.Screen().ReadMark(info)
		}
		if from < info.End {
			unread[info.ID] = span{from, info.End}
		}
		a.scanned[info.ID] = info.End
	}
	if len(unread) == 0 {
		return nil
	}
	a.scanning = true
	began, me := time.Now(), a.Session.Speaker()
	return func() tea.Msg {
		found := map[string]room.Post{}
		for id, span := range unread {
			topic, err := a.Session.Topic(id)
			if err != nil {
				continue
			}
			for _, p := range postsBetween(topic, span.from, span.to) {
				beingImported := !first && time.Since(p.Time()) > 24*time.Hour
				callsMe := p.Origin != me.Origin && p.Addresses(me.Name) && p.Role != room.RoleGuide
				if callsMe && !beingImported {
					found[id] = p
				}
			}
		}
		return ui.Then(do(func() {
			for id, p := range found {
				a.mentions[id] = mention{p.Speaker, p.Pos, began}
				if !first {
					a.Outer.Notify(p.Speaker + ": " + theme.Truncate(room.OneLine(p.Content), 120))
				}
			}
			a.scanning = false
			if a.scanAgain || len(found) > 0 {
				a.Wakes.Host.Signal()
			}
		}))
	}
}

// postsBetween returns the newest posts of a range, at most maxScanned. A log
// that cannot be read is the transcript's to report.
func postsBetween(topic *room.Topic, from, to room.Pos) []room.Post {
	var posts []room.Post
	for page := 4; to > from && len(posts) < maxScanned; page *= 4 {
		older, _ := topic.Before(to, min(page, maxScanned-len(posts)))
		if len(older) == 0 {
			break
		}
		posts, to = append(older, posts...), older[0].Start
	}
	return slices.DeleteFunc(posts, func(p room.Post) bool { return p.Pos <= from })
}

// waitingText names those who wait, once each.
func (a *attention) waitingText() string {
	var names []string
	for _, w := range a.waiting {
		if !slices.Contains(names, w.name) {
			names = append(names, w.name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return a.Look.Tr.N(len(names), "%s needs you", "%s need you", strings.Join(names, ", "))
}

func (a *attention) windowTitle() string {
	title := "pullcept"
	if a.Topic != nil && a.Topic.Info().Title != "" {
		title = theme.Truncate(a.Topic.Info().Title, 60) + " – " + title
	}
	if n := len(a.waiting); n > 0 {
		title = fmt.Sprintf("(%d) %s – %s", n, theme.Truncate(a.waitingText(), 60), title)
	}
	return title
}

// noteActivity records a sign of the person, and after time away counts what they missed.
func (a *attention) noteActivity() (cmd tea.Cmd) {
	now := time.Now().Round(0) // the wall clock, which runs while the machine sleeps
	if !a.lastKey.IsZero() && now.Sub(a.lastKey) > awayAfter {
		cmd = a.countMissed(a.lastEnd)
	}
	if m, ok := a.mentions[a.TopicID()]; ok && !a.lastKey.After(m.at) {
		a.Wakes.Host.Signal()
	}
	a.lastKey = now
	if a.Topic != nil {
		a.lastEnd = a.Topic.End()
	}
	return cmd
}

// countMissed counts what the open topic holds past a position.
func (a *attention) countMissed(from room.Pos) tea.Cmd {
	topic, me := a.Topic, a.Session.Speaker().Origin
	if topic == nil {
		return nil
	}
	end := topic.End()
	a.lastEnd, a.lastKey = end, cmp.Or(a.lastKey, time.Now().Round(0).Add(-time.Second))
	if from >= end {
		return nil
	}
	return func() tea.Msg {
		posts := postsBetween(topic, from, end)
		count := missed{more: len(posts) >= maxScanned}
		for _, p := range posts {
			if seats.IsLimitNotice(p) {
				count.limits++
			} else if !p.Notice() && p.Origin != me {
				count.posts++
			}
		}
		return ui.Then(do(func() {
			if topic == a.Topic {
				a.missed = count
			}
		}))
	}
}

func (a *attention) missedText() string {
	tr, posts, limits := a.Look.Tr, a.missed.posts, a.missed.limits
	if posts+limits == 0 {
		return ""
	}
	parts := []string{tr.N(posts, "%d post", "%d posts", posts)}
	if a.missed.more {
		parts[0] = tr.T("over %d posts", posts)
	}
	if limits > 0 {
		parts = append(parts, tr.N(limits, "%d usage limit", "%d usage limits", limits))
	}
	parts = append(parts, cmp.Or(a.waitingText(), tr.T("nobody waits on you")))
	return tr.T("While you were away: %s", strings.Join(parts, " · "))
}
