package direct

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

func connect(t *testing.T) (near, far net.Conn) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if near, err = new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String()); err == nil {
		far, err = listener.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return Conn(near), Conn(far)
}

func TestWritesOfAnySizeArriveInOrder(t *testing.T) {
	near, far := connect(t)
	var pieces [][]byte
	for i := range 3000 { // more than the socket holds
		pieces = append(pieces, bytes.Repeat([]byte{byte(i)}, i))
	}
	go func() {
		defer near.Close()
		for _, piece := range pieces {
			if n, err := near.Write(piece); n != len(piece) || err != nil {
				t.Errorf("wrote %d of %d bytes: %v", n, len(piece), err)
				return
			}
		}
	}()
	if got, err := io.ReadAll(far); err != nil || !bytes.Equal(got, bytes.Join(pieces, nil)) {
		t.Errorf("read %d bytes: %v", len(got), err)
	}
}

func TestADeadlineAndCloseEndARead(t *testing.T) {
	near, far := connect(t)
	_ = near.SetReadDeadline(time.Now())
	if _, err := near.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("past its deadline: %v", err)
	}
	go far.Close()
	if _, err := far.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
		t.Errorf("closed: %v", err)
	}
}
