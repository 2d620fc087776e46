package bridge

import (
	"os"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/disk"
)

func TestAnEntryThatIsOffOrRemoteIsNotTriedAgain(t *testing.T) {
	f := start(t)
	f.await(func() bool { return f.Status("feed").State == Running })
	path := f.store.Home().Servers()
	running := string(must(os.ReadFile(path)))
	for _, step := range []struct {
		field string
		want  State
	}{{`"disabled": true,`, Disabled}, {`"type": "http",`, Failed}, {"", Running}} {
		f.ok(disk.WriteFile(path, []byte(strings.Replace(running, `"args"`, step.field+`"args"`, 1))))
		f.await(func() bool { return f.Status("feed").State == step.want })
		if status := f.Status("feed"); !status.Retry.IsZero() || (status.PID != 0) != (step.want == Running) {
			t.Errorf("%s: %+v", step.field, status)
		}
	}
}

func TestAnEntryStartsWhereAndHowItSays(t *testing.T) {
	store := must(config.Open(config.Home(t.TempDir())))
	defer store.Close()
	if err := disk.WriteFile(store.Home().Path("feed.env"), []byte("FROM_FILE=1\nKEY=lost")); err != nil {
		t.Fatal(err)
	}
	entry := config.Server{
		Command: "feed", Dir: "work", EnvFile: "feed.env", Env: config.Env{"KEY": "${HOST_KEY}"},
		Args: []string{"--in=${env:WHERE}", "echo ${WHERE}", "${NONE:-else}"},
	}
	command := must(commandFor(store, entry, []string{"WHERE=here", "HOST_KEY=k"}))
	got := strings.Join(append(command.Args, command.Env...), "|")
	if got != "--in=here|echo ${WHERE}|else|FROM_FILE=1|KEY=k" || command.Dir != store.Home().Path("work") || unsupported(entry) != nil {
		t.Errorf("got %s in %s", got, command.Dir)
	}
	entry.Env["KEY"] = "${input:key}"
	if err := unsupported(entry); err == nil || !strings.Contains(err.Error(), "${input:key}") {
		t.Errorf("with a question for VS Code: %v", err)
	}
}
