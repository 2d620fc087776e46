// Package ntfytest runs the real ntfy server on loopback, with access control on, and
// plays the phone that subscribes to it.
package ntfytest

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e/tools"
	"pullcept/vterm"
)

// Token may read and write pullcept's topics. Without it, only replies can be posted.
const Token = "tk_madeupfortestsmadeupfortests0"

// passwordHash is a bcrypt hash, which a user has to have. Nobody signs in with it.
const passwordHash = "$2a$10$aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"

const patience = 2 * time.Minute

// Server is an ntfy server that keeps its port and its messages across a restart.
type Server struct {
	URL string

	t       testing.TB
	command vterm.Command
	process *vterm.Process
}

// Start runs a server until the test ends. settings are further lines of its server.yml.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := &Server{t: t}
	program, err := tools.Ntfy()
	s.check(err)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	s.check(free.Close())
	s.URL = "http://" + free.Addr().String()
	dir := t.TempDir()
	settings = append(settings,
		"listen-http: "+free.Addr().String(), "cache-file: cache.db", "auth-file: auth.db", "auth-default-access: deny-all",
		"auth-users: ['me:"+passwordHash+":user']", "auth-tokens: ['me:"+Token+"']",
		"auth-access: ['me:pullcept-*:rw', 'everyone:pullcept-reply-*:write-only']",
		"visitor-request-limit-burst: 100000", "log-level: error")
	s.check(os.WriteFile(filepath.Join(dir, "server.yml"), []byte(strings.Join(settings, "\n")), 0o600))
	s.command = vterm.Command{Path: program, Args: []string{"serve", "--config", "server.yml"}, Dir: dir, Env: []string{"HOME=" + dir}}
	t.Cleanup(s.Stop)
	s.Start()
	return s
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Start starts a stopped server, and returns once it listens.
func (s *Server) Start() {
	s.t.Helper()
	p, err := vterm.StartProcess(s.command)
	s.check(err)
	s.process = p
	said := make(chan []byte, 1)
	go func() { _, _ = io.Copy(io.Discard, p.Stdout) }()
	go func() { text, _ := io.ReadAll(p.Stderr); said <- text }()
	s.Wait("ntfy to listen", func() bool {
		select {
		case text := <-said:
			s.t.Fatalf("ntfy ended: %s", text)
		default:
		}
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		return err == nil && conn.Close() == nil
	})
}

// Stop ends the server.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.Close()
	}
}

// Wait waits for a condition.
func (s *Server) Wait(what string, ok func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !ok(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("waited %v for %s", patience, what)
		}
	}
}

// Message is a message as a phone gets it.
type Message struct {
	Title, Message string
	Actions        []Button
	Raw            string `json:"-"`
}

// Button is a message's action.
type Button struct {
	Label, URL, Method, Body string
	Headers                  map[string]string
}

// Labels returns the labels of the buttons, with commas between them.
func (m Message) Labels() string {
	var labels []string
	for _, b := range m.Actions {
		labels = append(labels, b.Label)
	}
	return strings.Join(labels, ",")
}

// Messages returns all that the topic at url has had.
func (s *Server) Messages(url string) (all []Message) {
	s.t.Helper()
	body := s.do(Button{Method: "GET", URL: url + "/json?poll=1&since=all", Headers: map[string]string{"Authorization": "Bearer " + Token}})
	for line := range bytes.Lines(body) {
		m := Message{Raw: string(line)}
		s.check(json.Unmarshal(line, &m))
		all = append(all, m)
	}
	return all
}

// Expect waits for a message with text in it.
func (s *Server) Expect(url, text string) (found Message) {
	s.t.Helper()
	s.Wait("a message with "+text, func() bool {
		for _, found = range s.Messages(url) {
			if strings.Contains(found.Title+"\n"+found.Message, text) {
				return true
			}
		}
		return false
	})
	return found
}

// Press does what a phone does for a button.
func (s *Server) Press(b Button) {
	s.t.Helper()
	s.do(b)
}

// do repeats a request that is forbidden, which ntfy may answer while it serves another.
func (s *Server) do(b Button) (body []byte) {
	s.t.Helper()
	var status int
	for range 5 {
		status, body = s.doOnce(b)
		if status != http.StatusForbidden {
			break
		}
	}
	if status != http.StatusOK {
		s.t.Fatalf("%s %s: %s", b.Method, b.URL, body)
	}
	return body
}

func (s *Server) doOnce(b Button) (status int, body []byte) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), b.Method, b.URL, strings.NewReader(b.Body))
	s.check(err)
	request.Close = true
	for name, value := range b.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	s.check(err)
	return response.StatusCode, body
}
