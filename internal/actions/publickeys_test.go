package actions

import (
	"crypto/ed25519"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestAPublicKeyIsReadAsPuTTYSavesIt(t *testing.T) {
	key, err := ssh.NewPublicKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public())
	if err != nil {
		t.Fatal(err)
	}
	line := keyLine(key)
	digits := strings.Fields(line)[1]
	block := func(headers string) string {
		return "---- BEGIN SSH2 PUBLIC KEY ----\n" + headers + digits[:64] + "\n" + digits[64:] + "\n---- END SSH2 PUBLIC KEY ----\n"
	}
	for _, text := range []string{
		block(""), block("Comment: \"a long\\\none\"\nSubject: mio\n"), line + " mio\r# old\r", block("") + line,
		strings.ReplaceAll(block("Comment: \"eddsa-key\"\n"), "\n", "\r\n"),
	} {
		if got, err := parseKeys([]byte(text)); !slices.Equal(got, []string{line}) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"PuTTY-User-Key-File-3: ssh-ed25519\n":        "private key",
		block("") + "rubbish":                         "line 5",
		strings.Replace(block(""), digits[:8], "", 1): "line 1",
	} {
		if _, err := parseKeys([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
