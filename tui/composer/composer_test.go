package composer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/tui/internal/parttest"
	"pullcept/tui/keys"
)

func TestMain(m *testing.M) {
	saveEvery = 0
	m.Run()
}

type rig struct {
	*parttest.Room
	t    *testing.T
	m    *Model
	msgs []tea.Msg
}

func newRig(t *testing.T) *rig {
	r := &rig{Room: parttest.NewRoom(t), t: t}
	for _, name := range []string{"Ada", "Birch", "さくら"} {
		r.Topic.Join(parttest.Guest(name))
	}
	r.restart(r.Topic)
	return r
}

func (r *rig) restart(topic *room.Topic) {
	r.m = New(r.Session, r.Theme, i18n.New(i18n.English))
	r.run(r.m.Open(topic))
}

func (r *rig) run(cmd tea.Cmd) {
	r.msgs = append(r.msgs, parttest.Run(cmd, r.m)...)
	r.msgs = append(r.msgs, r.m.Request())
}

// start gives the inputs, and returns their commands without running them. A
// string is typed.
func (r *rig) start(inputs ...any) tea.Cmd {
	var cmds []tea.Cmd
	for _, input := range inputs {
		switch input := input.(type) {
		case string:
			for _, c := range input {
				cmds = append(cmds, r.m.Update(parttest.Key(c)))
			}
		case keys.Action:
			cmds = append(cmds, r.m.Do(input))
		default:
			cmds = append(cmds, r.m.Update(input))
		}
	}
	return tea.Batch(cmds...)
}

func (r *rig) do(inputs ...any) { r.run(r.start(inputs...)) }

func paste(text string) tea.PasteMsg { return tea.PasteMsg{Content: text} }

func (r *rig) draw(width, height int) (string, uv.Position) {
	scr := uv.NewScreenBuffer(width, height)
	rows := r.m.Height(width, max(height/2, 3))
	cursor, _ := r.m.Draw(scr, uv.Rect(0, height-rows, width, rows), true)
	if at, ok := r.m.DrawPopup(scr, uv.Rect(0, 0, width, height-rows)); ok {
		cursor = at
	}
	return parttest.Text(scr), cursor
}

func (r *rig) expect(texts ...string) {
	r.t.Helper()
	screen, _ := r.draw(100, 24)
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			r.t.Fatalf("no %q on\n%s", text, screen)
		}
	}
}

func (r *rig) expectText(want string) {
	r.t.Helper()
	if got := r.m.source(); got != want {
		r.t.Fatalf("the draft is %q, want %q", got, want)
	}
}

func (r *rig) expectPosts(want ...string) []room.Post {
	r.t.Helper()
	posts, err := r.Topic.After(0, 0)
	parttest.Must(r.t, err)
	var got []string
	for _, p := range posts {
		got = append(got, p.Content)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the log has %q, want %q", got, want)
	}
	return posts
}

func (r *rig) file(name string) string {
	path := filepath.Join(r.t.TempDir(), name)
	parttest.Must(r.t, os.WriteFile(path, []byte("contents of "+name), 0o600))
	return path
}

