package actions

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"pullcept/internal/i18n"
)

// rfc4716Key matches a key as PuTTY saves it: headers, which a backslash continues
// on the next line, and then base64.
var rfc4716Key = regexp.MustCompile(`---- BEGIN SSH2 PUBLIC KEY ----\s*\n(?:.*:(?:.*\\\n)*.*\n)*([A-Za-z0-9+/=\s]*)---- END SSH2 PUBLIC KEY ----`)

// asKeyLine rewrites a match of rfc4716Key as OpenSSH's one line, padded so that
// later lines keep their numbers. A damaged key is left as it is.
func asKeyLine(block string) string {
	digits := strings.Join(strings.Fields(rfc4716Key.FindStringSubmatch(block)[1]), "")
	data, _ := base64.StdEncoding.DecodeString(digits) // what was cut short is no key
	key, err := ssh.ParsePublicKey(data)
	if err != nil {
		return block
	}
	return keyLine(key) + strings.Repeat("\n", strings.Count(block, "\n"))
}

// parseKeys reads a .pub or authorized_keys file, or PuTTY's. It refuses a line
// with options, which would promise a restriction that nothing here enforces.
func parseKeys(file []byte) ([]string, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(file))
	switch {
	case strings.Contains(text, "PRIVATE KEY"):
		return nil, i18n.Errorf("that is a private key, which its owner must keep; use the .pub file beside it")
	case strings.Contains(text, "PuTTY-User-Key-File"):
		return nil, i18n.Errorf("that is a private key, which its owner must keep; use the file that \"Save public key\" in PuTTYgen writes")
	}
	var keys []string
	for number, line := range strings.Split(rfc4716Key.ReplaceAllStringFunc(text, asKeyLine), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil || len(options) > 0 {
			return nil, i18n.Errorf("line %d is not a plain OpenSSH public key; it should start like \"ssh-ed25519 AAAA\"", number+1)
		}
		keys = append(keys, keyLine(key))
	}
	if len(keys) == 0 {
		return nil, i18n.Errorf("there is no key in it; use a file such as id_ed25519.pub")
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}
