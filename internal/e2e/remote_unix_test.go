//go:build unix

package e2e_test

import (
	"bufio"
	"net"
	"os"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/vterm"
)

func TestOnlyInvitedKeysGetInAndOnlyToCommands(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	addr := h.Status().SSHAddr
	stranger := newSSHUser(t, h, "stranger", addr)
	if r := stranger.try(nil, "", "log"); r.Code != 255 || !strings.Contains(r.Stderr, "Permission denied (publickey)") {
		t.Errorf("want keys as the only way in: %v", r)
	}

	mio := invited(t, h, "Mio", "admin")
	web := strings.TrimPrefix(h.Status().SocketURL, "ws://")
	for what, r := range map[string]e2e.Result{
		"a shell command":   mio.try(nil, "", "touch made"),
		"a shell":           mio.try(nil, "touch made\n"),
		"a second host":     mio.try(nil, "", "serve"),
		"sftp":              mio.try([]string{"-s"}, "", "sftp"),
		"local forwarding":  mio.try([]string{"-W", web}, "GET / HTTP/1.0\r\n\r\n"),
		"remote forwarding": mio.try([]string{"-o", "ExitOnForwardFailure=yes", "-R", "127.0.0.1:0:" + web}, "", "log"),
	} {
		if r.Code == 0 || r.Stdout != "" || h.Exists("made") {
			t.Errorf("%s was served: %v", what, r)
		}
	}

	mio.run(`pullcept say "it's quoted" twice`)
	if r := mio.try(nil, "from\r\nthe pipe\r\n", "say -"); r.Code != 0 {
		t.Error(r)
	}
	h.ExpectPost("Mio", "it's quoted twice")
	h.ExpectPost("Mio", "from\nthe pipe")
	if r := mio.try(nil, "", "say --last-seen"); r.Code != 2 {
		t.Error(r)
	}

	// The next host follows the setting, and has the same key.
	h.Run("stop")
	h.Settings(`ssh = "127.0.0.1:0"`)
	h.Say("again")
	mio.addr = h.Status().SSHAddr
	if out := mio.run("log"); !strings.Contains(out, "again") {
		t.Errorf("the log is %q", out)
	}
	h.Settings("")
	if h.Status().SSHAddr != "" || mio.try(nil, "", "log").Code != 255 {
		t.Error("the host still listens without the setting")
	}
}

func TestEachRoleAgainstEachCommand(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	ada := h.StandIn("Ada", "> ").Start()
	h.Run("topic", "new", "spare")
	h.Run("topic", "use", h.Topic)
	key := newSSHUser(t, h, "new", "").key + ".pub"
	const viewer, member, admin = 0, 1, 2
	commands := []struct {
		least int
		line  string
	}{
		{viewer, "status"}, {viewer, "log"}, {viewer, "search x"}, {viewer, "export"}, {viewer, "topic list"},
		{viewer, "seat screen Ada"}, {viewer, "approvals"},
		{member, "say hello"}, {member, "ask Ada hello --timeout 1ms"}, {member, "topic new"},
		{admin, "say --attach " + key + " look"},
		{admin, "topic rename spare other"}, {admin, "topic pin test"}, {admin, "topic archive test"},
		{admin, "seat keys Ada typed"}, {admin, "seat safe Ada"}, {admin, "unlock Ada"}, {admin, "approve 1"}, {admin, "deny 1"},
		{admin, "seat stop Ada"}, {admin, "seat dismiss Ada"}, {admin, "seat start Ada"},
		{admin, "account add Bo --kind guide"}, {admin, "account edit Ada --wake mention"}, {admin, "account rm Ada --yes"},
		{admin, "import " + h.Work}, {admin, "mcp --name Bot"},
		{admin, "invite Cy --key " + key}, {admin, "guests"}, {admin, "revoke Cy"}, {admin, "token Bot"}, {admin, "token Bot --revoke"},
		{admin, "topic rm " + h.Topic}, {admin, "stop"},
	}
	for role, name := range []string{"viewer", "member", "admin"} {
		guest := invited(t, h, "The "+name, name)
		for _, c := range commands {
			r := guest.try(nil, "", c.line)
			if denied := strings.Contains(r.Stderr, "not allowed"); denied != (role < c.least) || denied && r.Code != 1 || r.Code == 2 || r.Code == 255 {
				t.Errorf("%s: %v", name, r)
			}
		}
		if role == member {
			ada.ExpectReceived(`"role":"member","from":"The member"`)
		}
		if role < admin && (strings.Contains(ada.Received(), "typed") || ada.Status().State == "exited") {
			t.Fatalf("a %s reached the seat", name)
		}
	}
}

