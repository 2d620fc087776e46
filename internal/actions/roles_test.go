package actions

import (
	"crypto/ed25519"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"pullcept/internal/bill"
	"pullcept/internal/config"
	"pullcept/internal/landing"
	"pullcept/internal/project"
	"pullcept/internal/wake"
	"pullcept/room"
	"pullcept/seats"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openService(t *testing.T, home config.Home) *Service {
	t.Helper()
	svc := &Service{Home: home, Config: must(config.Open(home)), Rooms: must(room.Open(home.Topics())), Stop: func() {}}
	if err := svc.Open(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		svc.Close()
		_ = svc.Rooms.Close()
		_ = svc.Config.Close()
	})
	return svc
}

func newKey() ssh.PublicKey {
	public, _, _ := ed25519.GenerateKey(nil)
	return must(ssh.NewPublicKey(public))
}

func guest(svc *Service, name string, role Role) *Session {
	key := newKey()
	must(svc.Owner().Guests().Invite(name, ssh.MarshalAuthorizedKey(key), role))
	return must(svc.SignInKey(key))
}

func second[T any](_ T, err error) error { return err }

// The actions that need a running seat are tried over ssh, end to end.
func TestEachRoleAgainstEachAction(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	topic := must(svc.Owner().NewTopic("one"))
	id, account := topic.ID(), must(svc.Config.Save(config.Account{Name: "Ada", Kind: "generic"}))
	people, posters := []Role{Admin, Member, Viewer}, []Role{Admin, Member, Visitor}
	actions := map[string]struct {
		roles []Role // besides Admin
		do    func(*Session) error
	}{
		"read":        {append(people, Visitor), func(s *Session) error { return second(s.Topic(id)) }},
		"search":      {append(people, Visitor), func(s *Session) error { return s.Search(t.Context(), "x", func(room.Hit) bool { return false }) }},
		"find a pane": {people, func(s *Session) error { return second(s.FindSeat("Ada", nil)) }},
		"post":        {posters, func(s *Session) error { return second(s.Post(topic, room.Draft{Content: "x"})) }},
		"ask": {posters, func(s *Session) error {
			return second(s.Ask(t.Context(), topic, "Ada", room.Draft{Content: "x"}, func(error) {}))
		}},
		"new topic": {[]Role{Member}, func(s *Session) error { return second(s.NewTopic("")) }},
		"attach": {nil, func(s *Session) error {
			return second(s.Post(topic, room.Draft{Content: "x", Attachments: []string{svc.Home.Access()}}))
		}},
		"rename":       {nil, func(s *Session) error { return s.RenameTopic(id, "two") }},
		"pin":          {nil, func(s *Session) error { return s.PinTopic(id, true) }},
		"archive":      {nil, func(s *Session) error { return s.ArchiveTopic(id, true) }},
		"delete":       {nil, func(s *Session) error { return s.DeleteTopic("none") }},
		"start a seat": {nil, func(s *Session) error { return second(s.StartSeat(topic, account, seats.StartOptions{})) }},
		"forget seats": {nil, (*Session).ForgetInterrupted},
		"approve":      {nil, func(s *Session) error { return s.Answer("1", seats.Once, "card") }},
		"deny":         {nil, func(s *Session) error { return s.Deny("1", "no", "card") }},
		"post now":     {nil, func(s *Session) error { return second(s.PostNow(t.Context(), topic, room.Draft{Content: "x"})) }},
		"pause":        {nil, func(s *Session) error { return second(s.Pause(t.Context(), topic)) }},
		"resume":       {nil, func(s *Session) error { return s.Resume(topic) }},
		"bill":         {people, func(s *Session) error { return second(s.Bill(topic)) }},
		"budget":       {nil, func(s *Session) error { return s.SetBudget(topic, bill.Budget{}) }},
		"inbox":        {people, func(s *Session) error { return second(s.Inbox().List()) }},
		"question":     {posters, func(s *Session) error { return second(s.Inbox().Ask(topic, "x", nil)) }},
		"answer":       {nil, func(s *Session) error { return second(s.Inbox().Answer("1", "yes")) }},
		"dismiss":      {nil, func(s *Session) error { return s.Inbox().Dismiss("1") }},
		"plan landing": {nil, func(s *Session) error { return second(s.PlanLanding(t.Context(), topic, account.ID)) }},
		"land": {nil, func(s *Session) error {
			return second(s.Land(t.Context(), landing.Request{Topic: topic, Account: account.ID}))
		}},
		"stop landing": {nil, func(s *Session) error { return s.CancelLanding(topic, account) }},
		"kept changes": {people, func(s *Session) error { return second(s.KeptCheckout(id, account.ID)) }},
		"worktrees":    {nil, func(s *Session) error { return second(s.Worktrees().List(t.Context())) }},
		"discard":      {nil, func(s *Session) error { return s.Worktrees().Remove(t.Context(), "none", true) }},
		"set project":  {nil, func(s *Session) error { return s.Projects().Set(id, project.Project{}) }},
		"trust":        {nil, func(s *Session) error { return s.Projects().Trust(project.File{Dir: t.TempDir()}) }},
		"add account":  {nil, func(s *Session) error { return second(s.Accounts().Save(AccountDraft{})) }},
		"edit account": {nil, func(s *Session) error { return second(s.Accounts().DraftOf("Ada")) }},
		"drop account": {nil, func(s *Session) error { return s.Accounts().Delete("none") }},
		"preview":      {nil, func(s *Session) error { return second(s.Accounts().Preview(account)) }},
		"character":    {nil, func(s *Session) error { return second(s.Accounts().OpenCharacter(account)) }},
		"server":       {nil, func(s *Session) error { return s.Servers().Restart(account) }},
		"settings":     {nil, func(s *Session) error { return s.ChangeSettings(func(*config.Settings) error { return nil }) }},
		"import":       {nil, func(s *Session) error { return second(s.Importer().Open(t.TempDir())) }},
		"list files":   {nil, func(s *Session) error { return second(s.Files().ListFolder(t.TempDir(), "")) }},
		"read a file":  {nil, func(s *Session) error { return second(s.Files().ReadText(svc.Home.Access())) }},
		"read picture": {nil, func(s *Session) error { return second(s.Files().ReadPicture(svc.Home.Access())) }},
		"editor":       {nil, func(s *Session) error { return second(s.Files().OpenEditor("no-such-editor", "")) }},
		"invite":       {nil, func(s *Session) error { return second(s.Guests().Invite("Cy", nil, Admin)) }},
		"revoke":       {nil, func(s *Session) error { return s.Guests().Revoke("Ada") }},
		"token":        {nil, func(s *Session) error { return second(s.Guests().IssueToken("Cy", "")) }},
		"end tokens":   {nil, func(s *Session) error { return s.Guests().RevokeTokens("Cy") }},
		"list guests":  {nil, func(s *Session) error { return second(s.Guests().List()) }},
		"take a name":  {nil, func(s *Session) error { return second(s.Visit("Ada")) }},
		"stop":         {nil, (*Session).StopHost},
	}
	revoked := guest(svc, "Gone", Admin)
	if err := svc.Owner().Guests().Revoke("gone"); err != nil {
		t.Fatal(err)
	}
	sessions := map[*Session]Role{
		svc.Owner(): Admin, guest(svc, "Ann", Admin): Admin, guest(svc, "Mio", Member): Member, guest(svc, "Kai", Viewer): Viewer,
		svc.Owner().ReadOnly(): Viewer, must(svc.SignInToken(must(svc.Owner().Guests().IssueToken("Ann", "")))): Visitor,
	}
	for name, action := range actions {
		for session, role := range sessions {
			want := role != Admin && !slices.Contains(action.roles, role)
			if err := action.do(session); errors.Is(err, ErrDenied) != want {
				t.Errorf("%s as %s: %v", name, role, err)
			}
		}
		if err := action.do(revoked); !errors.Is(err, ErrSignedOut) {
			t.Errorf("%s with a revoked key: %v", name, err)
		}
	}
	for session, role := range sessions {
		if role != Admin && !errors.Is(second(session.Files().ClipboardImage()), ErrDenied) {
			t.Errorf("%s reached the clipboard", role)
		}
	}
}

