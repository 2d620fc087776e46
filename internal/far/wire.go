// Package far runs seats on other machines.
//
// On the far machine a keeper runs the seat as a host would, with its adapter, hooks,
// transcript and worktree, in a private home folder. Its topic holds a copy of the posts
// that the seat is owed, so delivery and its recovery from a crash are the usual ones.
// Here, a link copies those posts over, and mirrors the seat's state and its pane.
//
//	host ── link ── `ssh box pullcept far KEY` ── relay ── keeper ── CLI
//
// The keeper is a daemon, so the CLI outlives a dropped connection. The relay is the
// short-lived process that ssh starts: it pipes its input and output to the keeper. Over
// that pipe runs one yamux session, with a stream for each call. A seating is one start
// of a seat, and has an id by which a new connection finds the CLI that is still running.
//
// Each side sends its whole state and not its changes, and a post is copied under its
// own id, so a new connection needs nothing from the last. The keeper holds no token
// of the host's: the host treats all that comes over a link as coming from that one seat.
package far

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/hashicorp/yamux"

	"pullcept/internal/i18n"
)

const (
	// maxMessage bounds one line of a stream. The largest is a batch of posts.
	maxMessage = 64 << 20
	// maxStreams bounds the calls that one side serves at once.
	maxStreams = 256
	// A dead connection, as after a laptop's sleep, is noticed within the sum of these.
	pingEvery, pingWait = 5 * time.Second, 15 * time.Second
)

// call names what a stream is for.
type call string

// The calls that a keeper serves.
const (
	callSeat      call = "seat"
	callPane      call = "pane"
	callStop      call = "stop"
	callAct       call = "act"
	callLastWords call = "last-words"
	callSignals   call = "signals"
	callPutFile   call = "put-file"
	callGetFile   call = "get-file"
	callWork      call = "work"
	callBase      call = "base"
	callCheck     call = "check"
)

// The calls that a host serves.
const (
	callTools   call = "tools"
	callCommand call = "command"
)

func muxConfig() *yamux.Config {
	config := yamux.DefaultConfig()
	config.KeepAliveInterval, config.ConnectionWriteTimeout, config.LogOutput = pingEvery, pingWait, io.Discard
	return config
}

// stream carries lines of JSON, after which it may carry plain bytes.
type stream struct {
	net.Conn
	reader *bufio.Reader
}

func newStream(conn net.Conn) *stream { return &stream{conn, bufio.NewReader(conn)} }

func (s *stream) Read(p []byte) (int, error) { return s.reader.Read(p) }

// Close also unblocks a pending Read. yamux's own Close only ends the writing half.
func (s *stream) Close() error {
	_ = s.SetDeadline(time.Now())
	return s.Conn.Close()
}

func (s *stream) send(message any) error { return json.NewEncoder(s.Conn).Encode(message) }

func (s *stream) receive(message any) error {
	var line []byte
	for len(line) <= maxMessage {
		part, err := s.reader.ReadSlice('\n')
		line = append(line, part...)
		if err == nil {
			return json.Unmarshal(line, message)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return errDropped
		}
	}
	return i18n.Errorf("a message from the other machine is over the limit of %d MiB", maxMessage>>20)
}

var errDropped = i18n.Errorf("the link dropped")

// request is the first line of a stream.
type request[A any] struct {
	Call call
	Args A
}

// reply is the result of a call: a value or an error.
type reply[R any] struct {
	Value R
	Error *i18n.Worded `json:",omitempty"`
}

func sendReply[R any](s *stream, value R, err error) error {
	return s.send(reply[R]{value, toWorded(err)})
}

func receiveReply[R any](s *stream) (R, error) {
	var r reply[R]
	if err := s.receive(&r); err != nil {
		return r.Value, err
	}
	return r.Value, fromWorded(r.Error)
}

// toWorded returns an error in a form that can be sent as JSON.
func toWorded(err error) *i18n.Worded {
	if err == nil {
		return nil
	}
	return new(i18n.Word(err))
}

func fromWorded(w *i18n.Worded) error {
	if w == nil {
		return nil
	}
	return *w
}

// open starts a call. The caller must cancel ctx, which closes the stream.
func open[A any](ctx context.Context, session *yamux.Session, name call, args A) (*stream, error) {
	conn, err := session.Open()
	if err != nil {
		return nil, errDropped
	}
	s := newStream(conn)
	context.AfterFunc(ctx, func() { _ = s.Close() })
	if s.send(request[A]{name, args}) != nil {
		return nil, errDropped
	}
	return s, nil
}

// ask makes a call that has one reply.
func ask[R, A any](ctx context.Context, session *yamux.Session, name call, args A) (value R, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s, err := open(ctx, session, name, args)
	if err != nil {
		return value, err
	}
	return receiveReply[R](s)
}

// none is the arguments or the reply of a call that has none.
type none struct{}

type handler func(ctx context.Context, s *stream, args json.RawMessage) error

// streamHandler makes the handler of a call that goes on using its stream.
func streamHandler[A any](serve func(context.Context, *stream, A) error) handler {
	return func(ctx context.Context, s *stream, raw json.RawMessage) error {
		var args A
		if err := json.Unmarshal(raw, &args); err != nil {
			return err
		}
		return serve(ctx, s, args)
	}
}

// replyHandler makes the handler of a call that has one reply. Its ctx ends if the caller gives up.
func replyHandler[A, R any](answer func(context.Context, A) (R, error)) handler {
	return streamHandler(func(ctx context.Context, s *stream, args A) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			_, _ = io.Copy(io.Discard, s)
			cancel()
		}()
		value, err := answer(ctx, args)
		return sendReply(s, value, err)
	})
}

// serve answers the other side's calls until the session ends.
func serve(ctx context.Context, session *yamux.Session, handlers map[call]handler) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	slots := make(chan none, maxStreams)
	for {
		conn, err := session.Accept()
		if err != nil {
			return
		}
		slots <- none{}
		go func() {
			defer func() { <-slots }()
			serveStream(ctx, newStream(conn), handlers)
		}()
	}
}

func serveStream(ctx context.Context, s *stream, handlers map[call]handler) {
	defer s.Close()
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a call between machines panicked", "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	var r request[json.RawMessage]
	if s.receive(&r) != nil || handlers[r.Call] == nil {
		return
	}
	if err := handlers[r.Call](ctx, s, r.Args); err != nil && !errors.Is(err, errDropped) && ctx.Err() == nil {
		slog.Warn("a call between machines failed", "call", r.Call, "error", err)
	}
}

// splice copies both ways until either ends.
func splice(a, b io.ReadWriter) {
	ended := make(chan none, 2)
	pass := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		ended <- none{}
	}
	go pass(a, b)
	go pass(b, a)
	<-ended
}
