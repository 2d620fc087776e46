//go:build !windows

package config

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAPrintedNameReachesItsAccountThroughAShell(t *testing.T) {
	s := open(t)
	for _, name := range []string{"Lin", "Lin Wei", "O'Neil", `a "b" $c`, "`d`!", "-e", "花子 (QA)", "#1", "~", "*", `f\`, "twin", "twin"} {
		must(s.Save(Account{Name: name, Kind: "robot"}))
	}
	for _, a := range s.Accounts() {
		word := string(must(exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+s.Argument(a)).Output()))
		if found, err := s.Find(word); found.ID != a.ID || word[0] == '-' {
			t.Errorf("%s arrived as %q: %v", s.Argument(a), word, err)
		}
	}
}

func TestAPrintedLaunchLineCanBePastedIntoAShell(t *testing.T) {
	args := []string{"a;b", "$HOME", "Bash(git:*)", "~", "#", "it's", ""}
	out := must(exec.CommandContext(t.Context(), "sh", "-c", "printf '%s\n' "+JoinArgs(args)).Output())
	if string(out) != strings.Join(args, "\n")+"\n" {
		t.Errorf("%s arrived as %q", JoinArgs(args), out)
	}
}
