package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/internal/config"
)

// startSSHD runs OpenSSH on loopback, in front of a home of its own, and returns the command that reaches it.
func (l *lab) startSSHD() (ssh []string) {
	dir := l.tempDir()
	key := filepath.Join(dir, "key")
	l.output(exec.CommandContext(l.ctx, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key))
	l.check(os.Symlink(l.binary(), filepath.Join(dir, "pullcept")))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	l.check(err)
	addr := free.Addr().(*net.TCPAddr)
	l.check(free.Close())
	if os.Getuid() == 0 {
		l.check(os.MkdirAll("/run/sshd", 0o755)) // root's sshd drops its privileges into this
	}
	settings := filepath.Join(dir, "sshd_config")
	l.check(os.WriteFile(settings, []byte(strings.Join([]string{
		"ListenAddress " + addr.String(), "HostKey " + key, "AuthorizedKeysFile " + key + ".pub", "PidFile none",
		"StrictModes no", "UsePAM no", "PasswordAuthentication no", "KbdInteractiveAuthentication no", "PermitUserRC no",
		fmt.Sprintf("SetEnv HOME=%s PULLCEPT_HOME=%[1]s/home PATH=%[1]s:/usr/bin:/bin LANG=C.UTF-8", dir), "",
	}, "\n")), 0o600))
	sshd := exec.CommandContext(context.Background(), "/usr/sbin/sshd", "-D", "-e", "-f", settings) // it must outlast an interrupt, for "stop"
	l.check(sshd.Start())
	l.cleanup(func() { _, _ = sshd.Process.Kill(), sshd.Wait() })
	l.wait("sshd to listen", func() bool {
		conn, err := net.Dial("tcp", addr.String())
		return err == nil && conn.Close() == nil
	})
	return []string{
		"ssh", "-F", "none", "-i", key, "-p", fmt.Sprint(addr.Port), "-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none", "-o", "BatchMode=yes",
		"-o", "UserKnownHostsFile=" + key + ".known", "-o", "GlobalKnownHostsFile=none", "-o", "StrictHostKeyChecking=accept-new",
		"-o", "LogLevel=error", "127.0.0.1",
	}
}

// tmuxOverSSH is a tmux that is attached through ssh.
type tmuxOverSSH struct {
	*tmux
	ssh []string
}

func (t tmuxOverSSH) attach() *exec.Cmd {
	// Newer clients send a terminal's keys on a timer of 20 ms, which would flatter pullcept.
	options := []string{"-t", "-o", "IgnoreUnknown=ObscureKeystrokeTiming", "-o", "ObscureKeystrokeTiming=no"}
	cmd := exec.CommandContext(context.Background(), t.ssh[0], slices.Concat(options, t.ssh[1:], t.tmux.attach().Args)...)
	cmd.Env = scratchEnv(t.dir)
	return cmd
}

func benchFarEcho(l *lab) {
	const turn = 20
	ssh := l.startSSHD()
	h, t := l.newHost(), tmuxOverSSH{l.newTmux(), ssh}
	h.topic = h.run("topic", "new", "benchmark")
	h.run("account", "add", "seat1", "--kind", "generic", "--via", config.JoinArgs(ssh), "--command", "/bin/sh", "--", "-c", echoPane)
	h.run("seat", "start", "seat1")
	t.addPane(echoPane)
	far, remote := l.attachTo(h), l.attachTo(t)
	var ours, theirs timings
	for range keystrokes / turn {
		ours = append(ours, far.timeKeys(turn)...)
		theirs = append(theirs, remote.timeKeys(turn)...)
	}
	l.reportLatency("key to echo in a far pane", ours, theirs, "tmux over ssh", 2)
}

func benchFarReceipt(l *lab) {
	times := timeReceipts(l, "claude", "--via", config.JoinArgs(l.startSSHD()))
	l.report(figure{what: "post to receipt on an idle far claude seat, median", unit: "ms", ours: times.percentile(50), atMost: 200})
	l.report(figure{what: "  p90", unit: "ms", ours: times.percentile(90)})
}
