package composer

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"pullcept/tui/keys"
)

func checkShape(t *testing.T, b *buffer) {
	t.Helper()
	for row, l := range b.lines {
		if l.kind == fence && !b.is(row+1, code) || l.kind == code && !b.is(row-1, code) && !b.is(row-1, fence) {
			t.Fatalf("a broken block at row %d of %+v", row, b.lines)
		}
	}
	if !utf8.ValidString(b.line().text[:b.caret.col]) {
		t.Fatalf("the caret %v is inside a character of %+v", b.caret, b.lines)
	}
}

func TestAnyKeysLeaveAWholeDraftAndCanBeUndone(t *testing.T) {
	inputs := []any{
		"a", "語", " ", "```", "`", "go", "@", "e\u0301", "a long run of words to wrap",
		paste("x\n\ty"), paste("```go\nx\n```"), paste("```"), paste("\n"),
		keys.CaretUp, keys.CaretDown, keys.CaretDown, keys.EraseBack, keys.EraseBack, keys.Undo, keys.DraftEnd,
		tea.MouseClickMsg{X: 5, Y: 8}, keys.PickComplete,
	}
	for _, action := range slices.Sorted(maps.Keys(edits)) {
		inputs = append(inputs, action)
	}
	r := newRig(t)
	seeds := uint64(150)
	if testing.Short() {
		seeds = 20
	}
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		r.m.draft, r.m.mention = newDraft(r.Topic), nil
		for range 40 {
			r.start(inputs[random.IntN(len(inputs))])
			checkShape(t, r.m.buffer)
			width, height := 1+random.IntN(30), 3+random.IntN(10)
			if _, cursor := r.draw(width, height); width > 10 && (cursor.X >= width || cursor.Y >= height) {
				t.Fatalf("seed %d: the cursor %v is outside %dx%d", seed, cursor, width, height)
			}
		}
		for len(r.m.done) > 0 {
			r.m.undo()
		}
		if text := r.m.markdown(); text != "" {
			t.Fatalf("seed %d: undoing all left %q", seed, text)
		}
	}
}

// FuzzPaste shows that no word is lost between a paste and the post.
func FuzzPaste(f *testing.F) {
	f.Add("a\n```go\nx\n```\nb")
	f.Add("````two words\n```\n````\r\n```")
	f.Fuzz(func(t *testing.T, text string) {
		b := newBuffer()
		b.paste(text)
		checkShape(t, b)
		sent := b.source()
		for _, l := range b.lines {
			if l.kind != fence && !strings.Contains(sent, strings.TrimSpace(l.text)) {
				t.Fatalf("%q is not in %q", l.text, sent)
			}
		}
		if !strings.Contains(clean(text), ticks) && sent != clean(text) {
			t.Fatalf("%q became %q", text, sent)
		}
	})
}
