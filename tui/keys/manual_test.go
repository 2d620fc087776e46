package keys

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/reference/keys.md")

func TestManualListsEveryKey(t *testing.T) {
	const (
		path   = "../../docs/reference/keys.md"
		marker = "<!-- The rest is written by: go test ./tui/keys -update -->\n"
	)
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), marker)
	var want strings.Builder
	want.WriteString(prose + marker)
	m := Default()
	for _, g := range m.Groups() {
		if len(g.Bindings) > 0 {
			fmt.Fprintf(&want, "\n## %s\n\n| Keys | Does | Action |\n|---|---|---|\n", g.Title)
		}
		for _, b := range g.Bindings {
			var keys []string
			for _, l := range m.Labels(b.Action) {
				keys = append(keys, "`"+l+"`")
			}
			fmt.Fprintf(&want, "| %s | %s | `%s` |\n", strings.Join(keys, ", "), b.Help, b.Action)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(want.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want.String() {
		t.Error("docs/reference/keys.md is behind the table; run go test ./tui/keys -update")
	}
}
