package push

import (
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/internal/wake"
)

const formatVersion = 1

// rememberSent is how long an item's id is kept at least, in case it leaves the inbox and comes back.
const rememberSent = 24 * time.Hour

// job names one of the package's three jobs. The two that send items are called outlets.
type job string

const (
	phoneOutlet   job = "phone"
	commandOutlet job = "command"
	replies       job = "replies"
)

// Problem is a failure.
type Problem struct {
	Cause event.Phrase `json:"cause"`
	Since time.Time    `json:"since"` // zero for one that has just been found
}

// In words the problem for a reader.
func (p Problem) In(r event.Reader) string {
	if p.Since.IsZero() {
		return p.Cause.In(r)
	}
	return r.T("since %s: %s", r.Time(p.Since), p.Cause.In(r))
}

// file is push.json.
type file struct {
	Version int        `json:"version"`
	Link    *savedLink `json:"link,omitempty"`
	// Sent has, for each outlet, when each item went there.
	Sent map[job]map[string]time.Time `json:"sent,omitempty"`
	// Unconfirmed is the ids of the items in a message that the server may or may not have.
	Unconfirmed []string        `json:"unconfirmed,omitempty"`
	Problems    map[job]Problem `json:"problems,omitempty"`
}

// store keeps the file. If it cannot be written, pushing goes on from memory.
type store struct {
	path     string
	watchers wake.Set

	mu         sync.Mutex
	file       file
	unreadable error // such a file is left as it is, until a person sets push up or turns it off
}

func openStore(home config.Home) *store {
	st := &store{path: home.Path("push.json")}
	if err := disk.ReadJSON(st.path, formatVersion, &st.file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		st.file, st.unreadable = file{}, err
	}
	st.file.Version = formatVersion
	if st.file.Sent == nil {
		st.file.Sent = map[job]map[string]time.Time{}
	}
	if st.file.Problems == nil {
		st.file.Problems = map[job]Problem{}
	}
	return st
}

func (st *store) read(look func(*file)) {
	st.mu.Lock()
	defer st.mu.Unlock()
	look(&st.file)
}

func (st *store) change(edit func(*file)) {
	st.mu.Lock()
	defer st.mu.Unlock()
	defer st.watchers.Notify()
	edit(&st.file)
	if st.unreadable != nil {
		return
	}
	if err := disk.WriteJSON(st.path, st.file); err != nil {
		slog.Warn("cannot record what was pushed", "error", err)
	}
}

func (st *store) link() (saved *savedLink) {
	st.read(func(f *file) { saved = f.Link })
	return saved
}

// replaceLink also forgets what went to the old topics. It changes nothing if it fails.
func (st *store) replaceLink(saved *savedLink) error {
	st.mu.Lock()
	defer st.mu.Unlock()
	if errors.Is(st.unreadable, disk.ErrNewer) {
		return st.unreadable
	}
	next := file{Version: formatVersion, Link: saved, Sent: maps.Clone(st.file.Sent), Problems: maps.Clone(st.file.Problems)}
	delete(next.Sent, phoneOutlet)
	delete(next.Problems, phoneOutlet)
	delete(next.Problems, replies)
	if err := disk.WriteJSON(st.path, next); err != nil {
		return err
	}
	st.file, st.unreadable = next, nil
	st.watchers.Notify()
	return nil
}

// markSent records items as sent, and forgets old ones that no longer wait.
func (f *file) markSent(outlet job, ids []string, waiting []inbox.Item) {
	before, sent := f.Sent[outlet], map[string]time.Time{}
	for id, at := range before {
		if time.Since(at) < rememberSent {
			sent[id] = at
		}
	}
	for _, item := range waiting {
		if at, ok := before[item.ID]; ok {
			sent[item.ID] = at
		}
	}
	for _, id := range ids {
		sent[id] = time.Now()
	}
	f.Sent[outlet] = sent
}

// report records how a job's last try ended. It writes only if that is news.
func (st *store) report(j job, err error) {
	var old Problem
	st.read(func(f *file) { old = f.Problems[j] })
	switch {
	case err == nil && old.Cause != nil:
		st.change(func(f *file) { delete(f.Problems, j) })
	case err != nil && old.Cause[i18n.English] != err.Error():
		slog.Warn("push failed", "job", j, "error", err)
		if old.Since.IsZero() {
			old.Since = time.Now()
		}
		st.change(func(f *file) { f.Problems[j] = Problem{event.Cause(err), old.Since} })
	}
}

func (st *store) problems() (all []Problem) {
	st.read(func(f *file) {
		for _, j := range slices.Sorted(maps.Keys(f.Problems)) {
			all = append(all, f.Problems[j])
		}
	})
	return all
}
