//go:build unix

package forms

import (
	"strings"
	"testing"

	"pullcept/internal/push/ntfytest"
)

func TestPushIsSetUpFromTheSettings(t *testing.T) {
	p := sitDown(t)
	server := ntfytest.Start(t)
	p.rows = 32
	p.open(Settings(p.Env))
	p.goTo("Phone")
	p.press("Enter")
	p.expect("ntfy server")
	p.press("C-u")
	p.paste(server.URL)
	p.press("Tab")
	p.paste(ntfytest.Token)
	p.press("Tab Right")
	p.expect("could also press a button")
	if screen := p.screen(); strings.Contains(screen, ntfytest.Token) || strings.Contains(screen, "sent to ntfy.sh") || !strings.Contains(screen, server.URL) {
		t.Fatalf("the form shows the token, or another server:\n%s", screen)
	}
	p.press("C-s")
	p.expect("█▀")
	status := must(p.Session.Phone().Status())
	p.expect(status.URL)
	p.press("C-s")
	p.expect("A test message was sent.")
	p.equal([]any{len(server.Messages(status.URL)), status.Answers}, []any{1, true})

	p.goTo("Turn push off")
	p.press("Enter")
	p.expect("Turn push on")
	p.equal(must(p.Session.Phone().Status()).URL, "")
}
