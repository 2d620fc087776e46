package panes

import (
	"fmt"
	"testing"

	"pullcept/vterm"
)

func TestPortsAreNeverSharedAndComeBackToTheirOwner(t *testing.T) {
	var list List
	reserve := func(owner string, env ...string) (string, func()) {
		env, release := list.WithPorts(append(env, "A=1"), owner)
		return vterm.Getenv(env, PortVariable), release
	}
	held := map[string]string{}
	for i := range 3 * portBlocks {
		owner := fmt.Sprint("pane", i)
		port, release := reserve(owner)
		if other := held[port]; other != "" || port[len(port)-1] != '0' {
			t.Fatalf("%s got %s, which %q has", owner, port, other)
		}
		if i < maxPanes {
			held[port] = owner
		} else {
			release()
		}
	}
	for port, owner := range held {
		if again, _ := reserve(owner); again != port {
			t.Errorf("%s had %s, and then got %s", owner, port, again)
		}
	}
	if port, _ := reserve("seat", PortVariable+"=3000"); port != "3000" {
		t.Errorf("an account's own port became %s", port)
	}
}
