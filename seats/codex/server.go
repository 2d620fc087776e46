package codex

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"pullcept/internal/i18n"
	"pullcept/vterm"
)

const (
	// tokenVariable hands the TUI the server's token. The server gets only its
	// hash, so the commands that it runs cannot answer their own approvals.
	tokenVariable = "PULLCEPT_CODEX_TOKEN"
	// anyPort has the server choose its own.
	anyPort = "ws://127.0.0.1:0"
	// stderrLines is how many lines are kept to explain a server that did not start.
	stderrLines = 8
)

var listening = regexp.MustCompile(`listening on:.*(ws://127\.0\.0\.1:\d+)`)

// server is a running app-server.
type server struct {
	*vterm.Process
	url, token string
}

// startServer starts an app-server and returns once it listens. Given the one
// before it, it takes that one's address and token, where the TUI will find it.
func (s *seat) startServer(ctx context.Context, flags []string, before *server) (*server, error) {
	srv := &server{url: anyPort, token: rand.Text()}
	if before != nil {
		srv.url, srv.token = before.url, before.token
	}
	args := slices.Concat([]string{
		"app-server", "--listen", srv.url,
		"--ws-auth", "capability-token", "--ws-token-sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(srv.token))),
	}, flags, s.options.server)
	var err error
	srv.Process, err = vterm.StartProcess(vterm.Command{Path: s.Path, Args: args, Env: s.Env, Dir: s.Dir})
	if err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, srv.Stdout) }()
	stop := context.AfterFunc(ctx, srv.Close)
	defer stop()

	var said []string
	for lines := bufio.NewScanner(srv.Stderr); lines.Scan(); {
		if found := listening.FindStringSubmatch(lines.Text()); found != nil {
			srv.url = found[1]
			go func() { _, _ = io.Copy(io.Discard, srv.Stderr) }()
			return srv, nil
		}
		said = append(said[max(0, len(said)+1-stderrLines):], lines.Text())
	}
	srv.Close()
	return nil, i18n.Errorf("Codex's app-server did not start; put right what it says, or set the account's mode to hooks: %s",
		strings.TrimSpace(strings.Join(said, "\n")))
}

// withServer runs a server for as long as ask takes.
func (s *seat) withServer(ctx context.Context, flags []string, ask func(*conn) error) error {
	srv, err := s.startServer(ctx, flags, nil)
	if err != nil {
		return err
	}
	defer srv.Close()
	c, err := dial(ctx, srv, func(*conn, message) {})
	if err != nil {
		return err
	}
	defer c.close()
	return ask(c)
}
