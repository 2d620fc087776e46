package config

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
)

// The ways that a value is sealed. A sealed value is "<scheme>:<hex>", so it says
// where its key is, and a home folder may hold values of several schemes.
const (
	schemeDPAPI   = "dpapi"   // by Windows, for this user
	schemeKeyring = "keyring" // AES-256-GCM, with the key in the system's keyring
	schemeKeyFile = "keyfile" // the same, with the key in Home.KeyFile
)

const (
	keySize   = 32
	keyPrefix = "pullcept-key-1:"
)

var sealedPattern = regexp.MustCompile(`^(dpapi|keyring|keyfile):[0-9a-f]*$`)

func (s Secret) sealed() bool { return sealedPattern.MatchString(string(s)) }

// A vault seals and opens the secrets of one home folder. It makes no key until
// there is something to seal.
type vault struct {
	home    Home
	keyring Keyring

	mu      sync.Mutex
	ciphers map[string]cipher.AEAD // by scheme
}

// seal returns env with every value sealed.
func (v *vault) seal(env Env) (Env, error) {
	if env.sealed() {
		return env, nil
	}
	sealed := Env{}
	for name, value := range env {
		if !value.sealed() {
			scheme, blob, err := v.protect([]byte(value))
			if err != nil {
				return nil, i18n.Errorf("cannot encrypt %s: %w", name, err)
			}
			value = Secret(scheme + ":" + hex.EncodeToString(blob))
		}
		sealed[name] = value
	}
	return sealed, nil
}

func (v *vault) open(value Secret) (string, error) {
	if !value.sealed() {
		return string(value), nil
	}
	scheme, digits, _ := strings.Cut(string(value), ":")
	blob, err := hex.DecodeString(digits)
	if err != nil {
		return "", errWrongKey
	}
	if scheme == schemeDPAPI {
		plain, err := unprotect(blob)
		return string(plain), err
	}
	aead, err := v.cipher(scheme, false)
	if err != nil {
		return "", err
	}
	plain, err := aead.Open(nil, nil, blob, nil)
	if err != nil {
		return "", errWrongKey
	}
	return string(plain), nil
}

var errWrongKey = i18n.Errorf("it is damaged, or was encrypted with another key")

// encrypt prefers the keyring, and falls back on the key file when the keyring
// is absent, locked or does not answer.
func (v *vault) encrypt(plain []byte) (scheme string, blob []byte, err error) {
	for _, scheme = range []string{schemeKeyring, schemeKeyFile} {
		var aead cipher.AEAD
		aead, err = v.cipher(scheme, true)
		if err == nil {
			return scheme, aead.Seal(nil, nil, plain, nil), nil
		}
	}
	return "", nil, err
}

// cipher loads a scheme's key. It creates one only if asked and there is none.
func (v *vault) cipher(scheme string, create bool) (cipher.AEAD, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if aead, ok := v.ciphers[scheme]; ok {
		return aead, nil
	}
	source := v.keyring
	if scheme == schemeKeyFile {
		source = keyFile(v.home.KeyFile())
	} else if source == nil {
		return nil, i18n.Errorf("its key is in a keyring, and none can be reached from here")
	}
	text, err := source.Key()
	if create && errors.Is(err, fs.ErrNotExist) {
		key := make([]byte, keySize)
		_, _ = rand.Read(key) // never fails
		text = keyPrefix + hex.EncodeToString(key)
		err = source.SetKey(text)
	}
	if err != nil {
		return nil, i18n.Errorf("the key cannot be read: %w", err)
	}
	key, err := hex.DecodeString(strings.TrimPrefix(strings.TrimSpace(text), keyPrefix))
	if err != nil || len(key) != keySize {
		return nil, i18n.Errorf("the stored key (%s) is damaged, or from a newer pullcept", scheme)
	}
	block, _ := aes.NewCipher(key) // fails only for another size of key
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	if v.ciphers == nil {
		v.ciphers = map[string]cipher.AEAD{}
	}
	v.ciphers[scheme] = aead
	return aead, nil
}

// keyFile stands in for a keyring.
type keyFile string

func (f keyFile) Key() (string, error) {
	text, err := ReadText(string(f))
	return string(text), err
}

func (f keyFile) SetKey(key string) error { return disk.WriteFile(string(f), []byte(key+"\n")) }

// UsesKeyFile reports whether any secret was sealed without a keyring.
func (h Home) UsesKeyFile() bool { return disk.Exists(h.KeyFile()) }
