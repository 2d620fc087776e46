package host

import (
	"cmp"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	gossh "golang.org/x/crypto/ssh"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
)

// Keys are the two private keys in the home folder. Whoever can read Owner is
// the owner; Host is how clients know the host, and stays the same for good.
type Keys struct {
	Host, Owner gossh.Signer
}

func keyPaths(home config.Home) (host, owner string) {
	return filepath.Join(home.SSH(), "host_ed25519"), filepath.Join(home.SSH(), "owner_ed25519")
}

// ReadKeys reads the keys that the first host made.
func ReadKeys(home config.Home) (Keys, error) {
	hostPath, ownerPath := keyPaths(home)
	host, hostErr := readKey(hostPath)
	owner, ownerErr := readKey(ownerPath)
	return Keys{Host: host, Owner: owner}, cmp.Or(hostErr, ownerErr)
}

func readKey(path string) (gossh.Signer, error) {
	var key gossh.Signer
	data, err := os.ReadFile(path)
	if err == nil {
		key, err = gossh.ParsePrivateKey(data)
	}
	if err != nil {
		return nil, i18n.Errorf("cannot read the key %s: %w; delete it, and the next host makes a new one", path, err)
	}
	return key, nil
}

// InspectSignIn returns what would keep a host from starting, of the keys and the
// list of guests. It changes nothing.
func InspectSignIn(home config.Home) error {
	hostPath, ownerPath := keyPaths(home)
	problems := []error{actions.InspectAccess(home)}
	for _, path := range []string{hostPath, ownerPath} {
		if _, err := readKey(path); !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

// ensureKeys makes whichever key is missing.
func ensureKeys(home config.Home) (Keys, error) {
	hostPath, ownerPath := keyPaths(home)
	for _, path := range []string{hostPath, ownerPath} {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			if err := makeKey(path); err != nil {
				return Keys{}, unusableHome(home, err)
			}
		}
	}
	return ReadKeys(home)
}

func makeKey(path string) error {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := gossh.MarshalPrivateKey(key, "pullcept")
	if err != nil {
		return err
	}
	return disk.WriteFile(path, pem.EncodeToMemory(block))
}
