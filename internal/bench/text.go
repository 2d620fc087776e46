package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A lineMaker writes one line of 60 to 100 columns, without its line break.
// Lines differ, so that no program gains by finding two the same.
type lineMaker func(*bytes.Buffer, *rand.Rand)

var (
	words         = strings.Fields("the quick brown fox jumps over a lazy dog while building testing and linking every package again")
	japaneseWords = strings.Fields("素早い 茶色の 狐が のろまな 犬を 飛び越える。 ビルド テスト 完了しました、 設定 を 確認")
)

func asciiLine(b *bytes.Buffer, r *rand.Rand) {
	for range 12 + r.IntN(5) {
		b.WriteString(words[r.IntN(len(words))] + " ")
	}
}

// colourLine gives each word a colour: one of 8, of 256, or a true one.
func colourLine(b *bytes.Buffer, r *rand.Rand) {
	for range 12 + r.IntN(5) {
		switch r.IntN(3) {
		case 0:
			fmt.Fprintf(b, "\x1b[1;3%dm", r.IntN(8))
		case 1:
			fmt.Fprintf(b, "\x1b[38;5;%dm", r.IntN(256))
		case 2:
			fmt.Fprintf(b, "\x1b[38;2;%d;%d;%dm", r.IntN(256), r.IntN(256), r.IntN(256))
		}
		b.WriteString(words[r.IntN(len(words))] + "\x1b[m ")
	}
}

func japaneseLine(b *bytes.Buffer, r *rand.Rand) {
	for range 10 + r.IntN(4) {
		b.WriteString(japaneseWords[r.IntN(len(japaneseWords))])
	}
}

// textFile writes at least size bytes of lines, the same in every run, and
// returns the path.
func (l *lab) textFile(line lineMaker, size int) string {
	var b bytes.Buffer
	for r := rand.New(rand.NewPCG(1, 1)); b.Len() < size; b.WriteByte('\n') {
		line(&b, r)
	}
	path := filepath.Join(l.tempDir(), "text")
	l.check(os.WriteFile(path, b.Bytes(), 0o600))
	return path
}
