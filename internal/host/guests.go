package host

import (
	"fmt"
	"log/slog"
	"maps"
	"net"
	"sync"
	"time"

	"charm.land/ssh"
	"charm.land/wish/v2"
	gossh "golang.org/x/crypto/ssh"
	"golang.org/x/time/rate"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
)

// Limits on what one address may do before it has signed in.
const (
	connectionsPerSecond = 50
	connectionBurst      = 200
	maxStrangers         = 32 // connections that have not signed in yet
)

// guestDoor is the ssh listener for invited people.
type guestDoor struct {
	fixed bool // by the flag, whatever the setting says
	// following is held from reading the setting to acting on it, or a command that
	// read it before a change could reopen a door that the owner has just shut.
	following sync.Mutex

	mu       sync.Mutex
	asked    string // the address as the owner wrote it
	server   *ssh.Server
	listener net.Listener
	addr     string // as it was bound
	problem  error
}

func (d *guestDoor) state() (addr string, problem error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.addr, d.problem
}

// serveGuests listens at the address of the --ssh flag, or else wherever the
// setting says from moment to moment. A setting that cannot be followed is only
// reported, so that the owner still has a host with which to change it.
func (h *host) serveGuests(flag string) error {
	h.onClose(func() { _ = h.moveDoor("") })
	if h.guests.fixed = flag != ""; h.guests.fixed {
		return h.moveDoor(flag)
	}
	wake := make(chan struct{}, 1)
	unwatch := h.svc.Config.Watch(wake)
	h.followSetting()
	var following sync.WaitGroup
	following.Go(func() {
		defer unwatch()
		for {
			select {
			case <-wake:
				h.followSetting()
			case <-h.ctx.Done():
				return
			}
		}
	})
	h.onClose(following.Wait)
	return nil
}

func (h *host) followSetting() {
	h.guests.following.Lock()
	defer h.guests.following.Unlock()
	if !h.guests.fixed && h.ctx.Err() == nil {
		logFailure("listen for guests", h.moveDoor(h.svc.Config.Settings().SSH))
	}
}

// moveDoor ends the guests' connections and listens at addr, if that is a change.
func (h *host) moveDoor(addr string) error {
	d := &h.guests
	d.mu.Lock()
	defer d.mu.Unlock()
	if addr == d.asked && d.problem == nil {
		return nil
	}
	if d.server != nil {
		_ = d.server.Close()
		_ = d.listener.Close() // which the server may not have taken up yet
	}
	d.asked, d.server, d.addr, d.problem = addr, nil, "", nil
	if addr == "" {
		return nil
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		d.problem = i18n.Errorf("cannot let guests in at %q: %w; name a free address, such as 127.0.0.1:2222", addr, err)
		return d.problem
	}
	d.listener, d.addr = listener, listener.Addr().String()
	d.server = h.serveSSH(listener, h.signInGuest, false, h.guestOptions()...)
	slog.Info("listening for guests", "addr", d.addr)
	return nil
}

func (h *host) signInGuest(ctx ssh.Context) (*actions.Session, error) {
	return h.svc.SignInKey(ctx.Value(ssh.ContextKeyPublicKey).(ssh.PublicKey))
}

// signedInKey holds, in a connection's context, the func that its sign-in calls.
type signedInKey struct{}

// guestOptions let in invited keys alone, and end a connection with its invitation.
func (h *host) guestOptions() []ssh.Option {
	strangers := &strangers{by: map[string]*stranger{}}
	admit := func(ctx ssh.Context, conn net.Conn) net.Conn {
		known, refusal := strangers.admit(conn.RemoteAddr())
		if known == nil {
			turnAway(conn, "pullcept: "+refusal+"\r\n")
			return nil
		}
		ctx.SetValue(signedInKey{}, func(session *actions.Session) {
			known()
			countSignIn(ctx, session.Account().ID)
			go cutWhenSignedOut(ctx, session, conn)
		})
		return closing(conn, known)
	}
	configure := func(ctx ssh.Context) *gossh.ServerConfig {
		return &gossh.ServerConfig{
			// Unlike the handler below, this is called only for a key whose holder has signed.
			VerifiedPublicKeyCallback: func(_ gossh.ConnMetadata, key gossh.PublicKey, p *gossh.Permissions, _ string) (*gossh.Permissions, error) {
				session, err := h.svc.SignInKey(key)
				if err == nil {
					slog.Info("guest signed in", "name", session.Account().Name, "role", session.Role(), "from", ctx.RemoteAddr())
					ctx.Value(signedInKey{}).(func(*actions.Session))(session)
				}
				return p, err
			},
		}
	}
	return []ssh.Option{
		ssh.WrapConn(admit),
		wish.WithPublicKeyAuth(func(_ ssh.Context, key ssh.PublicKey) bool {
			_, err := h.svc.SignInKey(key)
			return err == nil
		}),
		func(server *ssh.Server) error {
			server.ServerConfigCallback = configure
			return nil
		},
	}
}

// partingTime is what a connection that is signed out gets to have its terminal
// restored and be told why. Its rights are gone already.
const partingTime = 250 * time.Millisecond

func cutWhenSignedOut(ctx ssh.Context, session *actions.Session, conn net.Conn) {
	select {
	case <-session.Done():
		time.AfterFunc(partingTime, func() { _ = conn.Close() })
	case <-ctx.Done():
	}
}

// strangers holds each address to its limits, so that one cannot lock out the rest.
type strangers struct {
	mu sync.Mutex
	by map[string]*stranger
}

type stranger struct {
	waiting int
	rate    *rate.Limiter
}

// admit counts a connection until known is called, or says why it is refused.
func (s *strangers) admit(addr net.Addr) (known func(), refusal string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.by, func(_ string, one *stranger) bool { return one.waiting == 0 && one.rate.Tokens() >= connectionBurst })
	ip, _, _ := net.SplitHostPort(addr.String())
	one := s.by[ip]
	if one == nil {
		one = &stranger{rate: rate.NewLimiter(connectionsPerSecond, connectionBurst)}
		s.by[ip] = one
	}
	switch {
	case one.waiting >= maxStrangers:
		return nil, fmt.Sprintf("%d connections from your address have not signed in, which is the limit; try again", maxStrangers)
	case !one.rate.Allow():
		return nil, fmt.Sprintf("more than %d connections a second from your address; try again", connectionsPerSecond)
	}
	one.waiting++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		one.waiting--
	}), ""
}
