//go:build !windows

package config

import "pullcept/internal/i18n"

func (v *vault) protect(plain []byte) (scheme string, blob []byte, err error) {
	return v.encrypt(plain)
}

func unprotect([]byte) ([]byte, error) {
	return nil, i18n.Errorf("only the Windows user who saved it can open it")
}
