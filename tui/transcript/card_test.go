package transcript

import (
	"strings"
	"testing"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/tui/internal/parttest"
	"pullcept/tui/keys"
)

// This declaration is all that a new kind of event with a card takes.
var deployed = event.DefineCard("test.deployed", func(files []string, r event.Reader) event.Card {
	return event.Card{Tone: event.Good, Title: r.T("start") + "!", Body: strings.Join(files, "\n")}
})

func TestANewKindOfEventHasItsCardInTheReadersLanguage(t *testing.T) {
	r := newRig(t)
	_, err := event.Post(r.Topic, deployed.New("v2", []string{"_a_.go", "b\x1b.go"}))
	parttest.Must(t, err)
	r.add(r.post("", "one"), r.post("", "two"), r.post("", "three"))
	for lang, title := range map[string]string{i18n.English: "▌ start!", i18n.Japanese: "▌ 起動!"} {
		r.m.Configure(i18n.New(lang), keys.Default())
		for _, want := range []string{title, "▌ _a_.go", "▌ b.go"} {
			if screen := r.screen(); !strings.Contains(screen, want) {
				t.Errorf("no %q in:\n%s", want, screen)
			}
		}
	}
}

func TestAnIndentedLineOfACardWrapsUnderItself(t *testing.T) {
	r := newRig(t)
	r.width = 40
	_, err := event.Post(r.Topic, deployed.New("v2", []string{"  Round the total once, after the tax has been added"}))
	parttest.Must(t, err)
	r.add(r.post("", "one"))
	r.expect("▌   Round the total", "▌   tax has been added")
}
