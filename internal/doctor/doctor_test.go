package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/vterm"
)

// With this variable set, the test binary is a CLI that gives it as its version.
const answerVariable = "DOCTOR_TEST_ANSWER"

func TestMain(m *testing.M) {
	switch answer := os.Getenv(answerVariable); answer {
	case "":
		m.Run()
	case "crash":
		fmt.Fprintln(os.Stderr, "no \x1b[31mnode\nat line 1")
		os.Exit(9)
	default:
		fmt.Println(answer)
	}
}

func healthy(t *testing.T, env ...string) Options {
	t.Helper()
	return Options{
		Tr: i18n.New(i18n.English), Home: config.Home(filepath.Join(t.TempDir(), "a", "home")), Terminal: true,
		Env: append([]string{"TERM=xterm-256color", "COLORTERM=truecolor", "LANG=ja_JP.utf8", "WT_SESSION=1"}, env...),
	}
}

// expect runs the checks, and looks for each text in the report.
func expect(t *testing.T, o Options, wantOK bool, texts ...string) string {
	t.Helper()
	var report strings.Builder
	o.Out = &report
	if ok := Run(t.Context(), o); ok != wantOK {
		t.Errorf("ok is %v:\n%s", ok, &report)
	}
	for _, text := range texts {
		if !strings.Contains(report.String(), text) {
			t.Errorf("no %q in:\n%s", text, &report)
		}
	}
	return report.String()
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := disk.WriteFile(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func TestAHealthyMachineGetsNoAdviceAndIsLeftAsItWas(t *testing.T) {
	o := healthy(t)
	report := expect(t, o, true, "true colour", "on first use", "no proxy")
	// A test binary has no console beside it, and may have no desktop login.
	report = regexp.MustCompile(`(?s)\nSystem\n.*?\n\n`).ReplaceAllString(report, "")
	if strings.Contains(report, "->") {
		t.Errorf("advice in:\n%s", report)
	}
	if left, _ := os.ReadDir(filepath.Dir(filepath.Dir(string(o.Home)))); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestTerminalFindings(t *testing.T) {
	expect(t, healthy(t, "TERM=dumb"), true, "warn  TERM", "TERM=xterm-256color")
	expect(t, healthy(t, "NO_COLOR=yes"), true, "colours are off")
	if runtime.GOOS == "windows" {
		expect(t, healthy(t, "WT_SESSION="), true, "classic console")
	} else {
		expect(t, healthy(t, "LC_ALL=ja_JP.eucJP"), true, "ja_JP.eucJP is not UTF-8")
	}
	o := healthy(t)
	o.Terminal, o.Tr = false, i18n.New(i18n.Japanese)
	expect(t, o, true, "ssh -t を")
}

func TestHomeFindings(t *testing.T) {
	o := healthy(t)
	write(t, o.Home.KeyFile(), "key")
	expect(t, o, true, "no keyring", o.Home.KeyFile())

	write(t, o.Home.Settings(), "\nlangauge = 'ja'\n")
	expect(t, o, false, "FAIL", "config.toml:2")

	o.Home = config.Home(filepath.Join(o.Home.Settings(), "below"))
	expect(t, o, false, "cannot be written", "PULLCEPT_HOME")
}

func TestEachCLIIsComparedWithTheTestedVersion(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for answer, want := range map[string]string{
		"2.10.0 (Tool)":   "is the tested version",
		"tool-cli 2.9.30": "older than the tested 2.10.0\n        -> to upgrade it: get tool",
		"v10.0.0-beta.1":  "Tool 10.0.0 (" + self + ") is newer",
		"hello":           "names no version",
		"crash":           "code 9: no  [31mnode\n",
	} {
		o := healthy(t, answerVariable+"="+answer)
		o.Kinds = []seats.Kind{
			{Title: "Tool", Command: self, Tested: "2.10.0", Install: "get tool"},
			{Title: "Absent", Command: "absent", Install: "get absent"},
			{Title: "Any program"},
		}
		if report := expect(t, o, true, want, "absent is not on PATH", "get absent"); strings.Contains(report, "Any program") {
			t.Errorf("a kind with no command was looked for:\n%s", report)
		}
	}
}

func TestAProxyMustPassOverLoopback(t *testing.T) {
	const proxy = "https_proxy=http://me:hunter2@proxy.invalid"
	for want, lists := range map[string][][]string{
		"would catch": {nil, {"NO_PROXY=localhost"}, {"NO_PROXY=127.0.0.10"}, {"NO_PROXY=127.0.0.1", "no_proxy=.corp"}},
		"passes over": {{"no_proxy=.corp, 127.0.0.1"}, {"NO_PROXY=*"}},
	} {
		for _, list := range lists {
			if report := expect(t, healthy(t, append(list, proxy)...), true, want); strings.Contains(report, "hunter2") {
				t.Errorf("the password is in:\n%s", report)
			}
		}
	}
}

func TestItSaysWhichConsolePanesUse(t *testing.T) {
	c := checker{healthy(t)}
	for _, test := range []struct {
		got  finding
		want level
		text string
	}{
		{c.console(vterm.PassThrough, nil), good, "ships with pullcept"},
		{c.console(vterm.Windows11, os.ErrNotExist), note, "not beside pullcept.exe"},
		{c.console(vterm.Windows10, os.ErrPermission), warning, "every CLI: permission denied"},
		{c.loginSession("Aqua"), good, "Keychain"},
		{c.loginSession("Background"), warning, "Keychain"},
	} {
		if test.got.level != test.want || !strings.Contains(test.got.fact, test.text) {
			t.Errorf("got %+v, want level %s and %q", test.got, test.want, test.text)
		}
	}
}
