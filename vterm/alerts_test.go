package vterm

import (
	"io"
	"strings"
	"testing"
)

func TestNotificationsAreKeptAndAnnounced(t *testing.T) {
	for osc, want := range map[string]string{
		"9;build done; 3 failed":         "build done; 3 failed",
		"9;42 tests passed":              "42 tests passed",
		"9;4;1;50":                       "",
		`9;9;C:\src`:                     "",
		"9;a\u009bb":                     "ab",
		"9;" + strings.Repeat("あ", 2000): strings.Repeat("あ", maxNotification),
		"777;notify;Make;完了":             "Make: 完了",
		"777;notify;;only a body":        "only a body",
		"777;precmd":                     "",
		"99;;hello":                      "hello",
		"99;i=1:p=body:e=1;aGk=":         "hi",
		"99;i=1:p=?;":                    "",
	} {
		e, woken := NewEmulator(10, 2, EmulatorOptions{}), make(chan struct{}, 1)
		e.WatchAlerts(woken)
		_, _ = io.WriteString(e, "text\x1b]"+osc+"\a")
		if got := e.Alerts(); got.Text != want || got.Bells != 0 || int(got.Notifications) != len(woken) || (len(woken) == 1) != (want != "") {
			t.Errorf("%.40q gives %+v, and %d signals", osc, got, len(woken))
		}
	}
}
