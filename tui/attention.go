package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/theme"
	"pullcept/tui/tty"
)

const (
	// awayAfter is how long without a key counts as having been away.
	awayAfter = 10 * time.Minute
	// mostScanned is how many of a topic's newest unread posts are looked through
	// for mentions, and counted for the line about time away.
	mostScanned = 1000
)

// attention is who waits for this person.
type attention struct {
	needs    []waiter
	rung     map[string]bool // the permission requests that have been announced
	mentions map[string]mention
	scanned  map[string]room.Pos // how far each topic has been looked through for mentions
	scanning bool
	behind   bool // another scan was due meanwhile
	started  bool // the first scan is over, so what is found now is news

	lastKey time.Time
	lastEnd room.Pos // of the open topic, at lastKey
	away    away
}

// waiter is a permission request, a seat that needs a person, or a mention.
type waiter struct {
	topic, name       string
	approval, account string
}

// away is what the open topic took in while the person was not looking.
type away struct {
	posts, limits int
	more          bool // than were counted
}

// mention is the newest post of a topic that names this person.
type mention struct {
	speaker string
	pos     room.Pos
	at      time.Time
}

// attend works out who waits, most urgent first, and announces new requests.
func (s *screen) attend() tea.Cmd {
	a, tr := &s.attention, s.look.Tr
	a.needs = nil
	rung := map[string]bool{}
	var cards []seats.Approval
	for _, request := range s.session.Approvals() {
		if request.Topic == s.topicID() {
			cards = append(cards, request)
		}
		if !s.session.Can(actions.Approve) {
			continue
		}
		a.needs = append(a.needs, waiter{request.Topic, request.Name, request.ID, request.Account})
		if rung[request.ID] = true; !a.rung[request.ID] {
			s.notify(tr.T("%s asks to use %s", request.Name, request.Tool))
		}
	}
	a.rung = rung
	// The keys meant for one request never reach the next.
	if !s.card.Set(cards, s.session.Can(actions.Approve)) && s.focus == inCard {
		s.setFocus(inComposer)
	}
	for _, seat := range s.session.Seats() {
		status := seat.Status()
		listed := slices.ContainsFunc(a.needs, func(w waiter) bool { return w.topic == status.Topic && w.account == status.Account })
		if look.NeedsPerson(status) && !listed && s.session.Can(actions.TypeInPanes) {
			a.needs = append(a.needs, waiter{topic: status.Topic, name: status.Name, account: status.Account})
		}
	}
	topics := s.session.Topics()
	for _, info := range topics {
		m, ok := a.mentions[info.ID]
		// On an open topic a post is drawn at once, whether or not anyone looks.
		if ok && s.session.ReadMark(info) >= m.pos && (info.ID != s.topicID() || a.lastKey.After(m.at)) {
			delete(a.mentions, info.ID)
		} else if ok {
			a.needs = append(a.needs, waiter{topic: info.ID, name: m.speaker})
		}
	}
	return s.scan(topics)
}

// scan looks for mentions among the posts that are new since the last time.
func (s *screen) scan(topics []room.Info) tea.Cmd {
	a := &s.attention
	if a.behind = a.scanning; a.scanning {
		return nil
	}
	if a.scanned == nil {
		a.scanned, a.mentions = map[string]room.Pos{}, map[string]mention{}
	}
	from := map[string]room.Pos{}
	for _, info := range topics {
		pos, ok := a.scanned[info.ID]
		if !ok && !a.started {
			pos = s.session.ReadMark(info)
		}
		if a.scanned[info.ID] = info.End; pos < info.End {
			from[info.ID] = pos
		}
	}
	news, me := a.started, s.session.Speaker()
	if a.started = true; len(from) == 0 {
		return nil
	}
	a.scanning = true
	began := time.Now()
	return func() tea.Msg {
		found := map[string]room.Post{}
		for _, info := range topics {
			pos, ok := from[info.ID]
			if topic, err := s.session.Topic(info.ID); ok && err == nil {
				for _, p := range postsBetween(topic, pos, info.End) {
					// Old posts that arrive now are being imported.
					if p.Origin != me.Origin && p.Addresses(me.Name) && (!news || time.Since(p.Time()) < 24*time.Hour) {
						found[info.ID] = p
					}
				}
			}
		}
		return then(func() tea.Cmd {
			for id, p := range found {
				if a.mentions[id] = (mention{p.Speaker, p.Pos, began}); news {
					s.notify(p.Speaker + ": " + theme.Truncate(room.OneLine(p.Content), 120))
				}
			}
			if a.scanning = false; a.behind || len(found) > 0 {
				signal(s.wakes.host)
			}
			return nil
		})
	}
}

// postsBetween returns the newest posts of a stretch, at most mostScanned. A
// log that cannot be read is the transcript's to report.
func postsBetween(topic *room.Topic, from, to room.Pos) []room.Post {
	var posts []room.Post
	for page := 4; to > from && len(posts) < mostScanned; page *= 4 {
		older, _ := topic.Before(to, min(page, mostScanned-len(posts)))
		if len(older) == 0 {
			break
		}
		posts, to = append(older, posts...), older[0].Start
	}
	return slices.DeleteFunc(posts, func(p room.Post) bool { return p.Pos <= from })
}

