package gemini

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/seats"
)

func TestPostsOfADroppedTurnRideWithTheNextPrompt(t *testing.T) {
	const one, two = "[pullcept] one\n(end 1)", "[pullcept] two\n(end 2)"
	user := func(id, text, context string) string {
		return fmt.Sprintf(`{"id":%q,"type":"user","content":[{"text":%q},{"text":%q}]}`, id, text, contextStart+context+contextEnd)
	}
	const answer, rewind = `{"id":"m","type":"gemini","content":"ok"}`, `{"$rewindTo":"a"}`
	for name, c := range map[string]struct {
		lines      []string
		next, want string
		talked     bool
	}{
		"answered":      {lines: []string{user("a", one, ""), answer}, talked: true},
		"cancelled":     {lines: []string{user("a", one, ""), answer, rewind}, want: droppedPostsIntro + one},
		"patched out":   {lines: []string{user("a", one, ""), `{"$patch":{"removeIds":["a"]}}`}, want: droppedPostsIntro + one},
		"a step undone": {lines: []string{user("a", one, ""), answer, `{"$rewindTo":"m"}`}, talked: true},
		"sent again":    {lines: []string{user("a", one, ""), rewind}, next: one},
		"a person's":    {lines: []string{user("a", "my own", ""), rewind}},
		"handed on":     {lines: []string{user("a", one, ""), rewind, user("b", two, droppedPostsIntro+one)}, talked: true},
		"twice":         {lines: []string{user("a", one, ""), rewind, user("b", two, droppedPostsIntro+one), `{"$rewindTo":"b"}`}, want: droppedPostsIntro + one + "\n\n" + two},
		"compressed":    {lines: []string{user("a", one, ""), user("s", "summary", ""), `{"$patch":{"removeIds":["a"]}}`}, talked: true},
	} {
		past := chat{Tail: seats.Tail{Path: filepath.Join(t.TempDir(), "chat.jsonl")}}
		if err := os.WriteFile(past.Path, []byte(strings.Join(c.lines, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := past.read(); err != nil || past.droppedPosts(c.next) != c.want || past.hasPrompt() != c.talked {
			t.Errorf("%s: it hands on %q, talked is %t, the error is %v", name, past.droppedPosts(c.next), past.hasPrompt(), err)
		}
	}
}