func TestWhatIsSent(t *testing.T) {
	const nl, up, down, back = keys.NewLine, keys.CaretUp, keys.CaretDown, keys.EraseBack
	for name, c := range map[string]struct {
		inputs []any
		want   string
	}{
		"lines":                      {[]any{"一行目", nl, "two", nl, nl}, "一行目\ntwo"},
		"a paste from a terminal":    {[]any{paste("\ufeffa\rb\r\n\tc\x1b[31m\u202e")}, "a\nb\n\tc[31m"},
		"a whole emoji is erased":    {[]any{"a👩‍👩‍👧", back}, "a"},
		"word keys":                  {[]any{"one two three", keys.WordLeft, keys.EraseWordBack, keys.LineEnd, " ", keys.Yank}, "one three two"},
		"word keys in Japanese":      {[]any{"サーバーを再起動", keys.EraseWordBack, keys.EraseWordBack}, "サーバー"},
		"undo takes a word":          {[]any{"one two three", keys.Undo, keys.Undo, keys.Redo}, "one two"},
		"up keeps its column":        {[]any{"日本語です", nl, "x", nl, "abcd", up, up, "|"}, "日本|語です\nx\nabcd"},
		"a language after the fence": {[]any{"```go", keys.Send, "x"}, "```go\nx\n```"},
		"more than a word is code":   {[]any{"```ls -la"}, "```bash\nls -la\n```"},
		"a detected language":        {[]any{"```", nl, "def f(x):"}, "```python\ndef f(x):\n```"},
		"tab indents code":           {[]any{"```sh", nl, tea.KeyPressMsg{Code: tea.KeyTab}, "x"}, "```sh\n\tx\n```"},
		"a chosen language":          {[]any{"```", nl, "x", keys.ChooseLanguage, "rust", keys.PickChoose}, "```rust\nx\n```"},
		"down leaves, up returns":    {[]any{"see ```", nl, "a", down, "after", up, "b"}, "see\n```\nab\n```\nafter"},
		"up makes a line above":      {[]any{"```", nl, "a", up, "before"}, "before\n```\na\n```"},
		"backspace removes a block":  {[]any{"```", nl, back, "plain"}, "plain"},
		"and keeps its code":         {[]any{"```", nl, "a", keys.LineStart, back}, "a"},
		"undo gives back backticks":  {[]any{"```", keys.Undo, "!"}, "```!"},
		"an empty block is dropped":  {[]any{"a", nl, "```", nl}, "a"},
		"a fence closed by habit":    {[]any{"```sh", nl, "a", nl, "```", nl, "b"}, "```sh\na\n```\nb"},
		"a longer fence":             {[]any{"```md", paste("```go\nx\n```")}, "````md\n```go\nx\n```\n````"},
		"pasted Markdown is kept":    {[]any{paste("a\n\n```\nx := 1\n```\nb\n```open")}, "a\n\n```\nx := 1\n```\nb\n```open"},
		"a pasted line of words":     {[]any{paste("```not a language\nx\n```")}, "```\nnot a language\nx\n```"},
		"a path that is not there":   {[]any{paste(filepath.Join(os.TempDir(), "no such")), "!"}, filepath.Join(os.TempDir(), "no such") + "!"},
		"other slashes are text":     {[]any{"/unlocked"}, "/unlocked"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.do(c.inputs...)
			r.expectPosts()
			r.do(keys.Send)
			r.expectPosts(c.want)
			r.expectText("")
		})
	}
}

func TestPostsTypedAheadKeepTheirOrder(t *testing.T) {
	r := newRig(t)
	r.do(keys.Send, "a", keys.Send, "b", keys.Send, "c", keys.Send, "d")
	r.expectPosts("a", "b", "c")
	r.expectText("d")
}

func TestKeysTypedBeforeTheDraftIsReadKeepTheirMeaning(t *testing.T) {
	r := newRig(t)
	r.do("saved ")
	r.m = New(r.Session, r.Theme, i18n.New(i18n.English))
	reading := r.m.Open(r.Topic)
	r.start("@bi")
	if r.m.Context() != keys.Picker {
		t.Fatal("Tab would leave the composer")
	}
	r.start(keys.PickComplete, "x", tea.KeyPressMsg{Code: tea.KeyBackspace}, "hi ```sh", keys.PickChoose, keys.PickComplete, "x", keys.PickChoose)
	r.run(reading)
	r.expectPosts("saved @Birch hi\n```sh\n\tx\n```")
}

