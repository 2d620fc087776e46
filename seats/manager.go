package seats

import (
	"cmp"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pullcept/hooks"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/vterm"
)

// Options are what a Manager works with.
type Options struct {
	Config *config.Store
	Rooms  *room.Store
	Kinds  []Kind
	// MCPURL and HookURL are where the host serves its seats.
	MCPURL, HookURL string
	// Env is the host's environment, and Self the path of its program.
	Env  []string
	Self string
	Log  *slog.Logger
}

// Place is an account in a topic, by their ids.
type Place struct{ Topic, Account string }

// Manager holds all seats of one host.
type Manager struct {
	options  Options
	self     *program
	start    func(vterm.Options) (console, error)
	launches sync.WaitGroup

	mu        sync.Mutex
	closed    bool
	seats     []*Seat // in the order in which they first came
	starting  map[Place]bool
	tokens    map[string]*Seat
	known     map[Place]bool // each place with a record, and whether it is wanted
	talks     map[string]*talk
	approvals []*openApproval
	watchers  map[*chan<- struct{}]bool
}

// NewManager takes over the seats' records. It has to come before the first new
// post, because the end of a log now is where the seats of a killed host left.
func NewManager(options Options) *Manager {
	options.Log = cmp.Or(options.Log, slog.Default())
	m := &Manager{
		options: options, starting: map[Place]bool{}, tokens: map[string]*Seat{}, known: map[Place]bool{},
		talks: map[string]*talk{}, watchers: map[*chan<- struct{}]bool{},
	}
	m.start = func(o vterm.Options) (console, error) { return vterm.Start(o) }
	m.self = openProgram(options.Self, m.home().Path("bin"))
	_ = os.RemoveAll(m.launchFiles()) // a launch that cannot make its own folder says so
	for _, info := range options.Rooms.Topics() {
		dir := filepath.Join(m.home().Topics(), info.ID)
		entries, _ := os.ReadDir(filepath.Dir(recordPath(dir, ""))) // most topics have none
		for _, entry := range entries {
			if account, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
				m.takeOver(Place{info.ID, account}, recordPath(dir, account), info.End)
			}
		}
	}
	return m
}

func (m *Manager) takeOver(place Place, path string, end room.Pos) {
	var r record
	err := load(path, &r)
	if err == nil && r.Running {
		r.Running, r.Left = false, end
		err = store(path, r)
	}
	if err != nil {
		m.options.Log.Warn("a seat's record was not taken over", "error", err)
	}
	m.known[place] = r.Wanted
}

func (m *Manager) home() config.Home         { return m.options.Config.Home() }
func (m *Manager) settings() config.Settings { return m.options.Config.Settings() }
func (m *Manager) launchFiles() string       { return filepath.Join(m.home().Run(), "seats") }

// translator speaks the host's language, which is that of its notices.
func (m *Manager) translator() i18n.Translator {
	return i18n.New(i18n.Choose(m.settings().Language, func(name string) string { return vterm.Getenv(m.options.Env, name) }))
}

// notice posts text as the program, to all but the origin. id may be empty.
func (m *Manager) notice(topic *room.Topic, origin, id, text string) {
	speaker := room.App()
	speaker.Origin = cmp.Or(origin, speaker.Origin)
	if _, err := topic.Post(speaker, room.Draft{ID: id, Content: text}); err != nil {
		m.options.Log.Error("a notice was not posted", "notice", text, "error", err)
	}
}

// change calls edit under the lock, and wakes the watchers.
func (m *Manager) change(edit func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
	for wake := range m.watchers {
		select {
		case *wake <- struct{}{}:
		default:
		}
	}
}

// Watch sends on wake, without blocking, when a seat comes or goes, and when a
// status, a mark or the approvals change.
func (m *Manager) Watch(wake chan<- struct{}) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.watchers[&wake] = true
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.watchers, &wake)
	}
}

// Kinds returns the kinds of CLI that can be seated.
func (m *Manager) Kinds() []Kind { return m.options.Kinds }

// Kind returns the kind with this name.
func (m *Manager) Kind(name string) (Kind, bool) {
	i := slices.IndexFunc(m.options.Kinds, func(kind Kind) bool { return kind.Name == name })
	if i < 0 {
		return Kind{}, false
	}
	return m.options.Kinds[i], true
}

// Seats returns the seats of all topics, ended ones too until they are dismissed.
func (m *Manager) Seats() []*Seat {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.seats), func(s *Seat) bool { return s.topic.Closed() })
}

// Seat returns an account's seat in a topic, or nil.
func (m *Manager) Seat(topicID, accountID string) *Seat {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := m.index(Place{topicID, accountID}); i >= 0 {
		return m.seats[i]
	}
	return nil
}

func (m *Manager) index(place Place) int {
	return slices.IndexFunc(m.seats, func(s *Seat) bool { return s.topic.ID() == place.Topic && s.account.ID == place.Account })
}

func (m *Manager) running(place Place) bool {
	i := m.index(place)
	return m.starting[place] || i >= 0 && m.seats[i].Status().State != Exited
}

// ByToken returns the running seat that a token belongs to, or nil. While a seat
// is being launched it has its token, and no Terminal yet.
func (m *Manager) ByToken(token string) *Seat {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tokens[token]
}

// Receiver is ByToken for hooks.Handler.
func (m *Manager) Receiver(token string) hooks.Receiver {
	if s := m.ByToken(token); s != nil {
		return s
	}
	return nil
}

// Resumable returns the ids of the accounts that have sat in a topic and are not
// running there now.
func (m *Manager) Resumable(topicID string) (accounts []string) {
	for _, place := range m.idle(func(place Place, _ bool) bool { return place.Topic == topicID }) {
		accounts = append(accounts, place.Account)
	}
	return accounts
}

// Interrupted returns the seats that ended with the host or the machine, and that
// nobody has started, stopped or forgotten since.
func (m *Manager) Interrupted() []Place {
	return m.idle(func(place Place, wanted bool) bool { return wanted && m.index(place) < 0 })
}

func (m *Manager) idle(keep func(place Place, wanted bool) bool) []Place {
	m.mu.Lock()
	places := slices.DeleteFunc(slices.Collect(maps.Keys(m.known)), func(place Place) bool {
		return !keep(place, m.known[place]) || m.running(place)
	})
	m.mu.Unlock()
	slices.SortFunc(places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Account, b.Account)) })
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
			m.unwant(topic, place.Account)
		}
	}
}

func (m *Manager) remember(topicID, accountID string, wanted bool) {
	m.change(func() { m.known[Place{topicID, accountID}] = wanted })
}

func (m *Manager) unwant(topic *room.Topic, accountID string) {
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

// edit changes the record of a seat that is not running, and leaves any other.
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
	m.remember(place.Topic, accountID, r.Wanted)
	return store(path, r)
}

// Close ends every seat, and returns when they are gone. They count as Interrupted
// for the next host.
func (m *Manager) Close() {
	defer m.self.close()
	var launching []*Seat
	m.change(func() { m.closed, launching = true, slices.Collect(maps.Values(m.tokens)) })
	for _, s := range launching {
		s.cancel()
	}
	m.launches.Wait()
	m.mu.Lock()
	seats := slices.Clone(m.seats)
	m.mu.Unlock()
	for _, s := range seats {
		s.cancel()
	}
	for _, s := range seats {
		<-s.done
	}
}
