package preset

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryPresetIsWhole(t *testing.T) {
	for _, name := range Names() {
		p, err := Find(" " + strings.ToUpper(name))
		if err != nil || p.Command == "" || p.Dialog == "" {
			t.Errorf("%s needs a command and a dialog pattern: %+v, %v", name, p, err)
		}
		for _, pattern := range []string{p.Ready, p.Busy, p.Dialog} {
			if _, err := regexp.Compile(pattern); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		for _, arg := range slices.Concat(p.Args, p.ResumeArgs) {
			if _, file, names := strings.Cut(arg, "{files}/"); names && p.Files[file] == "" {
				t.Errorf("%s has no file %s", name, file)
			}
		}
	}
}

func TestAnUnknownPresetNamesTheKnownOnes(t *testing.T) {
	if _, err := Find("../presets/qwen"); err == nil || !strings.Contains(err.Error(), "pi, qwen") {
		t.Error(err)
	}
}