func TestRefusalGivesEverythingBack(t *testing.T) {
	r := newRig(t)
	seen := room.Pos(0)
	r.m.SetFloor(func() room.Pos { return seen })
	r.do(paste(r.file("a.txt")), "mine")
	missed := r.Say("Ada", "first")
	r.do(keys.Send, "more")
	if sent := parttest.Last[SentMsg](t, r.msgs); !sent.Refused {
		t.Fatalf("got %+v", sent)
	}
	r.expect("Not sent: 1 post came first", "a.txt ×")
	r.expectText("mine\nmore")
	seen = missed.Pos
	r.do(keys.Send)
	if p := r.expectPosts("first", "mine\nmore")[1]; p.LastSeen != missed.ID || len(p.Attachments) != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestErrorKeepsTheText(t *testing.T) {
	r := newRig(t)
	path := r.file("gone.txt")
	r.do(paste(path), "see this")
	parttest.Must(t, os.Remove(path))
	r.do(keys.Send)
	r.expect("Not sent:", "gone.txt ×", "see this")
	r.do(paste(strings.Repeat("x", room.MaxContent)))
	r.expect("Not pasted")
	r.expectText("see this")
}

func TestDraftsArePerTopicAndOutliveTheScreen(t *testing.T) {
	r := newRig(t)
	other, err := r.Session.NewTopic("other")
	parttest.Must(t, err)
	r.do(paste(r.file("a.txt")), "one ```go", keys.NewLine, "x")
	r.run(r.m.Open(other))
	r.expectText("")
	r.start("two ") // the screen ends before the save is due
	r.m.Flush()

	r.restart(r.Topic)
	r.expect("one", "▏go", "▏x", "a.txt ×")
	r.run(r.m.Open(other))
	r.expectText("two ")
	r.start(keys.Send) // and here before the post has gone
	r.m.Flush()
	r.restart(other)
	r.expectText("")
	if other.Info().Posts != 1 {
		t.Errorf("%d posts", other.Info().Posts)
	}
}

func TestDraftFollowsThePersonToAnotherTerminal(t *testing.T) {
	r := newRig(t)
	r.do("begun here")
	first := r.m
	r.Session = r.Owner()
	r.restart(r.Topic)
	r.do(", ended there")
	second := r.m
	r.m = first
	r.run(r.m.Refresh())
	r.expectText("begun here, ended there")

	r.do(keys.Send)
	r.m = second
	r.run(r.m.Refresh())
	r.expectText("")
}

func TestDraftWithoutATopicGoesOnlyToANewOne(t *testing.T) {
	r := newRig(t)
	r.do("in the old one")
	old, err := r.Rooms.Ensure("older", "", time.Now().Add(-time.Hour))
	parttest.Must(t, err)
	r.restart(nil)
	r.do("homeless")
	r.run(r.m.Open(old))
	r.expectText("")
	r.run(r.m.Open(nil))
	made, err := r.Session.NewTopic("") // as seating an account does
	parttest.Must(t, err)
	r.run(r.m.Open(made))
	r.expectText("homeless")
	r.run(r.m.Open(r.Topic))
	r.expectText("in the old one")
}

func TestFirstPostMakesOneTopic(t *testing.T) {
	r := newRig(t)
	r.restart(nil)
	r.do("hello")
	r.do(keys.Send, "again", keys.Send, "unsent")
	r.Topic = parttest.Last[SentMsg](t, r.msgs).Topic
	r.run(r.m.Open(r.Topic))
	r.expectPosts("hello", "again")
	r.expectText("unsent")
	r.restart(nil)
	r.expectText("")
}

func TestRecallNeverReplacesWhatIsWritten(t *testing.T) {
	r := newRig(t)
	r.do("first", keys.Send, "second", keys.NewLine, "line", keys.Send)
	r.restart(r.Topic)
	r.do(keys.CaretUp, keys.CaretUp)
	r.expectText("first")
	r.do(keys.CaretDown)
	r.expectText("second\nline")
	r.do(keys.CaretDown, "new", keys.CaretUp, keys.CaretUp)
	r.expectText("new")
}

func TestRecallJoinsEarlierPostsToThoseOfThisScreen(t *testing.T) {
	r := newRig(t)
	r.do("earlier", keys.Send)
	r.restart(r.Topic)
	r.do("now", keys.Send, keys.CaretUp)
	r.expectText("now")
	r.do(keys.CaretUp)
	r.expectText("earlier")
	r.do(keys.CaretUp, keys.CaretDown, keys.CaretDown)
	r.expectText("")
}

func TestTheWriterIsToldWhomAPostDidNotReach(t *testing.T) {
	r := newRig(t)
	r.do(paste("＠Ａｄａさんと @Ada-db へ"))
	r.expect("→ Ada")
	r.do(keys.Send)
	r.expect("Sent, but @Ada-db is nobody's name")
}

func TestMentions(t *testing.T) {
	r := newRig(t)
	r.do("@")
	r.expect("Mention", "Ada", "Birch", "さくら")
	r.do("bh", keys.PickChoose, "と＠さ", keys.PickComplete, "`@")
	if r.m.Context() != keys.Composer {
		t.Error("the picker opened in code")
	}
	r.do("Ada` mail@")
	if r.m.Context() != keys.Composer {
		t.Error("the picker opened in an address")
	}
	r.do(" @x", keys.EraseBack, keys.PickCancel, "A")
	if r.m.Context() != keys.Composer {
		t.Error("the picker came back after Esc")
	}
	r.expect("→ Birch, さくら")
	r.do(" @ada", keys.PickChoose) // typed out, so Enter sends
	if p := r.expectPosts("@Birch と@さくら `@Ada` mail@ @A @ada")[0]; !slices.Equal(p.To, []string{"Birch", "さくら", "Ada"}) {
		t.Errorf("to %q", p.To)
	}
}

func TestAttachments(t *testing.T) {
	r := newRig(t)
	dir := t.TempDir()
	parttest.Must(t, os.Mkdir(filepath.Join(dir, "資料"), 0o700))
	parttest.Must(t, os.WriteFile(filepath.Join(dir, "資料", "plan.md"), []byte("the plan"), 0o600))
	r.m.SetDir(dir)
	r.do(keys.Attach, "資", keys.PickComplete, "pln", keys.PickChoose)
	spaced, last := r.file("my notes.txt"), r.file("last.txt")
	r.do(paste(`"`+spaced+`" "`+last+`" `), keys.EraseBack)
	r.expect("plan.md ×", "my notes.txt ×")
	r.do(keys.RemoveAttachment, "notes", keys.PickChoose, paste(last), keys.Undo, keys.Send)

	p := r.expectPosts(last)[0]
	if len(p.Attachments) != 1 || !strings.HasPrefix(p.Attachments[0], r.Topic.Dir()) {
		t.Fatalf("attached %q", p.Attachments)
	}
	if data, _ := os.ReadFile(p.Attachments[0]); string(data) != "the plan" {
		t.Errorf("the copy holds %q", data)
	}
}

func TestRemovingOneOfTwoAttachmentsAsksWhich(t *testing.T) {
	r := newRig(t)
	r.do(paste(r.file("a.txt")), keys.RemoveAttachment)
	if len(r.m.files) != 0 || r.m.popup != nil {
		t.Fatal("the only attachment stayed")
	}
	r.do(paste(r.file("a.txt")), paste(r.file("b.txt")), keys.RemoveAttachment)
	r.expect("Remove an attachment", "a.txt ×", "b.txt ×")
}

func TestEditorAndUnlockGoToTheScreen(t *testing.T) {
	r := newRig(t)
	r.do("rough", keys.OpenEditor)
	edit := parttest.Last[EditMsg](t, r.msgs)
	r.do(edit.Done("\ufeff" + edit.Text + " and polished\r\n"))
	r.expectText("rough and polished")
	r.do(keys.Undo)
	r.expectText("rough")

	for typed, name := range map[string]string{"/unlock Ada": "Ada", "／ｕｎｌｏｃｋ　Ｌｉｎ": "Lin", "・Unlock": ""} {
		r.do(keys.ClearDraft, typed, keys.Send)
		if got := parttest.Last[UnlockMsg](t, r.msgs); got.Name != name {
			t.Errorf("%s gave %+v", typed, got)
		}
	}
	r.expectPosts()
}

func TestViewerCannotWrite(t *testing.T) {
	r := newRig(t)
	r.Session = r.Session.ReadOnly()
	r.restart(r.Topic)
	r.do("hello", keys.Send, keys.Attach)
	r.expect("You are watching")
	r.expectPosts()
}

func TestCursorIsAtTheCaret(t *testing.T) {
	r := newRig(t)
	for _, step := range []struct {
		input any
		want  uv.Position
	}{
		{"日本語a", uv.Pos(9, 10)},
		{keys.CaretLeft, uv.Pos(8, 10)},
		{paste("\t"), uv.Pos(12, 10)},
		{"あいうえお", uv.Pos(8, 10)}, // wrapped, and the frame grew upwards
		{keys.CaretUp, uv.Pos(8, 9)},
	} {
		r.do(step.input)
		if screen, got := r.draw(20, 12); got != step.want {
			t.Fatalf("after %v the cursor is at %v, want %v\n%s", step.input, got, step.want, screen)
		}
	}
}

func longCode(lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintf(&b, "\tvalue%d := compute(\"argument\", %d) // note\n", i, i)
	}
	return b.String()
}

