// Package bridge runs the local MCP servers of mcp-servers.json, and turns
// their channel notifications into notices in the rooms.
//
// Each server has two goroutines: one keeps its process running, and one posts
// its events. A queue lies between them, so a slow room never stalls a server
// and a restart loses no event that had arrived.
package bridge

import (
	"context"
	"sync"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/room"
)

// Options are what the host lends to the servers.
type Options struct {
	// Topics returns the topics that have a seat now.
	Topics func() []*room.Topic
	// Env is the environment that an entry's own is added to.
	Env []string
}

// A Manager keeps one process for each entry, as entries come and go.
type Manager struct {
	config  *config.Store
	opts    Options
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex // taken before a server's own
	servers map[string]*server

	watchers wake.Set
}

// Start starts every server, and follows the store until Close.
func Start(store *config.Store, opts Options) *Manager {
	m := &Manager{config: store, opts: opts, servers: map[string]*server{}}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.applyConfig()
	m.running.Go(func() { wake.Each(m.ctx, store.Watch, m.applyConfig) })
	return m
}

// Close ends every server's process tree, and returns when they are gone.
// Events that were waiting are posted first, so close the rooms afterwards.
func (m *Manager) Close() {
	m.mu.Lock()
	m.cancel()
	m.mu.Unlock()
	m.running.Wait()
}

// applyConfig starts the entries that are new and stops those that are gone.
func (m *Manager) applyConfig() {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.watchers.Notify()
	if m.ctx.Err() != nil {
		return
	}
	for key, s := range m.servers {
		if _, ok := m.config.Server(key); !ok {
			s.stop()
			delete(m.servers, key)
		}
	}
	for _, entry := range m.config.Servers() {
		if s, ok := m.servers[entry.Key]; !ok {
			m.servers[entry.Key] = m.start(entry)
		} else if status := s.status(); status.Edited && (status.PID == 0 || entry.IsOff()) {
			wake.Send(s.restart) // with no process the edit may have fixed it, so do not wait out the back-off
		}
	}
}

func (m *Manager) server(key string) *server {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.servers[key]
}

// Status returns the state and the log of the server with this key.
func (m *Manager) Status(key string) Status {
	if s := m.server(key); s != nil {
		status := s.status()
		status.Log = s.log.all()
		return status
	}
	return Status{State: Stopped}
}

// Restart ends a server's process and starts it as its entry now stands.
func (m *Manager) Restart(key string) error {
	if s := m.server(key); s != nil {
		wake.Send(s.restart)
		return nil
	}
	m.applyConfig()
	if m.server(key) == nil {
		return i18n.Errorf("mcp-servers.json has no entry %q", key)
	}
	return nil
}

// Watch sends on c, without blocking, when a state or a log has changed.
func (m *Manager) Watch(c chan<- struct{}) (stop func()) { return m.watchers.Watch(c) }
