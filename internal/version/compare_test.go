package version

import "testing"

func TestOnlyALaterBuildIsNewer(t *testing.T) {
	inOrder := []string{"0.0.0-20260101000000-abcdef123456", "0.0.0-20260102000000-0123456789ab+dirty", "1.2.3-rc.9", "1.2.3-rc.10", "1.2.3", "1.10.0"}
	for i, a := range inOrder {
		for j, b := range inOrder {
			if got := IsNewer(a, b); got != (i > j) {
				t.Errorf("IsNewer(%q, %q) = %v", a, b, got)
			}
		}
		if IsNewer(a, "devel") || IsNewer("devel", a) {
			t.Errorf("%q is ordered against a build with no version", a)
		}
	}
}
