//go:build unix

package push

import (
	"strings"
	"testing"

	"pullcept/internal/inbox"
	"pullcept/internal/push/ntfytest"
)

func TestTheRealServerTakesEveryKindOfMessageAndCarriesItsCodes(t *testing.T) {
	server := ntfytest.Start(t)
	f := newFixture(t, openSettings(t, ""))
	warning := must(f.Set(t.Context(), Setup{Server: server.URL, Answers: true}))
	if warning == nil || !strings.Contains(warning.Error(), "needs a token") {
		t.Errorf("with no token: %v", warning)
	}
	setup := Setup{Server: server.URL, Token: ntfytest.Token, Answers: true}
	f.equal(must(f.Set(t.Context(), setup)), nil)
	url := must(f.Status()).URL
	if _, err := f.Set(t.Context(), Setup{Server: server.URL, Token: "tk_wrong"}); err == nil || must(f.Status()).URL != url {
		t.Errorf("a wrong token replaced a set-up that works: %v", err)
	}

	server.Stop()
	const odd = "Bash: printf 'a\\nb' \"日本語\"; echo {{.x}} <b>\n\tnext, line"
	f.add(inbox.Approval, "odd", odd)
	f.add(inbox.Approval, "long", "Bash: "+strings.Repeat("long ", 5000))
	f.add(inbox.Question, "many", "which one?", "a, b; c", strings.Repeat("長", 200), "three", "four")
	f.add(inbox.Question, "full", "full"+strings.Repeat("あ", 990), "yes")
	f.add(inbox.Question, "over", "over"+strings.Repeat("あ", 3990), "yes")
	f.add(inbox.Question, "folded", "unsent text", "yes")
	f.add(inbox.Finished, "done", "unsent text")
	server.Wait("the failure to be noted", func() bool { return len(f.store.problems()) == 2 })
	if strings.Contains(f.problems(), topicPrefix) {
		t.Errorf("a topic shows in %s", f.problems())
	}
	server.Start()
	f.equal(server.Expect(url, "2 things").Message, "Ada has a question\nAda has finished")
	var labels []string
	all := server.Messages(url)
	for _, m := range all {
		labels = append(labels, m.Labels())
	}
	f.equal(labels, []string{"Allow,Deny", "Deny", "1. a, b; c,2. 長長長長長長長長長長…,3. three", "yes", "", ""})
	f.equal(all[0].Message, odd)

	for _, b := range []ntfytest.Button{all[0].Actions[0], all[0].Actions[1], all[0].Actions[0], all[2].Actions[0], all[1].Actions[0]} {
		server.Press(b)
	}
	server.Wait("the answers", func() bool { return len(f.answered()) >= 3 })
	f.equal(f.answered(), []string{"odd {true }", "many {false a, b; c}", "long {false }"})
	server.Wait("the problems to clear", func() bool { return f.problems() == "" })

	// New topics end the old codes, and an open question gets new ones.
	f.equal(must(f.Set(t.Context(), setup)), nil)
	url = must(f.Status()).URL
	stale := server.Expect(url, "full").Actions[0]
	stale.Body = all[3].Actions[0].Body
	server.Press(stale)
	server.Press(server.Expect(url, "unsent text").Actions[0])
	server.Wait("the answer", func() bool { return len(f.answered()) > 3 })
	f.equal(f.answered()[3:], []string{"folded {false yes}"})
}
