package transcript

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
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

type rig struct {
	*parttest.Room
	t             *testing.T
	m             *Model
	msgs          []tea.Msg
	width, height int
	focused       bool
	made          int
	now           time.Time
}

func newRig(t *testing.T) *rig {
	r := &rig{Room: parttest.NewRoom(t), t: t, width: 80, height: 20, now: time.Date(2026, 3, 1, 9, 30, 0, 0, time.Local)}
	r.m = New(r.Session, r.Theme, i18n.New(i18n.English))
	return r
}

// post makes a post; Aki is the reader, and a nameless speaker the program.
func (r *rig) post(speaker, text string, to ...string) room.Post {
	who := parttest.Guest(speaker)
	switch speaker {
	case "Aki":
		who = r.Session.Speaker()
	case "":
		who = room.App()
	}
	r.made++
	p := room.Post{
		ID: fmt.Sprint("m", r.made), Speaker: who.Name, Origin: who.Origin, Account: who.Account, Role: who.Role, FromApp: speaker == "",
		Content: text, To: to, TS: r.now.Format(time.RFC3339),
	}
	if speaker != "" {
		p.LastSeen = fmt.Sprint("m", r.made-1)
	}
	return p
}

func (r *rig) add(posts ...room.Post) {
	_, err := r.Topic.Import(posts)
	parttest.Must(r.t, err)
	r.run(r.m.Open(r.Topic))
}

// fill adds posts that are numbered from 1 on, by two speakers in turn.
func (r *rig) fill(n int) {
	posts := make([]room.Post, n)
	for i := range posts {
		posts[i] = r.post([]string{"Ada", "Birch"}[r.made/3%2], fmt.Sprintf("post <%d>", r.made+1))
	}
	r.add(posts...)
}

func (r *rig) run(cmd tea.Cmd) {
	r.msgs = append(r.msgs, parttest.Run(cmd, r.m)...)
	r.msgs = append(r.msgs, r.m.Request())
	r.screen()
}

func (r *rig) do(inputs ...any) {
	for _, input := range inputs {
		switch input := input.(type) {
		case string:
			for _, c := range input {
				r.run(r.m.Update(parttest.Key(c)))
			}
		case keys.Action:
			r.run(r.m.Do(input))
		}
	}
}

func (r *rig) focus() {
	r.focused = true
	r.m.Select()
}

func (r *rig) cells() uv.ScreenBuffer {
	scr := uv.NewScreenBuffer(r.width, r.height)
	r.m.Draw(scr, scr.Bounds(), r.focused)
	return scr
}

func (r *rig) screen() string { return parttest.Text(r.cells()) }

// expect checks that the screen shows each text, or not if it starts with "-".
func (r *rig) expect(texts ...string) {
	r.t.Helper()
	screen := r.screen()
	for _, text := range texts {
		if gone, not := strings.CutPrefix(text, "-"); strings.Contains(screen, gone) == not {
			r.t.Fatalf("expected %q on\n%s", text, screen)
		}
	}
}

var numbered = regexp.MustCompile(`  (?:post|line) <(\d+)>`)

// shown returns the first and last numbered post in view, which must be in order.
func (r *rig) shown() (first, last int) {
	r.t.Helper()
	for _, match := range numbered.FindAllStringSubmatch(r.screen(), -1) {
		n, _ := strconv.Atoi(match[1])
		if first == 0 {
			first = n
		} else if n != last+1 {
			r.t.Fatalf("%d follows %d on\n%s", n, last, r.screen())
		}
		last = n
	}
	return first, last
}

func TestPagingShowsEveryPostAndHoldsFew(t *testing.T) {
	r := newRig(t)
	const total = 1500
	r.fill(total)
	for first, _ := r.shown(); first > 1; {
		r.do(keys.PageUp)
		next, last := r.shown()
		if next >= first || last < first-1 {
			t.Fatalf("from %d, a page up shows %d to %d", first, next, last)
		}
		first = next
		if len(r.m.entries) > 700 {
			t.Fatalf("%d posts are in memory", len(r.m.entries))
		}
	}
	for _, last := r.shown(); last < total; {
		r.do(keys.PageDown)
		first, next := r.shown()
		if next <= last || first > last+1 {
			t.Fatalf("from %d, a page down shows %d to %d", last, first, next)
		}
		last = next
	}
	r.fill(1)
	r.expect("<1501>", "-↓")
}

