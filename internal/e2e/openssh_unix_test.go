//go:build unix

package e2e_test

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pullcept/internal/e2e"
)

// sshUser is someone with a key and the real OpenSSH client, which reads nothing
// of this machine's ssh set-up.
type sshUser struct {
	t    *testing.T
	home *e2e.Home
	key  string
	addr string
}

func newSSHUser(t *testing.T, h *e2e.Home, name, addr string) *sshUser {
	t.Helper()
	u := &sshUser{t: t, home: h, key: filepath.Join(h.Root, "key-"+name), addr: addr}
	if out, err := h.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", u.key).CombinedOutput(); err != nil {
		t.Fatalf("ssh-keygen: %v: %s", err, out)
	}
	return u
}

// serveGuests starts a host that lets invited people in on loopback, with one topic.
func serveGuests(t *testing.T) *e2e.Home {
	t.Helper()
	h := e2e.NewHome(t)
	h.Background("serve", "--ssh", "127.0.0.1:0").Expect("invited people")
	h.Topic = strings.TrimSpace(h.Run("topic", "new", "test"))
	return h
}

func invited(t *testing.T, h *e2e.Home, name, role string) *sshUser {
	t.Helper()
	u := newSSHUser(t, h, name, h.Status().SSHAddr)
	h.Run("invite", name, "--key", u.key+".pub", "--role", role)
	return u
}

// args returns ssh's arguments. After the first connection the host's key must stay the same.
func (u *sshUser) args(options []string, command ...string) []string {
	me, err := user.Current()
	if err != nil {
		u.t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(u.addr)
	args := append([]string{
		"-F", "none", "-i", u.key, "-p", port, "-l", me.Username,
		"-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none", "-o", "BatchMode=yes", "-o", "HostKeyAlias=room",
		"-o", "UserKnownHostsFile=" + u.key + ".known", "-o", "GlobalKnownHostsFile=none", "-o", "StrictHostKeyChecking=accept-new",
	}, options...)
	return append(append(args, "127.0.0.1"), command...)
}

func (u *sshUser) try(options []string, stdin string, command ...string) e2e.Result {
	var stdout, stderr bytes.Buffer
	cmd := u.home.Command("ssh", u.args(options, command...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	_ = cmd.Run()
	return e2e.Result{Args: command, Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

func (u *sshUser) run(command string) string {
	u.t.Helper()
	r := u.try(nil, "", command)
	if r.Code != 0 {
		u.t.Fatal(r)
	}
	return r.Stdout
}

func (u *sshUser) terminal(cols, rows int, command ...string) *e2e.Screen {
	u.t.Helper()
	return u.home.Terminal(cols, rows, "ssh", u.args([]string{"-t"}, command...)...)
}

// machineSSH is the real OpenSSH server on loopback, as a machine's own would
// be. Its commands get the test's environment and no other.
type machineSSH struct {
	*sshUser
	mu    sync.Mutex
	links []*net.TCPConn
}

func startSSHD(t *testing.T, h *e2e.Home) *machineSSH {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	m := &machineSSH{sshUser: newSSHUser(t, h, "owner", listener.Addr().String())}
	if os.Getuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // root's sshd drops its privileges into this
	}
	shell := []string{"exec /usr/bin/env -i"}
	for _, variable := range h.Env() {
		shell = append(shell, "'"+strings.ReplaceAll(variable, "'", `'\''`)+"'")
	}
	settings := h.WriteFile(filepath.Join(h.Root, "sshd_config"), strings.Join([]string{
		"HostKey " + newSSHUser(t, h, "sshd", "").key, "AuthorizedKeysFile " + m.key + ".pub",
		"StrictModes no", "UsePAM no", "PasswordAuthentication no", "KbdInteractiveAuthentication no", "PermitUserRC no",
		"SetEnv HOME=" + h.Getenv("HOME"),
		"ForceCommand /bin/sh " + h.WriteFile(filepath.Join(h.Root, "login"), strings.Join(shell, " ")+` /bin/sh -c "$SSH_ORIGINAL_COMMAND"`), "",
	}, "\n"))

	var servers sync.WaitGroup
	servers.Go(func() {
		for {
			link, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			m.mu.Lock()
			m.links = append(m.links, link)
			m.mu.Unlock()
			servers.Go(func() { serveLink(t, h.Command("/usr/sbin/sshd", "-i", "-e", "-f", settings), link) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		m.cut()
		servers.Wait()
	})
	return m
}

// serveLink runs sshd on one connection, as inetd would.
func serveLink(t *testing.T, sshd *exec.Cmd, link *net.TCPConn) {
	defer link.Close()
	socket, err := link.File()
	if err != nil {
		return // cut already
	}
	defer socket.Close()
	var log bytes.Buffer
	sshd.Stdin, sshd.Stdout, sshd.Stderr = socket, socket, &log
	if err := sshd.Run(); err != nil {
		t.Logf("sshd: %v: %s", err, &log)
	}
}

// cut drops every connection, with no word to either side.
func (m *machineSSH) cut() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, link := range m.links {
		_ = link.CloseRead()
		_ = link.CloseWrite()
	}
	m.links = nil
}
