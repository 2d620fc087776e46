package actions

import (
	"pullcept/room"
	"pullcept/room/agent"
)

// Programs is the service as the room socket and the MCP server see it.
type Programs struct{ svc *Service }

// Programs returns what serves the holders of tokens.
func (svc *Service) Programs() Programs { return Programs{svc} }

// SignIn returns the caller that a token stands for now.
func (p Programs) SignIn(token string) (agent.Caller, bool) {
	session, err := p.svc.SignInToken(token)
	if err != nil {
		return agent.Caller{}, false
	}
	return session.Caller(), true
}

// Caller describes the session to the room socket and the MCP server.
func (s *Session) Caller() agent.Caller {
	return agent.Caller{
		Speaker: s.Speaker(),
		Topic: func(ref string) (*room.Topic, error) {
			if ref == "" {
				return s.EnsureTopic()
			}
			return s.FindTopic(ref)
		},
		Known:        s.svc.mentionable(),
		ReadOnly:     !s.Can(Post),
		ControlSeats: s.role == Seated && s.Account().ControlSeats,
		Ended:        s.Done(),
	}
}

// Doing says what a participant is doing.
func (p Programs) Doing(string, room.Participant) string { return "" }

// Sessions lists what there is to control.
func (p Programs) Sessions() agent.Sessions { return agent.Sessions{} }

// StartSeat starts a seat.
func (p Programs) StartSeat(string, string, bool) error { return ErrDenied }

// StopSeat stops a seat.
func (p Programs) StopSeat(string, string) error { return ErrDenied }
