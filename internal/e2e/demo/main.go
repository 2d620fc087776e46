// Demo opens the room that docs/demo.tape records: the real pullcept, Claude
// Code and Codex in a scratch home. Only the models are scripted, so that the
// recording needs no account and comes out the same each time.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/e2e/agent"
	"pullcept/internal/e2e/model"
)

const (
	finding = "Each line is rounded before the sum:\n" +
		"```diff\n-total += round(price * rate)\n+total += price * rate\n```\n" +
		"@Cody can you check it?"
	review = "Rounding **once** matches the invoice.\n\n" +
		"| Items | Before | After |\n|---|--:|--:|\n| 3 × 0.99 | 3.21 | 3.20 |"
	// thinking is how long a model seems to work, so that its state can be seen.
	thinking = 1500 * time.Millisecond
)

var cast = []struct {
	name, kind string
	args       []string
	usage      float64
	cue        string
	replies    []model.Reply
}{
	{"Ada", "claude", nil, 37, "off by a cent", []model.Reply{model.Shell("sh check.sh"), model.Say(finding), model.Text("Posted the fix.")}},
	{"Cody", "codex", []string{"-c", `tui.status_line=["model-with-reasoning"]`}, 12, "can you check it", []model.Reply{model.Say(review, "Aki"), model.Text("Posted the check.")}},
}

func main() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // so that a closed terminal still ends in the clean-up
	if err := play(); err != nil {
		log.Fatal(err)
	}
}

func play() error {
	root, err := os.MkdirTemp("", "pullcept-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(root) }()
	bin, home := filepath.Join(root, "bin"), config.Home(filepath.Join(root, "pullcept"))
	env, err := agent.System(bin)
	if err != nil {
		return err
	}
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", bin, "pullcept").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	// Without an account, the owner would be named after the system's user.
	if err := disk.WriteFile(home.Accounts(), []byte("[[account]]\nid = \"aki\"\nname = \"Aki\"\nkind = \"person\"\n")); err != nil {
		return err
	}
	env = append(env, "HOME="+root, "PULLCEPT_HOME="+string(home), "PULLCEPT_KEYRING=off", "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8")
	pullcept := func(args ...string) error {
		cmd := exec.CommandContext(context.Background(), filepath.Join(bin, "pullcept"), args...)
		cmd.Env, cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, root, os.Stdin, os.Stdout, os.Stderr
		return cmd.Run()
	}
	defer func() { _ = pullcept("stop") }()

	steps := [][]string{{"topic", "new", "Checkout total"}}
	for _, c := range cast {
		m := model.Start()
		defer m.Close()
		script(m, c.usage, c.cue, c.replies)
		// A folder under the CLI's own home is shown as ~/shop.
		dir := filepath.Join(root, c.name, "shop")
		if err := disk.WriteFile(filepath.Join(dir, "check.sh"), []byte("echo 'total: got 3.21, want 3.20'\n")); err != nil {
			return err
		}
		account, err := agent.Prepare(agent.Options{Kind: c.kind, Home: filepath.Dir(dir), Dir: dir, Model: m.URL, Subscription: true})
		if err != nil {
			return err
		}
		account.Args = append(account.Args, c.args...)
		steps = append(steps, account.AddCommand(c.name), []string{"seat", "start", c.name, "--size", "56x14", "--wait"})
	}
	for _, args := range append(steps, nil) {
		if err := pullcept(args...); err != nil {
			return err
		}
	}
	return nil
}

// script gives the replies once the cue is heard, each after a pause.
func script(m *model.Server, percent float64, cue string, replies []model.Reply) {
	m.SetUsage(model.Usage{
		Tokens:   42_000,
		FiveHour: model.Window{Percent: percent, Resets: time.Now().Add(3 * time.Hour)},
		Weekly:   model.Window{Percent: percent / 3, Resets: time.Now().Add(100 * time.Hour)},
	})
	m.Otherwise(func(r model.Request) model.Reply {
		if len(replies) == 0 || !strings.Contains(r.Conversation, cue) {
			return model.Text("Nothing to add.")
		}
		reply, gate := replies[0], model.NewGate()
		replies = replies[1:]
		time.AfterFunc(thinking, gate.Open)
		return reply.After(gate)
	})
}
