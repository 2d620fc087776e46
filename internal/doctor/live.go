package doctor

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"pullcept/internal/textmatch"
	"pullcept/internal/wake"
	"pullcept/seats"
	"pullcept/vterm"
)

const (
	readyTimeout  = 45 * time.Second
	answerTimeout = 90 * time.Second
	// screenLines is how much of a pane is shown when its seat fails.
	screenLines = 12

	// question has a line break and Japanese, which a console is most likely to damage.
	question = "This is pullcept's check of its connection to you.\nAnswer in the room with the one word はい, and do nothing else."
)

// LiveOptions describe a trial of the installed CLIs.
type LiveOptions struct {
	Options
	// In gives the person's answer to whether model turns may be spent.
	In io.Reader
	// Self is the path of pullcept, and Dir the folder that the CLIs run in.
	Self, Dir string
}

// trial is a host in a scratch home folder, worked by pullcept's own commands.
// Each CLI gets an account and a topic there, both named after its kind.
type trial struct {
	checker
	self, dir string
}

// Live seats each installed CLI and, if the person agrees, has it answer one
// post. It prints what happened, and returns false if any of that failed.
func Live(ctx context.Context, o LiveOptions) (ok bool) {
	t := trial{checker{o.Options}, o.Self, o.Dir}
	fmt.Fprintf(t.Out, "\n%s\n", t.Tr.T("Round trip"))
	kinds := slices.DeleteFunc(t.cliKinds(), func(k seats.Kind) bool {
		_, err := vterm.LookPath(k.Command, t.Env)
		return err != nil
	})
	if len(kinds) == 0 {
		return t.print(finding{level: failure, fact: t.Tr.T("no agent CLI is installed, so there is nothing to try")})
	}
	stop, err := t.startHost(ctx)
	if err != nil {
		return t.print(finding{level: failure, fact: t.Tr.T("a host in a scratch folder did not start: %s", t.Tr.Error(err))})
	}
	defer stop()

	seated := t.each(ctx, kinds, t.seat)
	if len(seated) == 0 || !t.mayAsk(ctx, o.In, seated) {
		return len(seated) == len(kinds)
	}
	return len(t.each(ctx, seated, t.ask)) == len(kinds)
}

func (t *trial) startHost(ctx context.Context) (stop func(), err error) {
	home, err := os.MkdirTemp("", "pullcept-doctor-")
	if err != nil {
		return nil, err
	}
	t.Env = append(slices.Clone(t.Env), "PULLCEPT_HOME="+home, "PULLCEPT_KEYRING=off", "PULLCEPT_TOKEN=")
	host, err := vterm.StartProcess(vterm.Command{Path: t.self, Args: []string{"serve"}, Env: t.Env})
	if err != nil {
		_ = os.RemoveAll(home)
		return nil, err
	}
	stop = func() {
		_, _ = t.pullcept(context.WithoutCancel(ctx), "stop")
		host.Close()
		_ = os.RemoveAll(home)
	}
	// The host's first line says that it is serving, or why it is not.
	messages := bufio.NewReader(host.Stderr)
	first, _ := messages.ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, messages) }()
	if status, _ := t.pullcept(ctx, "status", "--json"); !strings.Contains(status, fmt.Sprint(host.PID())) {
		stop()
		return nil, fmt.Errorf("%s", first)
	}
	return stop, nil
}

func (t *trial) pullcept(ctx context.Context, args ...string) (string, error) {
	return t.outputWithin(ctx, 2*answerTimeout, t.self, args...)
}

// each runs step for all kinds at once, prints each result as it comes, and
// returns the kinds for which it worked.
func (t *trial) each(ctx context.Context, kinds []seats.Kind, step func(context.Context, seats.Kind) finding) (passed []seats.Kind) {
	var steps sync.WaitGroup
	var mu sync.Mutex
	for _, kind := range kinds {
		steps.Go(func() {
			result := step(ctx, kind)
			var screen string
			if result.level == failure {
				screen, _ = t.pullcept(ctx, "seat", "screen", kind.Name, "--topic", kind.Name)
			}
			mu.Lock()
			defer mu.Unlock()
			if ctx.Err() == nil && t.print(result) {
				passed = append(passed, kind)
			}
			lines := slices.DeleteFunc(strings.Split(screen, "\n"), func(line string) bool { return line == "" })
			for _, line := range lines[max(0, len(lines)-screenLines):] {
				fmt.Fprintf(t.Out, "        | %s\n", oneLine(line))
			}
		})
	}
	steps.Wait()
	return passed
}

func (t *trial) seat(ctx context.Context, k seats.Kind) finding {
	started := time.Now()
	for _, args := range [][]string{
		{"account", "add", k.Name, "--kind", k.Name, "--dir", t.dir},
		{"topic", "new", k.Name},
		{"seat", "start", k.Name, "--topic", k.Name, "--size", "100x30", "--wait", "--timeout", readyTimeout.String()},
	} {
		if _, err := t.pullcept(ctx, args...); err != nil {
			return finding{failure, t.Tr.T("%s did not become ready: %s", k.Title, t.Tr.Error(err)),
				t.Tr.T("run %s by itself in this folder, sign in and answer its questions, then try again", k.Command)}
		}
	}
	return finding{level: good, fact: t.Tr.T("%s was ready after %.1f s", k.Title, time.Since(started).Seconds())}
}

func (t *trial) ask(ctx context.Context, k seats.Kind) finding {
	started := time.Now()
	answer, err := t.pullcept(ctx, "ask", k.Name, "--topic", k.Name, "--timeout", answerTimeout.String(), question)
	if err != nil {
		return finding{failure, t.Tr.T("%s did not answer: %s", k.Title, t.Tr.Error(err)),
			t.Tr.T("if %s answers when you run it by itself, send us this report", k.Command)}
	}
	return finding{level: good, fact: t.Tr.T("%s took a post and answered after %.1f s: %.60s", k.Title, time.Since(started).Seconds(), answer)}
}

// mayAsk gets the person's consent. Anything but a yes, such as the end of the input, is a no.
func (t *trial) mayAsk(ctx context.Context, in io.Reader, kinds []seats.Kind) bool {
	var titles []string
	for _, k := range kinds {
		titles = append(titles, k.Title)
	}
	slices.Sort(titles)
	fmt.Fprintf(t.Out, "  %s ", t.Tr.T("Send one post to %s? Each spends one model turn. [y/N]", strings.Join(titles, ", ")))
	answer, _ := wake.Await(ctx, func() (string, error) { return bufio.NewReader(in).ReadString('\n') })
	fmt.Fprintln(t.Out)
	if textmatch.IsYes(answer) {
		return true
	}
	t.print(finding{level: note, fact: t.Tr.T("no post was sent")})
	return false
}
