package actions

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"pullcept/internal/config"
)

func TestAMemberDoesNotRiseByTakingANewcomersName(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	owner, hers, newcomers := svc.Owner(), newKey(), ssh.MarshalAuthorizedKey(newKey())
	must(owner.Guests().Invite("Mio", ssh.MarshalAuthorizedKey(hers), Member))
	mio := must(svc.SignInKey(hers))
	profile := must(mio.Accounts().DraftOf("Mio"))
	profile.Name, profile.FullName = "Bo", "Cy"
	must(mio.Accounts().Save(profile))

	for _, name := range []string{"Bo", "Cy"} {
		_, err := owner.Guests().Invite(name, newcomers, Admin)
		if role := must(svc.SignInKey(hers)).Role(); err == nil || role != Member {
			t.Fatalf("after %s was invited as admin (%v), her key signs in as %s", name, err, role)
		}
	}
	must(owner.Guests().Invite("Bo", slices.Concat(newcomers, ssh.MarshalAuthorizedKey(hers)), Admin))
	if role := must(svc.SignInKey(hers)).Role(); role != Admin {
		t.Errorf("invited again by her own key, she is %s", role)
	}
}

func TestKeysAndTokensDoNotComeBackWithADeletedAccount(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	owner, key := svc.Owner(), newKey()
	mio := must(owner.Guests().Invite("Mio", ssh.MarshalAuthorizedKey(key), Admin))
	token := must(owner.Guests().IssueToken("Mio", ""))
	if err := owner.Accounts().Delete(mio.ID); err != nil {
		t.Fatal(err)
	}
	must(svc.Config.Save(mio)) // under its old id, as a second import does
	for _, err := range []error{second(svc.SignInKey(key)), second(svc.SignInToken(token))} {
		if !errors.Is(err, ErrSignedOut) {
			t.Errorf("signing in gave %v", err)
		}
	}
}

func TestRevokeTakesEveryNameThatGuestsLists(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	owner := svc.Owner()
	guest(svc, "Mio", Member)
	must(owner.Guests().IssueToken("Mio", ""))
	must(owner.Guests().IssueToken("CI", ""))
	if err := errors.Join(owner.Guests().Revoke("ci"), owner.Guests().RevokeTokens("mio")); err != nil {
		t.Fatal(err)
	}
	if left := must(owner.Guests().List()); len(left) != 1 || left[0].Role != Member {
		t.Errorf("want Mio's key alone, got %+v", left)
	}
}

func TestKeysPastTheLimitAreRefusedAndMakeNoAccount(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	owner := svc.Owner()
	var keys []byte
	for range maxCredentials {
		keys = append(keys, ssh.MarshalAuthorizedKey(newKey())...)
	}
	mio := must(owner.Guests().Invite("Mio", keys, Member))
	for _, err := range []error{
		second(owner.Guests().Invite("Kai", ssh.MarshalAuthorizedKey(newKey()), Member)), second(owner.Guests().IssueToken("CI", "")),
	} {
		if err == nil || !strings.Contains(err.Error(), "at most 1000") {
			t.Errorf("got %v", err)
		}
	}
	if _, err := svc.Config.Find("Kai"); err == nil {
		t.Error("the refused invitation made an account")
	}
	if err := svc.Config.Remove(mio.ID); err != nil { // as by hand
		t.Fatal(err)
	}
	if _, err := owner.Guests().IssueToken("CI", ""); err != nil {
		t.Errorf("keys that nobody can revoke still count: %v", err)
	}
}
