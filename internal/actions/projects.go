package actions

import (
	"cmp"

	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/room"
)

// Projects gives topics their projects, and trusts and seats what a project's file names.
type Projects struct{ session *Session }

// Projects returns the part of the session for projects.
func (s *Session) Projects() Projects { return Projects{s} }

// Here returns the folder of the project that the caller is in, or "". A seat's
// worktree is no project of its own.
func (p Projects) Here() string {
	s := p.session
	root := project.Root(s.dir)
	if !s.Can(HostFiles) || root == "" || s.svc.Projects.InWorktree(root) {
		return ""
	}
	return root
}

// Choose checks a folder and a base branch. An empty folder is that of the project
// that the caller is in, else the caller's own.
func (p Projects) Choose(dir, base string) (project.Project, error) {
	s := p.session
	if err := s.Need(HostFiles); err != nil {
		return project.Project{}, err
	}
	chosen, err := project.New(cmp.Or(dir, p.Here(), s.dir), base)
	if err == nil && s.svc.Projects.InWorktree(chosen.Dir) {
		return project.Project{}, i18n.Errorf("%s is a seat's worktree; name the project's own folder", chosen.Dir)
	}
	return chosen, err
}

// Set gives a topic a project that Choose returned, or none. Seats that have worked
// in the topic stay in their folders.
func (p Projects) Set(topicID string, to project.Project) error {
	if err := p.session.Need(HostFiles); err != nil {
		return err
	}
	return p.session.svc.Rooms.SetProject(topicID, to.Dir, to.Base)
}

// NewTopic is Session.NewTopic in a project that Choose returned, or in none.
func (p Projects) NewTopic(title string, in project.Project) (*room.Topic, error) {
	topic, err := p.session.NewTopic(title)
	if err == nil && in.Dir != "" {
		err = p.Set(topic.ID(), in)
	}
	return topic, err
}
