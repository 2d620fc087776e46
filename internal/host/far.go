package host

import (
	"net"

	"charm.land/ssh"

	"pullcept/internal/actions"
)

// serveFarCommand serves a command that was run inside a far seat. It came over that
// seat's link, so nobody is asked who they are, and no other sign-in is offered.
func (h *host) serveFarCommand(token string, conn net.Conn) {
	signIn := func(ssh.Context) (*actions.Session, error) { return h.svc.SignInToken(token) }
	h.newSSHServer(signIn, true).HandleConn(conn)
}