func TestASessionEndsWithItsRoleOrAccount(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	key := newKey()
	must(svc.Owner().Guests().Invite("Mio", ssh.MarshalAuthorizedKey(key), Admin))
	admin := must(svc.SignInKey(key))

	must(svc.Owner().Guests().Invite("mio", ssh.MarshalAuthorizedKey(newKey()), Admin))
	if !admin.Can(StopHost) {
		t.Error("a second key ended the first one's session")
	}
	must(svc.Owner().Guests().Invite("Mio", ssh.MarshalAuthorizedKey(newKey()), Viewer))
	viewer := must(svc.SignInKey(key))
	if admin.Can(Read) || viewer.Role() != Viewer {
		t.Errorf("after the change of role: old session reads %v, new one is %s", admin.Can(Read), viewer.Role())
	}

	if err := svc.Owner().Accounts().Delete(viewer.Account().ID); err != nil {
		t.Fatal(err)
	}
	select {
	case <-viewer.Done():
	case <-time.After(time.Minute):
		t.Error("the session outlived its account")
	}
	if _, err := svc.SignInKey(key); err == nil {
		t.Error("the key outlived its account")
	}
}

func TestOnlyTheTokenItselfSignsIn(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	guest(svc, "Mio", Admin)
	token := must(svc.Owner().Guests().IssueToken("Bot", ""))
	for _, wrong := range []string{"", digest(token), token[1:]} {
		if _, err := svc.SignInToken(wrong); !errors.Is(err, ErrSignedOut) {
			t.Errorf("SignInToken(%q): %v", wrong, err)
		}
	}
	if text := must(config.ReadText(svc.Home.Access())); strings.Contains(string(text), token) {
		t.Error("the token is on disk")
	}
}

