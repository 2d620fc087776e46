package cli

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/commands"
	"pullcept/internal/config"
	"pullcept/internal/host"
)

// server is `pullcept serve`: a host in this process.
type server struct {
	home    config.Home
	options commands.ServeOptions
	lock    io.Closer
}

func serve(home config.Home, options commands.ServeOptions) int {
	stopping := []os.Signal{syscall.SIGTERM, os.Interrupt}
	// A hang-up may be ignored, as under nohup. A successor cannot tell, and is told by follow.
	if !signal.Ignored(syscall.SIGHUP) && !options.Successor {
		stopping = append(stopping, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopping...)
	defer stop()
	// Whoever read our output may be gone, and that must not end the seats. These
	// are caught and not ignored, because seats would inherit the ignoring.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)

	s := &server{home: home, options: options}
	defer runtime.KeepAlive(s) // and with it the lock
	err := s.run(ctx)
	if options.OnDemand && !options.Successor && errors.Is(err, host.ErrRunning) {
		fmt.Print(readyLine)
		return commands.ExitDone
	}
	return report(err)
}

func (s *server) run(ctx context.Context) error {
	options := host.Options{SSH: s.options.SSH, OnDemand: s.options.OnDemand, Ready: s.sayReady}
	var lockWait time.Duration
	if s.options.Successor {
		options.Handover, lockWait = new(actions.Handover), hostTimeout
		if err := gob.NewDecoder(os.Stdin).Decode(options.Handover); err != nil {
			return err
		}
	}
	if err := s.takeLock(lockWait); err != nil {
		return err
	}
	for {
		next, err := host.Run(ctx, s.home, options)
		if next == nil {
			return err
		}
		child, successorErr := s.startSuccessor(next)
		if successorErr == nil {
			_ = next.Lock.Close()
			return s.follow(ctx, child)
		}
		// This program is known to work, so it takes its own seats back.
		err = s.takeLock(hostTimeout)
		_ = next.Lock.Close()
		if err != nil {
			return errors.Join(successorErr, err)
		}
		options.SSH, options.Handover, options.SuccessorErr = next.SSH, &next.Handover, successorErr
	}
}

// takeLock takes the home folder's lock. It waits up to lockWait for another host to end.
func (s *server) takeLock(lockWait time.Duration) error {
	for deadline := time.Now().Add(lockWait); ; {
		lock, err := host.Lock(s.home)
		if err == nil {
			s.lock = lock
		}
		if !errors.Is(err, host.ErrRunning) || time.Now().After(deadline) {
			return err
		}
	}
}

func (s *server) sayReady(at commands.Endpoints) {
	if s.options.OnDemand || s.options.Successor {
		fmt.Print(readyLine)
		return
	}
	tr := localTranslator()
	fmt.Fprintln(os.Stderr, "pullcept:", tr.T("serving %s; Ctrl+C or `pullcept stop` ends it", string(s.home)))
	if at.SSHAddr != "" {
		fmt.Fprintln(os.Stderr, "pullcept:", tr.T("invited people connect with ssh at %s", at.SSHAddr))
	}
}

// startSuccessor gives up the home folder to a host with our flags and environment.
func (s *server) startSuccessor(next *host.Successor) (*childHost, error) {
	_ = s.lock.Close()
	child, err := hostLaunch{
		home: s.home, program: next.Program, env: os.Environ(), handover: &next.Handover, foreground: !s.options.OnDemand,
		options: commands.ServeOptions{SSH: next.SSH, OnDemand: s.options.OnDemand},
	}.start()
	if err != nil {
		return nil, err
	}
	if err := child.awaitReady(time.Now().Add(hostTimeout)); err != nil {
		child.kill()
		return nil, err
	}
	return child, nil
}

// follow keeps a foreground host's process alive until its successor ends, since a terminal
// or a service manager watches it, and Windows cannot replace a process in place.
func (s *server) follow(ctx context.Context, child *childHost) error {
	if s.options.OnDemand {
		return nil
	}
	fmt.Fprintln(os.Stderr, "pullcept:", localTranslator().T("the host was restarted, and is now process %d", child.process.Pid))
	debug.FreeOSMemory()
	// Windows has no such signal, but there the console's Ctrl+C reaches the child too.
	defer context.AfterFunc(ctx, func() { _ = child.process.Signal(syscall.SIGTERM) })()
	_, _ = io.Copy(os.Stderr, child.output)
	return <-child.exited
}
