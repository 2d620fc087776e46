package actions

import (
	"errors"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/room"
)

func accountsService(t *testing.T) *Service {
	t.Helper()
	home := config.Home(t.TempDir())
	store, storeErr := config.Open(home)
	rooms, roomsErr := room.Open(home.Topics())
	svc := &Service{Home: home, Config: store, Rooms: rooms}
	if err := errors.Join(storeErr, roomsErr, svc.Open()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		svc.Close()
		_, _ = rooms.Close(), store.Close()
	})
	return svc
}

func TestAMemberEditsOnlyTheirOwnNameAndColour(t *testing.T) {
	svc := accountsService(t)
	mia, err := svc.Owner().Accounts().Save(AccountDraft{Account: config.Account{Name: "Mia", Kind: config.KindPerson}})
	if err != nil {
		t.Fatal(err)
	}
	member := svc.person(mia.ID, Member, nil)
	edit := func(s *Session, id string, change func(*AccountDraft)) error {
		d, err := s.Accounts().DraftOf(id)
		if err == nil {
			change(&d)
			_, err = s.Accounts().Save(d)
		}
		return err
	}
	if err := edit(member, mia.ID, func(d *AccountDraft) { d.Name, d.Hue, d.Avatar = "Mia K", new(20.0), "🦊" }); err != nil || member.Account().Name != "Mia K" {
		t.Errorf("her own profile: %v", err)
	}
	_, add := member.Accounts().Save(AccountDraft{Account: mia})
	_, preview := member.Accounts().Preview(config.Account{Kind: config.KindMCP})
	_, character := member.Accounts().OpenCharacter(mia)
	_, picture := member.Files().ReadPicture("x")
	_, text := member.Files().ReadText("x")
	_, imported := member.Importer().Run(t.Context(), "x", "", nil)
	for i, err := range []error{
		edit(member, svc.OwnerID(), func(*AccountDraft) {}),
		edit(member, mia.ID, func(d *AccountDraft) { d.ControlSeats = true }),
		edit(member, mia.ID, func(d *AccountDraft) { d.Kind, d.Command = config.KindMCP, "x" }),
		edit(member.ReadOnly(), mia.ID, func(*AccountDraft) {}),
		member.Accounts().Delete(mia.ID), member.Servers().Restart(mia), member.ChangeSettings(nil), member.Importer().Decline(),
		add, preview, character, picture, text, imported,
	} {
		if !errors.Is(err, ErrDenied) {
			t.Errorf("action %d gave %v", i, err)
		}
	}
	owner := svc.Owner().Account().Name
	if err := edit(member, mia.ID, func(d *AccountDraft) { d.Name = strings.ToUpper(owner) }); err == nil {
		t.Error("she took the owner's name")
	}
}

func TestADraftIsNotSavedOverALaterChange(t *testing.T) {
	owner := accountsService(t).Owner()
	first, _ := owner.Accounts().DraftOf(owner.Account().ID)
	second := first
	first.Name, second.Avatar = "First", "🦊"
	if _, err := owner.Accounts().Save(first); err != nil {
		t.Fatal(err)
	}
	if _, err := owner.Accounts().Save(second); err == nil || owner.Account().Name != "First" {
		t.Errorf("the stale draft gave %v", err)
	}
}

func TestAPresetsCommandLeavesWithThePreset(t *testing.T) {
	for _, c := range []struct{ was, edited, want [3]string }{ // kind, preset and command
		{[3]string{"generic", "qwen", "qwen"}, [3]string{"claude", "qwen", "qwen"}, [3]string{"claude", "", ""}},
		{[3]string{"generic", "qwen", "qwen"}, [3]string{"generic", "pi", "qwen"}, [3]string{"generic", "pi", ""}},
		{[3]string{"generic", "qwen", "mine"}, [3]string{"generic", "", "mine"}, [3]string{"generic", "", "mine"}},
		{[3]string{"generic", "qwen", "qwen"}, [3]string{"generic", "qwen", "qwen"}, [3]string{"generic", "qwen", "qwen"}},
	} {
		account := func(v [3]string) config.Account { return config.Account{Kind: v[0], Preset: v[1], Command: v[2]} }
		a := leavePreset(account(c.edited), account(c.was))
		if got := [3]string{a.Kind, a.Preset, a.Command}; got != c.want {
			t.Errorf("%q, edited to %q, is %q", c.was, c.edited, got)
		}
	}
}
