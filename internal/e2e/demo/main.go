// Demo opens the shell that docs/demo.tape records, in the project of the walk-through.
// pullcept and the CLIs are the real ones, in a scratch home. Only the models are
// scripted, so that the recording needs no account and comes out the same each time.
// Run it from the top of the repository.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/e2e/agent"
	"pullcept/internal/e2e/story"
)

// thinking is how long a model seems to work, so that each step can be seen.
const thinking = 300 * time.Millisecond

func main() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // so that a closed terminal still ends in the clean-up
	if err := play(); err != nil {
		log.Fatal(err)
	}
}

func play() error {
	page, err := story.ReadPage("docs/guides/walkthrough.md")
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "pullcept-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(root) }()
	bin, home := filepath.Join(root, "bin"), config.Home(filepath.Join(root, ".pullcept"))
	env, err := agent.System(bin)
	if err != nil {
		return err
	}
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", bin, "pullcept").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	cast, err := story.Install(bin, root, home)
	if err != nil {
		return err
	}
	defer cast.Close()
	for _, m := range cast {
		m.SetDelay(thinking)
	}
	if err := hideGeminiFooter(root); err != nil {
		return err
	}
	env = append(env, "HOME="+root, "PULLCEPT_HOME="+string(home), "PULLCEPT_KEYRING=off", "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8")
	shell := func(script string) error {
		cmd := exec.CommandContext(context.Background(), "/bin/sh", "-ec", script)
		cmd.Env, cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, root, os.Stdin, os.Stdout, os.Stderr
		return cmd.Run()
	}
	defer func() { _ = shell("pullcept stop") }()

	makeProject := page.Scripts[:slices.Index(page.Scripts, "pullcept\n")]
	return shell(strings.Join(makeProject, "") + `PS1='~/greet $ ' exec /bin/sh`)
}

// hideGeminiFooter keeps the scratch folder's path out of the recording.
func hideGeminiFooter(home string) error {
	path := filepath.Join(home, ".gemini", "settings.json")
	settings, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	const quiet = `{"ui": {"hideFooter": true, "hideContextSummary": true, "hideTips": true},`
	return disk.WriteFile(path, []byte(strings.Replace(string(settings), "{", quiet, 1)))
}
