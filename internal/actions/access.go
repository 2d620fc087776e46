package actions

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/time/rate"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
)

const accessVersion = 1

const (
	// maxCredentials bounds the invited keys and issued tokens together.
	maxCredentials = 1000
	// A guest's key or a token may post postsPerSecond without end, and postBurst at once.
	postsPerSecond = 100
	postBurst      = 1000
)

// ErrSignedOut is the error for a key or token that is unknown or was withdrawn.
var ErrSignedOut = i18n.Errorf("this key or token is not valid here, or no longer; ask an admin for a new one")

// accessFile is access.toml. A value that has been read is never changed.
type accessFile struct {
	Version int          `toml:"version"`
	Owner   string       `toml:"owner"`
	Keys    []credential `toml:"key,omitempty"`
	Tokens  []credential `toml:"token,omitempty"`
}

// credential is an invited key or an issued token.
type credential struct {
	Account string `toml:"account,omitempty"`
	// A key has a Role, and its Key as a line of authorized_keys.
	Role Role   `toml:"role,omitempty"`
	Key  string `toml:"key,omitempty"`
	// A token has an ID, which is its identity in the room, and is kept only as
	// its SHA256. Name serves where it has no Account. Topic confines it.
	ID     string `toml:"id,omitempty"`
	Name   string `toml:"name,omitempty"`
	SHA256 string `toml:"sha256,omitempty"`
	Topic  string `toml:"topic,omitempty"`
}

func (f *accessFile) invited(account string) bool {
	return account != f.Owner && slices.ContainsFunc(f.Keys, func(c credential) bool { return c.Account == account })
}

// checkCapacity drops the credentials of accounts that were deleted by hand, which no
// command can name, and refuses if more would still be too many.
func (f *accessFile) checkCapacity(accounts *config.Store, more int) error {
	f.drop(func(c credential) bool { return c.orphaned(accounts) })
	if len(f.Keys)+len(f.Tokens)+more > maxCredentials {
		return i18n.Errorf("there may be at most %d keys and tokens; revoke some first", maxCredentials)
	}
	return nil
}

// drop removes the credentials that match, and reports whether there were any.
func (f *accessFile) drop(match func(credential) bool) bool {
	before := len(f.Keys) + len(f.Tokens)
	f.Keys, f.Tokens = slices.DeleteFunc(f.Keys, match), slices.DeleteFunc(f.Tokens, match)
	return len(f.Keys)+len(f.Tokens) < before
}

// grant is shared by all the sessions that one credential signed in. The
// owner's is nil, and never ends.
type grant struct {
	done  <-chan struct{}
	end   func()
	posts *rate.Limiter // nil for a seat, which the loop guard holds back
}

func (g *grant) ended() bool { return g != nil && wake.IsClosed(g.done) }

// access knows who may sign in, and ends the grants of those who no longer may.
type access struct {
	path string
	file atomic.Pointer[accessFile]

	mu     sync.Mutex // held to change the file or the grants
	grants map[credential]*grant
}

func (a *access) load(path string) error {
	file := &accessFile{}
	text, err := config.ReadText(path)
	if err == nil {
		err = toml.Unmarshal(text, file)
	}
	switch {
	case file.Version > accessVersion:
		return i18n.Errorf("%s was written by a newer pullcept; upgrade to use this home folder", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return i18n.Errorf("cannot read %s: %w; mend it, or delete it and invite people again", path, err)
	}
	a.path, a.grants = path, map[credential]*grant{}
	a.file.Store(file)
	return nil
}

// InspectAccess returns why a Service could not read who may sign in, or nil.
func InspectAccess(home config.Home) error { return new(access).load(home.Access()) }

func (a *access) read() *accessFile { return a.file.Load() }

// change saves an edit, and signs out whoever it took a credential from.
func (a *access) change(edit func(*accessFile) error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	old := a.read()
	file := &accessFile{Version: accessVersion, Owner: old.Owner, Keys: slices.Clone(old.Keys), Tokens: slices.Clone(old.Tokens)}
	if err := edit(file); err != nil {
		return err
	}
	text, err := toml.Marshal(file)
	if err == nil {
		err = disk.WriteFile(a.path, text)
	}
	if err != nil {
		return err
	}
	a.file.Store(file)
	a.end(func(c credential) bool { return !slices.Contains(file.Keys, c) && !slices.Contains(file.Tokens, c) })
	return nil
}

// endOrphans signs out those whose account was deleted.
func (a *access) endOrphans(accounts *config.Store) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.end(func(c credential) bool { return c.orphaned(accounts) })
}

func (c credential) orphaned(accounts *config.Store) bool {
	_, exists := accounts.Account(c.Account)
	return c.Account != "" && !exists
}

func (a *access) end(gone func(credential) bool) {
	for c, g := range a.grants {
		if gone(c) {
			g.end()
			delete(a.grants, c)
		}
	}
}

// signIn finds the credential that matches, under the lock, so that no revocation
// can fall between the finding and the grant.
func (a *access) signIn(accounts *config.Store, match func(credential) bool) (credential, *grant, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range slices.Concat(a.read().Keys, a.read().Tokens) {
		if match(c) && !c.orphaned(accounts) {
			if a.grants[c] == nil {
				done := make(chan struct{})
				a.grants[c] = &grant{done: done, end: func() { close(done) }, posts: rate.NewLimiter(postsPerSecond, postBurst)}
			}
			return c, a.grants[c], nil
		}
	}
	return credential{}, nil, ErrSignedOut
}
