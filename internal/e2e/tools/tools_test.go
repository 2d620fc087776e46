package tools

import (
	"encoding/json"
	"maps"
	"testing"
)

func TestLockFileHoldsThePinsAndNamesNoRegistry(t *testing.T) {
	type entry struct {
		Resolved     string
		Dependencies map[string]string
	}
	var pins entry
	var lock struct{ Packages map[string]entry }
	if err := json.Unmarshal(manifest, &pins); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(lockFile, &lock); err != nil {
		t.Fatal(err)
	}
	if got := lock.Packages[""].Dependencies; !maps.Equal(got, pins.Dependencies) {
		t.Errorf("the lock file is for %v, package.json pins %v", got, pins.Dependencies)
	}
	for name, p := range lock.Packages {
		if p.Resolved != "" {
			t.Errorf("%s is tied to %s", name, p.Resolved)
		}
	}
}
