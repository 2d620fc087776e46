package room

import "slices"

// Participant is a speaker who is present in a topic.
type Participant = Speaker

// Join puts p on the roster until leave is called. Joins with one Origin make one
// entry, described by the latest; to rename, join again and then leave the old.
func (t *Topic) Join(p Participant) (leave func()) {
	t.mu.Lock()
	t.present = append(t.present, &p)
	t.mu.Unlock()
	t.changed()
	return func() {
		t.mu.Lock()
		t.present = slices.DeleteFunc(t.present, func(other *Participant) bool { return other == &p })
		t.mu.Unlock()
		t.changed()
	}
}

// Roster returns those present, in the order in which they came.
func (t *Topic) Roster() []Participant {
	t.mu.Lock()
	defer t.mu.Unlock()
	var roster []Participant
	place := map[string]int{}
	for _, p := range t.present {
		if i, ok := place[p.Origin]; ok {
			roster[i] = *p
			continue
		}
		place[p.Origin] = len(roster)
		roster = append(roster, *p)
	}
	return roster
}
