package agent

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"pullcept/room"
)

// Sessions is what a caller who may control seats has to choose from.
type Sessions struct {
	Accounts []Account  `json:"accounts"`
	Topics   []Topic    `json:"topics"`
	Seats    []LiveSeat `json:"seats"`
}

// Account is one entry of Sessions. A launchable one can be seated.
type Account struct {
	ID         string `json:"account_id"`
	Name       string `json:"name"`
	Kind       string `json:"kind"`
	Launchable bool   `json:"launchable"`
}

// Topic is one entry of Sessions.
type Topic struct {
	ID        string    `json:"topic_id"`
	CreatedAt time.Time `json:"created_at"`
}

// LiveSeat is a seat whose process runs.
type LiveSeat struct {
	TopicID   string `json:"topic_id"`
	AccountID string `json:"account_id"`
	State     string `json:"state"` // "starting" or "running"
	// PtyID differs for each launch, so that a stale request cannot stop a newer one.
	PtyID         string    `json:"pty_id"`
	StartedAt     time.Time `json:"started_at"`
	ResumedFrom   *string   `json:"resumed_from"`
	RoomConnected bool      `json:"room_connected"`
}

func (s Sessions) seat(topicID, accountID string) (LiveSeat, bool) {
	i := slices.IndexFunc(s.Seats, func(seat LiveSeat) bool { return seat.TopicID == topicID && seat.AccountID == accountID })
	if i < 0 {
		return LiveSeat{}, false
	}
	return s.Seats[i], true
}

// Request asks for a seat to be started, stopped or restarted.
type Request struct {
	OperationID   string `json:"operation_id"`
	AccountID     string `json:"account_id"`
	TopicID       string `json:"topic_id"`
	Action        string `json:"action"`
	Mode          string `json:"mode,omitempty"`
	ExpectedPtyID string `json:"expected_pty_id,omitempty"`
}

// maxRequestID is the most bytes in each id of a Request.
const maxRequestID = 200

const (
	actionStart   = "start"
	actionStop    = "stop"
	actionRestart = "restart"
)

// check says why a request cannot be carried out now, or names its account.
func (r Request) check(now Sessions) (name string, err error) {
	for _, id := range []string{r.OperationID, r.AccountID, r.TopicID} {
		if id == "" || len(id) > maxRequestID {
			return "", fmt.Errorf("operation_id, account_id and topic_id must each have 1 to %d bytes", maxRequestID)
		}
	}
	account := slices.IndexFunc(now.Accounts, func(a Account) bool { return a.ID == r.AccountID && a.Launchable })
	seat, alive := now.seat(r.TopicID, r.AccountID)
	start := r.Action == actionStart
	switch {
	case !start && r.Action != actionStop && r.Action != actionRestart:
		return "", errors.New("action must be start, stop or restart")
	case start && (r.Mode != "fresh" && r.Mode != "resume" || r.ExpectedPtyID != ""):
		return "", errors.New("start needs the mode fresh or resume, and takes no expected_pty_id")
	case !start && (r.Mode != "" || r.ExpectedPtyID == ""):
		return "", errors.New("stop and restart need expected_pty_id, and take no mode")
	case account < 0:
		return "", errors.New("no launchable account has that account_id; list the sessions to see them")
	case !slices.ContainsFunc(now.Topics, func(t Topic) bool { return t.ID == r.TopicID }):
		return "", errors.New("no open topic has that topic_id; list the sessions to see them")
	case start && alive:
		return "", errors.New("that account already has a seat in that topic; restart it instead")
	case !start && (!alive || seat.PtyID != r.ExpectedPtyID):
		return "", errors.New("expected_pty_id is not that of a running seat; list the sessions again")
	}
	return room.OneLine(now.Accounts[account].Name), nil
}