func TestFollowsUnlessScrolledUp(t *testing.T) {
	r := newRig(t)
	r.fill(100)
	r.fill(2000)
	r.expect("<2100>", "-↓")
	drawn := r.m.Seen()
	r.do(keys.PageUp)
	r.expect("↓ newest · Ctrl+End")
	first, _ := r.shown()

	r.fill(3)
	r.add(r.post("Aki", "my own is no news"))
	r.expect("↓ 3 new posts")
	r.fill(1500)
	r.expect("↓ 999+ new posts")
	if now, _ := r.shown(); now != first || r.m.Seen() != drawn {
		t.Errorf("the view moved from %d to %d, or the floor from %d to %d", first, now, drawn, r.m.Seen())
	}
	r.do(keys.LastPost)
	r.expect("<3604>", "-↓")
	if r.m.Seen() != r.Topic.End() {
		t.Error("the newest post is drawn but not seen")
	}
	r.focus()
	r.do(keys.FirstPost)
	r.expect("┃     post <1>")
}

func TestRefusalShowsWhatWasMissed(t *testing.T) {
	r := newRig(t)
	r.fill(100)
	r.do(keys.PageUp)
	floor := r.m.Seen()
	r.add(r.post("Ada", "stop, wrong file"))
	r.run(r.m.Answered(true, floor))
	if before, after, _ := strings.Cut(r.screen(), " new posts "); !strings.Contains(before, "<100>") || !strings.Contains(after, "stop, wrong file") {
		t.Fatal(r.screen())
	}
	r.run(r.m.Answered(false, floor))
	r.expect("-new posts")
}

func TestRefusalStartsAtTheFirstOfManyMissedPosts(t *testing.T) {
	r := newRig(t)
	r.fill(100)
	r.do(keys.PageUp)
	floor := r.m.Seen()
	r.add(r.post("Ada", "stop, wrong file"))
	r.fill(300)
	r.add(r.post("Ada", "the last word"))
	r.run(r.m.Answered(true, floor))
	r.expect("stop, wrong file", "↓ ", "-the last word")
	if r.m.Seen() <= floor || r.m.Seen() >= r.m.topic.End() {
		t.Errorf("seen %d, with the floor at %d and the end at %d", r.m.Seen(), floor, r.m.topic.End())
	}
	r.do(keys.LastPost)
	r.expect("the last word")
}

func TestNewPostsDoNotPushTheSelectionAway(t *testing.T) {
	r := newRig(t)
	r.fill(50)
	r.focus()
	r.fill(40)
	r.expect("<50>", "new posts")
	r.do(keys.CopyPost)
	if got := parttest.Last[CopyMsg](t, r.msgs).Text; got != "post <50>" {
		t.Errorf("copied %q", got)
	}
}

func TestNoticesFold(t *testing.T) {
	r := newRig(t)
	r.add(r.post("", "one"), r.post("", "two"), r.post("Ada", "between"), r.post("", "three"), r.post("", "four"), r.post("", "five"))
	r.expect("one", "two", "▸ 2 more notices", "-three", "-four", "five")
	r.focus()
	r.do(keys.PostUp, keys.Unfold)
	r.expect("three", "four", "five", "-▸")
	r.do(keys.Unfold)
	r.expect("▸ 2 more notices")

	flood := make([]room.Post, 20_000)
	for i := range flood {
		flood[i] = r.post("", "again")
	}
	r.do(keys.LastPost)
	r.focused = false
	r.add(flood...)
	r.expect("100 more notices")
	if len(r.m.entries) > len(flood)/2 {
		t.Errorf("%d notices are in memory", len(r.m.entries))
	}
}

func TestLongPostFoldsAndCanBeReadThrough(t *testing.T) {
	r := newRig(t)
	var long strings.Builder
	for i := range 400 {
		fmt.Fprintf(&long, "line <%d>\n", i+1)
	}
	r.add(r.post("Ada", "before"), r.post("Birch", long.String()))
	r.expect("<30>", "-<31>", "the rest of this long post")
	r.focus()
	r.do(keys.Unfold)
	for _, last := r.shown(); last < 400; {
		r.do(keys.PostDown)
		first, next := r.shown()
		if next <= last || first > last+1 {
			t.Fatalf("from %d, Down shows %d to %d", last, first, next)
		}
		last = next
	}
}

