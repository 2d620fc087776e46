package seats

import (
	"slices"

	"pullcept/room"
)

// Folder returns the seat's own folder: where it works, or what its worktree was made
// of. It is empty early in a first launch.
func (s *Seat) Folder() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ledger.Dir
}

// Folders returns the own folders of the seats that a topic has, or can resume.
func (m *Manager) Folders(topic *room.Topic) (dirs []string) {
	for _, s := range m.Seats() {
		if s.topic == topic {
			dirs = append(dirs, s.Folder())
		}
	}
	for _, account := range m.Resumable(topic.ID()) {
		var r record
		_ = load(recordPath(topic.Dir(), account), &r) // its next launch reports damage
		dirs = append(dirs, r.Dir)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}
