package host

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"charm.land/ssh"
	"charm.land/wish/v2"
	gossh "golang.org/x/crypto/ssh"

	"pullcept/internal/actions"
	"pullcept/tui"
)

// Limits of each ssh listener.
const (
	maxSSHConnections = 512
	maxSessions       = 32      // at once on one connection
	maxEnvBytes       = 1 << 20 // of all the variables of one session
	signInTimeout     = 20 * time.Second
)

// Keys of the values in a connection's context.
type (
	tokenKey      struct{} // the token that it signed in with
	connectionKey struct{} // *connection
)

// connection is what the host keeps of one ssh connection.
type connection struct {
	net.Conn
	sessions atomic.Int32 // that are open
	quota    *quota       // its listener's
	// releaseAddress takes a guest who has signed in off the limits of their address.
	releaseAddress func()
	counted        sync.Once
	refusal        error // set at the sign-in if it is over the quota
}

func connectionOf(ctx ssh.Context) *connection { return ctx.Value(connectionKey{}).(*connection) }

// signInFunc returns who is behind a connection that has proved its key or token.
type signInFunc func(ssh.Context) (*actions.Session, error)

// serveLocal opens the listener of the local client, and returns its address.
// It takes the owner's key, or in the password's place a token.
func (h *host) serveLocal() (string, error) {
	listener, err := listenLoopback(0)
	if err != nil {
		return "", err
	}
	signIn := func(ctx ssh.Context) (*actions.Session, error) {
		if token, ok := ctx.Value(tokenKey{}).(string); ok {
			return h.svc.SignInToken(token)
		}
		return h.svc.Owner(), nil
	}
	server := h.serveSSH(listener, signIn, true,
		wish.WithPublicKeyAuth(func(ctx ssh.Context, key ssh.PublicKey) bool {
			isOwner := ssh.KeysEqual(key, h.keys.Owner.PublicKey())
			if isOwner {
				countSignIn(ctx, theOwner)
			}
			return isOwner
		}),
		wish.WithPasswordAuth(func(ctx ssh.Context, token string) bool {
			ctx.SetValue(tokenKey{}, token) // set for a wrong token too, so that signIn can never take this caller for the owner
			_, err := h.svc.SignInToken(token)
			if err == nil {
				countSignIn(ctx, token)
			}
			return err == nil
		}))
	h.onClose(func() { _ = server.Close() })
	return listener.Addr().String(), nil
}

// serveSSH serves commands and nothing else: no shell, no subsystem and no
// forwarding, since it is given no handler for any of them.
func (h *host) serveSSH(listener net.Listener, signIn signInFunc, local bool, options ...ssh.Option) *ssh.Server {
	server := h.newSSHServer(signIn, local, options...)
	refusal := fmt.Sprintf("pullcept: %d connections are open, which is the limit; try again\r\n", maxSSHConnections)
	go func() {
		_ = server.Serve(&limitedListener{Listener: lowLatencyListener{listener}, limit: maxSSHConnections, refusal: refusal})
	}()
	return server
}

func (h *host) newSSHServer(signIn signInFunc, local bool, options ...ssh.Option) *ssh.Server {
	server, err := wish.NewServer(append(options, func(server *ssh.Server) error {
		server.AddHostKey(h.keys.Host)
		server.Version = "pullcept"
		server.HandshakeTimeout = signInTimeout
		server.Handler = func(s ssh.Session) { _ = s.Exit(h.serve(s, signIn, local)) }
		server.ChannelHandlers = map[string]ssh.ChannelHandler{"session": handleChannel}
		server.PtyHandler = recordPty
		callers, addresses := new(quota), &addressLimits{by: map[string]*addressUse{}}
		server.ConnCallback = func(ctx ssh.Context, conn net.Conn) net.Conn {
			c := &connection{Conn: conn, quota: callers}
			if !local {
				release, refusal := addresses.admit(conn.RemoteAddr())
				if release == nil {
					refuseConn(conn, "pullcept: "+refusal+"\r\n")
					return nil
				}
				c.Conn, c.releaseAddress = withOnClose(conn, release), release
			}
			leave, ok := h.clients.enter()
			if !ok {
				_ = c.Close()
				return nil
			}
			c.Conn = withOnClose(c.Conn, leave)
			ctx.SetValue(connectionKey{}, c)
			return c.Conn
		}
		return nil
	})...)
	if err != nil {
		panic(err) // none of our options can fail
	}
	return server
}

// channelContext is a connection's context narrowed to one of its sessions,
// which may end while the connection goes on.
type channelContext struct {
	ssh.Context
	open context.Context // ends with the session
	// These are set before the session's handler starts, if it has a terminal.
	pty     *ssh.Pty
	resizes <-chan tui.Size
}

func handleChannel(server *ssh.Server, conn *gossh.ServerConn, channel gossh.NewChannel, ctx ssh.Context) {
	sessions := &connectionOf(ctx).sessions
	defer sessions.Add(-1)
	if sessions.Add(1) > maxSessions {
		_ = channel.Reject(gossh.ResourceShortage, fmt.Sprintf("%d sessions are open on this connection, which is the limit", maxSessions))
		return
	}
	open, closed := context.WithCancel(context.Background())
	defer closed()
	ssh.DefaultSessionHandler(server, conn, boundedEnv{channel}, &channelContext{Context: ctx, open: open})
}

// boundedEnv ends a session that sends variables past the limit, since the library
// keeps them all.
type boundedEnv struct{ gossh.NewChannel }

func (b boundedEnv) Accept() (gossh.Channel, <-chan *gossh.Request, error) {
	channel, requests, err := b.NewChannel.Accept()
	if err != nil {
		return nil, nil, err
	}
	passed := make(chan *gossh.Request)
	go func() {
		defer gossh.DiscardRequests(requests)
		defer close(passed)
		size := 0
		for request := range requests {
			if request.Type == "env" {
				size += len(request.Payload)
			}
			if size > maxEnvBytes {
				fmt.Fprintf(channel.Stderr(), "pullcept: the environment is over the limit of %d bytes\n", maxEnvBytes)
				_ = channel.Close()
				return
			}
			passed <- request
		}
	}()
	return channel, passed, nil
}

// recordPty takes the place of wish's emulated terminal, which would copy every
// frame to rewrite its line feeds, and so move the cursor that a screen has placed.
func recordPty(ctx ssh.Context, s ssh.Session, pty ssh.Pty) (func() error, error) {
	channel := ctx.(*channelContext)
	channel.pty, channel.resizes = &pty, latestSizes(s)
	return func() error { return nil }, nil
}
