//go:build unix

package push

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/inbox"
	"pullcept/internal/wake"
)

func TestNotifyCommandGetsEachItemOnceAndItsFailureIsNoted(t *testing.T) {
	got := filepath.Join(t.TempDir(), "got")
	f := newFixture(t, openSettings(t, fmt.Sprintf(`notify_command = "cat >> '%s'; echo no network >&2; exit 3"`, got)))
	const text = "$(touch x) `y` \"日本語\"\nz"
	f.add(inbox.Question, "1", text, "yes")
	f.add(inbox.Finished, "2", "")
	if err := wake.Until(t.Context(), f.store.watchers.Watch, func() (bool, error) { return f.problems() != "", nil }); err != nil {
		t.Fatal(err)
	}
	f.equal(strings.Contains(f.problems(), "code 3: no network"), true)
	lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile(got)))), "\n")
	var first inbox.ItemJSON
	f.equal(json.Unmarshal([]byte(lines[0]), &first), nil)
	f.equal([]any{len(lines), first.Kind, first.Account, first.Text, first.Options}, []any{2, inbox.Question, "Ada", text, []string{"yes"}})
	f.restart()
	f.equal(len(f.unsent(commandOutlet)), 0)
}