func TestCopyAndQuote(t *testing.T) {
	r := newRig(t)
	const text = "@Birch try\n```go\n\tfirst()\n```\nor\n```\nsecond\x1b]52;c;x\a\n```"
	r.add(r.post("Ada", text, "Birch"), r.post("Birch", "plain"))
	r.focus()
	r.do(keys.CopyCode)
	r.expect("This post has no code block")

	r.do(keys.PostUp, keys.CopyCode, keys.PickChoose)
	if got := parttest.Last[CopyMsg](t, r.msgs); got.Text != "\tfirst()" {
		t.Errorf("got %+v", got)
	}
	r.do(keys.CopyCode, "sec", keys.PickChoose)
	if got := parttest.Last[CopyMsg](t, r.msgs).Text; got != "second]52;c;x" {
		t.Errorf("copied %q", got)
	}
	r.do(keys.Quote)
	got := parttest.Last[QuoteMsg](t, r.msgs).Text
	if !strings.HasPrefix(got, "> **Ada**\n> Birch try\n> ```go\n") || len(room.Mentions(got, []string{"Birch"})) > 0 {
		t.Errorf("quoted %q", got)
	}
}

func TestReplyNamesThePostItHadSeen(t *testing.T) {
	r := newRig(t)
	r.add(r.post("Aki", "rename it"), r.post("Aki", "no, delete it"), r.post("Ada", "done"), r.post("Birch", "good"))
	r.expect("after Aki: no, delete it", "-after Ada")
	r.focus()
	r.expect("after Ada: done")
	r.do(keys.ShowSeen, keys.ShowSeen, keys.CopyPost)
	if got := parttest.Last[CopyMsg](t, r.msgs).Text; got != "no, delete it" {
		t.Errorf("went to %q", got)
	}
}

func TestAbsentAddresseeIsNamedUntilTheyCome(t *testing.T) {
	r := newRig(t)
	r.add(r.post("Aki", "hello", "Ada", "Birch"))
	r.expect("Ada, Birch are not here")
	r.Topic.Join(parttest.Guest("Ada"))
	r.expect("! Birch is not here")
	r.add(r.post("Birch", "I looked in"))
	r.expect("-not here")
}

func TestOlderPostsDoNotWarnOfThoseWhoHaveLeft(t *testing.T) {
	r := newRig(t)
	r.add(r.post("Aki", "long done", "Ada"), r.post("Aki", "still open", "Birch"))
	r.expect("long done", "-Ada is not here", "Birch is not here")
}

func TestSearchJumpsToEachHit(t *testing.T) {
	r := newRig(t)
	r.add(r.post("", "a Needle in a notice"), r.post("", "b"), r.post("", "c"))
	r.fill(1000)
	r.add(r.post("Ada", strings.Repeat("hay\n", 500)+"deep needle"))
	r.fill(1000)
	r.focus()
	r.do(keys.SearchTopic, "NEEDLE")
	r.expect("Search this topic", "deep needle", "a Needle in a notice")
	r.do(keys.PickChoose)
	r.expect("┃     deep needle", "hit 1 of 2")
	if !strings.Contains(r.cells().Render(), r.Theme.Match.String()+"needle") {
		t.Error("the hit is not lit")
	}
	r.do(keys.OlderHit)
	r.expect("a Needle in a notice", "post <4>")
	r.do(keys.OlderHit)
	r.expect("No more hits")

	first := r.Topic
	r.Topic, _ = r.Session.NewTopic("second")
	r.add(r.post("Ada", "nothing"))
	r.do(keys.SearchTopic, "<777>")
	r.expect("No post has this text")
	r.do(keys.PickComplete, keys.PickChoose)
	if got := parttest.Last[JumpMsg](t, r.msgs); got.Topic != first.ID() {
		t.Fatalf("got %+v", got)
	}
	r.run(r.m.Open(first))
	r.expect("<776>", "<777>", "<778>")
}

func TestNothingButCellsReachesTheTerminal(t *testing.T) {
	r := newRig(t)
	const evil = "\x1b]0;t\a\x1b[2J\u009b1m\u202e\r\x00"
	r.add(r.post("A"+evil, evil+"&#27;[1m `"+evil+"` [a](https://e.test/&#27;\\&#7;) <https://e.test/é> [b](javascript:x)\n```"+evil+"\n"+evil, "B"+evil), r.post("", evil))
	r.focus()
	scr := r.cells()
	for y := range r.height {
		for _, cell := range scr.Line(y) {
			if room.Plain(cell.Content) != cell.Content || strings.ContainsFunc(cell.Link.URL, func(c rune) bool { return c <= ' ' || c > '~' }) ||
				cell.Link.URL != "" && !strings.HasPrefix(cell.Link.URL, "https://") {
				t.Fatalf("row %d has %+v", y, cell)
			}
		}
	}
}

