package actions

import (
	"context"
	"os"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/desktop"
	"pullcept/internal/disk"
	"pullcept/internal/i18n"
)

// Importer brings in the desktop app's data.
type Importer struct{ *caller }

// Importer returns the part of the session for imports.
func (s *Session) Importer() Importer { return Importer{&s.caller} }

// importOffered is an empty file whose presence ends the first run's offer.
func (svc *Service) importOffered() string { return svc.Home.Path("import-offered") }

// Offer returns the desktop app's folder. ok is set if it exists, and an
// import has been neither run nor declined.
func (s Importer) Offer() (dir string, ok bool) {
	dir, found := desktop.Folder(os.Getenv)
	if !found || !s.Can(ManageAccounts) {
		return "", false
	}
	_, err := os.Stat(s.svc.importOffered())
	return dir, err != nil
}

// Decline keeps the offer from being made again.
func (s Importer) Decline() error {
	if err := s.Need(ManageAccounts); err != nil {
		return err
	}
	return disk.WriteFile(s.svc.importOffered(), nil)
}

// Open reads the desktop app's folder, among whose people the caller may be.
func (s Importer) Open(dir string) (*desktop.Source, error) {
	if err := s.Need(ManageAccounts); err != nil {
		return nil, err
	}
	return desktop.Open(config.ExpandHome(dir))
}

// Run brings in the desktop app's folder. me, unless empty, is the id of the
// person there whom the owner signs in as from the next connection on.
func (s Importer) Run(ctx context.Context, dir, me string, progress func(desktop.Progress)) (desktop.Report, error) {
	source, err := s.Open(dir)
	switch {
	case err != nil:
		return desktop.Report{}, err
	case me != "" && s.grant != nil: // only the owner has no grant
		return desktop.Report{}, i18n.Errorf("only the owner can become one of the imported people")
	case me != "" && !slices.ContainsFunc(source.People(), func(p config.Account) bool { return p.ID == me }):
		return desktop.Report{}, i18n.Errorf("%q is not one of the people in that folder", me)
	case !s.svc.importing.TryLock():
		return desktop.Report{}, i18n.Errorf("another import is running; wait for it to end")
	}
	defer s.svc.importing.Unlock()
	report, err := source.Import(ctx, desktop.Target{
		Config: s.svc.Config, Rooms: s.svc.Rooms, AdoptSession: s.svc.Seats.AdoptSession, Progress: progress,
	})
	if _, came := s.svc.Config.Account(me); err == nil && came {
		err = s.svc.setOwner(me)
	}
	if err == nil {
		err = s.Decline()
	}
	return report, err
}

// ImportSummary is a report's counts as one sentence.
func ImportSummary(tr i18n.Translator, r desktop.Report) string {
	return tr.T("Added: accounts %d, avatars %d, servers %d, topics %d, posts %d, attachments %d. Conversations to resume: %d.",
		r.Accounts, r.Avatars, r.Servers, r.Topics, r.Posts, r.Attachments, r.Sessions)
}
