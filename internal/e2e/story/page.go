package story

import (
	"os"
	"regexp"
	"strings"
)

// Page is what a walk-through tells its reader to do.
type Page struct {
	// Scripts are its blocks of shell commands.
	Scripts []string
	// Steps are the items of its numbered lists.
	Steps []Step
}

// Step is one thing to do on the screen.
type Step struct {
	// Keys are its code spans, such as "Ctrl+Q D".
	Keys []string
	// Text is what to type before Enter, from its block of text.
	Text string
}

var (
	script   = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	step     = regexp.MustCompile("(?m)^[0-9]+\\. (.*)(?:\n\n +```text\n +(.*))?")
	codeSpan = regexp.MustCompile("`([^`]+)`")
)

// ReadPage reads a walk-through's Markdown.
func ReadPage(path string) (Page, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Page{}, err
	}
	markdown := strings.ReplaceAll(string(text), "\r\n", "\n")
	var page Page
	for _, block := range script.FindAllStringSubmatch(markdown, -1) {
		page.Scripts = append(page.Scripts, block[1])
	}
	for _, item := range step.FindAllStringSubmatch(markdown, -1) {
		s := Step{Text: item[2]}
		for _, span := range codeSpan.FindAllStringSubmatch(item[1], -1) {
			s.Keys = append(s.Keys, span[1])
		}
		page.Steps = append(page.Steps, s)
	}
	return page, nil
}
