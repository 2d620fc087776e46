package theme

import (
	"fmt"
	"net/url"
	"strings"
)

// maxURL is the longest link that terminals agree to hold.
const maxURL = 2048

// URL returns a web or mail address in the form that may go into a
// hyperlink, or "" for anything else: a click on another scheme can start a
// program. Only printable ASCII is left, so it cannot end the escape sequence
// that carries it.
func URL(raw string) string {
	if len(raw) > maxURL {
		return ""
	}
	u, err := url.Parse(raw)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https" && u.Scheme != "mailto") {
		return ""
	}
	var b strings.Builder
	for _, c := range []byte(raw) {
		if c <= ' ' || c >= 0x7f {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