func TestAnyKeysAtAnySizeKeepPostsInOrder(t *testing.T) {
	r := newRig(t)
	r.fill(1200)
	random := rand.New(rand.NewPCG(1, 2))
	moves := []keys.Action{keys.PostUp, keys.PostDown, keys.PageUp, keys.PageDown, keys.FirstPost, keys.LastPost, keys.Unfold, keys.ShowSeen}
	var late []tea.Cmd // readings that come back after later keys
	steps := 1500
	if testing.Short() {
		steps = 200
	}
	for i := range steps {
		switch random.IntN(12) {
		case 0:
			r.width, r.height, r.focused = 1+random.IntN(90), 1+random.IntN(40), random.IntN(3) > 0
		case 1:
			_, err := r.Topic.Import([]room.Post{r.post("Ada", fmt.Sprintf("post <%d>", r.made+1))})
			parttest.Must(t, err)
			late = append(late, r.m.Refresh())
		case 2, 3, 4:
			r.run(tea.Batch(late...))
			late = nil
		default:
			late = append(late, r.m.Do(moves[random.IntN(len(moves))]))
		}
		r.screen()
		for j := 1; j < len(r.m.entries); j++ {
			if r.m.entries[j].Start != r.m.entries[j-1].Pos {
				t.Fatalf("step %d: a gap or a repeat at entry %d", i, j)
			}
		}
	}
	r.width, r.height = 80, 20
	r.run(tea.Batch(append(late, r.m.Follow())...))
	r.expect(fmt.Sprintf("<%d>", r.made))
}

func TestGoldenScreens(t *testing.T) {
	for _, lang := range []string{i18n.English, i18n.Japanese} {
		for _, size := range [][2]int{{200, 50}, {80, 24}, {40, 12}} {
			r := newRig(t)
			r.m.tr, r.width, r.height = i18n.New(lang), size[0], size[1]
			r.run(r.m.Open(r.Topic))
			empty := r.screen()
			attached := r.post("Aki", "@Ada ログの読み込みが遅いです。原因を調べて、結果を表にしてもらえますか？", "Ada", "Cy")
			attached.Attachments = []string{"trace.txt"}
			r.add(r.post("", "Ada joined"), r.post("", "Birch joined"), r.post("", "Cy left"), attached)
			r.now = r.now.Add(24 * time.Hour)
			r.add(
				r.post("Ada", "**原因は二つ。**詳細はhttps://example.com/a_b_cにあります。\n\n| 処理 | 時間 |\n|---|--:|\n| 読み込み | 120 ms |\n| decode | 8 ms |", "Aki"),
				r.post("Ada", "```go\nfunc load(path string) ([]byte, error) {\n\treturn os.ReadFile(path)\n}\n```", "Aki"),
				r.post("Birch", "> the second\n\n1. Read the file *once*, and keep what was decoded for the next reader.\n2. [ ] See [the notes](https://example.com/notes)."),
			)
			end := r.screen()
			r.focus()
			r.do(keys.FirstPost)
			first := r.screen()
			r.do(keys.SearchTopic, "読み込み")
			parttest.Golden(t, fmt.Sprintf("%s-%dx%d", lang, size[0], size[1]), strings.Join([]string{empty, end, first, r.screen()}, "====\n"))
		}
	}
}

// BenchmarkDraw draws a full screen again, as every key in the composer does.
func BenchmarkDraw(b *testing.B) {
	r := &rig{Room: parttest.NewRoom(b), now: time.Now()}
	r.m = New(r.Session, r.Theme, i18n.New(i18n.Japanese))
	var posts []room.Post
	for i := range 200 {
		posts = append(posts, r.post([]string{"Aki", "Ada", "Birch"}[i%3], "読み込みが遅い。 The **reader** calls `load` for each frame, so keep what it decoded.\n```go\nx := load()\n```"))
	}
	_, err := r.Topic.Import(posts)
	parttest.Must(b, err)
	parttest.Run(r.m.Open(r.Topic), r.m)
	scr := uv.NewScreenBuffer(150, 45)
	for b.Loop() {
		r.m.Draw(scr, scr.Bounds(), false)
	}
}
