package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"charm.land/ssh"

	"pullcept/internal/actions"
	"pullcept/internal/commands"
	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/tui"
	"pullcept/vterm"
)

// call is one command that came over ssh. It is the command's commands.Host.
type call struct {
	*host
	commands.Call
	ssh     ssh.Session
	request Request
	pty     *ssh.Pty // nil unless the caller has a terminal in raw mode
	resizes <-chan tui.Size
}

// serve runs the command of an ssh session, and returns its exit status.
func (h *host) serve(s ssh.Session, signIn signInFunc, local bool) (status int) {
	if h.ctx.Err() != nil {
		fmt.Fprint(s.Stderr(), "pullcept: the host is stopping; try again\r\n")
		return ExitLeaving
	}
	channel := s.Context().(*channelContext)
	ctx, cancel := context.WithCancelCause(h.ctx)
	defer cancel(nil)
	defer context.AfterFunc(channel.open, func() { cancel(nil) })()

	c := &call{host: h, ssh: s, pty: channel.pty, resizes: channel.resizes}
	c.Call = commands.Call{Ctx: ctx, Host: c, In: &input{session: s}, Out: s, Err: s.Stderr()}
	if c.pty != nil {
		c.Out, c.Err = ssh.NewPtyWriter(c.Out), ssh.NewPtyWriter(c.Err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a command panicked", "panic", cause, "stack", string(debug.Stack()))
			c.Warn(i18n.Errorf("this command met a bug, which is described in host.log; the host and its seats go on"))
			status = commands.ExitFailed
		}
	}()

	mistake := h.svc.Reload() // a script may have just edited a file, before the file watcher has seen it
	h.applySSHSetting()
	session, err := signIn(channel)
	if err != nil {
		return c.Fail(err)
	}
	go wake.When(ctx, session.Done(), func() { cancel(actions.ErrSignedOut) })
	c.request, err = readRequest(s, c.pty, local)
	if err != nil {
		c.Warn(err)
		return commands.ExitUsage
	}
	getenv := func(name string) string { return vterm.Getenv(c.request.Env, name) }
	c.Tr, c.Zone = i18n.New(i18n.Choose(h.svc.Config.Settings().Language, getenv)), i18n.ChooseZone(getenv)
	command, status := commands.Parse(c.request.Args, KindNames(), func() i18n.Translator { return c.Tr }, c.Out, c.Err)
	if command == nil {
		return status
	}
	alwaysRuns := command.Name() == "stop" || command.Name() == "status"
	if refusal := connectionOf(channel).refusal; refusal != nil && !alwaysRuns {
		return c.Fail(refusal)
	}
	if c.pty != nil && command.Name() != "attach" {
		c.In = lineInput(s, cancel)
	}
	if local {
		session = session.WithEnv(joinEnvironment(s.Environ()))
	}
	c.prepare(session, command, mistake)
	return command.Run(&c.Call)
}

// prepare fills in the call, and tells an admin of a mistake in the settings. A
// screen shows that itself.
func (c *call) prepare(session *actions.Session, command *commands.Command, mistake error) {
	_, guestProblem := c.guests.state()
	c.Session = session.In(c.request.Dir)
	c.Dir, c.MessageID, c.Terminal = c.request.Dir, c.request.MessageID, c.request.Terminal
	warns := session.Can(actions.HostFiles) && command.Name() != "attach"
	if problem := errors.Join(mistake, guestProblem); problem != nil && warns {
		c.Warn(problem)
	}
}

// readRequest takes the local client's Request, or makes one from what any ssh
// client sends. A guest has no folder here, so theirs is the host's.
func readRequest(s ssh.Session, pty *ssh.Pty, local bool) (request Request, err error) {
	if text := vterm.Getenv(s.Environ(), RequestVariable); local && text != "" {
		err = json.Unmarshal([]byte(text), &request)
		return request, err
	}
	request.Args, err = splitWords(s.RawCommand())
	if err != nil {
		return request, err
	}
	// The same line then works whether it reaches us or the machine's own sshd.
	if len(request.Args) > 0 && request.Args[0] == "pullcept" {
		request.Args = request.Args[1:]
	}
	request.Env = slices.DeleteFunc(TerminalEnv(s.Environ()), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(desktopVariables, name)
	})
	request.Env = append(request.Env, "SSH_CONNECTION="+s.RemoteAddr().String())
	request.Terminal = pty != nil
	if request.Terminal {
		request.Env = append(request.Env, "TERM="+pty.Term)
	}
	request.Dir, _ = os.Getwd()
	return request, nil
}

// Tools serves the room's MCP tools on the caller's input and output.
func (c *call) Tools(session *actions.Session, topic *room.Topic) error {
	if err := c.mcp.ServeStdio(c.Ctx, session.Caller(), topic.ID(), c.In, c.Out); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return context.Cause(c.Ctx)
}
