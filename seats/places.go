package seats

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// Place is an account in a topic, by their ids.
type Place struct{ Topic, Account string }

// resumeInfo is the part of a place's record that the offers to resume need.
type resumeInfo struct {
	wanted   bool
	joinedAt time.Time
}

// claim reserves a place until unclaim. Meanwhile nobody else starts its seat or edits its record.
func (m *Manager) claim(place Place) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.closed:
		return i18n.Errorf("cannot start while the host is stopping")
	case m.running(place):
		return ErrRunning
	}
	m.claimed[place] = true
	m.claims.Add(1)
	return nil
}

func (m *Manager) unclaim(place Place) {
	m.change(func() { delete(m.claimed, place) })
	m.claims.Done()
}

// takeOver reads a record that the last host left. A seat that still ran is recorded as
// having gone off at end.
func (m *Manager) takeOver(place Place, path string, end room.Pos) {
	var r record
	err := load(path, &r)
	if err == nil && r.Running {
		r.Running, r.Left = false, end
		err = disk.WriteJSON(path, r)
	}
	if err != nil {
		m.options.Log.Warn("a seat's record was not taken over", "error", err)
	}
	m.remember(place, &r)
}

// Resumable returns the ids of the accounts that have sat in a topic and are not
// running there now, in the order in which they came.
func (m *Manager) Resumable(topicID string) (accounts []string) {
	for _, place := range m.notRunning(func(place Place, _ bool) bool { return place.Topic == topicID }) {
		accounts = append(accounts, place.Account)
	}
	return accounts
}

// Interrupted returns the seats that ended with the host or the machine, and that
// nobody has started, stopped or forgotten since.
func (m *Manager) Interrupted() []Place {
	return m.notRunning(func(place Place, wanted bool) bool { return wanted && m.index(place) < 0 })
}

// IsInterrupted reports whether a place's seat ended with the host or the machine, and
// has not been started, stopped or forgotten since. It does no I/O.
func (m *Manager) IsInterrupted(place Place) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.known[place].wanted && m.index(place) < 0
}

func (m *Manager) notRunning(keep func(place Place, wanted bool) bool) []Place {
	m.mu.Lock()
	places := slices.DeleteFunc(slices.Collect(maps.Keys(m.known)), func(place Place) bool {
		return !keep(place, m.known[place].wanted) || m.running(place)
	})
	slices.SortFunc(places, func(a, b Place) int {
		return cmp.Or(m.known[a].joinedAt.Compare(m.known[b].joinedAt), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Account, b.Account))
	})
	m.mu.Unlock()
	return slices.DeleteFunc(places, func(place Place) bool {
		account, ok := m.options.Config.Account(place.Account)
		_, err := m.options.Rooms.Topic(place.Topic)
		return !ok || !account.IsSeat() || err != nil
	})
}

// Forget declines to resume the Interrupted seats. They stay Resumable.
func (m *Manager) Forget() {
	for _, place := range m.Interrupted() {
		if topic, err := m.options.Rooms.Topic(place.Topic); err == nil {
			m.markUnwanted(topic, place.Account)
		}
	}
}

func (m *Manager) remember(place Place, r *record) {
	m.change(func() { m.known[place] = resumeInfo{r.Wanted, r.JoinedAt} })
}

// markUnwanted keeps a seat that has a record from counting as Interrupted.
func (m *Manager) markUnwanted(topic *room.Topic, accountID string) {
	m.mu.Lock()
	wanted := m.known[Place{topic.ID(), accountID}].wanted
	m.mu.Unlock()
	if !wanted {
		return
	}
	if err := m.edit(topic, accountID, func(r *record) { r.Wanted = false }); err != nil {
		m.options.Log.Warn("a seat's record was not changed", "error", err)
	}
}

// AdoptSession makes an account resume a conversation that it had in a topic
// elsewhere, unless it has one here already. All that the topic holds counts as seen.
func (m *Manager) AdoptSession(topic *room.Topic, accountID, sessionID string) error {
	return m.edit(topic, accountID, func(r *record) {
		if r.Version == 0 {
			r.Session, r.Cursor, r.Left = Session{ID: sessionID}, topic.End(), topic.End()
		}
	})
}

// edit changes the record of a seat that is not running. It does nothing if the seat runs.
func (m *Manager) edit(topic *room.Topic, accountID string, change func(*record)) error {
	place, path := Place{topic.ID(), accountID}, recordPath(topic.Dir(), accountID)
	if topic.Closed() || m.claim(place) != nil {
		return nil //nolint:nilerr // the running seat owns its record
	}
	defer m.unclaim(place)
	var r record
	if err := load(path, &r); err != nil {
		return err
	}
	change(&r)
	r.Version = formatVersion
	m.remember(place, &r)
	return disk.WriteJSON(path, r)
}
