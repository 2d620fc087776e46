package i18n

import (
	"strings"
	"testing"
)

// glossary has the one Japanese word for each thing, and the words that are not to be used for it.
var glossary = []struct{ english, word, avoid string }{
	{"delivery", "配信", "配達"},
	{"terminal", "端末", "ターミナル"},
	{"cold, locked", "ロック", "休眠"},
	{"pin", "ピン留め", "固定"},
	{"to seat", "参加", "着席"},
	{"seat", "シート", "座席"},
	{"context", "会話", "文脈"},
	{"permission request", "許可リクエスト", "承認"},
	{"topic", "トピック", "話題"},
	{"room", "ルーム", "部屋"},
	{"folder", "フォルダー", "ディレクトリ"},
	{"worktree", "ワークツリー", "作業ツリー"},
	{"land", "取り込", "着地 ランディング"},
	{"inbox", "受信箱", "受信トレイ インボックス"},
	{"interrupt", "中断", "割り込"},
}

func TestJapaneseHasOneWordForEachThing(t *testing.T) {
	catalogue, err := readCatalogues()
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range glossary {
		used := false
		for _, text := range catalogue {
			used = used || strings.Contains(text, entry.word)
			for other := range strings.FieldsSeq(entry.avoid) {
				if strings.Contains(text, other) {
					t.Errorf("%q: for %s write %s, not %s", text, entry.english, entry.word, other)
				}
			}
		}
		if !used {
			t.Errorf("nothing says %s", entry.word)
		}
	}
}
