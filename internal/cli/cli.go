// Package cli is the program that people run: a thin client that finds the host
// or starts it, and carries one command there over ssh.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"pullcept/hooks"
	"pullcept/internal/commands"
	"pullcept/internal/config"
	"pullcept/internal/doctor"
	"pullcept/internal/host"
	"pullcept/internal/i18n"
	"pullcept/seats/guide"
	"pullcept/vterm"
)

// Main runs a command line, and returns its exit code.
func Main(args []string) int {
	// What a seat's own processes run needs no grammar, home folder or ssh.
	if len(args) > 0 {
		switch args[0] {
		case "hook":
			return report(hooks.Relay(context.Background(), args[1:], os.Stdin, os.Stdout, os.Getenv))
		case "far":
			return report(runFar(args[1:]))
		case "guide":
			return report(guide.Run(context.Background(), args[1:], os.Stdin, os.Stdout, os.Getenv))
		}
	}
	command, code := commands.Parse(args, host.KindNames(), localTranslator, os.Stdout, os.Stderr)
	if command == nil {
		return code
	}
	home, err := config.FindHome(os.Getenv)
	if err != nil {
		return report(err)
	}
	switch command.Name() {
	case "serve":
		return serve(home, commands.OptionsOf[commands.ServeOptions](command))
	case "doctor":
		return runDoctor(home, commands.OptionsOf[commands.DoctorOptions](command).Live)
	}
	if command.Where() != commands.InClient {
		code, err := runOnHost(newClient(home, command, args))
		switch {
		case err == nil:
			return code
		case !errors.Is(err, errNoHost):
			return report(err)
		}
	}
	return command.Run(localCall())
}

func runOnHost(c *client) (int, error) {
	if c.command.Name() == "restart" {
		return c.restart()
	}
	if err := c.offerRestart(); err != nil {
		return 0, err
	}
	return c.run()
}

func runDoctor(home config.Home, live bool) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	options := doctor.Options{
		Out: os.Stdout, Tr: localTranslator(), Env: consoleEnv(), Home: home,
		Terminal: isTerminal(os.Stdin) && isTerminal(os.Stdout), Kinds: host.Kinds, Config: host.ConfigOptions(),
		SignIn: host.InspectSignIn(home),
	}
	ok := doctor.Run(ctx, options)
	if live && ctx.Err() == nil {
		self, selfErr := os.Executable()
		dir, dirErr := os.Getwd()
		if err := errors.Join(selfErr, dirErr); err != nil {
			return report(err)
		}
		ok = doctor.Live(ctx, doctor.LiveOptions{Options: options, In: os.Stdin, Self: self, Dir: dir}) && ok
	}
	if !ok || ctx.Err() != nil {
		return commands.ExitFailed
	}
	return commands.ExitDone
}

// localTranslator speaks the language that the host would speak to this terminal.
func localTranslator() i18n.Translator {
	setting, env := "", consoleEnv()
	if home, err := config.FindHome(os.Getenv); err == nil {
		setting = config.InspectSettings(home).Language
	}
	return i18n.New(i18n.Choose(setting, func(name string) string { return vterm.Getenv(env, name) }))
}

// localCall is for what runs, or fails, with no host.
func localCall() *commands.Call {
	return &commands.Call{Ctx: context.Background(), In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Tr: localTranslator()}
}

// report prints an error if there is one, and returns the exit code for it.
func report(err error) int {
	if err == nil {
		return commands.ExitDone
	}
	localCall().Warn(err)
	return commands.ExitFailed
}
