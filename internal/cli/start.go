package cli

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"pullcept/internal/actions"
	"pullcept/internal/commands"
	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// readyLine is printed by a host that another process has started, once it listens or
// finds another host running. Anything else that it prints is an error message.
const readyLine = "ready\n"

// startHost starts a host in the background, and waits until it is ready or fails.
func startHost(home config.Home, deadline time.Time) error {
	program, err := ownProgram(home)
	if err != nil {
		return err
	}
	child, err := hostLaunch{home: home, program: program, env: consoleEnv(), options: commands.ServeOptions{OnDemand: true}}.start()
	if err != nil {
		return err
	}
	defer child.output.Close()
	return child.awaitReady(deadline)
}

// ownProgram returns the file from which a host of our version is started.
func ownProgram(home config.Home) (string, error) {
	self, err := os.Executable()
	return hostProgram(self, home), err
}

// hostLaunch describes a host that is to run in a new process.
type hostLaunch struct {
	home    config.Home
	program string
	env     []string
	options commands.ServeOptions
	// handover, if set, makes it the successor of another host.
	handover *actions.Handover
	// foreground keeps it on our terminal, whose Ctrl+C then ends it.
	foreground bool
}

// childHost is a host that we have started.
type childHost struct {
	home    config.Home
	process *os.Process
	output  *os.File
	exited  chan error
}

func (l hostLaunch) args() []string {
	args := []string{"serve"}
	if l.options.OnDemand {
		args = append(args, "--on-demand")
	}
	if l.options.SSH != "" {
		args = append(args, "--ssh", l.options.SSH)
	}
	if l.handover != nil {
		args = append(args, "--successor")
	}
	return args
}

func (l hostLaunch) start() (*childHost, error) {
	var handover bytes.Buffer
	if l.handover != nil {
		// Not JSON, which would alter a variable that is not UTF-8.
		if err := gob.NewEncoder(&handover).Encode(l.handover); err != nil {
			return nil, err
		}
	}
	reader, output, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	env := slices.DeleteFunc(slices.Clone(l.env), func(variable string) bool { return strings.HasPrefix(variable, tokenVariable+"=") })
	command := func() *exec.Cmd {
		cmd := exec.Command(l.program, l.args()...)
		cmd.Env, cmd.Stdout, cmd.Stderr = append(env, "PULLCEPT_HOME="+string(l.home)), output, output
		if l.handover != nil {
			cmd.Stdin = bytes.NewReader(handover.Bytes())
		}
		if !l.foreground {
			cmd.Dir = userFolder() // not the caller's, which Windows could then neither rename nor delete
		}
		return cmd
	}
	cmd := command()
	if l.foreground {
		err = cmd.Start()
	} else {
		cmd, err = startDetached(command)
	}
	if err != nil {
		_ = reader.Close()
		return nil, i18n.Errorf("cannot start the host: %w; try `pullcept serve`", err)
	}
	child := &childHost{home: l.home, process: cmd.Process, output: reader, exited: make(chan error, 1)}
	go func() { child.exited <- cmd.Wait() }()
	return child, nil
}

// userFolder returns the user's home, or nothing if that is missing.
func userFolder() string {
	dir, err := os.UserHomeDir()
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return ""
	}
	return dir
}

// awaitReady returns the host's own error message if it does not start.
func (c *childHost) awaitReady(deadline time.Time) error {
	printed := make(chan string, 1)
	go func() { printed <- readStartupOutput(c.output) }()
	select {
	case text := <-printed:
		switch text {
		case readyLine:
			return nil
		case "":
			return i18n.Errorf("the host ended as it started; see %s, or try `pullcept serve`", c.home.HostLog())
		}
		return errors.New(strings.TrimSpace(strings.TrimPrefix(text, "pullcept: ")))
	case <-time.After(time.Until(deadline)):
		return errNoAnswer(c.home)
	}
}

// kill returns once the host is gone.
func (c *childHost) kill() {
	_ = c.process.Kill() // it may have ended by itself
	<-c.exited
	_ = c.output.Close()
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