func (s *screen) notify(text string) {
	const bell = "\a"
	desktop := tty.Notification(s.env, "pullcept", text)
	switch way := s.settings.Notify; {
	case way == "bell", way == "both" && desktop != bell:
		if s.raw.WriteString(bell); way == "both" {
			s.raw.WriteString(desktop)
		}
	case way != "off":
		s.raw.WriteString(desktop)
	}
}

// waiting names those who wait, once each.
func (a *attention) waiting() []string {
	var names []string
	for _, w := range a.needs {
		if !slices.Contains(names, w.name) {
			names = append(names, w.name)
		}
	}
	return names
}

func (s *screen) waitingText() string {
	names := s.attention.waiting()
	if len(names) == 0 {
		return ""
	}
	return s.look.Tr.N(len(names), "%s needs you", "%s need you", strings.Join(names, ", "))
}

func (s *screen) nameWindow() {
	title := "pullcept"
	if s.topic != nil {
		if name := s.topic.Info().Title; name != "" {
			title = theme.Truncate(name, 60) + " – " + title
		}
	}
	if n := len(s.attention.needs); n > 0 {
		title = fmt.Sprintf("(%d) %s – %s", n, theme.Truncate(s.waitingText(), 60), title)
	}
	if title != s.title {
		s.title = title
		s.raw.WriteString(tty.Title(title))
	}
}

// call is the right end of the hint line while someone waits.
func (s *screen) call(width int) theme.Line {
	l, text := s.look, s.waitingText()
	if text == "" {
		return nil
	}
	if theme.Width(text) > width/3 {
		text = fmt.Sprint(len(s.attention.needs))
	}
	return theme.Line{{Text: "! " + text + " ", Style: theme.Bold(l.Warn)}, {Text: l.Keys.Label(keys.Jump), Style: l.Key}}
}

// jump goes to the first who waits, or from there to the next.
func (s *screen) jump() tea.Cmd {
	needs := s.attention.needs
	if len(needs) == 0 {
		return s.say(s.look.Tr.T("Nobody is waiting for you"))
	}
	at := slices.IndexFunc(needs, func(w waiter) bool {
		if card, ok := s.card.Shown(); ok && s.focus == inCard {
			return w.approval == card.ID
		}
		t := s.focused()
		return t != nil && w.approval == "" && w.topic == t.Status.Topic && w.account == t.Status.Account
	})
	w := needs[(at+1)%len(needs)]
	s.setFocus(inComposer)
	cmd := s.open(w.topic)
	if t := s.panes.find(w.account); s.card.Show(w.approval) {
		s.setFocus(inCard)
	} else if t != nil {
		s.focusPane(t)
	} else {
		cmd = tea.Batch(cmd, s.transcript.Follow())
	}
	return cmd
}

func (s *screen) doCard(action keys.Action) tea.Cmd {
	request, ok := s.card.Shown()
	decision := map[keys.Action]seats.Decision{keys.AllowOnce: seats.Once, keys.AllowAlways: seats.Always, keys.Deny: seats.Deny}[action]
	switch {
	case !ok:
	case decision != seats.Unanswered && s.card.Drawn():
		s.setFocus(inComposer)
		return s.attempt(func() error { return s.session.Answer(request.ID, decision, "card") })
	case action == keys.CardPane && s.panes.find(request.Account) != nil:
		s.focusPane(s.panes.find(request.Account))
	default:
		s.card.Do(action)
	}
	return nil
}

// comeBack notes a sign of the person, and after time away tells what happened.
func (s *screen) comeBack() (cmd tea.Cmd) {
	a, now := &s.attention, time.Now().Round(0) // the wall clock, which runs while the machine sleeps
	if !a.lastKey.IsZero() && now.Sub(a.lastKey) > awayAfter {
		cmd = s.summarise(a.lastEnd)
	}
	if m, ok := a.mentions[s.topicID()]; ok && !a.lastKey.After(m.at) {
		signal(s.wakes.host)
	}
	if a.lastKey = now; s.topic != nil {
		a.lastEnd = s.topic.End()
	}
	return cmd
}

// summarise says in one line what the open topic holds past a position.
func (s *screen) summarise(from room.Pos) tea.Cmd {
	topic, me := s.topic, s.session.Speaker().Origin
	if topic == nil {
		return nil
	}
	end := topic.End()
	if s.attention.lastEnd = end; s.attention.lastKey.IsZero() {
		s.attention.lastKey = time.Now().Round(0).Add(-time.Second)
	}
	if from >= end {
		return nil
	}
	return func() tea.Msg {
		posts, limits := 0, 0
		read := postsBetween(topic, from, end)
		for _, p := range read {
			if seats.IsLimitNotice(p) {
				limits++
			} else if !p.Notice() && p.Origin != me {
				posts++
			}
		}
		return then(func() tea.Cmd {
			if topic == s.topic {
				s.attention.away = away{posts, limits, len(read) >= mostScanned}
			}
			return nil
		})
	}
}

func (s *screen) awayText() string {
	tr, posts, limits := s.look.Tr, s.attention.away.posts, s.attention.away.limits
	if posts+limits == 0 {
		return ""
	}
	parts := []string{tr.N(posts, "%d post", "%d posts", posts)}
	if s.attention.away.more {
		parts[0] = tr.T("over %d posts", posts)
	}
	if limits > 0 {
		parts = append(parts, tr.N(limits, "%d usage limit", "%d usage limits", limits))
	}
	parts = append(parts, cmp.Or(s.waitingText(), tr.T("nobody waits on you")))
	return tr.T("While you were away: %s", strings.Join(parts, " · "))
}
