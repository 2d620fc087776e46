package actions

import (
	"maps"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
)

// checkFollowsFile refuses an edit of a project's account that its next start would undo.
func (s Accounts) checkFollowsFile(a, was config.Account) error {
	if was.Project == "" || project.MatchesSeat(a, config.TeamSeatOf(was)) {
		return nil
	}
	if f, _ := s.svc.Projects.Read(was.Project); f.Exists { // one with a mistake still counts
		return i18n.Errorf("%s follows %s; change it there", was.Name, f.Path())
	}
	return nil
}

// CopyOf starts a new account that is like the seat's with this name or id, secrets
// included. It has no name yet, a colour of its own, and belongs to no project.
func (s Accounts) CopyOf(nameOrID string) (AccountDraft, error) {
	if err := s.Need(ManageAccounts); err != nil {
		return AccountDraft{}, err
	}
	d, err := s.DraftOf(nameOrID)
	if err != nil {
		return AccountDraft{}, err
	}
	a := d.Account
	if !a.IsSeat() {
		return AccountDraft{}, i18n.Errorf("%s is no seat, and only a seat's account can be copied", a.Name)
	}
	a.ID, a.Name, a.FullName, a.Project, a.Hue = "", "", "", "", nil
	a.Args, a.Env = slices.Clone(a.Args), maps.Clone(a.Env)
	if a.Avatar == config.AvatarImage {
		a.Avatar = ""
	}
	return AccountDraft{Account: a}, nil
}