func TestAGuestsFloodIsRefusedAndTheOwnerIsNot(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	topic, mio := must(svc.Owner().NewTopic("")), guest(svc, "Mio", Member)
	posts := 0
	for ; errors.Is(second(mio.Post(topic, room.Draft{})), room.ErrEmpty); posts++ {
		if posts > 1000*postBurst {
			t.Fatal("no limit")
		}
	}
	if posts < postBurst {
		t.Errorf("refused after %d posts", posts)
	}
	must(svc.Owner().Post(topic, room.Draft{Content: "still here"}))
}

func TestAGuestsFloodOfQuestionsIsRefused(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	topic, mio := must(svc.Owner().NewTopic("")), guest(svc, "Mio", Member)
	for name, act := range map[string]func() error{
		"asking":      func() error { return second(mio.Inbox().Ask(topic, "", nil)) },
		"withdrawing": func() error { return mio.Inbox().Withdraw(topic, "none") },
	} {
		for tries := 0; !strings.Contains(act().Error(), "posts a second"); tries++ {
			if tries > 100*postBurst {
				t.Fatalf("%s has no limit", name)
			}
		}
	}
}

func TestAPersonIsOneParticipantUnderTheirPresentName(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	topic := must(svc.Owner().NewTopic(""))
	_, leaveDesk, _ := svc.Owner().OpenTopic(topic.ID())
	_, leavePhone, _ := svc.Owner().ReadOnly().OpenTopic(topic.ID())
	me := svc.Owner().Account()
	me.Name = "Renamed"
	must(svc.Config.Save(me))
	if err := wake.Until(t.Context(), topic.Watch, func() (bool, error) { return topic.Roster()[0].Name == "Renamed", nil }); err != nil {
		t.Fatal(err)
	}
	for i, leave := range []func(){leaveDesk, leavePhone} {
		if roster := topic.Roster(); len(roster) != 1 {
			t.Errorf("with %d terminals the roster is %v", 2-i, roster)
		}
		leave()
	}
	if roster := topic.Roster(); len(roster) != 0 {
		t.Errorf("with no terminal the roster is %v", roster)
	}
}

func TestIdleTopicsAreArchivedByThemselves(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	long := time.Now().Add(-48 * time.Hour)
	topics := map[string]*room.Topic{"new": must(svc.Rooms.Create("new"))}
	for _, name := range []string{"idle", "pinned", "open", "seated", "unarchived", "posted"} {
		topics[name] = must(svc.Rooms.Ensure(name, name, long))
	}
	owner := svc.Owner()
	_, leave, err := owner.OpenTopic("open")
	if err = errors.Join(err, owner.PinTopic("pinned", true), owner.ArchiveTopic("unarchived", true), owner.ArchiveTopic("unarchived", false)); err != nil {
		t.Fatal(err)
	}
	defer leave()
	defer topics["seated"].Join(room.Participant{Origin: room.SeatOrigin("ada"), Name: "Ada"})()
	must(owner.Post(topics["posted"], room.Draft{Content: "today"}))

	settings := svc.Config.Settings()
	settings.Guards.ArchiveAfter.Duration = 24 * time.Hour
	if err := svc.Config.SaveSettings(settings); err != nil {
		t.Fatal(err)
	}
	if err := wake.Until(t.Context(), svc.Rooms.Watch, func() (bool, error) { return topics["idle"].Info().Archived, nil }); err != nil {
		t.Fatal(err)
	}
	if next := svc.archiveDue(24 * time.Hour); next < 23*time.Hour || next >= 24*time.Hour {
		t.Errorf("the next look is in %v", next)
	}
	for name, topic := range topics {
		if name != "idle" && topic.Info().Archived {
			t.Errorf("the %s topic was archived", name)
		}
	}
}

func FuzzParseKeys(f *testing.F) {
	line := keyLine(newKey())
	for _, seed := range []string{line, line + " me@desk\r\n\n# old\n" + line, "no-pty " + line, "ssh-ed25519 AAAA", ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		keys, err := parseKeys(text)
		if err != nil {
			return
		}
		if again, err := parseKeys([]byte(strings.Join(keys, "\n"))); err != nil || !slices.Equal(again, keys) {
			t.Errorf("%q reads back as %q (%v)", keys, again, err)
		}
	})
}
