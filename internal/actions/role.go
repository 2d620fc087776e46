package actions

import (
	"errors"
	"slices"

	"pullcept/internal/i18n"
)

// ErrDenied is wrapped by the error for an action that the caller's role rules out.
var ErrDenied = errors.New("not allowed")

// Role is what a caller may do. It follows from how they signed in.
type Role string

// The roles. A person has one of the first three.
const (
	Admin   Role = "admin"
	Member  Role = "member"
	Viewer  Role = "viewer"
	Visitor Role = "token" // a program with a token from `pullcept token`
	Seated  Role = "seat"  // a seat, by the token of its launch
)

// Right is one kind of action. Its value completes the sentence of a refusal.
type Right string

// The rights.
var (
	Read            = Right(i18n.Msg("read topics"))
	WatchPanes      = Right(i18n.Msg("watch panes"))
	Post            = Right(i18n.Msg("write posts"))
	CreateTopics    = Right(i18n.Msg("create topics"))
	ManageTopics    = Right(i18n.Msg("rename, pin, archive or delete topics"))
	TypeInPanes     = Right(i18n.Msg("type in panes"))
	UseShells       = Right(i18n.Msg("open, see or close shell panes"))
	ManageSeats     = Right(i18n.Msg("start, stop or unlock seats"))
	Approve         = Right(i18n.Msg("answer permission requests"))
	Interrupt       = Right(i18n.Msg("interrupt seats or pause a topic"))
	SetBudgets      = Right(i18n.Msg("set a budget"))
	AnswerQuestions = Right(i18n.Msg("answer questions or clear the inbox"))
	ManageAccounts  = Right(i18n.Msg("manage accounts and settings"))
	EditProfile     = Right(i18n.Msg("change a name or colour"))
	AttachFiles     = Right(i18n.Msg("attach the host's files"))
	HostFiles       = Right(i18n.Msg("reach the host's files, editor or clipboard"))
	ManageAccess    = Right(i18n.Msg("invite people or issue tokens"))
	StopHost        = Right(i18n.Msg("stop the host"))
)

// rights lists what each role but Admin may do. A seat may attach files because
// it runs as the host's user, and could as well paste them.
var rights = map[Role][]Right{
	Member:  {Read, WatchPanes, Post, CreateTopics, EditProfile},
	Viewer:  {Read, WatchPanes},
	Visitor: {Read, Post},
	Seated:  {Read, Post, AttachFiles},
}

// Can reports whether the caller has a right, so that a screen can say why a key is off.
func (s *caller) Can(right Right) bool { return s.Need(right) == nil }

// Need is the one check of a caller's role. Its error is the refusal that an action gives.
func (s *caller) Need(right Right) error {
	switch {
	case s.grant.ended():
		return ErrSignedOut
	case s.role == Admin || slices.Contains(rights[s.role], right):
		return nil
	}
	return i18n.Errorf("%w: the role %q may not %w; ask an admin", ErrDenied, string(s.role), errors.New(string(right)))
}
