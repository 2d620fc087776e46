package opencode

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"pullcept/seats"
	"pullcept/vterm"
)

func TestThePluginIsLeftOutWhileItWouldWaitForNpm(t *testing.T) {
	dir := t.TempDir()
	plugins := func() int {
		t.Helper()
		a, _ := start(t, seats.Launch{Env: []string{"XDG_CONFIG_HOME=" + dir}})
		var settings struct{ Plugin []string }
		plan, err := a.Plan()
		if err == nil {
			err = json.Unmarshal([]byte(vterm.Getenv(plan.Env, settingsVariable)), &settings)
		}
		if err != nil {
			t.Fatal(err)
		}
		return len(settings.Plugin)
	}
	before := plugins()
	if err := os.MkdirAll(filepath.Join(dir, "opencode", "node_modules", "@opencode-ai", "plugin"), 0o700); err != nil {
		t.Fatal(err)
	}
	if after := plugins(); before != 0 || after != 1 {
		t.Errorf("%d plugins without opencode's API for them, and %d with it", before, after)
	}
}
