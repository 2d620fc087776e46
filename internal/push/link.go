package push

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"unicode"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
)

// DefaultServer is the public server of ntfy's makers.
const DefaultServer = "https://ntfy.sh"

// The topics' names start with these, so that a server's access rules can name them.
const (
	topicPrefix = "pullcept-"
	replyPrefix = "pullcept-reply-"
)

const maxToken = 1024 // bytes

// link is all that is needed to reach one phone. Its topics are ntfy's, not the room's.
type link struct {
	target
	secrets
}

// target is the part of a link that is no secret.
type target struct {
	Server   string `json:"server"`
	Answers  bool   `json:"answers"`
	Language string `json:"language"`
}

type secrets struct {
	Topic         string `json:"topic"`
	ReplyTopic    string `json:"reply_topic"`
	Authorization string `json:"authorization"` // the header's value; empty for an open server
	CodeKey       string `json:"code_key"`      // never leaves this machine
}

// savedLink is a link as the file has it.
type savedLink struct {
	target
	Secrets string `json:"secrets"` // their JSON, encrypted
}

func newLink(setup Setup) (link, error) {
	address, err := parseServer(setup.Server)
	if err != nil {
		return link{}, err
	}
	l := link{secrets: secrets{Topic: topicPrefix + rand.Text(), ReplyTopic: replyPrefix + rand.Text(), CodeKey: rand.Text()}}
	token := strings.TrimSpace(setup.Token)
	switch {
	case len(token) > maxToken || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return link{}, &config.Mistake{Key: "token", Err: i18n.Errorf("an access token is one word, such as tk_ and 29 letters or digits")}
	case token != "":
		l.Authorization = "Bearer " + token
	case address.User != nil:
		password, _ := address.User.Password()
		l.Authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(address.User.Username()+":"+password))
	}
	address.User = nil
	l.target = target{Server: address.String(), Answers: setup.Answers, Language: setup.Language}
	return l, nil
}

// parseServer does not quote a wrong address, which may hold a password.
func parseServer(text string) (*url.URL, error) {
	text = cmp.Or(strings.TrimSpace(text), DefaultServer)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(strings.TrimRight(text, "/"))
	isWeb := err == nil && (address.Scheme == "https" || address.Scheme == "http") && address.Hostname() != ""
	if !isWeb || address.Path != "" || strings.ContainsAny(text, "?#") {
		return nil, &config.Mistake{Key: "server", Err: i18n.Errorf("write the server as https://HOST or http://HOST:PORT, with no topic after it")}
	}
	return address, nil
}

// Disclosure says, a sentence each, what will leave the machine and who can read it.
func (setup Setup) Disclosure(tr i18n.Translator) []string {
	address, err := parseServer(setup.Server)
	if err != nil {
		return nil
	}
	lines := []string{tr.T("While you are away, the name of each seat that waits and the kind of its wait are sent to %s.", address.Host)}
	if setup.Answers {
		lines = append(lines, tr.T("So is the text of each permission request and question, with any command, path or file contents in it."))
	}
	lines = append(lines, tr.T("Whoever runs that server or can read the topic sees this, and so may Google or Apple, who carry it to phones."))
	if setup.Answers {
		lines = append(lines, tr.T("Whoever runs the server could also press a button, and so allow a command in your name."))
	}
	if address.Scheme == "http" {
		lines = append(lines, tr.T("With http://, anyone on the network in between can do the same."))
	}
	return lines
}

func (l link) url(path string) string { return l.Server + "/" + path }

func (l link) seal(vault *config.Store) (*savedLink, error) {
	plain, _ := json.Marshal(l.secrets) // strings cannot fail
	sealed, err := vault.Seal(string(plain))
	return &savedLink{l.target, sealed}, err
}

func (s *Service) openLink() (link, error) {
	saved := s.store.link()
	if saved == nil {
		return link{}, errOff
	}
	l := link{target: saved.target}
	plain, err := s.config.Unseal(saved.Secrets)
	if err == nil {
		err = json.Unmarshal([]byte(plain), &l.secrets)
	}
	if err != nil {
		return link{}, i18n.Errorf("cannot decrypt the push topics: %w; run `pullcept push setup` again", err)
	}
	return l, nil
}
