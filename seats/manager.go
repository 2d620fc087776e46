package seats

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"pullcept/hooks"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/panes"
	"pullcept/internal/project"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/vterm"
)

// Options are what a Manager works with.
type Options struct {
	Config *config.Store
	Rooms  *room.Store
	Kinds  []Kind
	// Panes is where the seats' panes are listed. If nil, they get a list of their own.
	Panes *panes.List
	// MCPURL and HookURL are where the host serves its seats.
	MCPURL, HookURL string
	// Env is the host's environment, and Self the path of its program.
	Env  []string
	Self string
	Log  *slog.Logger
	// Link makes the link for a seat on another machine.
	Link func(FarLaunch) Remote
	// SetupScript, if set, stands for the setup in a project's file. It is for a manager
	// that runs the seat of a room on another machine.
	SetupScript func() (string, error)
}

// Manager holds all seats of one host.
type Manager struct {
	options   Options
	self      *ownProgram
	projects  *project.Store
	approvals approvals
	watchers  wake.Set
	edited    atomic.Pointer[func(*Seat, string)]
	reminder  atomic.Pointer[Reminder]
	holdOnAll atomic.Value // a Hold; see HoldAll
	claims    sync.WaitGroup

	mu         sync.Mutex
	closed     bool
	seats      []*Seat // in the order in which they first came
	claimed    map[Place]bool
	tokens     map[string]*Seat
	known      map[Place]resumeInfo // each place with a record
	loopGuards map[string]*loopGuard
}

func newProjects(options Options) *project.Store {
	projects := &project.Store{Config: options.Config, Panes: options.Panes, HostEnv: options.Env}
	for _, kind := range options.Kinds {
		projects.Traces = append(projects.Traces, kind.Traces...)
	}
	return projects
}

// NewManager takes over the seats' records. It has to come before the first new post,
// because it records the present end of each log as where a killed host's seats went off.
func NewManager(options Options) *Manager {
	options.Log, options.Panes = cmp.Or(options.Log, slog.Default()), cmp.Or(options.Panes, new(panes.List))
	m := &Manager{
		options: options, claimed: map[Place]bool{}, tokens: map[string]*Seat{}, known: map[Place]resumeInfo{},
		loopGuards: map[string]*loopGuard{},
	}
	m.projects = newProjects(options)
	m.approvals.watchers = &m.watchers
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

func (m *Manager) home() config.Home         { return m.options.Config.Home() }
func (m *Manager) settings() config.Settings { return m.options.Config.Settings() }
func (m *Manager) launchFiles() string       { return filepath.Join(m.home().Run(), "seats") }

// translator speaks the host's language.
func (m *Manager) translator() i18n.Translator {
	return i18n.New(i18n.Choose(m.settings().Language, func(name string) string { return vterm.Getenv(m.options.Env, name) }))
}

// change calls edit under the lock, and wakes the watchers.
func (m *Manager) change(edit func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
	m.watchers.Notify()
}

// Watch sends on wake, without blocking, when a seat comes or goes, and when a
// status, a mark or the approvals change.
func (m *Manager) Watch(wake chan<- struct{}) (stop func()) { return m.watchers.Watch(wake) }

// Projects returns the host's store of trust and environments.
func (m *Manager) Projects() *project.Store { return m.projects }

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

// Seats returns the seats of all topics, from the start of their launch until they
// are dismissed.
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
	return slices.IndexFunc(m.seats, func(s *Seat) bool { return s.place() == place })
}

func (m *Manager) running(place Place) bool {
	i := m.index(place)
	return m.claimed[place] || i >= 0 && m.seats[i].Status().State != Exited
}

// add lists a seat whose place is claimed, where the account's ended seat was.
func (m *Manager) add(s *Seat) (err error) {
	m.change(func() {
		running := slices.DeleteFunc(slices.Clone(m.seats), func(other *Seat) bool { return other.Status().State == Exited })
		switch i := m.index(s.place()); {
		case len(running) >= maxSeats:
			err = i18n.Errorf("%d seats are running, which is the limit; stop one first", maxSeats)
		case i >= 0:
			s.replaces, m.seats[i] = m.seats[i], s
		default:
			m.seats = append(m.seats, s)
		}
	})
	return err
}

// replace lists with, which may be nil, in place of s.
func (m *Manager) replace(s, with *Seat) {
	m.change(func() {
		switch i := slices.Index(m.seats, s); {
		case i < 0:
		case with == nil:
			m.seats = slices.Delete(m.seats, i, i+1)
		default:
			m.seats[i] = with
		}
	})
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

// Closing reports whether Close has been called, so that seats end with the host.
func (m *Manager) Closing() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.closed
}

// Close ends every seat, and returns when they are gone. They count as Interrupted
// for the next host. Those on other machines only end here, and go on there.
func (m *Manager) Close() {
	defer m.self.close()
	m.change(func() { m.closed = true })
	m.claims.Wait()
	m.mu.Lock()
	seats := slices.Clone(m.seats)
	m.mu.Unlock()
	for _, s := range seats {
		s.cancel()
	}
	for _, s := range seats {
		<-s.done
		s.tree.Stop()
	}
}
