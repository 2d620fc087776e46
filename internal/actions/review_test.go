package actions

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/review"
)

func TestAMembersCommentsAreTheirOwnUntilSent(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	topic := must(svc.Owner().NewTopic("one"))
	ada := must(svc.Config.Save(config.Account{Name: "Ada", Kind: "generic"}))
	member := guest(svc, "Mio", Member)
	mine := member.Review(topic, ada.ID)
	for _, c := range []review.Comment{{ID: "1", Text: "first"}, {ID: "2", Text: "second"}, {ID: "1", Path: "a.go", Text: "better"}, {ID: "2"}} {
		if err := mine.Put(c); err != nil {
			t.Fatal(err)
		}
	}
	if others := must(svc.Owner().Review(topic, ada.ID).Notes()); len(others.Comments) > 0 {
		t.Errorf("the owner has %+v", others)
	}
	for what, err := range map[string]error{
		"a viewer commented":         guest(svc, "Kai", Viewer).Review(topic, ada.ID).Put(review.Comment{ID: "3", Text: "x"}),
		"a member opened the editor": second(member.Files().EditFile("no-such-editor", t.TempDir(), "a.go", 1)),
	} {
		if !errors.Is(err, ErrDenied) {
			t.Errorf("%s: %v", what, err)
		}
	}

	path := filepath.Join(topic.Dir(), "people", member.Account().ID+".review."+ada.ID+".json")
	unsent, checkout := must(os.ReadFile(path)), review.Checkout{Dir: t.TempDir()}
	post := must(mine.Send(t.Context(), i18n.Translator{}, checkout)).Post
	if !strings.HasSuffix(post.Content, "1 comment:\n\n`a.go`, the whole file\nbetter") || strings.Join(post.To, " ") != "Ada" {
		t.Errorf("sent %+v", post)
	}
	if second(mine.Send(t.Context(), i18n.Translator{}, checkout)) == nil {
		t.Error("the comments were not forgotten")
	}
	if err := os.WriteFile(path, unsent, 0o600); err != nil { // as after a crash between the post and the save
		t.Fatal(err)
	}
	if again := must(mine.Send(t.Context(), i18n.Translator{}, checkout)); !again.Repeat {
		t.Error("the comments were posted twice")
	}
}
