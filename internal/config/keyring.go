package config

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"strings"
	"time"

	"github.com/zalando/go-keyring"

	"pullcept/internal/i18n"
	"pullcept/internal/wake"
)

// keyringWait bounds a call to the keyring. A locked one asks for its password
// on a desktop that someone who came by ssh cannot see.
const keyringWait = 15 * time.Second

// A Keyring keeps the key for secrets outside the home folder.
type Keyring interface {
	// Key returns fs.ErrNotExist if none has been set.
	Key() (string, error)
	SetKey(key string) error
}

// SystemKeyring returns the Keychain or the Secret Service. It returns nil where
// there is none, on Windows, which needs none, and with PULLCEPT_KEYRING=off.
func SystemKeyring(getenv func(string) string) Keyring {
	// With no bus address, the D-Bus library would start a bus of its own.
	present := runtime.GOOS == "darwin" || !onWindows && getenv("DBUS_SESSION_BUS_ADDRESS") != ""
	if !present || strings.EqualFold(getenv("PULLCEPT_KEYRING"), "off") {
		return nil
	}
	return systemKeyring{}
}

// systemKeyring has one key for all of a user's home folders, so that one can be moved.
type systemKeyring struct{}

const keyringService, keyringUser = "pullcept", "secrets"

func (systemKeyring) Key() (string, error) {
	key, err := withTimeout(func() (string, error) { return keyring.Get(keyringService, keyringUser) })
	if errors.Is(err, keyring.ErrNotFound) {
		err = fs.ErrNotExist
	}
	return key, err
}

func (systemKeyring) SetKey(key string) error {
	_, err := withTimeout(func() (string, error) { return "", keyring.Set(keyringService, keyringUser, key) })
	return err
}

func withTimeout(call func() (string, error)) (string, error) {
	ctx, cancel := context.WithTimeoutCause(context.Background(), keyringWait, i18n.Errorf("the keyring does not answer, and may be locked"))
	defer cancel()
	return wake.Await(ctx, call)
}
