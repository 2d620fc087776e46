package desktop

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

const (
	// maxLine bounds one line of a log. A longer one is skipped and counted.
	maxLine = 4 << 20
	// batchBytes is how much of a log goes to the disk with one sync.
	batchBytes = 1 << 20
)

// line is a post as the desktop app logs it. The pointers are its required fields.
type line struct {
	Role     string  `json:"role"`
	ID       *string `json:"message_id"`
	Speaker  *string `json:"speaker"`
	FullName string  `json:"full_name"`
	Account  string  `json:"account"`
	FromApp  bool    `json:"from_app"`
	Content  *string `json:"content"`
	To       names   `json:"to"`
	TS       *string `json:"ts"`
}

// names is a list that old versions wrote as one string.
type names []string

func (n *names) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	err := json.Unmarshal(text, (*[]string)(n))
	*n = slices.DeleteFunc(*n, func(name string) bool { return strings.TrimSpace(name) == "" })
	return err
}

// parsePost returns a post with its attachments as paths below the attachments folder.
func parsePost(text []byte) (room.Post, bool) {
	var l line
	parsed := utf8.Valid(text) && json.Unmarshal(text, &l) == nil
	if !parsed || l.ID == nil || l.Speaker == nil || l.Content == nil || l.TS == nil {
		return room.Post{}, false
	}
	p := room.Post{
		Role: l.Role, ID: *l.ID, Speaker: *l.Speaker, FullName: l.FullName,
		Account: accountID(l.Account), FromApp: l.FromApp, To: l.To, TS: *l.TS,
	}
	if p.ID == "" || len(p.ID) > room.MaxID {
		p.ID = derivedID(p.ID + p.TS + *l.Content)
	}
	p.Content, p.Attachments = cutAttachments(*l.Content)
	return p, true
}

// nextLine returns a line that is valid until the next call. One past maxLine is
// read to its end and returned as something that is not a post.
func nextLine(lines *bufio.Reader) ([]byte, error) {
	text, err := lines.ReadSlice('\n')
	for errors.Is(err, bufio.ErrBufferFull) {
		text = []byte("too long")
		_, err = lines.ReadSlice('\n')
	}
	return text, err
}

func (t *topicImporter) importLog(ctx context.Context, lines *bufio.Reader) error {
	f, err := os.Open(t.from.log)
	if err != nil {
		t.warn(i18n.Errorf("not brought: %w", err))
		return nil
	}
	defer f.Close()
	lines.Reset(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	var (
		batch   []room.Post
		size    int
		skipped lineCount
		dates   = logDates{previous: formatDate(t.from.fallbackDate())}
	)
	for number := 1; err == nil; number++ {
		var text []byte
		text, err = nextLine(lines)
		size += len(text)
		if p, ok := parsePost(text); ok {
			dates.correct(&p, number)
			batch = append(batch, p)
		} else if len(bytes.TrimSpace(text)) > 0 {
			skipped.add(number, "")
		}
		if size >= batchBytes || err != nil {
			if err := errors.Join(ctx.Err(), t.importPosts(batch)); err != nil {
				return err
			}
			t.progress.Bytes += int64(size)
			if err == nil {
				t.report()
			}
			batch, size = batch[:0], 0
		}
	}
	if !errors.Is(err, io.EOF) {
		t.warn(i18n.Errorf("its log could not be read to the end: %w", err))
	}
	if skipped.count > 0 {
		t.warn(i18n.Errorf("lines skipped as torn, incomplete, too long or not UTF-8: %d, the first at %s:%d", skipped.count, t.from.log, skipped.first))
	}
	dates.report(t.from.log, t.warn)
	return nil
}

func (t *topicImporter) importPosts(posts []room.Post) error {
	if len(posts) == 0 {
		return nil
	}
	if err := t.open(posts[0].ID); err != nil {
		return err
	}
	for i := range posts {
		p := &posts[i]
		a, _ := t.Config.Account(p.Account)
		// The desktop app logs no colour, and draws a post in its account's.
		p.Hue = a.Hue
		switch {
		case a.Kind == config.KindPerson:
			p.Origin = room.PersonOrigin(a.ID)
		case a.ID != "" && a.IsSeat():
			p.Origin = room.SeatOrigin(a.ID)
		case p.Role == "" && a.Kind == config.KindMCP:
			p.Role = room.RoleMCP // older versions log no role, and here it is what makes a notice
		}
		for j, path := range p.Attachments {
			p.Attachments[j] = t.attach(path)
		}
	}
	added, err := t.to.Import(posts)
	t.Posts += added
	return err
}
