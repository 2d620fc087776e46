package room

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
)

// Limits on a draft. The errors spell them out in fixed sentences, by which a
// catalogue can translate them.
const (
	MaxContent        = 1 << 20   // bytes of text
	MaxName           = 128       // characters in a speaker's or an addressee's name
	MaxAddressees     = 64        // names in To
	MaxID             = 128       // bytes in a message id
	MaxAttachments    = 32        // files on one post
	maxAttachmentSize = 256 << 20 // bytes in each
)

// Ids are shown to models and typed in shells, so they hold nothing to quote.
func invalidInID(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.:+=/~-", r)
}

// newPost checks a draft and makes the post that it would become. It also returns the
// mentions of nobody.
func (t *Topic) newPost(s Speaker, d Draft) (p Post, unknown []string, err error) {
	if err := d.Check(s); err != nil {
		return Post{}, nil, err
	}
	p = Post{
		Role: s.Role, ID: d.ID, Speaker: s.Name, Account: s.Account, FromApp: s.Role == RoleApp,
		Content: d.Content, TS: cmp.Or(d.TS, timestamp(time.Now())), Hue: s.Hue, Origin: s.Origin,
		Quiet: d.Quiet || s.Role == RoleGuide,
	}
	if !utf8.ValidString(p.Content) {
		p.Content = strings.ToValidUTF8(p.Content, "\uFFFD")
	}
	if p.ID == "" {
		p.ID = uuid.NewString()
	}
	if s.FullName != s.Name {
		p.FullName = s.FullName
	}
	found := mentioned{rest: p.Content}
	if mayMention := !p.Notice() && !d.NoMentions && hasAtSign(p.Content); mayMention || len(d.To) > 0 {
		names := newDirectory(append(t.Roster(), d.Accounts...), d.Known)
		for _, ref := range d.To {
			p.To = addNames(p.To, names.resolve(ref)...)
		}
		if mayMention {
			found = names.read(p.Content)
		}
	}
	if strings.TrimSpace(found.rest) == "" && len(d.Attachments) == 0 {
		return Post{}, nil, ErrEmpty
	}
	p.To = addNames(p.To, found.to...)
	return p, found.unknown, nil
}

// Check returns an error if the draft is past a limit, or its id or time is malformed.
// It opens no file. Topic.Post calls it too.
func (d Draft) Check(s Speaker) error {
	switch {
	case len(d.Content) > MaxContent:
		return errors.New("the post is over the limit of 1 MiB; attach it as a file, or give its path")
	case len(d.To) > MaxAddressees:
		return errors.New("the addressees are over the limit of 64; name nobody to address everyone")
	case len(d.Attachments) > MaxAttachments:
		return errors.New("the attachments are over the limit of 32; send them in several posts")
	case len(d.ID) > MaxID:
		return errors.New("the message_id is over the limit of 128 bytes; use a UUID")
	case strings.ContainsFunc(d.ID, invalidInID):
		return fmt.Errorf("message_id %q may hold only letters, digits and _.:+=/~-; use a UUID", d.ID)
	}
	if d.TS != "" {
		if _, ok := readTime(d.TS); !ok || len(d.TS) > len(time.RFC3339Nano) {
			return fmt.Errorf("ts %.40q is not an RFC 3339 time; leave it out to mean now", d.TS)
		}
	}
	for _, name := range append([]string{s.Name}, d.To...) {
		if utf8.RuneCountInString(name) > MaxName {
			return errors.New("a name is over the limit of 128 characters; use a shorter one")
		}
	}
	return nil
}
