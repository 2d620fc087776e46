package config

import "encoding/hex"

// Seal encrypts a secret that is kept outside the accounts, as their values are.
func (s *Store) Seal(plain string) (string, error) {
	scheme, blob, err := s.vault.protect([]byte(plain))
	if err != nil {
		return "", err
	}
	return scheme + ":" + hex.EncodeToString(blob), nil
}

// Unseal decrypts what Seal returned.
func (s *Store) Unseal(sealed string) (string, error) { return s.vault.open(Secret(sealed)) }
