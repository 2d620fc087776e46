package host

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"pullcept/vterm/direct"
)

// limitedListener is a listener that turns away the connections past its limit at once,
// and tells them why, where leaving them in the backlog would look like a hang.
type limitedListener struct {
	net.Listener
	limit   int32
	refusal string
	open    atomic.Int32
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if l.open.Load() < l.limit {
			l.open.Add(1)
			return withOnClose(conn, func() { l.open.Add(-1) }), nil
		}
		refuseConn(conn, l.refusal)
	}
}

// lowLatencyListener accepts connections that carry keystrokes and their echoes. See package direct.
type lowLatencyListener struct{ net.Listener }

func (l lowLatencyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return direct.Conn(conn), nil
}

// refuseConn does not block: the text fits in the send buffer of a new connection.
func refuseConn(conn net.Conn, text string) {
	_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
	_, _ = io.WriteString(conn, text)
	_ = conn.Close()
}

// withOnClose returns conn with something to do when it is first closed.
func withOnClose(conn net.Conn, closed func()) net.Conn {
	return &closingConn{Conn: conn, closed: sync.OnceFunc(closed)}
}

type closingConn struct {
	net.Conn
	closed func()
}

func (c *closingConn) Close() error {
	defer c.closed()
	return c.Conn.Close()
}
