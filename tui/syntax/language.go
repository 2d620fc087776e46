package syntax

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

// maxWord is the longest word that can name a language.
const maxWord = 32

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

func lexerOf(lang string) chroma.Lexer { return byWord()[strings.ToLower(lang)] }

// SampleBytes is how much of the start of a block [Detect] reads.
const SampleBytes = 2048

// signs are the patterns that give a language away, the least mistakable first.
// chroma can guess only a dozen languages, and Python, JavaScript and JSON are not
// among them.
var signs = []sign{
	newSign("diff", `^diff --git |^@@ -\d+(,\d+)? \+\d+`),
	newSign("python", `\A#!.*python`),
	newSign("bash", `\A#!.*sh\b`),
	newSign("php", `\A\s*<\?php`),
	newSign("xml", `\A\s*<\?xml`),
	newSign("html", `\A\s*<(?i:!doctype|html|head|body|div|span|p|a|ul|table|script)[\s>]`),
	newSign("json", `\A[\s\[]*\{\s*"[^"\n]*"\s*:`),
	newSign("go", `^package \w+$|^func (\(.*\) )?\w+[(\[]|\w := |\berr != nil|\bfmt\.[A-Z]|^type \w+ (struct|interface)`),
	newSign("rust", `^\s*(pub )?(async )?fn \w+[(<]|\blet mut |^use \w+::|\bprintln!\(`),
	newSign("cpp", `\bstd::|^#include <\w+>`),
	newSign("c", `^#include [<"]|^int main\(`),
	newSign("csharp", `^using System|\bConsole\.Write`),
	newSign("java", `^import java|\bSystem\.out\.|^\s*public (static |final )*(class|void) `),
	newSign("python", `^\s*(async )?def \w+\(.*:|^\s*class \w+(\(.*\))?:|^from [\w.]+ import |^import [\w.]+( as \w+)?$|^\s*print\(|^\s*for \w+ in .*:$`),
	newSign("typescript", `^(export )?(interface \w+ \{|type \w+ =)|\w: (string|number|boolean)\s*[,;)=]`),
	newSign("javascript", `^\s*(export )?(const|let|var) [\w{\[].*=|\bfunction\b ?\w*\(|\bconsole\.log\(|\) => |^import .* from ['"]`),
	newSign("ruby", `^\s*def \w+[^:\n]*$|^require ['"]|\bdo \|\w+`),
	newSign("sql", `(?i)\A\s*(select\s[^;]*\sfrom\s|insert into |update \w+ set |delete from |(create|alter) (table|index|view) )`),
	newSign("docker", `\AFROM \S+`),
	newSign("powershell", `\b(Get|Set|New|Remove|Invoke|Write)-[A-Z]\w+|\$env:\w`),
	newSign("console", `\A\$ \w`),
	newSign("bash", `^(sudo|cd|ls|echo|export|git|go|npm|npx|pip|cargo|make|curl|docker|apt|mkdir|grep|pullcept) |; (then|do)$`),
	newSign("css", `^[.#]?[\w-]+ \{\s*[a-z-]+: [^;\n]+;`),
	newSign("toml", `^\[[\w.-]+\]\n[\w-]+ = `),
	newSign("yaml", `\A(---\n)?[a-z][\w-]*:( .*)?\n\s*(- |[a-z][\w-]*:)`),
}

type sign struct {
	lang    string
	pattern *regexp.Regexp
}

func newSign(lang, pattern string) sign { return sign{lang, regexp.MustCompile("(?m)" + pattern)} }

// Detect guesses the language of code, and returns "" rather than a wild guess.
func Detect(code string) string {
	code = code[:min(len(code), SampleBytes)]
	for _, s := range signs {
		if s.pattern.MatchString(code) {
			return s.lang
		}
	}
	return ""
}
