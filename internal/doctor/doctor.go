// Package doctor checks a machine for what would keep pullcept from working
// well, and says how to fix it. It repairs nothing, and leaves the user's host alone.
package doctor

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"time"
	"unicode"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/seats"
	"pullcept/vterm"
)

// Options describe what is to be checked.
type Options struct {
	Out  io.Writer
	Tr   i18n.Translator
	Env  []string
	Home config.Home
	// Terminal is set if input and output are a terminal.
	Terminal bool
	// Kinds are the kinds of seat. Those with a usual command are looked for.
	Kinds []seats.Kind
	// Config is how the host would judge the settings.
	Config config.Options
	// SignIn is what the host would find wrong with its keys and its guests.
	SignIn error
}

// level is how much a finding matters, as the report prints it.
type level string

const (
	good    level = "ok"
	note    level = "note" // worth knowing
	warning level = "warn" // something will work badly
	failure level = "FAIL" // the host will not start, or a round trip failed
)

// finding is one line of the report, with the cure if there is one.
type finding struct {
	level      level
	fact, cure string
}

// checker is one run of the checks.
type checker struct{ Options }

// Run prints the report, and returns false if the host could not start.
func Run(ctx context.Context, o Options) (ok bool) {
	c := checker{o}
	type section struct {
		title string
		check func(context.Context) []finding
	}
	sections := []section{
		{title: o.Tr.T("Terminal"), check: c.terminal},
		{title: "tmux", check: c.tmux},
		{title: o.Tr.T("System"), check: c.system},
		{title: o.Tr.T("Home folder"), check: c.home},
		{title: o.Tr.T("Agent CLIs"), check: c.clis},
		{title: o.Tr.T("Other machines"), check: c.machines},
		{title: o.Tr.T("Phone"), check: c.push},
		{title: o.Tr.T("Proxies"), check: c.proxies},
	}
	findings := atOnce(sections, func(s section) []finding { return s.check(ctx) })

	fmt.Fprintf(o.Out, "pullcept %s, %s/%s\n", version.String(), runtime.GOOS, runtime.GOARCH)
	ok = true
	for i, s := range sections {
		if len(findings[i]) > 0 {
			fmt.Fprintf(o.Out, "\n%s\n", s.title)
		}
		for _, f := range findings[i] {
			ok = c.print(f) && ok
		}
	}
	return ok
}

// atOnce checks all items side by side, and returns the results in their order.
func atOnce[T, R any](items []T, check func(T) R) []R {
	results := make([]R, len(items))
	var checks sync.WaitGroup
	for i, item := range items {
		checks.Go(func() { results[i] = check(item) })
	}
	checks.Wait()
	return results
}

// print writes a finding, and returns false if it is a failure.
func (c checker) print(f finding) (ok bool) {
	fmt.Fprintf(c.Out, "  %-4s  %s\n", f.level, oneLine(f.fact))
	if f.cure != "" {
		fmt.Fprintf(c.Out, "        -> %s\n", oneLine(f.cure))
	}
	return f.level != failure
}

// oneLine keeps a path or a program's words from driving the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

func (c checker) getenv(name string) string { return vterm.Getenv(c.Env, name) }

const (
	// outputTimeout allows for a cold start of Node.js under a virus scanner.
	outputTimeout = 30 * time.Second
	maxOutput     = 16 << 10
)

// output runs a program and returns the start of its output.
func (c checker) output(ctx context.Context, path string, args ...string) (string, error) {
	return c.outputWithin(ctx, outputTimeout, path, args...)
}

func (c checker) outputWithin(ctx context.Context, timeout time.Duration, path string, args ...string) (string, error) {
	p, err := vterm.StartProcess(vterm.Command{Path: path, Args: args, Env: c.Env})
	if err != nil {
		return "", err
	}
	defer p.Close()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	context.AfterFunc(ctx, p.Close)
	_ = p.Stdin.Close()

	read := func(r io.Reader) string {
		start, _ := io.ReadAll(io.LimitReader(r, maxOutput))
		_, _ = io.Copy(io.Discard, r)
		return strings.TrimSpace(string(start))
	}
	stderr := make(chan string, 1)
	go func() { stderr <- read(p.Stderr) }()
	answer := read(p.Stdout)
	switch code := p.ExitCode(); {
	case ctx.Err() != nil:
		return "", i18n.Errorf("it did not answer in time")
	case code != 0:
		first, _, _ := strings.Cut(<-stderr, "\n")
		return "", i18n.Errorf("it ended with code %d: %s", code, first)
	}
	return answer, nil
}
