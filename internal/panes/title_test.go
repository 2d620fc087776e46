package panes

import (
	"testing"

	"pullcept/internal/i18n"
)

func TestOnlyOurOwnWordsInATitleAreTranslated(t *testing.T) {
	for title, want := range map[Title]string{
		{Message: "check: %s", Name: "Ada"}: "チェック: Ada",
		{Message: "setup: %s", Name: "Ada"}: "セットアップ: Ada",
		{Name: "check: 100%"}:               "check: 100%",
	} {
		if got := title.In(i18n.New(i18n.Japanese)); got != want {
			t.Errorf("%+v is shown as %q", title, got)
		}
	}
}
