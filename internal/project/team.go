package project

import (
	"errors"
	"io/fs"
	"os"
	"reflect"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// Accounts returns the accounts of a team in a project's folder. It makes those that
// are missing, and brings the others in line with their seats. The seats must come
// from a trusted file, or from Pair.
func (s *Store) Accounts(dir string, team []config.TeamSeat) ([]config.Account, error) {
	s.saving.Lock()
	defer s.saving.Unlock()
	all := s.Config.Accounts()
	var accounts []config.Account
	for _, seat := range team {
		isNoSeat := func(a config.Account) bool { return !a.IsSeat() && room.SameName(a.Name, seat.Name) }
		if room.SameName(seat.Name, room.App().Name) || slices.ContainsFunc(all, isNoSeat) {
			return nil, i18n.Errorf("%s would be taken for someone else; choose another name", seat.Name)
		}
		account := config.Account{Project: dir}
		if i := slices.IndexFunc(all, func(a config.Account) bool { return a.Project == dir && config.SameName(a.Name, seat.Name) }); i >= 0 {
			account = all[i]
		}
		if !MatchesSeat(account, seat) {
			var err error
			account, err = s.Config.Save(seat.Apply(account))
			if err != nil {
				return nil, err
			}
		}
		accounts = append(accounts, account)
	}
	return accounts, nil
}

// MatchesSeat reports whether an account already has the settings that a project's file gives its seat.
func MatchesSeat(a config.Account, seat config.TeamSeat) bool {
	return reflect.DeepEqual(config.TeamSeatOf(a), config.TeamSeatOf(seat.Apply(a)))
}

// Admit returns an account as it is to be started in a project. An account that came from a
// project's file may start only in that project. It is first updated from the file, which
// has to be trusted.
func (s *Store) Admit(a config.Account, in Project) (config.Account, error) {
	if a.Project == "" {
		return a, nil
	}
	if a.Project != in.Dir {
		return a, i18n.Errorf("%s belongs to the project in %s, and this topic does not; to have one like it here, run `pullcept account copy %s NAME`",
			a.Name, a.Project, config.QuoteWord(a.ID))
	}
	f, err := s.Trusted(a.Project)
	if err != nil || !f.Exists {
		return a, err
	}
	i := slices.IndexFunc(f.Seats, func(seat config.TeamSeat) bool { return config.SameName(seat.Name, a.Name) })
	if i < 0 {
		return a, i18n.Errorf("%s has no seat named %s any more", f.Path(), a.Name)
	}
	accounts, err := s.Accounts(f.Dir, f.Seats[i:i+1])
	if err != nil {
		return a, err
	}
	return accounts[0], nil
}

// Pair returns the team for a project with no file. Its arguments are kinds of CLI.
func Pair(implementer, reviewer string) []config.TeamSeat {
	return []config.TeamSeat{
		{Name: "Ada", Kind: implementer, Worktree: true, Brief: "You implement. Commit your work on your branch, then ask Cody to review it, and fix what Cody finds."},
		{Name: "Cody", Kind: reviewer, Worktree: true, Wake: config.WakeMention,
			Brief: "You review. When Ada asks, read the commits on Ada's branch, and tell Ada what is wrong or that it is good. Leave the changes to Ada."},
	}
}

const fileHeader = `# This project's team, for pullcept. Each person agrees to it with "pullcept trust".
# setup = "npm ci"     # run in each new worktree
# check = "npm test"   # must pass on the merged code
# land = "ask"         # or "auto": land when a seat says that its task is done

`

// Create writes a file with a team in a folder that has none, and trusts it, since
// all that it runs are the admin's own accounts.
func (s *Store) Create(dir string, team []config.TeamSeat) (File, error) {
	path := File{Dir: dir}.Path()
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return File{}, i18n.Errorf("%s exists already; edit it, or delete it first", path)
	}
	if err != nil {
		return File{}, err
	}
	contents := config.ProjectFile{Seats: team}
	text := fileHeader + string(contents.TOML())
	_, err = out.WriteString(text)
	err = errors.Join(err, out.Close())
	if err == nil {
		_, err = s.Read(dir)
	}
	if err != nil {
		_ = os.Remove(path)
		return File{}, err
	}
	f := File{ProjectFile: contents, Dir: dir, Exists: true, Trusted: true, text: text}
	return f, s.Trust(f)
}
