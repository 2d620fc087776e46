package config

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pullcept/internal/i18n"
)

// maxServers bounds the entries of mcp-servers.json.
const maxServers = 64

// A Server is an entry of mcp-servers.json: a local MCP server that the host runs.
type Server struct {
	Key     string   `json:"-"`
	Command string   `json:"command"` // empty in an entry for a remote server, which cannot be run
	Args    []string `json:"args"`
	Env     Env      `json:"env"` // in the clear if written by hand

	// These are only written by hand. SaveServer leaves them as they are.
	Dir      string `json:"cwd"`
	EnvFile  string `json:"envFile"`
	Type     string `json:"type"`
	URL      string `json:"url"`
	Disabled bool   `json:"disabled"`
	Enabled  *bool  `json:"enabled"`
	// Raw is the whole entry, with the fields that pullcept does not know.
	Raw json.RawMessage `json:"-"`
}

// IsOff reports whether the entry is turned off, in either way that other programs write that.
func (s Server) IsOff() bool { return s.Disabled || s.Enabled != nil && !*s.Enabled }

const serversKey = "mcpServers"

// isServerList reports whether a top-level key holds servers: in Claude Desktop's
// file, which is our form, or in VS Code's.
func isServerList(key string) bool {
	return strings.EqualFold(key, serversKey) || strings.EqualFold(key, "servers")
}

// ReadServers reads a file in the form of mcp-servers.json, in order of key.
func ReadServers(path string) ([]Server, error) {
	text, err := readOptional(path)
	if err != nil {
		return nil, err
	}
	return parseServers(path, text)
}

func parseServers(path string, text []byte) ([]Server, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	var file struct {
		Version any               `json:"version"`
		Servers map[string]Server `json:"mcpServers"`
		VSCode  map[string]Server `json:"servers"`
	}
	err := DecodeJSON(path, text, &file)
	if version, _ := file.Version.(float64); version > formatVersion {
		return nil, &Mistake{File: path, Key: "version", Err: newerVersionError(int(version))}
	}
	if err != nil {
		return nil, err
	}
	mistakeAt := func(key string, err error) error {
		quoted, _ := json.Marshal(key)
		return &Mistake{File: path, Line: lineAt(text, bytes.LastIndex(text, quoted)), Key: serversKey, Err: err}
	}
	if file.Servers == nil && file.VSCode == nil && bytes.Contains(text, []byte(`"command"`)) {
		return nil, mistakeAt("command", i18n.Errorf("the servers are not where pullcept looks; write them as {\"mcpServers\": {\"NAME\": {\"command\": …}}}"))
	}
	if len(file.Servers)+len(file.VSCode) > maxServers {
		return nil, &Mistake{File: path, Key: serversKey, Err: errTooManyServers}
	}
	entries := object{}
	for listKey, list := range asObject(text) {
		if !isServerList(listKey) {
			continue
		}
		for key, raw := range asObject(list) {
			if entries[key] != nil {
				return nil, mistakeAt(key, i18n.Errorf("two entries are named %q; rename or remove one", key))
			}
			entries[key] = raw
		}
	}
	var servers []Server
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if err := CheckName(key); err != nil {
			return nil, mistakeAt(key, err)
		}
		// Encoded afresh, so that a change in the file's layout is no change of the entry.
		server := Server{Key: key, Raw: encodeJSON(asObject(entries[key]))}
		_ = json.Unmarshal(server.Raw, &server) // DecodeJSON has accepted it
		server.Command = strings.TrimSpace(server.Command)
		servers = append(servers, server)
	}
	return servers, nil
}

var errTooManyServers = i18n.Errorf("there can be at most %d servers; remove some", maxServers)

// Servers returns the local MCP servers in order of key.
func (s *Store) Servers() []Server {
	servers := slices.Clone(s.current.Load().servers)
	for i, server := range servers {
		servers[i].Args, servers[i].Env = slices.Clone(server.Args), maps.Clone(server.Env)
	}
	return servers
}

// Server returns the entry with this key.
func (s *Store) Server(key string) (Server, bool) {
	for _, server := range s.Servers() {
		if server.Key == key {
			return server, true
		}
	}
	return Server{}, false
}

// ServerAccount returns the account that a server speaks as.
func (s *Store) ServerAccount(key string) (Account, bool) {
	for _, a := range s.current.Load().allAccounts {
		if a.Kind == KindMCP && a.Server == key {
			return a.clone(), true
		}
	}
	return Account{}, false
}

// ServerAccountID is the id of the account that a server gets by itself.
func ServerAccountID(key string) string {
	if id := "mcp-" + EscapeID(key); ValidID(id) {
		return id
	}
	return fmt.Sprintf("mcp-%.16x", sha256.Sum256([]byte(key)))
}

// EscapeID writes each byte that is not a letter, a digit, - or _ as %XX.
func EscapeID(id string) string {
	var b strings.Builder
	for _, c := range []byte(id) {
		if c == '-' || c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

func withServerAccounts(accounts []Account, servers []Server) []Account {
	all := slices.Clone(accounts)
	for _, server := range servers {
		id := ServerAccountID(server.Key)
		isItsAccount := func(a Account) bool { return a.ID == id || a.Kind == KindMCP && a.Server == server.Key }
		if !slices.ContainsFunc(accounts, isItsAccount) {
			all = append(all, Account{ID: id, Name: server.Key, Kind: KindMCP, Server: server.Key})
		}
	}
	return all
}

// SaveServer adds or replaces an entry and seals its environment. Fields that
// pullcept does not know stay as they are, or for a new entry come from extra,
// a JSON object that may be nil.
func (s *Store) SaveServer(server Server, extra json.RawMessage) error {
	if err := cmp.Or(atKey("name", CheckName(server.Key)), server.Env.check()); err != nil {
		return err
	}
	if strings.TrimSpace(server.Command) == "" {
		return atKey("command", i18n.Errorf("a server needs a command"))
	}
	sealed, err := s.vault.seal(server.Env)
	if err != nil {
		return err
	}
	env := map[string]string{}
	for name, value := range sealed {
		env[name] = string(value)
	}
	return s.changeServers(func(entries object) {
		if old, ok := entries[server.Key]; ok {
			extra = old
		}
		entry := asObject(extra)
		setField(entry, "command", server.Command)
		setField(entry, "args", append([]string{}, server.Args...))
		setField(entry, "env", env)
		entries[server.Key] = encodeJSON(entry)
	})
}

// changeServers edits the file as it is on disk now; see changeAccounts.
func (s *Store) changeServers(edit func(entries object)) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	defer s.load()
	path := s.home.Servers()
	text, err := readOptional(path)
	if err != nil {
		return err
	}
	if _, err := parseServers(path, text); err != nil {
		return err
	}
	file, entries := asObject(text), object{}
	for key, value := range file {
		if isServerList(key) {
			maps.Copy(entries, asObject(value))
			delete(file, key)
		}
	}
	edit(entries)
	if len(entries) > maxServers {
		return errTooManyServers
	}
	setField(file, serversKey, entries)
	if file["version"] == nil {
		setField(file, "version", formatVersion)
	}
	return writeText(path, encodeJSON(file))
}
