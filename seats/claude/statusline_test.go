package claude

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/hooks"
)

// TestMain lets the test binary play `pullcept hook`.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		if hooks.Relay(context.Background(), os.Args[2:], os.Stdin, os.Stdout, os.Getenv) != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

type reports chan hooks.Event

func (r reports) Hook(_ context.Context, e hooks.Event) hooks.Reply {
	r <- e
	return hooks.Reply{}
}

func TestTheStatusLineOfWindowsRunsInEitherShell(t *testing.T) {
	const input = `{"cwd":"作業"}`
	for shell, users := range map[string]string{
		"bash": `input=$(cat); echo "mine: $input" # a comment`,
		"pwsh": `$text = [Console]::In.ReadToEnd(); "mine: $text" # a comment`,
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			got := make(reports, 1)
			host := httptest.NewServer(hooks.Handler(func(string) hooks.Receiver { return got }))
			defer host.Close()
			cmd := exec.CommandContext(t.Context(), shell, "-c", statusLineCommand(filepath.ToSlash(os.Args[0])+" hook", users, "windows"))
			cmd.Env = append(os.Environ(), "PULLCEPT_MCP_URL="+host.URL, hooks.NextCommandVariable+"="+users,
				"HOME="+t.TempDir(), "LANG=C.UTF-8", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
			cmd.Stdin = strings.NewReader(input)
			out, err := cmd.CombinedOutput()
			if err != nil || strings.TrimSpace(string(out)) != "mine: "+input || len(got) != 1 {
				t.Fatalf("it printed %q, gave %v and made %d reports", out, err, len(got))
			}
			if report := <-got; report.Name != statusEvent || string(report.Raw) != input {
				t.Errorf("the report is %s %s", report.Name, report.Raw)
			}
		})
	}
}
