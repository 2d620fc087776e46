package config

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"pullcept/internal/disk"
	"pullcept/internal/wake"
)

// reloadDelay is how long the files must be quiet before they are read again.
// Editors save in several steps, with an empty or missing file in between.
const reloadDelay = 100 * time.Millisecond

// Options tell a Store what only the packages above it know.
type Options struct {
	// Keyring holds the key for secrets. With nil, an owner-only file does.
	// Windows needs neither.
	Keyring Keyring
	// Kinds are the kinds of seat. With nil, any kind is accepted.
	Kinds []string
	// CheckKeys judges the key bindings. With nil, any are accepted.
	CheckKeys func(prefix string, bind map[string][]string) error
}

// A Store holds the settings, accounts and servers of one home folder. It is
// safe for concurrent use, and its readers never wait for the disk.
type Store struct {
	home    Home
	opts    Options
	vault   *vault
	current atomic.Pointer[state]

	writing sync.Mutex // held while the files are read or replaced

	watchers wake.Set

	watcher  *fsnotify.Watcher // nil if the system would give none
	watching sync.WaitGroup
}

// state is the last good contents of the files. It is replaced whole, never changed.
type state struct {
	settings    Settings
	accounts    []Account // those of the file
	servers     []Server
	allAccounts []Account // accounts, and those that servers imply
	problem     error
}

// Open is OpenWith with no options.
func Open(home Home) (*Store, error) { return OpenWith(home, Options{}) }

// OpenWith creates the home folder if need be, reads its files and follows them
// until Close. It fails on a mistake, since there are no earlier contents to keep.
func OpenWith(home Home, opts Options) (*Store, error) {
	if err := home.Ensure(); err != nil {
		return nil, err
	}
	s := &Store{home: home, opts: opts, vault: &vault{home: home, keyring: opts.Keyring}}
	s.current.Store(&state{settings: Defaults()})
	// Watch first, so that no edit falls between the reading and the watching.
	// A system that is out of watches still gets a host, and Reload.
	if watcher, err := fsnotify.NewWatcher(); err == nil {
		s.watcher = watcher
		names := s.watchFolders()
		s.watching.Go(func() { s.reloadOnChange(names) })
	}
	if err := s.Reload(); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// Close stops following the files.
func (s *Store) Close() error {
	if s.watcher == nil {
		return nil
	}
	defer s.watching.Wait()
	return s.watcher.Close()
}

// Home returns the folder that the store was opened on.
func (s *Store) Home() Home { return s.home }

// Settings returns the last good settings.
func (s *Store) Settings() Settings { return s.current.Load().settings.clone() }

// Problem returns what is wrong with a file now, or nil.
func (s *Store) Problem() error { return s.current.Load().problem }

// Watch sends on c, without blocking, whenever anything that the store
// returns has changed.
func (s *Store) Watch(c chan<- struct{}) (stop func()) { return s.watchers.Watch(c) }

// Reload reads the files at once and returns Problem. A script that edits a
// file and then runs a command is quicker than the watch on the folder.
func (s *Store) Reload() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.load()
	return s.Problem()
}

// SaveSettings replaces config.toml and keeps its comments. It does not write
// over a file that holds a mistake, which is someone's unfinished edit.
func (s *Store) SaveSettings(settings Settings) error {
	if err := settings.check(s.opts); err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	defer s.load()
	_, text, err := s.settingsOnDisk()
	if err != nil {
		return err
	}
	text, err = encodeTOML(settings, text, func(path string) string { return path })
	if err != nil {
		return err
	}
	return writeText(s.home.Settings(), text)
}

// writeText refuses to write a file that could not be read back.
func writeText(path string, text []byte) error {
	if len(text) > maxFileSize {
		return tooLarge(path, maxFileSize)
	}
	return disk.WriteFile(path, text)
}

func (s *Store) settingsOnDisk() (settings Settings, text []byte, err error) {
	text, err = readOptional(s.home.Settings())
	if err == nil {
		settings, err = parseSettings(s.home.Settings(), text, s.opts)
	}
	return settings, text, err
}

// load reads the files, and keeps the old contents of any with a mistake. The caller holds s.writing.
func (s *Store) load() {
	last := s.current.Load()
	next := *last
	settings, _, settingsErr := s.settingsOnDisk()
	if settingsErr == nil {
		next.settings = settings
	}
	accounts, accountsErr := s.readAccounts()
	if accountsErr == nil {
		next.accounts = accounts
	}
	servers, serversErr := ReadServers(s.home.Servers())
	if serversErr == nil {
		next.servers = servers
	}
	next.allAccounts = withServerAccounts(next.accounts, next.servers)
	next.problem = cmp.Or(settingsErr, accountsErr, serversErr)
	if reflect.DeepEqual(last, &next) {
		return
	}
	s.current.Store(&next)
	s.watchers.Notify()
}

// watchFolders watches the folders that hold the files, since editors replace a
// file and do not write to it, and returns the files' names.
func (s *Store) watchFolders() (names []string) {
	for _, path := range []string{s.home.Settings(), s.home.Accounts(), s.home.Servers()} {
		target, _ := filepath.EvalSymlinks(path) // a missing file has none
		for _, path := range []string{path, cmp.Or(target, path)} {
			_ = s.watcher.Add(filepath.Dir(path)) // without it, Reload still works
			names = append(names, filepath.Base(path))
		}
	}
	return names
}

func (s *Store) reloadOnChange(names []string) {
	var quiet <-chan time.Time
	for {
		select {
		case event, open := <-s.watcher.Events:
			if !open {
				return
			}
			changed := filepath.Base(event.Name)
			if slices.ContainsFunc(names, func(name string) bool { return SameName(name, changed) }) {
				quiet = time.After(reloadDelay)
			}
		case _, open := <-s.watcher.Errors: // events were lost
			if !open {
				return
			}
			quiet = time.After(reloadDelay)
		case <-quiet:
			_ = s.Reload() // a mistake is shown through Problem
		}
	}
}
