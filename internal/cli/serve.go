package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"pullcept/internal/commands"
	"pullcept/internal/config"
	"pullcept/internal/host"
	"pullcept/internal/i18n"
)

// readyLine is printed by a host that was started on demand, once it listens or
// finds another host running. Anything else that it prints is an error message.
const readyLine = "ready\n"

// serve runs the host in this process.
func serve(home config.Home, options commands.ServeOptions) int {
	stopping := []os.Signal{syscall.SIGTERM, os.Interrupt}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		stopping = append(stopping, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopping...)
	defer stop()
	// Whoever read our output may be gone, and that must not end the seats. These
	// are caught and not ignored, because seats would inherit the ignoring.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)

	lock, err := host.Lock(home)
	if options.OnDemand && errors.Is(err, host.ErrRunning) {
		fmt.Print(readyLine)
		return commands.ExitDone
	}
	if err != nil {
		return report(err)
	}
	defer runtime.KeepAlive(lock)
	return report(host.Run(ctx, home, host.Options{SSH: options.SSH, OnDemand: options.OnDemand, Ready: func(at commands.Endpoints) {
		tr := localCall().Tr
		if options.OnDemand {
			fmt.Print(readyLine)
			return
		}
		fmt.Fprintln(os.Stderr, "pullcept:", tr.T("serving %s; Ctrl+C or `pullcept stop` ends it", string(home)))
		if at.SSHAddr != "" {
			fmt.Fprintln(os.Stderr, "pullcept:", tr.T("invited people connect with ssh at %s", at.SSHAddr))
		}
	}}))
}

// errReported means that the host's own error message has been printed already.
var errReported = errors.New("the host could not start")

// startHost starts a host in the background, and waits until it is ready or fails.
func startHost(home config.Home, deadline time.Time) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	reader, output, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	env := slices.DeleteFunc(consoleEnv(), func(variable string) bool { return strings.HasPrefix(variable, tokenVariable+"=") })
	// Not in the caller's folder, which Windows could then neither rename nor delete.
	dir, err := os.UserHomeDir()
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		dir = ""
	}
	err = spawnHost(hostProgram(self, home), []string{"serve", "--on-demand"}, append(env, "PULLCEPT_HOME="+string(home)), dir, output)
	_ = output.Close()
	if err != nil {
		return i18n.Errorf("cannot start the host: %w; try `pullcept serve`", err)
	}
	printed := make(chan string, 1)
	go func() { printed <- readStartupOutput(reader) }()
	select {
	case text := <-printed:
		if text == readyLine {
			return nil
		}
		if text == "" {
			return i18n.Errorf("the host ended as it started; see %s, or try `pullcept serve`", home.HostLog())
		}
		fmt.Fprint(os.Stderr, text)
		return errReported
	case <-time.After(time.Until(deadline)):
		return errNoAnswer(home)
	}
}

// readStartupOutput returns readyLine as soon as it comes, and otherwise all of the output.
func readStartupOutput(r io.Reader) string {
	var all strings.Builder
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadString('\n')
		if line == readyLine {
			return line
		}
		all.WriteString(line)
		if err != nil {
			return all.String()
		}
	}
}
