package actions

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/room/agent"
	"pullcept/seats"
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
	caller := agent.Caller{
		Speaker: s.Speaker(),
		Topic: func(ref string) (*room.Topic, error) {
			if ref == "" {
				return s.EnsureTopic()
			}
			return s.FindTopic(ref)
		},
		Send:         s.send,
		Task:         s.taskTool,
		ReadOnly:     !s.Can(Post),
		ControlSeats: s.role == Seated && s.Account().ControlSeats,
		Ended:        s.Done(),
	}
	if s.seat != nil {
		caller.Seat = ownSeat{s.seat}
	}
	return caller
}

// ownSeat is a seat as its own tools see it.
type ownSeat struct{ *seats.Seat }

func (s ownSeat) Usage() agent.Usage {
	usage := s.Status().Usage
	window := func(w *seats.Window) *agent.Window {
		if w == nil {
			return nil
		}
		return &agent.Window{UsedPercentage: w.Used, ResetsAt: w.Resets}
	}
	return agent.Usage{FiveHour: window(usage.FiveHour), SevenDay: window(usage.Weekly), Context: usage.Context, ReceivedAt: cmp.Or(usage.WindowsAt, usage.ContextAt)}
}

// Doing says what a seat is doing: its tool's name, and never the arguments.
func (p Programs) Doing(topicID string, who room.Participant) string {
	seat := p.svc.Seats.Seat(topicID, who.Account)
	if seat == nil || who.Origin != room.SeatOrigin(who.Account) {
		return ""
	}
	switch status := seat.Status(); {
	case status.State == seats.Working && status.Activity.Tool != "":
		return "working, with " + status.Activity.Tool
	case status.State == seats.Asking:
		return "waiting for a person"
	case status.State == seats.Limited && !status.ResetsAt.IsZero():
		return "limited until " + status.ResetsAt.Format(time.RFC3339)
	default:
		return string(status.State)
	}
}

// Sessions lists what there is to control.
func (p Programs) Sessions() (all agent.Sessions) {
	for _, account := range p.svc.Config.Accounts() {
		all.Accounts = append(all.Accounts, agent.Account{ID: account.ID, Name: account.Name, Kind: account.Kind, Launchable: account.IsSeat()})
	}
	for _, info := range p.svc.Rooms.Topics() {
		if !info.Archived {
			all.Topics = append(all.Topics, agent.Topic{ID: info.ID, CreatedAt: info.Created})
		}
	}
	for _, seat := range p.svc.Seats.Seats() {
		status := seat.Status()
		live := agent.LiveSeat{
			TopicID: status.Topic, AccountID: status.Account, State: "running",
			PtyID: status.Launch, StartedAt: status.Started, RoomConnected: status.ToolsListed,
		}
		if status.State == seats.Starting {
			live.State = "starting"
		}
		if status.Resumed {
			live.ResumedFrom = &status.Session
		}
		if status.State != seats.Exited {
			all.Seats = append(all.Seats, live)
		}
	}
	return all
}

// StartSeat starts a seat for a caller whose Caller has ControlSeats.
func (p Programs) StartSeat(topicID, accountID string, fresh bool) error {
	topic, err := p.svc.Rooms.Topic(topicID)
	if err != nil {
		return err
	}
	account, err := p.svc.Owner().FindAccount(accountID, topic)
	if err == nil {
		_, err = p.svc.Owner().StartSeat(topic, account, seats.StartOptions{Fresh: fresh})
	}
	return err
}

// StopSeat stops a seat for a caller whose Caller has ControlSeats.
func (p Programs) StopSeat(topicID, accountID string) error {
	seat := p.svc.Seats.Seat(topicID, accountID)
	if seat == nil {
		return fmt.Errorf("account %s has no seat in topic %s", accountID, topicID)
	}
	seat.Stop()
	return nil
}

// Where says in English where an account's seat works, for the status tool.
func (p Programs) Where(topicID, accountID string) string {
	seat := p.svc.Seats.Seat(topicID, accountID)
	if seat == nil {
		return ""
	}
	s := seat.Status()
	if s.Machine != "" && s.Dir != "" {
		s.Dir += " on the machine " + s.Machine
	}
	switch {
	case s.Dir == "":
		return ""
	case s.Branch == "":
		return "folder " + s.Dir
	}
	text := fmt.Sprintf("branch %s, %d ahead of its base, %d behind", s.Branch, s.Ahead, s.Behind)
	work := seats.Status{Uncommitted: s.Uncommitted, Conflict: s.Conflict}.DescribeWork(i18n.New("en"))
	text = strings.Join(append([]string{text}, work...), ", ")
	if s.In != "" {
		text += ", in the worktree of " + s.In
	}
	return text + "; folder " + s.Dir
}
