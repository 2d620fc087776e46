package cli

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"
	gossh "golang.org/x/crypto/ssh"

	"pullcept/internal/commands"
	"pullcept/internal/config"
	"pullcept/internal/far"
	"pullcept/internal/host"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/vterm/direct"
)

const tokenVariable = "PULLCEPT_TOKEN"

const (
	// hostTimeout bounds the wait for a host that is starting, or is on its way out
	// and has seats to end first.
	hostTimeout = time.Minute
	// retryPause is the wait between tries, since nothing tells us when a host has started or ended.
	retryPause = 10 * time.Millisecond
	// maxResends is how often a post is sent again after a host died under it.
	maxResends = 3
)

var (
	errNoHost = errors.New("no host is running")
	// errNotRun means that the command had no effect, so it is safe to try again.
	errNotRun = errors.New("the command was not run")
	errLost   = i18n.Errorf("the connection to the host was lost; the next command starts a new host, and crash.log in the home folder may say what happened")
)

func errNoAnswer(home config.Home) error {
	return i18n.Errorf("the host of %s (process %d) does not answer; see host.log there, or end that process", string(home), host.ReadAddress(home).PID)
}

// client carries one command to the host.
type client struct {
	home    config.Home
	command *commands.Command
	request host.Request
	address host.Address // of the host last tried
	input   *input
	// stdout and stderr take the command's output.
	stdout, stderr io.Writer
	screen         *screen // nil until `attach` has reached a host
	reattaching    bool    // its screen has ended for a restart
}

func newClient(home config.Home, command *commands.Command, args []string) *client {
	dir, _ := os.Getwd() // a folder that is gone matters only to a relative path, which then fails by name
	env := append(host.TerminalEnv(consoleEnv()), i18n.SystemZone+"="+i18n.SystemZoneValue(time.Now()))
	return &client{
		home: home, command: command, input: newInput(os.Stdin), stdout: os.Stdout, stderr: os.Stderr,
		request: host.Request{
			Args: args, Env: env, Dir: dir, MessageID: uuid.NewString(),
			Terminal: isTerminal(os.Stdin) && isTerminal(os.Stderr),
		},
	}
}

// run returns the command's exit code, or errNoHost if there is no host and the
// command is not one to start it.
func (c *client) run() (int, error) {
	if c.command.Name() == "attach" && (!isTerminal(os.Stdin) || !isTerminal(os.Stdout)) {
		return 0, host.ErrNoTerminal
	}
	defer func() {
		if c.screen != nil {
			c.screen.close()
		}
	}()
	deadline := time.Now().Add(hostTimeout)
	for resends := 0; time.Now().Before(deadline); {
		code, err := c.try(deadline)
		lost := errors.Is(err, errLost)
		switch {
		case errors.Is(err, errNotRun):
			time.Sleep(retryPause)
		case errors.Is(err, errReattach):
			deadline, c.reattaching = time.Now().Add(hostTimeout), true
		case lost && c.command.Name() == "say" && resends < maxResends:
			resends++ // the same message id makes it one post
		case c.command.Name() == "stop" && (lost || err == nil && code == commands.ExitDone):
			return commands.ExitDone, c.awaitExit()
		default:
			if err == nil && code == commands.ExitUsage && c.address.Release != version.String() && c.address.PID != 0 {
				localCall().Warn(i18n.Errorf("the host is version %s, which may not know a command of this one (%s)", c.address.Release, version.String()))
			}
			return code, err
		}
	}
	return 0, errNoAnswer(c.home)
}

func (c *client) try(deadline time.Time) (int, error) {
	if far.IsSeatHome(c.home) {
		return c.tryFar()
	}
	if !host.Running(c.home) {
		if c.reattaching {
			return 0, errNotBack(c.home)
		}
		if c.command.Where() != commands.InHost {
			return 0, errNoHost
		}
		if err := startHost(c.home, deadline); err != nil {
			return 0, err
		}
	}
	conn, err := c.dial(deadline)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	return c.exchange(conn)
}

// dial signs in to the host: by the token if there is one, else as the owner.
func (c *client) dial(deadline time.Time) (gossh.Conn, error) {
	c.address = host.ReadAddress(c.home)
	if c.address.PID != 0 && c.address.Version != host.WireVersion {
		return nil, i18n.Errorf("the host is version %s, which this one (%s) cannot talk to; stop it with that version, or end process %d, and try again",
			c.address.Release, version.String(), c.address.PID)
	}
	if c.address.Local == "" {
		return nil, errNotRun
	}
	socket, err := (&net.Dialer{Deadline: deadline, KeepAlive: -1}).Dial("tcp", c.address.Local)
	if err != nil {
		return nil, errNotRun
	}
	keys, err := host.ReadKeys(c.home)
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	settings := &gossh.ClientConfig{
		Config:          gossh.Config{Ciphers: host.Ciphers, KeyExchanges: []string{gossh.KeyExchangeCurve25519}},
		User:            "local",
		HostKeyCallback: gossh.FixedHostKey(keys.Host.PublicKey()),
		Auth:            []gossh.AuthMethod{gossh.PublicKeys(keys.Owner)},
	}
	refused := false
	if token := os.Getenv(tokenVariable); token != "" {
		asked := 0 // the host asks a second time only if it has refused the first
		settings.Auth = []gossh.AuthMethod{gossh.RetryableAuthMethod(gossh.PasswordCallback(func() (string, error) {
			asked++
			refused = asked > 1
			return strings.TrimSpace(token), nil
		}), 2)}
	}
	_ = socket.SetDeadline(deadline)
	conn, channels, requests, err := gossh.NewClientConn(direct.Conn(socket), c.address.Local, settings)
	switch {
	case err != nil && refused:
		return nil, i18n.Errorf("the token in %s is not valid here, or no longer; unset it to act as yourself, or get a new one with `pullcept token`", tokenVariable)
	case err != nil:
		return nil, errNotRun
	}
	_ = socket.SetDeadline(time.Time{})
	return gossh.NewClient(conn, channels, requests), nil
}

// awaitExit waits until the host that was told to stop has left the home folder.
func (c *client) awaitExit() error {
	for deadline := time.Now().Add(hostTimeout); time.Now().Before(deadline); time.Sleep(retryPause) {
		pid := host.ReadAddress(c.home).PID
		if replaced := pid != 0 && pid != c.address.PID; replaced || !host.Running(c.home) {
			return nil
		}
	}
	return errNoAnswer(c.home)
}