func TestARevokedKeysConnectionsEndAtOnce(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	mio, kai := invited(t, h, "Mio", "member"), invited(t, h, "Kai", "viewer")
	mio.run("log")
	screen, follower, other := mio.terminal(100, 30), mio.terminal(100, 30, "log --follow"), kai.terminal(100, 30, "log --follow")
	idle := h.Terminal(100, 30, "ssh", mio.args([]string{"-N", "-o", "LogLevel=VERBOSE"})...)
	h.Say("before")
	for _, s := range []*e2e.Screen{screen, follower, other} {
		s.Expect("before")
	}
	idle.Expect("Authenticated")

	h.Run("revoke", "mio")
	for _, s := range []*e2e.Screen{screen, follower, idle} {
		s.Until("the connection to end", func(vterm.Screen) bool { return s.ExitCode() > 0 })
	}
	if screen.Snapshot().Modes.AltScreen && screen.ExitCode() != 255 {
		t.Error("the terminal was not restored")
	}
	if r := mio.try(nil, "", "log"); r.Code != 255 {
		t.Error(r)
	}
	h.Say("after")
	other.Expect("after")
	other.Press("C-c")
	other.ExpectExit(1)
}

func TestOneAddressCannotHoldEveryPlaceAtTheDoor(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	mio := invited(t, h, "Mio", "member")
	var silent []net.Conn
	greeting := "SSH-"
	for strings.HasPrefix(greeting, "SSH-") && len(silent) < 1000 {
		conn, err := net.Dial("tcp", mio.addr)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		silent = append(silent, conn)
		greeting, _ = bufio.NewReader(conn).ReadString('\n')
	}
	if !strings.Contains(greeting, "limit") {
		t.Fatalf("connection %d was told %q", len(silent), greeting)
	}
	h.Say("the owner is not held up")
	for _, conn := range silent {
		_ = conn.Close()
	}
	e2e.Wait(t, "the door to clear", func() bool { return mio.try(nil, "", "log").Code == 0 })
}

func TestAKeyFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	addr := h.Status().SSHAddr
	desk, phone := newSSHUser(t, h, "desk", addr), newSSHUser(t, h, "phone", addr)
	text := []byte("\ufeff# Mio's keys\n\n")
	for _, u := range []*sshUser{desk, phone} {
		key, err := os.ReadFile(u.key + ".pub")
		if err != nil {
			t.Fatal(err)
		}
		text = append(text, key...)
	}
	h.Run("invite", "Mio", "--key", h.WriteFile("mio.keys", strings.ReplaceAll(string(text), "\n", "\r\n")))
	desk.run("say from the desk")
	phone.run("say from the phone")
	if posts := h.Log(); len(posts) != 2 || posts[0].Account != posts[1].Account || posts[1].Role != "member" {
		t.Errorf("want one member's two posts, got %+v", posts)
	}
	for path, want := range map[string]string{desk.key: "private key", desk.key + ".pub": "already signs in as Mio"} {
		if r := h.Try("invite", "Kai", "--key", path); r.Code != 1 || !strings.Contains(r.Stderr, want) {
			t.Error(r)
		}
	}
}

func TestACommandUnderSSHWithATerminalReadsLines(t *testing.T) {
	t.Parallel()
	h := serveGuests(t)
	mio := invited(t, h, "Mio", "admin")
	for _, c := range []struct {
		end  string
		code int
	}{{"C-c", 1}, {"C-d", 0}} {
		terminal := mio.terminal(80, 24, "say -")
		terminal.Expect("Ctrl+D")
		terminal.Type("ended by " + c.end + "!\x7f\r")
		terminal.Expect("ended by")
		terminal.Press(c.end)
		terminal.ExpectExit(c.code)
	}
	if posts := h.Log(); len(posts) != 1 || posts[0].Content != "ended by C-d" {
		t.Errorf("got %+v", posts)
	}
}
