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

// A host that is started on demand prints this line once some host, itself or
// one that beat it to the lock, is there to be tried. Anything else that it
// prints is why it failed.
const readyLine = "ready\n"

// ballast is memory that the host holds and never touches. Go collects garbage when
// the heap has doubled, and a small host's would do so in the middle of every attach
// and resize. This puts that off by as many bytes, which is all that it costs.
const ballast = 8 << 20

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
	defer runtime.KeepAlive(make([]byte, ballast))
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

// errReported is the failure of a host whose own words have been passed on.
var errReported = errors.New("the host could not start")

// startHost starts a host in the background, and waits for its word.
func startHost(home config.Home, deadline time.Time) error {
	words, output, err := os.Pipe()
	if err != nil {
		return err
	}
	defer words.Close()
	env := slices.DeleteFunc(consoleEnv(), func(variable string) bool { return strings.HasPrefix(variable, tokenVariable+"=") })
	// Not in the caller's folder, which Windows could then neither rename nor delete.
	dir, err := os.UserHomeDir()
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		dir = ""
	}
	err = spawnHost([]string{"serve", "--on-demand"}, append(env, "PULLCEPT_HOME="+string(home)), dir, output)
	_ = output.Close()
	if err != nil {
		return i18n.Errorf("cannot start the host: %w; try `pullcept serve`", err)
	}
	said := make(chan string, 1)
	go func() { said <- lastWords(words) }()
	select {
	case text := <-said:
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

// lastWords returns readyLine as soon as it comes, and otherwise all that was said.
func lastWords(r io.Reader) string {
	var all strings.Builder
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadString('\n')
		if line == readyLine {
			return line
		}
		if all.WriteString(line); err != nil {
			return all.String()
		}
	}
}
