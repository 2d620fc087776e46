//go:build unix

package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
	"pullcept/internal/push/ntfytest"
)

// connectPhone runs `push setup` against the test's own server, and returns the topic's address.
func connectPhone(t *testing.T, h *e2e.Home, server *ntfytest.Server, flags ...string) string {
	t.Helper()
	r := h.Pipe("\ufeff"+ntfytest.Token+"\r\n", append([]string{"push", "setup", server.URL, "--token-file", "-", "--json"}, flags...)...)
	var printed struct{ URL string }
	if err := json.Unmarshal([]byte(r.Stdout), &printed); err != nil || r.Code != 0 || strings.Contains(r.Stderr, "does not work") {
		t.Fatal(r)
	}
	if warned := strings.Contains(r.Stderr, "could also press a button"); warned != (len(flags) > 0) {
		t.Errorf("set-up with %v said: %s", flags, r.Stderr)
	}
	return printed.URL
}

func TestAButtonOnThePhoneAllowsARealRequest(t *testing.T) {
	t.Parallel()
	server, h := ntfytest.Start(t), e2e.Start(t)
	ada := h.Agent("claude", "Ada", e2e.Setup{Flags: []string{"--remote-control"}}) // which an API key cannot use, and must not break
	ada.Model.On("first job", model.Shell("touch first"))
	ada.Model.On("second job", model.Shell("touch second"))
	ada.Model.On("third job", model.Shell("touch third"))
	ada.Start()
	if line := h.Run("account", "preview", "Ada"); !strings.Contains(line, "--remote-control=Ada") {
		t.Errorf("the launch line is %s", line)
	}
	url := connectPhone(t, h, server, "--answers")

	h.Say("first job")
	first := server.Expect(url, "touch first")
	if first.Labels() != "Allow,Deny" || strings.Contains(first.Raw, ntfytest.Token) {
		t.Fatalf("the message is %s", first.Raw)
	}
	server.Stop()
	if report := h.Try("doctor").Stdout; !strings.Contains(report, server.URL+" cannot be reached") {
		t.Errorf("doctor says:\n%s", report)
	}
	server.Start()
	server.Press(first.Actions[0])
	e2e.Wait(t, "the command to run", func() bool { return h.Exists("first") })
	h.ExpectPost("", "(from the phone) allowed the request of Ada for Bash: touch first")
	ada.ExpectSettled()

	h.Say("second job")
	second := server.Expect(url, "touch second")
	h.Run("deny", h.ExpectApproval("touch second").ID)
	ada.ExpectSettled()

	h.Say("third job")
	third := server.Expect(url, "touch third")
	forged := third.Actions[0]
	forged.Body = strings.Repeat("0", len(forged.Body))
	byID := third.Actions[0]
	byID.Body = h.ExpectApproval("touch third").ID
	// Replies are taken in order, so the denial shows that all before it did nothing.
	for _, b := range []ntfytest.Button{first.Actions[0], second.Actions[0], forged, byID, third.Actions[1], third.Actions[0]} {
		server.Press(b)
	}
	h.ExpectPost("", "(from the phone) denied the request of Ada for Bash: touch third")
	ada.ExpectSettled()
	if h.Exists("second") || h.Exists("third") {
		t.Error("a replayed, late or forged code ran a command")
	}
	saved, _ := os.ReadFile(filepath.Join(h.Dir, "push.json"))
	for _, secret := range []string{ntfytest.Token, filepath.Base(url), filepath.Base(forged.URL)} {
		if strings.Contains(string(saved)+h.HostLog(), secret) {
			t.Errorf("%s is on disk in the clear", secret)
		}
	}
}

func TestAQuestionIsPushedOnceAndAnsweredAcrossACrash(t *testing.T) {
	t.Parallel()
	server, h := ntfytest.Start(t), e2e.Start(t)
	url := connectPhone(t, h, server, "--answers")
	h.Run("settings", "push_after", "1h")
	s := h.Attach(100, 30)
	s.Expect(emptyComposer)
	h.Run("question", "どちらにしますか?", "--option", "赤", "--option", "青")
	h.Run("push", "test")
	if got := server.Messages(url); len(got) != 1 || !strings.Contains(got[0].Message, "This is a test") {
		t.Fatalf("with a person at the screen, the phone got %v", got)
	}
	afterPrefix(s, "d")
	asked := server.Expect(url, "どちらにしますか?")

	h.KillHost()
	h.Run("question", "and the next?")
	server.Expect(url, "and the next?")
	if got := server.Messages(url); len(got) != 3 {
		t.Errorf("after a crash the phone has %v", got)
	}
	h.Run("stop")
	server.Press(asked.Actions[1]) // while no host listens
	h.ExpectPost("", "(from the phone) answered the question")
	if !slices.ContainsFunc(h.Log(), func(p e2e.Post) bool { return p.Content == "青" && p.Role == "admin" }) {
		t.Error("the answer is no post of an admin's")
	}

	h.Run("push", "off")
	if r := h.Try("push", "test"); r.Code != 1 || !strings.Contains(r.Stderr, "push is off") {
		t.Error(r)
	}
}

func TestCodexsRemoteControlGoesAsFarAsTheSignIn(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	cody := h.Agent("codex", "Cody", e2e.Setup{Flags: []string{"--remote-control"}}).Start()
	if r := h.Try("seat", "pair", "Cody"); r.Code != 1 || !strings.Contains(r.Stderr, "unavailable until enrollment completes") {
		t.Error(r)
	}
	h.Say("still there?")
	cody.ExpectSeen("still there?")
	if r := h.Try("account", "edit", "Cody", "--mode", "hooks"); r.Code == 0 || !strings.Contains(r.Stderr, "hook mode") {
		t.Error(r)
	}
}
