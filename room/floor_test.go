package room

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFloor(t *testing.T) {
	namesake := birch
	namesake.Origin = "conn:1"
	hook := Speaker{Name: "feed", Account: "mcp-feed", Role: RoleMCP}
	for _, c := range []struct {
		name    string
		earlier []Speaker // they post "0", "1", … under the same ids
		by      Speaker
		floor   Floor
		missed  []string
	}{
		{"saw the newest", []Speaker{aki, aki}, birch, SeenID("1"), nil},
		{"saw an older one", []Speaker{aki, aki, aki}, birch, SeenID("0"), []string{"1", "2"}},
		{"an unknown id has seen nothing", []Speaker{aki, birch}, birch, SeenID("x"), []string{"0"}},
		{"an unknown id in an empty topic", nil, birch, SeenID("x"), nil},
		{"own posts do not count", []Speaker{aki, birch, birch}, birch, SeenID("0"), nil},
		{"an own post can be the mark", []Speaker{aki, birch}, birch, SeenID("1"), nil},
		{"the same name is not the same speaker", []Speaker{namesake}, birch, SeenUpTo(0), []string{"0"}},
		{"notices do not count", []Speaker{App(), hook}, birch, SeenUpTo(0), nil},
		{"a notice is never refused", []Speaker{aki}, hook, SeenUpTo(0), nil},
		{"a person is refused like anyone", []Speaker{birch}, aki, SeenUpTo(0), []string{"0"}},
		{"no floor, no check", []Speaker{aki}, birch, SeenID(" "), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			topic := newTopic(t)
			for i, s := range c.earlier {
				must(topic.Post(s, Draft{ID: fmt.Sprint(i), Content: fmt.Sprint(i), To: []string{"Lin"}}))
			}
			r := must(topic.Post(c.by, Draft{Content: "mine", Floor: c.floor}))
			wantContents(t, r.Missed, c.missed...)
			if logged := topic.Info().Posts > len(c.earlier); logged == r.Refused() {
				t.Fatalf("logged %v, refused %v", logged, r.Refused())
			}
		})
	}
}

func TestFloorAgreesWithAPlainListAcrossRestarts(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		topic := newTopic(t)
		defer func() { _ = topic.store.Close() }()
		var log []Post
		for i := range rapid.IntRange(1, 12).Draw(rt, "posts") {
			if rapid.IntRange(0, 9).Draw(rt, "restart") == 9 {
				topic = reopen(t, topic, nil)
			}
			s := rapid.SampledFrom([]Speaker{aki, birch, App()}).Draw(rt, "speaker")
			seen := rapid.IntRange(0, len(log)).Draw(rt, "seen")
			floor, want := SeenUpTo(0), 0
			if seen > 0 {
				floor = SeenUpTo(log[seen-1].Pos)
			}
			for _, p := range log[seen:] {
				if s.Role != RoleApp && p.Role != RoleApp && p.Speaker != s.Name {
					want++
				}
			}
			r := must(topic.Post(s, Draft{Content: fmt.Sprint(i), Floor: floor}))
			if r.MissedCount != want {
				rt.Fatalf("missed %d, want %d", r.MissedCount, want)
			}
			if !r.Refused() {
				log = append(log, r.Post)
			}
		}
	})
}

func TestALongRefusalIsCutToTheNewestAndCounted(t *testing.T) {
	topic := newTopic(t)
	fill(topic, 0, 700)
	r := must(topic.Post(birch, Draft{Content: "late", Floor: SeenID("m-99")}))
	if r.MissedCount != 600 || len(r.Missed) != maxMissed || r.Missed[maxMissed-1].ID != "m-699" {
		t.Fatalf("counted %d, returned %d", r.MissedCount, len(r.Missed))
	}
}

func TestAnIDIsNotLentToAnotherPost(t *testing.T) {
	topic := newTopic(t)
	must(topic.Post(aki, Draft{ID: "1", Content: "first"}))
	if _, err := topic.Post(aki, Draft{ID: "1", Content: "second"}); !errors.Is(err, errIDTaken) {
		t.Fatalf("got %v", err)
	}
	// Tokens for names that have no account differ in nothing but those names.
	must(topic.Post(Speaker{Origin: "conn:1", Name: "build"}, Draft{ID: "2", Content: "done"}))
	if !must(topic.Post(Speaker{Origin: "conn:2", Name: "build"}, Draft{ID: "2", Content: "done"})).Repeat {
		t.Fatal("a retry on a new connection was not a repeat")
	}
	if _, err := topic.Post(Speaker{Origin: "conn:3", Name: "deploy"}, Draft{ID: "2", Content: "done"}); !errors.Is(err, errIDTaken) {
		t.Fatalf("another speaker got %v", err)
	}
	wantContents(t, must(topic.After(0, 0)), "first", "done")
}

func TestDraftsPastALimitAreRefused(t *testing.T) {
	topic := newTopic(t)
	topic.Join(birch)
	for name, c := range map[string]struct {
		draft Draft
		want  string
	}{
		"content":       {Draft{Content: strings.Repeat("x", MaxContent+1)}, "limit of 1 MiB"},
		"name":          {Draft{Content: "x", To: []string{strings.Repeat("名", MaxName+1)}}, fmt.Sprint("limit of ", MaxName)},
		"addressees":    {Draft{Content: "x", To: make([]string, MaxAddressees+1)}, fmt.Sprint("limit of ", MaxAddressees)},
		"id":            {Draft{Content: "x", ID: strings.Repeat("x", MaxID+1)}, fmt.Sprint("limit of ", MaxID)},
		"attachments":   {Draft{Attachments: make([]string, MaxAttachments+1)}, fmt.Sprint("limit of ", MaxAttachments)},
		"blank":         {Draft{Content: " \n\u3000"}, "is empty"},
		"only mentions": {Draft{Content: "@Birch ＠birch"}, "is empty"},
	} {
		if _, err := topic.Post(aki, c.draft); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, d := range []Draft{{Content: "x", ID: "a]\n[b"}, {Content: "x", TS: "yesterday"}} {
		if _, err := topic.Post(aki, d); err == nil {
			t.Errorf("%+v was admitted", d)
		}
	}
	largest := strings.Repeat("\x01", MaxContent-1) + "x"
	say(topic, aki, largest)
	wantContents(t, must(topic.After(0, 0)), largest)
	wantContents(t, must(topic.Before(topic.End(), 0)), largest)
}

func TestRosterHasOneEntryForEachOrigin(t *testing.T) {
	topic := newTopic(t)
	renamed := aki
	renamed.Name = "Akiko"
	desk, _, phone := topic.Join(aki), topic.Join(birch), topic.Join(renamed)
	for _, step := range []struct {
		leave func()
		want  []string
	}{{func() {}, []string{"Akiko", "Birch"}}, {desk, []string{"Birch", "Akiko"}}, {desk, []string{"Birch", "Akiko"}}, {phone, []string{"Birch"}}} {
		if step.leave(); !slices.Equal(names(topic), step.want) {
			t.Fatalf("got %q, want %q", names(topic), step.want)
		}
	}
}

func names(topic *Topic) (all []string) {
	for _, p := range topic.Roster() {
		all = append(all, p.Name)
	}
	return all
}
