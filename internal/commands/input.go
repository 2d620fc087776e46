package commands

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pullcept/internal/i18n"
	"pullcept/internal/textmatch"
	"pullcept/room"
)

// MaxInput is the most text, in bytes, that a command takes from its input.
const MaxInput = room.MaxContent

// input reads all of the caller's input, up to the size of a post. After a byte
// order mark it is decoded; with none it is as it came, and may not be UTF-8.
func (c *Call) input() ([]byte, error) {
	if c.Terminal {
		c.note(c.Tr.T("type the text, and end it with Ctrl+D on a line of its own (on Windows, Ctrl+Z and Enter)"))
	}
	decoded := transform.NewReader(c.In, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, MaxInput+1))
	if len(text) > MaxInput {
		return nil, i18n.Errorf("the input is over the limit of %d bytes; save it to a file and use --attach", MaxInput)
	}
	return text, err
}

// readText reads a file of the host's, or for "-" the caller's input.
func (c *Call) readText(path string) ([]byte, error) {
	if path != "-" {
		return c.Session.Files().ReadText(c.Path(path))
	}
	text, err := c.input()
	if err == nil && !utf8.Valid(text) {
		return nil, i18n.Errorf("the text is not UTF-8; save the file as UTF-8")
	}
	return text, err
}

// text returns the words of a post, and below them, for a last "-", the caller's
// input. A stray byte, as in the diff of an old file, does not stop the post.
func (c *Call) text(words []string) (string, error) {
	last := len(words) - 1
	if words[last] != "-" {
		return strings.Join(words, " "), nil
	}
	input, err := c.input()
	if err == nil && !utf8.Valid(input) {
		c.note(c.Tr.T("the input is not all UTF-8, and the rest is posted as U+FFFD; to keep it, convert the text or use --attach"))
	}
	text := strings.TrimRight(strings.ReplaceAll(strings.ToValidUTF8(string(input), "\uFFFD"), "\r\n", "\n"), "\n")
	if last > 0 {
		text = strings.Join(words[:last], " ") + "\n\n" + text
	}
	return text, err
}

// answer puts a question to the person at the terminal, and returns their line.
func (c *Call) answer(prompt string) string {
	fmt.Fprint(c.Err, room.Plain(prompt))
	line, _ := bufio.NewReader(io.LimitReader(c.In, 1<<10)).ReadString('\n')
	return strings.TrimSpace(line)
}

// confirm asks a person before something is lost for good. A script is not asked.
func (c *Call) confirm(question string) bool {
	if !c.Terminal {
		return true
	}
	return textmatch.IsYes(c.answer(question + " [y/N] "))
}
