package config

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	frontMatter = regexp.MustCompile(`(?s)^\s*---[ \t]*\n(?:(.*?)\n)??---[ \t]*(?:\n|$)`)
	nameLine    = regexp.MustCompile(`(?mi)^name:[ \t]*(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'|(.*?))(?:[ \t]+#.*)?[ \t]*$`)
	plainYAML   = regexp.MustCompile(`^\pL[\pL\pN\pM_-]*$`)
)

func splitFrontMatter(text string) (name, body string) {
	head := frontMatter.FindStringSubmatch(text)
	if head == nil {
		return "", text
	}
	if m := nameLine.FindStringSubmatch(head[1]); m != nil {
		quoted, _ := strconv.Unquote(`"` + m[1] + `"`)
		name = quoted + strings.ReplaceAll(m[2], "''", "'") + m[3]
	}
	return name, text[len(head[0]):]
}

func yamlText(text string) string {
	if plainYAML.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
