//go:build unix

// Conhost stands in for the console that comes with Windows, on Unix. It runs
// the program that PULLCEPT_E2E_PROGRAM names on a terminal of its own, and:
//
//   - keeps a screen and sends its own drawing of it, a frame at a time
//   - moves the cursor to its place only while the cursor is visible
//   - answers the queries for device attributes and the cursor itself, at once
//   - asks for win32 key records, and after the first one swallows a lone Esc
//
// With PULLCEPT_CONSOLE=windows10 it also strips the marks of a bracketed paste
// and drops faint text. Without a terminal it just runs the program.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/term"

	"pullcept/internal/e2e/agent"
	"pullcept/vterm"
)

func main() {
	program := os.Getenv(agent.ProgramVariable)
	_ = os.Unsetenv(agent.ProgramVariable)
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		log.Fatal(syscall.Exec(program, append([]string{program}, os.Args[1:]...), os.Environ()))
	}
	code, err := run(exec.CommandContext(context.Background(), program, os.Args[1:]...))
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func run(cmd *exec.Cmd) (exitCode int, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGHUP, syscall.SIGTERM)
	if _, err := term.MakeRaw(int(os.Stdin.Fd())); err != nil {
		return 0, err
	}
	size, err := pty.GetsizeFull(os.Stdin)
	if err != nil {
		return 0, err
	}
	program, err := pty.StartWithSize(cmd, size)
	if err != nil {
		return 0, err
	}
	c := newConsole(vterm.ConsoleFor(os.Environ()), int(size.Cols), int(size.Rows), os.Stdout, program)
	go func() {
		for s := range signals {
			if s != syscall.SIGWINCH {
				_ = cmd.Process.Signal(s)
			} else if size, err := pty.GetsizeFull(os.Stdin); err == nil {
				c.resize(int(size.Cols), int(size.Rows))
				_ = pty.Setsize(program, size)
			}
		}
	}()
	go readAll(os.Stdin, c.input)
	readAll(program, c.output)
	c.paint()
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode(), nil
}

func readAll(f *os.File, use func([]byte)) {
	buf := make([]byte, 64<<10)
	for {
		n, err := f.Read(buf)
		if err != nil {
			return
		}
		use(buf[:n])
	}
}
