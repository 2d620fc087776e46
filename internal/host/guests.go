package host

import (
	"fmt"
	"log/slog"
	"maps"
	"net"
	"sync"
	"time"

	"charm.land/ssh"
	gossh "golang.org/x/crypto/ssh"
	"golang.org/x/time/rate"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
)

// Limits on what one address may do before it has signed in.
const (
	connectionsPerSecond = 50
	connectionBurst      = 200
	maxPendingSignIns    = 32 // connections that have not signed in yet
)

// guestListener is the ssh listener for invited people.
type guestListener struct {
	fixed bool // the --ssh flag gave the address, so the setting is ignored
	// applying is held from reading the setting to acting on it, so that an older
	// value cannot reopen a listener that the owner has just closed.
	applying sync.Mutex

	mu       sync.Mutex
	asked    string // the address as the owner wrote it
	server   *ssh.Server
	listener net.Listener
	addr     string // as it was bound
	problem  error
}

func (g *guestListener) state() (addr string, problem error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.addr, g.problem
}

// serveGuests listens at the address of the --ssh flag, or else wherever the
// setting says from moment to moment. A setting that cannot be followed is only
// reported, so that the owner still has a host with which to change it.
func (h *host) serveGuests(flag string) error {
	h.onClose(func() { _ = h.listenForGuests("") })
	h.guests.fixed = flag != ""
	if h.guests.fixed {
		return h.listenForGuests(flag)
	}
	h.applySSHSetting()
	var watching sync.WaitGroup
	h.onClose(watching.Wait)
	watching.Go(func() { wake.Each(h.ctx, h.svc.Config.Watch, h.applySSHSetting) })
	return nil
}

func (h *host) applySSHSetting() {
	h.guests.applying.Lock()
	defer h.guests.applying.Unlock()
	if !h.guests.fixed && h.ctx.Err() == nil {
		logFailure("listen for guests", h.listenForGuests(h.svc.Config.Settings().SSH))
	}
}

// listenForGuests ends the guests' connections and listens at addr, if that is a change.
func (h *host) listenForGuests(addr string) error {
	g := &h.guests
	g.mu.Lock()
	defer g.mu.Unlock()
	if addr == g.asked && g.problem == nil {
		return nil
	}
	if g.server != nil {
		_ = g.server.Close()
		_ = g.listener.Close() // which the server may not have taken up yet
	}
	g.asked, g.server, g.addr, g.problem = addr, nil, "", nil
	if addr == "" {
		return nil
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		g.problem = i18n.Errorf("cannot let guests in at %q: %w; name a free address, such as 127.0.0.1:2222", addr, err)
		return g.problem
	}
	g.listener, g.addr = listener, listener.Addr().String()
	g.server = h.serveSSH(listener, h.signInGuest, false, h.admitGuests)
	slog.Info("listening for guests", "addr", g.addr)
	return nil
}

func (h *host) signInGuest(ctx ssh.Context) (*actions.Session, error) {
	return h.svc.SignInKey(ctx.Value(ssh.ContextKeyPublicKey).(ssh.PublicKey))
}

// admitGuests is the ssh.Option that lets in invited keys alone, and ends a connection with its invitation.
func (h *host) admitGuests(server *ssh.Server) error {
	server.ServerConfigCallback = func(ctx ssh.Context) *gossh.ServerConfig {
		return &gossh.ServerConfig{
			// Unlike the handler below, this is called only for a key whose holder has signed.
			VerifiedPublicKeyCallback: func(_ gossh.ConnMetadata, key gossh.PublicKey, p *gossh.Permissions, _ string) (*gossh.Permissions, error) {
				session, err := h.svc.SignInKey(key)
				if err == nil {
					slog.Info("guest signed in", "name", session.Account().Name, "role", session.Role(), "from", ctx.RemoteAddr())
					connectionOf(ctx).releaseAddress()
					countSignIn(ctx, session.Account().ID)
					go wake.When(ctx, session.Done(), func() { time.AfterFunc(signOutGrace, func() { _ = connectionOf(ctx).Close() }) })
				}
				return p, err
			},
		}
	}
	server.PublicKeyHandler = func(_ ssh.Context, key ssh.PublicKey) bool {
		_, err := h.svc.SignInKey(key)
		return err == nil
	}
	return nil
}

// signOutGrace lets a signed-out connection restore its terminal and print why.
const signOutGrace = 250 * time.Millisecond

// addressLimits holds each address to its limits, so that one cannot lock out the rest.
type addressLimits struct {
	mu sync.Mutex
	by map[string]*addressUse
}

type addressUse struct {
	waiting int
	rate    *rate.Limiter
}

// admit counts a connection until release is called, or says why it is refused.
func (s *addressLimits) admit(addr net.Addr) (release func(), refusal string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.by, func(_ string, use *addressUse) bool { return use.waiting == 0 && use.rate.Tokens() >= connectionBurst })
	ip, _, _ := net.SplitHostPort(addr.String())
	use := s.by[ip]
	if use == nil {
		use = &addressUse{rate: rate.NewLimiter(connectionsPerSecond, connectionBurst)}
		s.by[ip] = use
	}
	switch {
	case use.waiting >= maxPendingSignIns:
		return nil, fmt.Sprintf("%d connections from your address have not signed in, which is the limit; try again", maxPendingSignIns)
	case !use.rate.Allow():
		return nil, fmt.Sprintf("more than %d connections a second from your address; try again", connectionsPerSecond)
	}
	use.waiting++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		use.waiting--
	}), ""
}
