package forms

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/actions"
	"pullcept/internal/bridge"
	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/seats"
	"pullcept/seats/claude"
	"pullcept/seats/generic"
	"pullcept/tui/keys"
	"pullcept/tui/theme"
	"pullcept/vterm"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// person uses a form as the screen would for them.
type person struct {
	*testing.T
	Env
	store      *config.Store
	form       *Form
	cols, rows int
	messages   chan tea.Msg
	closed     *ClosedMsg
	cursor     uv.Position
}

func sitDown(t *testing.T) *person {
	t.Parallel()
	home := config.Home(t.TempDir())
	svc := &actions.Service{Home: home, Config: must(config.Open(home)), Rooms: must(room.Open(home.Topics()))}
	self := home.Path("program")
	if err := disk.WriteFile(self, nil); err != nil {
		t.Fatal(err)
	}
	svc.Seats = seats.NewManager(seats.Options{Config: svc.Config, Rooms: svc.Rooms, Kinds: []seats.Kind{claude.Kind, generic.Kind}, Self: self, Env: []string{"HOME=" + string(home)}})
	svc.Bridge = bridge.Start(svc.Config, bridge.Options{Env: []string{"PATH="}, Topics: func() []*room.Topic { return nil }})
	if err := svc.Open(); err != nil {
		t.Fatal(err)
	}
	p := &person{T: t, store: svc.Config, cols: 80, rows: 24, messages: make(chan tea.Msg, 1000)}
	p.Env = Env{Session: svc.Owner(), Theme: theme.New(true, colorprofile.TrueColor), Keys: keys.Default()}
	t.Cleanup(func() {
		_, _ = svc.Seats.Preview(config.Account{Kind: "generic"}) // waits for the program to have been copied
		svc.Close()
		svc.Bridge.Close()
		svc.Seats.Close()
		_, _ = svc.Rooms.Close(), svc.Config.Close()
	})
	return p
}

func (p *person) open(f *Form) {
	p.form, p.closed = f, nil
	p.Cleanup(f.Close)
	p.run(f.Init())
}

func (p *person) run(cmd tea.Cmd) {
	if cmd != nil {
		go func() { p.messages <- cmd() }()
	}
}

// press takes tmux's names of keys, and gives the form no time between them.
func (p *person) press(names string) {
	for name := range strings.FieldsSeq(names) {
		key, _ := vterm.ParseKey(name)
		if action, ok := p.Keys.Lookup(key, keys.Form); ok {
			p.run(p.form.Do(action))
		} else {
			p.run(p.form.Update(tea.KeyPressMsg(key)))
		}
	}
}

func (p *person) write(text string) {
	for _, r := range text {
		p.run(p.form.Update(tea.KeyPressMsg{Code: r, Text: string(r)}))
	}
}

func (p *person) paste(text string) { p.run(p.form.Update(tea.PasteMsg{Content: text})) }

// goTo presses Tab until the field or button with this label has the focus.
func (p *person) goTo(label string) {
	p.Helper()
	for range 40 {
		if strings.Contains(p.screen(), "▸ "+label) || strings.Contains(p.screen(), "[▸"+label) {
			return
		}
		p.press("Tab")
	}
	p.Fatalf("no %s in:\n%s", label, p.screen())
}

func (p *person) screen() string {
	cells := uv.NewScreenBuffer(p.cols, p.rows)
	cells.Method = ansi.GraphemeWidth
	p.cursor, _ = p.form.Draw(cells, cells.Bounds())
	return strings.ReplaceAll(cells.String(), "\r", "")
}

func (p *person) until(what string, done func() bool) {
	p.Helper()
	for deadline := time.After(time.Minute); !done(); {
		select {
		case msg := <-p.messages:
			switch msg := msg.(type) {
			case ClosedMsg:
				p.closed = &msg
			case tea.BatchMsg:
				for _, cmd := range msg {
					p.run(cmd)
				}
			default:
				p.run(p.form.Update(msg))
			}
		case <-deadline:
			p.Fatalf("no %s in:\n%s", what, p.screen())
		}
	}
}

func (p *person) expect(text string) {
	p.Helper()
	p.until(text, func() bool { return strings.Contains(p.screen(), text) })
}

func (p *person) expectClosed() {
	p.Helper()
	p.until("end of the form", func() bool { return p.closed != nil })
}

