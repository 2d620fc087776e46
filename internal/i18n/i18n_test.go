package i18n

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	goi18n "github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		setting string
		env     map[string]string
		want    string
	}{
		{"auto", nil, English},
		{"ja", map[string]string{"LC_ALL": "en_US.UTF-8"}, Japanese},
		{"EN", map[string]string{"LANG": "ja_JP.UTF-8"}, English},
		{"auto", map[string]string{"LC_ALL": "C", "LANG": "ja_JP.UTF-8"}, English},
		{"auto", map[string]string{"LC_MESSAGES": "ja_JP", "LANG": "de_DE"}, Japanese},
		{"", map[string]string{SystemLanguage: "ja-JP"}, Japanese},
		{"", map[string]string{"LANG": "en_GB", SystemLanguage: "ja-JP"}, English},
	} {
		if got := Choose(c.setting, func(name string) string { return c.env[name] }); got != c.want {
			t.Errorf("Choose(%q, %v) = %s, want %s", c.setting, c.env, got, c.want)
		}
	}
}

func TestTranslates(t *testing.T) {
	bundle := goi18n.NewBundle(language.Japanese)
	bundle.MustAddMessages(language.Japanese,
		&goi18n.Message{ID: "%d posts", Other: "%d 件"},
		&goi18n.Message{ID: "open %s: %w", Other: "%s を開けません: %w"},
		&goi18n.Message{ID: "gone", Other: "ありません"})
	ja := Translator{goi18n.NewLocalizer(bundle, Japanese)}
	nested := fmt.Errorf("seat: %w", Errorf("open %s: %w", "a", fmt.Errorf("b: %w", errors.New("gone"))))
	for got, want := range map[string]string{
		ja.N(1, "%d post", "%d posts", 1):           "1 件",
		New(English).N(1, "%d post", "%d posts", 1): "1 post",
		ja.T("not listed"):                          "not listed",
		ja.Error(nested):                            "seat: a を開けません: b: ありません",
		New(English).Error(nested):                  "seat: open a: b: gone",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if !errors.Is(Errorf("open %s: %w", "a", fs.ErrNotExist), fs.ErrNotExist) {
		t.Error("Errorf lost the cause")
	}
}
