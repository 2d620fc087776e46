package syntax

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// maxWord is the longest word that can name a language.
const maxWord = 32

// registry returns chroma's lexers, with Bash's rules for Plan 9's rc. chroma's
// own scanner for rc goes round for ever on a lone backtick, inside one call, where
// no deadline reaches it. It is replaced in chroma's registry, because Markdown's
// lexer looks others up there.
var registry = sync.OnceValue(func() *chroma.LexerRegistry {
	lexers.Register(chroma.MustNewLexer(lexers.Plan9RC.Config(), lexers.Get("bash").(*chroma.RegexLexer).MustRules))
	return lexers.GlobalLexerRegistry
})

// Language is one that can be coloured.
type Language struct {
	Name  string   // for people
	Words []string // for a fence, the usual one first
}

// Languages lists them by name.
var Languages = sync.OnceValue(func() []Language {
	var all []Language
	for _, lexer := range registry().Lexers {
		c := lexer.Config()
		words := slices.DeleteFunc(append([]string{strings.ToLower(c.Name)}, c.Aliases...), func(w string) bool { return !IsWord(w) })
		if len(words) > 0 {
			all = append(all, Language{c.Name, slices.Compact(words)})
		}
	}
	slices.SortFunc(all, func(a, b Language) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return all
})

// IsWord reports whether s, written after a fence, names a language: only a
// single word does. Anything else there is the first line of the code.
func IsWord(s string) bool {
	return s != "" && len(s) <= maxWord && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("+#-_.", r)
	})
}

// byWord indexes names, aliases and file extensions once, because chroma
// answers each unknown word by trying every file pattern that it has.
var byWord = sync.OnceValue(func() map[string]chroma.Lexer {
	index := map[string]chroma.Lexer{}
	for _, lexer := range registry().Lexers {
		for _, pattern := range lexer.Config().Filenames {
			if ext, ok := strings.CutPrefix(pattern, "*."); ok && index[ext] == nil {
				index[ext] = lexer
			}
		}
	}
	for _, name := range registry().Names(true) {
		index[strings.ToLower(name)] = registry().Get(name)
	}
	return index
})

func lexerOf(lang string) chroma.Lexer {
	if lang == "" {
		return nil
	}
	return byWord()[strings.ToLower(lang)]
}

// SampleBytes is how much of the start of a block [Detect] reads.
const SampleBytes = 2048

type sign struct {
	lang    string
	pattern *regexp.Regexp
}

// signs are tried in order, the least mistakable first. chroma can guess only
// a dozen languages, and Python, JavaScript and JSON are not among them.
var signs = sync.OnceValue(func() (all []sign) {
	for _, s := range [][2]string{
		{"diff", `^diff --git |^@@ -\d+(,\d+)? \+\d+`},
		{"python", `\A#!.*python`},
		{"bash", `\A#!.*sh\b`},
		{"php", `\A\s*<\?php`},
		{"xml", `\A\s*<\?xml`},
		{"html", `\A\s*<(?i:!doctype|html|head|body|div|span|p|a|ul|table|script)[\s>]`},
		{"json", `\A[\s\[]*\{\s*"[^"\n]*"\s*:`},
		{"go", `^package \w+$|^func (\(.*\) )?\w+[(\[]|\w := |\berr != nil|\bfmt\.[A-Z]|^type \w+ (struct|interface)`},
		{"rust", `^\s*(pub )?(async )?fn \w+[(<]|\blet mut |^use \w+::|\bprintln!\(`},
		{"cpp", `\bstd::|^#include <\w+>`},
		{"c", `^#include [<"]|^int main\(`},
		{"csharp", `^using System|\bConsole\.Write`},
		{"java", `^import java|\bSystem\.out\.|^\s*public (static |final )*(class|void) `},
		{"python", `^\s*(async )?def \w+\(.*:|^\s*class \w+(\(.*\))?:|^from [\w.]+ import |^import [\w.]+( as \w+)?$|^\s*print\(|^\s*for \w+ in .*:$`},
		{"typescript", `^(export )?(interface \w+ \{|type \w+ =)|\w: (string|number|boolean)\s*[,;)=]`},
		{"javascript", `^\s*(export )?(const|let|var) [\w{\[].*=|\bfunction\b ?\w*\(|\bconsole\.log\(|\) => |^import .* from ['"]`},
		{"ruby", `^\s*def \w+[^:\n]*$|^require ['"]|\bdo \|\w+`},
		{"sql", `(?i)\A\s*(select\s[^;]*\sfrom\s|insert into |update \w+ set |delete from |(create|alter) (table|index|view) )`},
		{"docker", `\AFROM \S+`},
		{"powershell", `\b(Get|Set|New|Remove|Invoke|Write)-[A-Z]\w+|\$env:\w`},
		{"console", `\A\$ \w`},
		{"bash", `^(sudo|cd|ls|echo|export|git|go|npm|npx|pip|cargo|make|curl|docker|apt|mkdir|grep|pullcept) |; (then|do)$`},
		{"css", `^[.#]?[\w-]+ \{\s*[a-z-]+: [^;\n]+;`},
		{"toml", `^\[[\w.-]+\]\n[\w-]+ = `},
		{"yaml", `\A(---\n)?[a-z][\w-]*:( .*)?\n\s*(- |[a-z][\w-]*:)`},
	} {
		all = append(all, sign{s[0], regexp.MustCompile("(?m)" + s[1])})
	}
	return all
})

// Detect guesses the language of code, and returns "" rather than a wild guess.
func Detect(code string) string {
	code = code[:min(len(code), SampleBytes)]
	for _, s := range signs() {
		if s.pattern.MatchString(code) {
			return s.lang
		}
	}
	return ""
}
