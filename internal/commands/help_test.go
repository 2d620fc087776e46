package commands

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// parseIn returns all that parsing a line prints in a language.
func parseIn(t *testing.T, language, line string) (command *Command, printed string, code int) {
	t.Helper()
	args, err := config.SplitArgs(line)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	command, code = Parse(args, []string{"claude", "codex"}, func() i18n.Translator { return i18n.New(language) }, &out, &out)
	return command, out.String(), code
}

func TestEveryExampleParses(t *testing.T) {
	for line := range strings.SplitSeq(firstSteps+"\n"+examples, "\n") {
		if command, printed, _ := parseIn(t, i18n.English, strings.TrimPrefix(line, "pullcept")); command == nil {
			t.Errorf("%s: %s", line, printed)
		}
	}
}

func TestEveryPageHasAnExampleAndItsJapanese(t *testing.T) {
	ja := i18n.New(i18n.Japanese)
	for _, node := range append(leaves(), newParser(&grammar{}).Model.Node) {
		if len(examplesOf(node)) == 0 {
			t.Errorf("%s has no example", pathOf(node))
		}
		for _, text := range []string{node.Help, node.Detail} {
			if text != "" && ja.T(text) == text {
				t.Errorf("%s: no translation of %q", pathOf(node), text)
			}
		}
	}
}

func TestHelpPages(t *testing.T) {
	for _, c := range []struct{ language, line, want string }{
		{"en", "--help", "Examples:\n  pullcept\n"},
		{"en", "help seat start", "Examples:\n  pullcept seat start Lin --wait\n"},
		{"en", "task --help", "Commands:\n  task add "},
		{"en", "account add -h", "--[no-]worktree"},
		{"ja", "--help", "\nホスト\n  attach"},
		{"ja", "account add --help", "claude, codex、person"},
		{"ja", "invite --help", "既定: member"},
	} {
		_, page, code := parseIn(t, c.language, c.line)
		if code != ExitDone || !strings.Contains(page, c.want) {
			t.Errorf("%s gave %d, and lacks %q:\n%s", c.line, code, c.want, page)
		}
		for _, line := range strings.Split(page, "\n")[1:] { // the usage is one line, however long
			if ansi.StringWidth(line) > 80 {
				t.Errorf("%s: too wide: %s", c.line, line)
			}
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for _, c := range []struct{ language, line, want string }{
		{"en", "seat list", "did you mean `pullcept status`?"},
		{"en", "version", "did you mean `pullcept --version`?"},
		{"en", "stauts", "did you mean `pullcept status`?"},
		{"en", "ＳＴＡＴＵＳ", "did you mean `pullcept status`?"},
		{"en", "topics", "did you mean `pullcept topic`?"},
		{"en", "topic delete x", "did you mean `pullcept topic rm`?"},
		{"en", "task lsit", "did you mean `pullcept task list`?"},
		{"en", "land Lin", "did you mean `pullcept seat land`?"},
		{"en", "bogus", "pullcept: unexpected argument bogus\nRun `pullcept --help` for usage.\n"},
		{"ja", "acount", "`pullcept account` の間違い"},
		{"ja", "bogus", "余分な引数があります: bogus\n使い方は"},
		{"ja", "log --folow", `--folow というオプションはありません。"--follow" の間違い`},
		{"ja", "say", "を指定してください"},
		{"ja", "seat", "次のいずれかを指定"},
		{"ja", "invite Bo", "必要なオプションがありません"},
		{"ja", "invite Bo --key k --role owner", "のいずれかです"},
		{"ja", "log --tail 1 --after x", "同時に指定できません"},
		{"ja", "log --tail x", "整数"},
		{"ja", "log --topic", "値がありません"},
		{"ja", "say hi --to", "値がありません"},
		{"ja", "ask Lin hi --timeout soon", "時間"},
	} {
		if _, printed, code := parseIn(t, c.language, c.line); code != ExitUsage || !strings.Contains(printed, c.want) || strings.Contains(printed, "%!") {
			t.Errorf("%s gave %d and %q, want %q", c.line, code, printed, c.want)
		}
	}
}
