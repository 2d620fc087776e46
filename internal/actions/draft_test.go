package actions_test

import (
	"crypto/ed25519"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"pullcept/internal/actions"
	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/people"
	"pullcept/room"
)

// writers are an admin and a member with one topic.
type writers struct {
	admin, member *actions.Session
	topic         *room.Topic
}

func newWriters(t *testing.T) (w writers) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var err error
	svc := &actions.Service{Home: config.Home(t.TempDir())}
	svc.Config, err = config.Open(svc.Home)
	check(err)
	t.Cleanup(func() { _ = svc.Config.Close() })
	svc.Rooms, err = room.Open(svc.Home.Topics())
	check(err)
	t.Cleanup(func() { _ = svc.Rooms.Close() })
	check(svc.Open())
	t.Cleanup(svc.Close)

	w.admin = svc.Owner()
	key, err := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	check(err)
	_, err = w.admin.Guests().Invite("Mio", ssh.MarshalAuthorizedKey(key), actions.Member)
	check(err)
	w.member, err = svc.SignInKey(key)
	check(err)
	w.topic, err = w.admin.NewTopic("")
	check(err)
	return w
}

func TestEachPersonHasTheirOwnDraft(t *testing.T) {
	w := newWriters(t)
	id := w.topic.ID()
	if err := errors.Join(w.admin.SaveDraft(id, people.Draft{Text: "mine"}), w.member.SaveDraft(id, people.Draft{Text: "theirs"})); err != nil {
		t.Fatal(err)
	}
	for session, want := range map[*actions.Session]string{w.admin: "mine", w.member: "theirs", w.admin.ReadOnly(): ""} {
		if got, err := session.Draft(id); err != nil || got.Text != want {
			t.Errorf("%s: got %q, %v", session.Role(), got.Text, err)
		}
	}
	if err := w.admin.ReadOnly().SaveDraft(id, people.Draft{}); !errors.Is(err, actions.ErrDenied) {
		t.Errorf("a viewer's save: %v", err)
	}
}

func TestUnreadableDraftIsNotLost(t *testing.T) {
	for data, suffix := range map[string]string{`{"version":2,"text":"newer"}`: "", `{"version":1,"text":"cut sho`: ".damaged"} {
		w := newWriters(t)
		path := filepath.Join(w.topic.Dir(), "people", w.admin.Account().ID+".json")
		if err := disk.WriteFile(path, []byte(data)); err != nil {
			t.Fatal(err)
		}
		if _, err := w.admin.Draft(w.topic.ID()); err == nil {
			t.Errorf("%s was read", data)
		}
		_ = w.admin.SaveDraft(w.topic.ID(), people.Draft{Text: "over it"})
		if kept, _ := os.ReadFile(path + suffix); string(kept) != data {
			t.Errorf("%s became %s", data, kept)
		}
	}
}

func TestMemberReachesNoFileOrClipboardOfTheHost(t *testing.T) {
	w := newWriters(t)
	path := filepath.Join(t.TempDir(), "private.txt")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_, listing := w.member.Files().ListFolder("", filepath.Dir(path))
	_, clipboard := w.member.Files().ClipboardImage()
	_, attaching := w.member.Post(w.topic, room.Draft{Attachments: []string{path}})
	for i, err := range []error{listing, clipboard, attaching} {
		if !errors.Is(err, actions.ErrDenied) {
			t.Errorf("action %d: %v", i, err)
		}
	}
	if got := w.member.Files().Dropped(path); got != nil {
		t.Errorf("a member learned of %q", got)
	}
}

func TestDroppedFilesAsTerminalsWriteThem(t *testing.T) {
	w, dir := newWriters(t), t.TempDir()
	a, b := filepath.Join(dir, "my 資料.txt"), filepath.Join(dir, "b.txt")
	if err := errors.Join(os.WriteFile(a, nil, 0o600), os.WriteFile(b, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(a), "/")}
	cases := map[string][]string{
		a: {a}, `"` + a + `" `: {a}, `"` + a + `" "` + b + `"`: {a, b}, a + "\r" + b + "\r": {a, b}, address.String() + "\r\n": {a},
		dir: nil, "see " + b: nil, b + " " + b + ".gone": nil, "b.txt": nil,
	}
	if filepath.Separator == '/' {
		cases["'"+a+"' "] = []string{a}
		cases[strings.ReplaceAll(a, " ", `\ `)+" "+b] = []string{a, b}
	}
	for text, want := range cases {
		if got := w.admin.Files().Dropped(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzDroppedPaths(f *testing.F) {
	f.Add(`'/a b' "/c" /d\ e file:///f%20g`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range slices.Concat(actions.DroppedPaths(text)...) {
			if !filepath.IsAbs(path) {
				t.Fatalf("%q gives %q", text, path)
			}
		}
	})
}
