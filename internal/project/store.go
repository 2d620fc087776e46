package project

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"pullcept/internal/config"
	"pullcept/internal/git"
	"pullcept/internal/panes"
	"pullcept/internal/wake"
)

// A Store is what one host knows of projects. Fill in its fields before use.
type Store struct {
	Config *config.Store
	Panes  *panes.List
	// HostEnv is the host's environment. Traces are patterns of the variables by which
	// a CLI would take itself to be running inside another.
	HostEnv, Traces []string

	trusting     sync.Mutex // held to change the file of trust
	saving       sync.Mutex // held to make or change a team's accounts
	trustChanges atomic.Int64
	watchers     wake.Set

	mu      sync.Mutex
	brought map[string][]string // by topic; never written to disk
}

// Watch sends on changed, without blocking, when a file is trusted or no longer is.
func (s *Store) Watch(changed chan<- struct{}) (stop func()) { return s.watchers.Watch(changed) }

// TrustChanges counts those changes.
func (s *Store) TrustChanges() int64 { return s.trustChanges.Load() }

// Bring records the environment that a local admin has brought to a topic. A nil env,
// which is what any other caller has, changes nothing.
func (s *Store) Bring(topicID string, env []string) {
	if env == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.brought == nil {
		s.brought = map[string][]string{}
	}
	s.brought[topicID] = env
}

// Brought returns what Bring has recorded, by topic.
func (s *Store) Brought() map[string][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.brought)
}

// Forget drops the environment of a topic that has been deleted.
func (s *Store) Forget(topicID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.brought, topicID)
}

// Environ returns the environment for a pane in a topic: the caller's, else the last
// that was brought there, else the host's. It has no trace of another terminal or CLI.
func (s *Store) Environ(topicID string, callers []string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	env := callers
	if env == nil {
		env = s.brought[topicID]
	}
	if env == nil {
		env = s.HostEnv
	}
	return panes.Environ(env, slices.Concat(s.Traces, git.RepositoryVariables())...)
}
