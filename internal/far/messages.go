package far

import (
	"reflect"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/seats"
)

// seatArgs are the arguments of callSeat. The keeper launches the CLI unless it runs this seating already.
type seatArgs struct {
	Seating       string
	Topic, Title  string
	Env           []string // the account's own
	Fresh, Unread bool
	Setup         keeperConfig
	Size          size
	Script        setupScript
}

// setupScript is the setup command of the topic's project, or why it may not run. It comes
// from the host's trusted .pullcept.toml, since nobody can trust the far clone's own copy.
type setupScript struct {
	Text    string
	Refusal *i18n.Worded
}

// keeperConfig is the account and the settings that a keeper saves in its home folder.
type keeperConfig struct {
	Account          config.Account
	Language, Prefix string
	Guards           config.Guards
}

type size struct{ Cols, Rows int }

// seatReply answers callSeat. After it, the host sends orders and the keeper sends reports.
type seatReply struct {
	LastPost    string // the id of the newest post that the keeper has
	Attachments string // the keeper's folder for attachments, with a separator at its end
}

// orders is the state that the host wants the keeper to be in, and any new posts.
type orders struct {
	Posts []room.Post `json:",omitempty"` // the next that the seat is owed
	// Hold is the room's guard that keeps posts from the seat, if one does.
	Hold    seats.Hold
	Size    size
	Answers map[string]seats.Decision `json:",omitempty"` // by the approval's id
	// HoldsApprovals is set while the room keeps requests open for as long as their CLIs wait.
	HoldsApprovals bool
	// Told is the position in the keeper's log up to which the host has posted its notices.
	Told    room.Pos
	Effects toolEffects
	// These are left out while they stay the same.
	Setup    *keeperConfig `json:",omitempty"`
	Reminder *reminder     `json:",omitempty"`
}

// reminder is what a seats.Reminder returns.
type reminder struct {
	Note  string
	Posts []room.Post
}

// toolEffects is what MCP calls have changed in the host's half of the seat. The keeper
// makes the same changes in its own half.
type toolEffects struct {
	Shown        string `json:",omitempty"` // the id of the last post that a result held
	ToolsListed  bool   `json:",omitempty"`
	Instructions string `json:",omitempty"`
}

// report is all that a keeper knows of its seat.
type report struct {
	// Launched is set once the launch has returned, with Failure if it failed.
	Launched bool
	Failure  *i18n.Worded
	// An error cannot be sent as JSON, so Cause and Cure carry those of Status.Problem.
	Status      seats.Status
	Cause, Cure *i18n.Worded
	// Received is the id of the last post that the CLI has. Typed is set if that post was
	// only typed in, as the CLI sends no receipts.
	Received  string
	Typed     bool
	Spending  seats.Spending
	Approvals []seats.Approval
	Notices   []notice // those past orders.Told
}

// notice is an event about the seat in the keeper's log, for the host to post in the room.
type notice struct {
	Pos  room.Pos
	Post room.Post
}

func (r *report) setStatus(status seats.Status) {
	r.Cause, r.Cure = toWorded(status.Problem.Cause), toWorded(status.Problem.Cure)
	status.Problem.Cause, status.Problem.Cure = nil, nil
	r.Status = status
}

// status returns the seat's status, with nothing in it that could drive a terminal.
func (r report) status() seats.Status {
	makePlain(reflect.ValueOf(&r).Elem())
	r.Status.Problem.Cause, r.Status.Problem.Cure = fromWorded(r.Cause), fromWorded(r.Cure)
	return r.Status
}

// makePlain passes the strings of a struct, and of the structs in it, through room.Plain.
func makePlain(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(room.Plain(v.String()))
	case reflect.Pointer:
		makePlain(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				makePlain(field)
			}
		}
	default:
	}
}

// stopArgs are the arguments of callStop, whose reply is the last report.
type stopArgs struct {
	Seating string
	// Tidy also removes the seat's worktree, unless that holds work.
	Tidy bool
}

// copyOrigin is the origin of the posts in a keeper's log that came from the room.
const copyOrigin = "room"

// copyOf returns a post as it is stored in a keeper's log. An event gets the kind "copy",
// so that the keeper delivers its text and does not take it for one of its own.
func copyOf(p room.Post) room.Post {
	if p.IsEvent() {
		p.Kind, p.Subject, p.Data = "copy", "", nil
	}
	p.Origin = copyOrigin
	return p
}
