package actions

import (
	"cmp"
	"slices"

	"pullcept/internal/config"
	"pullcept/seats"
)

// Welcome is called before a screen opens. On a machine with no agent, neither as an
// account nor on PATH, it seats the built-in one, so that the first post gets an
// answer. topicID may be empty.
func (s *Session) Welcome(topicID string) error {
	s.svc.checkMacLogin()
	s.svc.makingGuide.Lock()
	defer s.svc.makingGuide.Unlock()
	kinds := s.svc.Seats.Kinds()
	builtIn := slices.IndexFunc(kinds, func(kind seats.Kind) bool { return kind.BuiltIn })
	if !s.Can(ManageAccounts) || builtIn < 0 ||
		slices.ContainsFunc(s.svc.Config.Accounts(), config.Account.IsSeat) || len(s.InstalledKinds()) > 0 {
		return nil
	}
	if f, _ := s.Projects().Read(s.Projects().Here()); len(f.Seats) > 0 {
		return nil // the project's team is offered instead
	}
	topic, err := s.Topic(cmp.Or(topicID, s.Projects().OpeningTopic()))
	if err != nil {
		topic, err = s.Projects().NewTopicHere()
		if err != nil {
			return err
		}
	}
	account, err := s.svc.Config.Save(config.Account{Name: kinds[builtIn].Title, Kind: kinds[builtIn].Name})
	if err != nil {
		return err
	}
	_, err = s.StartSeat(topic, account, seats.StartOptions{})
	return err
}
