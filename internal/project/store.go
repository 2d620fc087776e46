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

	trusting     sync.Mutex // held to change trust.json
	saving       sync.Mutex // held to make or change a team's accounts
	trustChanges atomic.Int64
	watchers     wake.Set

	mu   sync.Mutex
	envs map[string][]string // see RememberEnv; never written to disk
}

// Watch sends on changed, without blocking, when a file is trusted or no longer is.
func (s *Store) Watch(changed chan<- struct{}) (stop func()) { return s.watchers.Watch(changed) }

// TrustChanges counts the times that a file was trusted or distrusted.
func (s *Store) TrustChanges() int64 { return s.trustChanges.Load() }

// RememberEnv records a local admin's environment, for what is later started in a topic.
// Any other caller has a nil env, which changes nothing.
func (s *Store) RememberEnv(topicID string, env []string) {
	if env == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.envs == nil {
		s.envs = map[string][]string{}
	}
	s.envs[topicID] = env
}

// RememberedEnvs returns what RememberEnv has recorded, by topic.
func (s *Store) RememberedEnvs() map[string][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.envs)
}

// Forget drops the environment of a topic that has been deleted.
func (s *Store) Forget(topicID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.envs, topicID)
}

// Environ returns the environment for a pane in a topic: the caller's, else the one that
// is remembered for the topic, else the host's. The variables of an outer terminal, CLI or
// git hook are taken out.
func (s *Store) Environ(topicID string, callers []string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	env := callers
	if env == nil {
		env = s.envs[topicID]
	}
	if env == nil {
		env = s.HostEnv
	}
	return panes.Environ(env, slices.Concat(s.Traces, git.RepositoryVariables())...)
}
