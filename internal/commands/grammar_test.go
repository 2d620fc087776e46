package commands

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"pullcept/internal/i18n"
)

var update = flag.Bool("update", false, "write docs/reference/commands.md from the grammar")

const referenceMark = "<!-- The rest is written by: go test ./internal/commands -update -->\n"

func inEnglish() i18n.Translator { return i18n.New(i18n.English) }

func leaves() []*kong.Node { return newParser(&grammar{}).Model.Leaves(true) }

// canRun reports whether a command has a Run, and a Provide method for all that it takes.
func canRun(command reflect.Value) bool {
	provided := map[reflect.Type]bool{reflect.TypeFor[*Call](): true}
	for method, value := range command.Methods() {
		if strings.HasPrefix(method.Name, "Provide") {
			provided[value.Type().Out(0)] = true
		}
	}
	run := command.MethodByName("Run")
	return run.IsValid() && !slices.ContainsFunc(slices.Collect(run.Type().Ins()), func(in reflect.Type) bool { return !provided[in] })
}

func TestEveryCommandRunsAndExplainsItself(t *testing.T) {
	for _, node := range leaves() {
		if !canRun(node.Target.Addr()) || node.Help == "" {
			t.Errorf("%s lacks its Run or its help", pathOf(node))
		}
		for _, value := range node.Values() {
			if value.Help == "" && !value.Tag.Hidden {
				t.Errorf("%s: %s has no help", pathOf(node), value.Name)
			}
		}
	}
}

func TestTheManualFollowsTheGrammar(t *testing.T) {
	path := filepath.Join("..", "..", "docs", "reference", "commands.md")
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(page), referenceMark)
	want := head + referenceMark + reference()
	if *update {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if string(page) != want {
		t.Error("docs/reference/commands.md is behind; run go test ./internal/commands -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func reference() string {
	var page strings.Builder
	group := ""
	describedAt := map[string]string{} // by a flag's name and help, the first command that has it
	for _, node := range leaves() {
		if title := node.ClosestGroup().Title; title != group {
			group = title
			fmt.Fprintf(&page, "\n## %s\n", title)
		}
		command := strings.TrimPrefix(pathOf(node), "pullcept ")
		usage, rows := command, ""
		row := func(name, help string) {
			rows += strings.ReplaceAll(fmt.Sprintf("\x00 `%s` \x00 %s \x00\n", name, help), "|", `\|`)
		}
		for _, arg := range node.Positional {
			usage += " " + arg.Summary()
			row(arg.Summary(), arg.Help)
		}
		repeated := map[string][]string{} // flags, by the command that describes them
		for _, f := range node.Flags {
			if f.Hidden {
				continue
			}
			name := "--" + f.Name + when(!f.IsBool(), " "+f.FormatPlaceHolder())
			usage += when(f.Required && len(f.Xor) == 0, " "+name)
			// The help of --json is shorter than a pointer to it.
			if first, ok := describedAt[name+f.Help]; ok && f.Name != "json" {
				repeated[first] = append(repeated[first], "--"+f.Name)
				continue
			}
			describedAt[name+f.Help] = command
			row(when(f.Short != 0, "-"+string(f.Short)+", ")+name, f.Help)
		}
		for _, first := range slices.Sorted(maps.Keys(repeated)) {
			row(strings.Join(repeated[first], "`, `"), "As for `"+first+"`.")
		}
		fmt.Fprintf(&page, "\n### `%s`\n\n%s\n", usage, node.Help)
		page.WriteString(when(node.Detail != "", "\n"+node.Detail+"\n"))
		page.WriteString(when(rows != "", "\n| | |\n|---|---|\n"+strings.ReplaceAll(rows, "\x00", "|")))
	}
	return page.String()
}

func TestALineThatOpensTheScreenReadsAlikeInBothGrammars(t *testing.T) {
	for _, args := range [][]string{nil, {"attach"}, {"attach", "-t", "Release notes", "--seat=Lin", "-r"}} {
		var whole grammar
		if _, err := newParser(&whole).Parse(args); err != nil {
			t.Fatal(err)
		}
		command, _ := Parse(args, nil, inEnglish, io.Discard, io.Discard)
		if got := command.parsed.Selected().Target.Interface(); got != whole.Attach || command.Name() != "attach" {
			t.Errorf("%q gave %+v, want %+v", args, got, whole.Attach)
		}
	}
}

func TestApprovalsShowWhatATerminalWouldHide(t *testing.T) {
	got := approvalJSON{ID: "1", Account: "Ada", Tool: "Bash", Detail: "rm x\r\x1b[2Kls\u202e\u200b\U000e0041\n2 Bo: Read"}.describe()
	if want := "1 Ada: Bash\n  rm x\\r\\x1b[2Kls\\u202e\\u200b\\U000e0041\n  2 Bo: Read"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{"", "help topic", "say\n--to\nAda\n- item", "seat\nstart\nAda\n--size\n80x24", "__complete\nlog\n-t\n:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := slices.Collect(strings.SplitSeq(line, "\n"))
		command, code := Parse(args, nil, inEnglish, io.Discard, io.Discard)
		if command == nil && code != ExitDone && code != ExitUsage {
			t.Errorf("%q gave %d", args, code)
		}
		if command != nil && command.Where() == InRunningHost {
			command.Run(&Call{Out: io.Discard, Err: io.Discard})
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		Parse([]string{"say", "hello"}, nil, inEnglish, io.Discard, io.Discard)
	}
}
