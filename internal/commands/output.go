package commands

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/event"
	"pullcept/room"
)

func (c *Call) println(line any) error {
	_, err := fmt.Fprintln(c.Out, line)
	return err
}

// JSON prints a value on one line.
func (c *Call) JSON(v any) error { return writeJSON(c.Out, v) }

// writeJSON also escapes the controls that JSON allows to stand as they are,
// since a terminal obeys C1 controls and changes of direction.
func writeJSON(w io.Writer, v any) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	text := line.String()
	for i := strings.IndexFunc(text, isControl); i >= 0; i = strings.IndexFunc(text, isControl) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if _, err := fmt.Fprintf(w, `%s\u%04x`, text[:i], r); err != nil {
			return err
		}
		text = text[i+size:]
	}
	_, err := io.WriteString(w, text)
	return err
}

func isControl(r rune) bool {
	return r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// jsonArrayFlag is the --json of the commands that print a list.
type jsonArrayFlag struct {
	JSON bool `help:"Print a JSON array."`
}

// list prints the same items as a JSON array, or else as rows of a table.
func (c *Call) list(asJSON bool, items any, rows [][]string) error {
	if asJSON {
		return c.JSON(items)
	}
	return c.table(rows)
}

// headings returns the first row of a table in the caller's language.
func (c *Call) headings(names ...string) (row []string) {
	for _, name := range names {
		row = append(row, c.Tr.T(name))
	}
	return row
}

// table prints rows in columns, by their width on a terminal, which
// text/tabwriter gets wrong for wide characters. No cell can break its line.
func (c *Call) table(rows [][]string) error {
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i] = room.OneLine(row[i])
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	out := bufio.NewWriter(c.Out)
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		fmt.Fprintln(out, strings.TrimRight(line.String(), " "))
	}
	return out.Flush()
}

// when returns text if the condition holds, and else nothing.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// postJSON is a post as scripts get it.
type postJSON struct {
	ID          string   `json:"message_id"`
	Speaker     string   `json:"speaker"`
	Content     string   `json:"content"`
	To          []string `json:"to"`
	TS          string   `json:"ts"`
	Role        string   `json:"role"`
	Account     string   `json:"account,omitempty"`
	Topic       string   `json:"topic"`
	LastSeen    string   `json:"last_seen,omitempty"`
	Attachments []string `json:"attachments,omitempty"`

	Kind    string          `json:"kind,omitempty"`
	Subject string          `json:"subject,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func newPostJSON(topicID string, p room.Post) postJSON {
	return postJSON{
		ID: p.ID, Speaker: p.Speaker, Content: p.Content, To: append([]string{}, p.To...), TS: p.TS, Role: p.Role,
		Account: p.Account, Topic: topicID, LastSeen: p.LastSeen, Attachments: p.Attachments,
		Kind: p.Kind, Subject: p.Subject, Data: p.Data,
	}
}

// reader is whom events are worded for.
func (c *Call) reader() event.Reader { return event.Reader{Translator: c.Tr, Zone: c.Zone} }

// describePost shows a post to a person: a heading, and under it the text,
// indented so that no line of it can pass for a heading. The role comes before
// all that a speaker chooses, for the same reason.
func describePost(p room.Post, reader event.Reader) string {
	heading := fmt.Sprintf("%s (%s) %s", reader.In(p.Time()).Format(time.DateTime), p.Role, p.Speaker)
	if len(p.To) > 0 {
		heading += " -> " + strings.Join(p.To, ", ")
	}
	lines := []string{room.OneLine(heading + " [" + p.ID + "]"), strings.ReplaceAll(room.Plain(event.Text(p, reader)), "\n", "\n  ")}
	for _, path := range p.Attachments {
		lines = append(lines, "+ "+room.OneLine(path))
	}
	return strings.Join(lines, "\n  ")
}

// printPosts returns a function that prints a page of a topic's posts in few writes.
func (c *Call) printPosts(w io.Writer, topicID string, asJSON bool) func([]room.Post) error {
	out := bufio.NewWriterSize(w, 32<<10)
	return func(posts []room.Post) error {
		for _, post := range posts {
			// A bufio.Writer keeps its first error for Flush.
			if asJSON {
				_ = writeJSON(out, newPostJSON(topicID, post))
			} else {
				fmt.Fprintln(out, describePost(post, c.reader()))
			}
		}
		return out.Flush()
	}
}
