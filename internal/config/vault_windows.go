package config

import (
	"bytes"
	"unsafe"

	"golang.org/x/sys/windows"

	"pullcept/internal/i18n"
)

// entropy is the desktop app's, so that its sealed values open here unchanged.
var entropy = []byte("pullcept/account-env/v1")

func (v *vault) protect(plain []byte) (scheme string, blob []byte, err error) {
	var out windows.DataBlob
	if err := windows.CryptProtectData(dataBlob(plain), nil, dataBlob(entropy), 0, nil, windows.CRYPTPROTECT_UI_FORBIDDEN, &out); err != nil {
		// A session that signed in by ssh key has no access to the user's DPAPI key.
		return v.encrypt(plain)
	}
	return schemeDPAPI, takeBlob(out), nil
}

func unprotect(blob []byte) ([]byte, error) {
	var out windows.DataBlob
	if err := windows.CryptUnprotectData(dataBlob(blob), nil, dataBlob(entropy), 0, nil, windows.CRYPTPROTECT_UI_FORBIDDEN, &out); err != nil {
		return nil, i18n.Errorf("only the Windows user who saved it can open it")
	}
	return takeBlob(out), nil
}

// dataBlob points at data, and never at nothing, which DPAPI refuses.
func dataBlob(data []byte) *windows.DataBlob {
	return &windows.DataBlob{Size: uint32(len(data)), Data: &append(bytes.Clone(data), 0)[0]}
}

// takeBlob copies what Windows allocated, and frees it.
func takeBlob(b windows.DataBlob) []byte {
	data := bytes.Clone(unsafe.Slice(b.Data, b.Size))
	_, _ = windows.LocalFree(windows.Handle(unsafe.Pointer(b.Data)))
	return data
}