func TestLongPasteIsSentWhole(t *testing.T) {
	r := newRig(t)
	r.do("```", paste(longCode(5000)), "end")
	r.expect("value4999", "line 5002 of 5002")
	r.do(keys.DraftStart)
	r.expect("go (detected)", "value0 ")
	r.do(keys.Send)
	r.expectPosts("```go\n" + longCode(5000) + "end\n```")
}

func TestGoldenScreens(t *testing.T) {
	for _, lang := range []string{i18n.English, i18n.Japanese} {
		for _, size := range [][2]int{{200, 50}, {80, 24}, {40, 12}} {
			r := newRig(t)
			r.m.tr = i18n.New(lang)
			var all strings.Builder
			shoot := func(inputs ...any) {
				r.do(inputs...)
				screen, cursor := r.draw(size[0], size[1])
				fmt.Fprintf(&all, "%scursor %v\n\n", strings.TrimLeft(screen, "\n"), cursor)
			}
			shoot()
			shoot("@")
			shoot(keys.PickChoose, "ログの読み込みが遅いので、この関数を見てください。", paste(r.file("trace.txt")))
			shoot("```", keys.NewLine, paste("func load() {\n\tread()\n}"))
			r.Say("Ada", "wait")
			shoot(keys.Send)
			parttest.Golden(t, fmt.Sprintf("%s-%dx%d", lang, size[0], size[1]), all.String())
		}
	}
}

// BenchmarkKey types a character and draws, at the end of a code block.
func BenchmarkKey(b *testing.B) {
	for _, lines := range []int{40, 5000} {
		b.Run(fmt.Sprint(lines, "lines"), func(b *testing.B) {
			r := &rig{Room: parttest.NewRoom(b)}
			r.restart(r.Topic)
			r.do("```", paste(longCode(lines)))
			scr := uv.NewScreenBuffer(100, 12)
			for i := 0; b.Loop(); i++ {
				r.start(string(rune('a' + i%26)))
				if i%53 == 52 {
					r.start(keys.EraseToStart)
				}
				r.m.Draw(scr, scr.Bounds(), true)
			}
		})
	}
}
