package vterm

import (
	"reflect"
	"strings"
	"testing"
)

func TestAFollowerBecomesACopyWheneverItJoins(t *testing.T) {
	output := strings.Repeat("a line of \x1b[31mred\x1b[m\r\n", 12) + "日本語 and a line that is long enough to wrap\r\n" +
		"\x1b]2;a title\a\x1b[?2004h\x1b[>1u\x1b[?1002h\x1b[?1006h\x1b[5 q> draft" +
		"\x1b[?1049h\x1b[2;4r\x1b[3;2H\x1b[1;44mmenu\r\n\n\nmore\x1b[m\x1b[r\x1b[?25l\x1b[?1049l again"
	for joins := range len(output) {
		source, mirror := NewEmulator(20, 5, EmulatorOptions{}), NewEmulator(20, 5, EmulatorOptions{})
		_, _ = mirror.Write([]byte("stale\r\n\n\n\n\n\n\x1b[?1049h\x1b[?1h\x1b]2;cut off"))
		_, _ = source.Write([]byte(output[:joins]))
		source.Follow(func(p []byte, _ bool) { _, _ = mirror.Write(p) })
		for i := joins; i < len(output); i++ {
			_, _ = source.Write([]byte{output[i]})
		}
		got, want := mirror.Snapshot(), source.Snapshot()
		if got.Cursor != want.Cursor || got.Title != want.Title || mirror.inputModes() != source.inputModes() ||
			!reflect.DeepEqual(mirror.allLines(true), source.allLines(true)) {
			t.Fatalf("joined after %q:\n%q %+v\nwant\n%q %+v", output[:joins], mirror.Capture(true, true), got.Cursor, source.Capture(true, true), want.Cursor)
		}
	}
}