func (p *person) equal(got, want any) {
	p.Helper()
	if !reflect.DeepEqual(got, want) {
		p.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestNothingIsSavedBeforeItIsConfirmed(t *testing.T) {
	p := sitDown(t)
	p.open(NewAccount(p.Env))
	p.write("小林")
	p.press("Tab Right Tab Tab")
	p.write("blue")
	p.goTo("Command")
	p.paste(`"` + must(os.Executable()) + `"`)
	p.press("Enter")
	p.write(`-f "a b" C:\x`)
	p.press("Enter")
	p.paste("export TOKEN='hunter2'\r\nOTHER=2\r\n")
	p.press("C-s")
	p.expect("Save 小林?")
	if _, err := p.store.Find("小林"); err == nil || strings.Contains(p.screen(), "hunter2") {
		t.Errorf("saved early, or a secret shows:\n%s", p.screen())
	}
	p.press("Escape")
	p.expect("TOKEN=" + config.Mask)
	p.press("C-s Enter")
	p.expectClosed()
	a := must(p.store.Find("小林"))
	p.equal([]any{a.ID, a.Kind, *a.Hue, a.Args, must(p.store.Reveal(a.Env))},
		[]any{p.closed.Account, "generic", 255.0, []string{"-f", "a b", `C:\x`}, []string{"OTHER=2", "TOKEN=hunter2"}})
}

func TestAPresetNeedsNoCommand(t *testing.T) {
	p := sitDown(t)
	p.open(NewAccount(p.Env))
	p.write("Pia")
	p.press("Tab Right")
	p.goTo("Preset")
	p.press("Right C-s")
	p.expect("pi was not found")
	p.press("Enter")
	p.expectClosed()
	a := must(p.store.Find("Pia"))
	p.equal([]string{a.Kind, a.Preset, a.Command}, []string{"generic", "pi", ""})
}

func TestAnEditKeepsWhatWasNotTouched(t *testing.T) {
	p := sitDown(t)
	was := must(p.store.Save(config.Account{Name: "Ada", Kind: "claude", Args: []string{"two\nlines"}, Env: config.Env{"A": "one", "B": "two"}}))
	p.open(Account(p.Env, was.ID))
	p.write("m")
	p.goTo("Environment")
	p.press("C-u")
	p.write("B=new")
	p.goTo("Worktree")
	p.press("Space C-s Enter")
	p.expectClosed()
	a := must(p.store.Find("Adam"))
	p.equal([]any{a.ID, a.Args, a.Worktree, a.Env["A"], must(p.store.Reveal(a.Env))},
		[]any{was.ID, was.Args, true, was.Env["A"], []string{"A=one", "B=new"}})
}

func TestAMistakeIsShownAtItsFieldAndLeavingAsks(t *testing.T) {
	p := sitDown(t)
	ada := must(p.store.Save(config.Account{Name: "Ada", Kind: "claude"}))
	p.open(NewAccount(p.Env))
	p.write("ADA")
	p.goTo("Environment")
	p.write("PULLCEPT_TOKEN=x")
	p.press("Tab C-s")
	p.expect("pullcept sets PULLCEPT_TOKEN itself")
	p.press("C-u C-s")
	p.expect("already an account named Ada")
	p.expect("▸ Name")
	p.press("Escape")
	p.expect("Discard your changes?")
	p.press("Right Enter")
	p.expectClosed()

	p.open(DeleteAccount(p.Env, ada.ID))
	p.press("Enter")
	p.expectClosed()
	p.equal(len(p.store.Accounts()), 2)
	p.open(Account(p.Env, ada.ID))
	p.goTo("Delete")
	p.press("Enter Right Enter")
	p.expectClosed()
	p.equal(len(p.store.Accounts()), 1)
}

func TestACharacterIsEditedAndNeverOverAnotherChange(t *testing.T) {
	p, dir := sitDown(t), t.TempDir()
	path := filepath.Join(dir, ".claude", "output-styles", "r.md")
	long := strings.Repeat("\tline\r\n", 150)
	if err := disk.WriteFile(path, []byte("\ufeff---\r\nname: 校閲\r\n---\r\n"+long)); err != nil {
		t.Fatal(err)
	}
	ada := must(p.store.Save(config.Account{Name: "Ada", Kind: "claude", Dir: dir, Character: "校閲"}))
	must(p.store.Save(config.Account{Name: "Lin", Kind: "claude", Dir: dir, Character: "r"}))
	edit := func() {
		p.open(Account(p.Env, ada.ID))
		p.goTo("Edit character")
		p.press("Enter Down Down Down")
		p.write("厳しく")
		p.press("Enter")
		p.expect("Also worn by: Lin")
		p.press("C-s C-s")
		p.expect("This also writes")
	}
	edit()
	p.press("Enter")
	p.expectClosed()
	p.equal(string(must(os.ReadFile(path))), "\ufeff---\r\nname: 校閲\r\n---\r\n厳しく\r\n"+long)

	edit()
	if err := os.WriteFile(path, []byte("someone else's"), 0o600); err != nil {
		t.Fatal(err)
	}
	p.press("Enter")
	p.expect("overwritten")
	p.equal(string(must(os.ReadFile(path))), "someone else's")
}

func TestThePresetBecomesAServerWithAStateAndALog(t *testing.T) {
	p := sitDown(t)
	p.open(NewAccount(p.Env))
	p.press("Tab Left")
	p.expect("GitHub webhooks")
	p.press("C-s")
	p.expect("npx -y github-webhook-mcp")
	p.press("Enter")
	p.expectClosed()
	p.open(Account(p.Env, p.closed.Account))
	p.expect("failed: cannot start npx") // its PATH is empty
	p.goTo("Log")
	p.press("Enter")
	p.expect("starting again in 1s")
	p.press("Right Enter")
	p.until("second first try", func() bool { return strings.Count(p.screen(), "1s") >= 2 })
}

func TestSettingsSaveOnlyWhatWasEdited(t *testing.T) {
	p := sitDown(t)
	p.open(Settings(p.Env))
	p.press("Right")
	p.goTo("Cold after")
	p.press("C-u 9 Tab C-s")
	p.expect("is not a length of time")
	if err := disk.WriteFile(p.store.Home().Settings(), []byte("theme = 'light'\n")); err != nil {
		t.Fatal(err)
	}
	p.press("h C-s")
	p.expectClosed()
	s := p.store.Settings()
	p.equal([]any{s.Language, s.Theme, s.Guards.ColdAfter.Duration}, []any{"en", "light", 9 * time.Hour})
}

func TestImportAsksWhoIAmAndListsWhatWasLeft(t *testing.T) {
	p := sitDown(t)
	p.open(Import(p.Env))
	p.goTo("Folder")
	p.press("C-u")
	p.paste(must(filepath.Abs("../../internal/desktop/testdata/sample")))
	p.press("C-s")
	p.expect("‹ Aki ›")
	p.press("C-s")
	p.expect("posts 9")
	p.expect("You are Aki")
	p.expect("WIDGETS_MODE")
}

func TestEveryFieldCanBeReachedAtEverySizeAndHasTheCursor(t *testing.T) {
	p := sitDown(t)
	for _, lang := range []string{i18n.English, i18n.Japanese} {
		for _, size := range [][2]int{{80, 24}, {40, 11}} {
			p.Tr, p.cols, p.rows = i18n.New(lang), size[0], size[1]
			for _, f := range []*Form{Settings(p.Env), Import(p.Env), NewAccount(p.Env)} {
				p.open(f)
				for _, stop := range f.page().focusable() {
					if !strings.Contains(p.screen(), "▸ "+stop.label) && !strings.Contains(p.screen(), "[▸"+stop.label) {
						t.Errorf("%s is not in:\n%s", stop.label, p.screen())
					}
					p.press("Tab")
				}
			}
			p.screen()
			start := p.cursor
			p.write("日本語")
			p.press("Left")
			p.expect("日本語")
			p.equal(p.cursor, start.Add(uv.Pos(4, 0)))
			p.write(strings.Repeat("長", 60) + "終")
			p.expect("長終")
			before, _, _ := strings.Cut(strings.Split(p.screen(), "\n")[p.cursor.Y], "終")
			p.equal(theme.Width(before)+2, p.cursor.X)
		}
	}
	for p.cols = range 20 { // too small to use, but not to survive
		p.rows = p.cols / 2
		p.screen()
	}
}

func TestAPictureBecomesHalfBlocks(t *testing.T) {
	red, white := color.NRGBA{R: 255, A: 255}, color.NRGBA{R: 255, G: 255, B: 255, A: 255}
	picture := image.NewNRGBA(image.Rect(0, 0, 2, 2))
	picture.Set(0, 0, red)
	picture.Set(0, 1, white)
	picture.Set(1, 1, white)
	got := Avatar(theme.New(true, colorprofile.TrueColor), picture, 2)
	if want := (theme.Line{{Text: "▀", Style: uv.Style{Fg: red, Bg: white}}, {Text: "▄", Style: uv.Style{Fg: white}}}); !reflect.DeepEqual(got[0], want) {
		t.Errorf("got %+v", got)
	}
	if got := Avatar(theme.New(true, colorprofile.ASCII), picture, 2); !reflect.DeepEqual(got[0], theme.Line{{Text: "▄"}, {Text: "▄"}}) {
		t.Errorf("with no colours: %+v", got)
	}
}

func TestTheMouseAndTheCursorInAFieldOfSeveralLines(t *testing.T) {
	p := sitDown(t)
	click := func(text string) {
		for y, line := range strings.Split(p.screen(), "\n") {
			if before, _, found := strings.Cut(line, text); found {
				p.run(p.form.Update(tea.MouseClickMsg{X: theme.Width(before), Y: y, Button: tea.MouseLeft}))
				return
			}
		}
		t.Fatalf("no %s in:\n%s", text, p.screen())
	}
	p.open(NewAccount(p.Env))
	click("Environment")
	p.write("A=1")
	p.screen()
	first := p.cursor
	p.press("Enter")
	p.write("B=日本")
	p.expect("B=日本")
	p.equal(p.cursor.Sub(first).X, 3)
	rows := strings.Split(p.screen(), "\n")
	if !strings.Contains(rows[p.cursor.Y], "B=日本") || !strings.Contains(rows[p.cursor.Y-1], "A=1") {
		t.Errorf("the cursor is at %v in:\n%s", p.cursor, p.screen())
	}
	click("[ Save ]")
	p.expect("a name is needed")
}

func TestWhatWasTypedIsNotDroppedWithoutAWord(t *testing.T) {
	p, dir := sitDown(t), t.TempDir()
	ada := must(p.store.Save(config.Account{Name: "Ada", Kind: "claude", Dir: dir, Character: "stric", Env: config.Env{"TOKEN": "old"}}))
	p.open(Account(p.Env, ada.ID))
	p.goTo("Environment")
	p.press("C-u")
	p.paste("TOKEN=new")
	p.press("Tab Escape")
	p.expect("Discard your changes?")
	p.press("Enter")

	p.goTo("Edit character")
	p.press("Enter")
	p.write("Be strict.")
	p.expect("Be strict.")
	p.press("C-s")
	p.goTo("Character")
	p.write("t")
	p.press("C-s")
	p.expect("will not be saved")
	p.press("Escape")
	p.goTo("Edit character")
	p.press("Enter C-s C-s Enter")
	p.expectClosed()
	p.equal(must(config.CharacterBody("strict", ".claude/output-styles", dir)), "Be strict.")
}

func TestAnAccountWearsItsCharacterByTheNameInTheFile(t *testing.T) {
	p, dir := sitDown(t), t.TempDir()
	if err := disk.WriteFile(filepath.Join(dir, ".claude", "output-styles", "reviewer.md"), []byte("---\nname: Code Reviewer\n---\n")); err != nil {
		t.Fatal(err)
	}
	ada := must(p.Session.Accounts().Save(actions.AccountDraft{Account: config.Account{Name: "Ada", Kind: "claude", Dir: dir, Character: "reviewer"}}))
	p.equal(ada.Character, "Code Reviewer")
	p.open(Account(p.Env, ada.ID))
	p.goTo("Edit character")
	p.press("Enter Down End")
	p.write(" 2")
	p.press("C-s C-s Enter")
	p.expectClosed()
	p.equal(must(p.store.Find("Ada")).Character, "Code Reviewer 2")
}

func TestAPageWithOneButtonNamesOneKey(t *testing.T) {
	p := sitDown(t)
	p.open(Account(p.Env, "nobody"))
	p.expect("─ Enter Close ─")
	p.press("Enter")
	p.expectClosed()
}

func TestAWindowTooNarrowForAQRCodeSaysSo(t *testing.T) {
	p := sitDown(t)
	f := newForm(p.Env)
	f.push(&page{rows: []*row{f.qrRow("http://127.0.0.1/" + strings.Repeat("x", 30))}, buttons: []*row{button("Back", f.pop)}})
	p.open(f)
	p.expect("█▀")
	p.cols = 40
	p.expect("A larger window shows a QR code.")
}
