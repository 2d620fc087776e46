package version

import (
	"runtime/debug"
	"testing"
)

func TestVersionComesFromTheBestSource(t *testing.T) {
	for _, c := range []struct{ release, module, want string }{
		{"1.2.3", "v0.0.0-20260101000000-abcdef123456", "1.2.3"},
		{"", "v1.2.3", "1.2.3"},
		{"", "v1.2.4-0.20260101000000-abcdef123456+dirty", "1.2.4-0.20260101000000-abcdef123456+dirty"},
		{"", "(devel)", "devel"},
		{"", "", "devel"},
	} {
		if got := choose(c.release, &debug.BuildInfo{Main: debug.Module{Version: c.module}}); got != c.want {
			t.Errorf("release %q, module %q: got %q, want %q", c.release, c.module, got, c.want)
		}
	}
}
