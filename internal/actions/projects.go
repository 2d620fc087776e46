package actions

import (
	"cmp"
	"slices"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/internal/project"
	"pullcept/room"
	"pullcept/seats"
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
	p.session.bringEnviron(topicID)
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

// NewTopicHere makes a topic with no title in the project that the caller is in, if any.
func (p Projects) NewTopicHere() (*room.Topic, error) {
	var in project.Project
	if here := p.Here(); here != "" {
		in, _ = p.Choose(here, "") // a folder that has just gone is no reason to lose a post
	}
	return p.NewTopic("", in)
}

// OfTopic returns a topic's project or, if it has none or is nil, the one that the caller is in.
func (p Projects) OfTopic(topic *room.Topic) (project.Project, error) {
	if topic != nil && topic.Info().Dir != "" {
		return project.Of(topic), p.session.Need(HostFiles)
	}
	return p.Choose("", "")
}

// OpeningTopic returns the id of the topic that a screen opens on, or "" for a new one.
// That is the caller's current topic, unless they are in a project to which it does not
// belong. Then it is the project's latest topic, else the current one if that has no folder.
func (p Projects) OpeningTopic() string {
	s, here := p.session, project.Project{Dir: p.Here()}
	current := s.DefaultTopic()
	if current != nil && (here.Dir == "" || p.belongs(current, here)) {
		return current.ID()
	}
	lastUsed := func(info room.Info) int64 { return max(info.Created.Unix(), info.LastPost.Unix()) }
	topics := slices.DeleteFunc(s.Topics(), func(info room.Info) bool { return info.Archived || !here.Holds(info.Dir) })
	if len(topics) > 0 {
		return slices.MaxFunc(topics, func(a, b room.Info) int { return cmp.Compare(lastUsed(a), lastUsed(b)) }).ID
	}
	if current != nil && current.Info().Dir == "" && len(s.svc.Seats.Folders(current)) == 0 {
		return current.ID()
	}
	return ""
}

// belongs reports whether a topic is a project's. For a topic with no folder, the folders
// of its seats decide.
func (p Projects) belongs(topic *room.Topic, to project.Project) bool {
	if info := topic.Info(); info.Dir != "" {
		return to.Holds(info.Dir) && !info.Archived
	}
	return slices.ContainsFunc(p.session.svc.Seats.Folders(topic), func(dir string) bool { return to.Holds(project.RealPath(dir)) })
}

// FindAccount returns the account that a name or id means in a topic, or with nil in the
// caller's default one: that of a seat running there, else the project's, else the owner's own.
func (s *Session) FindAccount(name string, topic *room.Topic) (config.Account, error) {
	topic = cmp.Or(topic, s.DefaultTopic())
	if topic == nil {
		return s.svc.Config.Find(name)
	}
	named := slices.DeleteFunc(s.svc.Seats.Seats(), func(seat *seats.Seat) bool {
		return seat.Topic() != topic || !running(seat) || !config.SameName(seat.Status().Name, name)
	})
	if len(named) == 1 {
		if account, ok := s.svc.Config.Account(named[0].Account().ID); ok {
			return account, nil
		}
	}
	return s.svc.Config.FindIn(name, topic.Info().Dir)
}

// bringEnviron makes the caller's environment the topic's, if they are a local admin,
// and returns the one for what they start there.
func (s *caller) bringEnviron(topicID string) []string {
	s.svc.Projects.RememberEnv(topicID, s.env)
	return s.svc.Projects.Environ(topicID, s.env)
}
