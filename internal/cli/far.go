package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	gossh "golang.org/x/crypto/ssh"

	"pullcept/internal/config"
	"pullcept/internal/far"
	"pullcept/internal/host"
)

// runFar is `pullcept far`, which a host runs on the machine of a far seat.
func runFar(args []string) error {
	home, err := config.FindHome(os.Getenv)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx := context.Background()
	if isKeeper := len(args) > 1; isKeeper {
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGTERM, os.Interrupt)
		defer stop()
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP) // as in serve
	}
	return far.Main(ctx, args, far.Options{Home: home, Kinds: host.Kinds, Spawn: func(args []string, output *os.File) error {
		return spawnHost(self, args, append(os.Environ(), "PULLCEPT_HOME="+string(home)), string(home), output)
	}})
}

// tryFar runs a command from inside a far seat, on the host of its room.
func (c *client) tryFar() (int, error) {
	socket, err := far.DialRoom(c.home)
	if err != nil {
		return 0, err
	}
	conn, channels, requests, err := gossh.NewClientConn(socket, "room", &gossh.ClientConfig{
		User:            "seat",
		HostKeyCallback: gossh.InsecureIgnoreHostKey(), //nolint:gosec // the keeper has proved itself, and has one link
	})
	if err != nil {
		return 0, errNotRun
	}
	client := gossh.NewClient(conn, channels, requests)
	defer client.Close()
	return c.exchange(client)
}
