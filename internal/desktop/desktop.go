// Package desktop brings in the data folder of the desktop app.
//
// It only reads that folder. Everything keeps its id, and what the home folder
// already has under an id is left as it is, so an import can be run again, to
// finish one that was cut short or to fetch what is new.
package desktop

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// Folder returns where the desktop app keeps its data, if it has any there.
func Folder(getenv func(string) string) (string, bool) {
	dir := filepath.Join(getenv("APPDATA"), "org.liplus-project.pullcept")
	return dir, filepath.IsAbs(dir) && isDataFolder(dir)
}

func isDataFolder(dir string) bool {
	has := func(name string) bool { return exists(filepath.Join(dir, name)) }
	return has("config.json") || has("logs/main") || has("logs/main.jsonl")
}

// A Source is a data folder whose accounts, servers and index have been read.
type Source struct {
	dir      string
	accounts []account
	servers  []config.Server
	topics   []topic
}

// Open reads all but the logs, so that a folder that cannot be understood is
// refused before anything is brought.
func Open(dir string) (*Source, error) {
	if !isDataFolder(dir) {
		return nil, i18n.Errorf("%s has no config.json and no logs; name the desktop app's data folder, which Windows keeps at %s", dir, `%APPDATA%\org.liplus-project.pullcept`)
	}
	s := &Source{dir: dir}
	var accountsErr, serversErr, topicsErr error
	s.accounts, accountsErr = readAccounts(s.path("config.json"))
	s.servers, serversErr = config.ReadServers(s.path("mcp-servers.json"))
	s.topics, topicsErr = s.readTopics()
	if err := cmp.Or(accountsErr, serversErr, topicsErr); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Source) path(elem ...string) string {
	return filepath.Join(append([]string{s.dir}, elem...)...)
}

func readJSON(path string, v any) error {
	text, err := config.ReadText(path)
	if err != nil {
		return err
	}
	return config.DecodeJSON(path, text, v)
}

// People returns the people among the accounts, with the ids that they will
// have. The folder does not say which of them is its user.
func (s *Source) People() []config.Account {
	var people []config.Account
	for _, a := range s.accounts {
		if person := a.identity(); person.Kind == config.KindPerson && person.ID != "" {
			people = append(people, person)
		}
	}
	return people
}

// Target is where an import goes.
type Target struct {
	Config *config.Store
	Rooms  *room.Store
	// AdoptSession gives a seat the conversation to resume, unless it has one.
	AdoptSession func(topic *room.Topic, accountID, sessionID string) error
	// Progress, if set, is called as the logs are read.
	Progress func(Progress)
}

// Progress says how far an import has come.
type Progress struct {
	Topic, Topics int   // the one being read, from 1, and how many there are
	Bytes, Total  int64 // of all logs
}

// Percent is the share of the logs that has been read.
func (p Progress) Percent() int {
	if p.Total == 0 {
		return 100
	}
	return int(min(100, 100*p.Bytes/p.Total))
}

// A Report counts what an import added, and lists what it could not bring.
type Report struct {
	Accounts, Servers, Avatars, Topics, Posts, Attachments int
	// Sessions counts the conversations on offer, also those that a seat knew already.
	Sessions int
	// Left has a sentence for each thing that did not come, or will not work as it is.
	Left []error
}

// importer is one import.
type importer struct {
	*Source
	Target
	Report
	progress Progress
}

func (r *importer) warn(err error) { r.Left = append(r.Left, err) }

// Import brings everything in. An error means that the home folder could not be
// written or ctx ended; the report then counts what came before it.
func (s *Source) Import(ctx context.Context, target Target) (Report, error) {
	r := &importer{Source: s, Target: target}
	if err := target.Config.Reload(); err != nil {
		return r.Report, err
	}
	err := r.importAccounts(ctx)
	if err == nil {
		r.importServers()
		err = r.importTopics(ctx)
	}
	if notes, _ := os.ReadDir(s.path("logs", "main", "work-status")); len(notes) > 0 {
		r.warn(i18n.Errorf("the work notes in logs/main/work-status were not brought, because pullcept keeps none"))
	}
	return r.Report, err
}
