package actions

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"pullcept/internal/config"
	"pullcept/room"
)

func TestEveryWayInResolvesAddresseesAndWarnsAlike(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	topic := must(svc.Owner().NewTopic("one"))
	ada := must(svc.Config.Save(config.Account{Name: "Ada", Kind: "generic"}))
	guest(svc, "Zoë", Member)
	topic.Join(room.Participant{Origin: "conn:1", Name: "Bot"})
	program, _ := svc.Programs().SignIn(must(svc.Owner().Guests().IssueToken("Script", topic.ID())))
	for way, post := range map[string]func(*room.Topic, room.Draft) (room.Result, error){"command": svc.Owner().Post, "program": program.Post} {
		r := must(post(topic, room.Draft{Content: "@botさん and @Ada-db", To: []string{ada.ID, "zoe\u0308", "Kai"}}))
		const want = `Ada has no seat in this topic, and will not get this post
nobody named "Kai" is in this topic
@Ada-db is nobody's name, so it was posted as plain text`
		if got := errors.Join(r.Warnings...); !slices.Equal(r.Post.To, []string{"Ada", "Zoë", "Kai", "Bot"}) || got == nil || got.Error() != want {
			t.Errorf("a %s addressed %q, and was told: %v", way, r.Post.To, got)
		}
	}
	if _, err := program.Post(must(svc.Owner().NewTopic("two")), room.Draft{Content: "x"}); err == nil {
		t.Error("a token posted outside its topic")
	}
	if _, err := program.Post(topic, room.Draft{Attachments: []string{svc.Home.Access()}}); !errors.Is(err, ErrDenied) {
		t.Errorf("a token's attachment gave %v", err)
	}
}

func TestOnlyAPersonSpeaksWithAPersonsRole(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	mia := guest(svc, "Mia", Member)
	token := must(svc.SignInToken(must(svc.Owner().Guests().IssueToken("Mia", ""))))
	for who, c := range map[string]struct {
		speaker room.Speaker
		role    string
	}{
		"a member":            {mia.Speaker(), room.RoleMember},
		"her agent":           {must(mia.Visit("Mia")).Caller().Voice(), room.RoleUnknown},
		"her token's command": {token.Speaker(), room.RoleUnknown},
		"the owner, watching": {svc.Owner().ReadOnly().Speaker(), room.RoleAdmin},
	} {
		if c.speaker.Role != c.role {
			t.Errorf("%s is %s", who, c.speaker.Role)
		}
	}
}

func TestAMemberCannotPassForAnother(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	ada := must(svc.Config.Save(config.Account{Name: "Ada", FullName: "Ada Byron", Kind: "generic"}))
	must(svc.Owner().Guests().IssueToken("Script", ""))
	mia := guest(svc, "Mia", Member)
	for _, name := range []string{"pullcept", "ＰＵＬＬＣＥＰＴ", "ada", "A\u200bda", "Ada Byron", ada.ID, "script"} {
		short, full := must(mia.Accounts().DraftOf("Mia")), must(mia.Accounts().DraftOf("Mia"))
		short.Name, full.FullName = name, name
		if second(mia.Accounts().Check(short)) == nil || second(mia.Accounts().Check(full)) == nil {
			t.Errorf("she can be called %q", name)
		}
	}
	own := must(mia.Accounts().DraftOf("Mia"))
	own.Name, own.FullName = "MIA", "Mia Sato"
	must(mia.Accounts().Save(own))
}

func TestANewGuestCannotPassForAnother(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	must(svc.Config.Save(config.Account{Name: "Ada", FullName: "Ada Byron", Kind: "generic"}))
	guests := svc.Owner().Guests()
	for _, name := range []string{"pullcept", "ＰＵＬＬＣＥＰＴ", "ada", "Ａｄａ", "Ada Byron"} {
		if second(guests.Invite(name, ssh.MarshalAuthorizedKey(newKey()), Member)) == nil {
			t.Errorf("a person was invited as %q", name)
		}
	}
	if second(guests.IssueToken("pullcept", "")) == nil {
		t.Error("a token speaks as pullcept")
	}
	must(guests.IssueToken("Ada", "")) // which speaks as that account
}

func TestAQuestionWarnsOfAMentionOfNobody(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	guest(svc, "Mia", Member)
	ctx, hangUp := context.WithCancel(t.Context())
	hangUp()
	var warned error
	_, _ = svc.Owner().Ask(ctx, must(svc.Owner().NewTopic("one")), "Mia", room.Draft{Content: "ask @Kai too"}, func(err error) { warned = err })
	if warned == nil || !strings.Contains(warned.Error(), "@Kai is nobody's name") {
		t.Errorf("the warning is %v", warned)
	}
}
