package far

import (
	"reflect"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/seats"
)

// opening starts callSeat. The keeper launches the CLI unless it runs this seating already.
type opening struct {
	Seating       string
	Topic, Title  string
	Env           []string // the account's own
	Fresh, Unread bool
	Setup         setup
	Size          size
	Script        script
}

// script is the setup of the room's project, or why that may not run. The room's admin has
// agreed to it, which nobody can do for the clone's own file.
type script struct {
	Text    string
	Refusal *i18n.Worded
}

// setup is what a keeper's home folder is to hold.
type setup struct {
	Account          config.Account
	Language, Prefix string
	Guards           config.Guards
}

type size struct{ Cols, Rows int }

// welcome answers an opening. After it, orders go one way and reports the other.
type welcome struct {
	LastPost    string // the id of the newest post that the keeper has
	Attachments string // the folder for them, with a separator at its end
}

// orders is all that the host wants of a keeper.
type orders struct {
	Posts []room.Post `json:",omitempty"` // the next that the seat is owed
	// Hold is the room's guard that keeps posts from the seat, if one does.
	Hold    seats.Hold
	Size    size
	Answers map[string]seats.Decision `json:",omitempty"` // by the approval's id
	// HoldsApprovals is set while the room keeps requests open for as long as their CLIs wait.
	HoldsApprovals bool
	// Told is the position in the keeper's log up to which its notices are in the room.
	Told    room.Pos
	Effects effects
	// These are left out while they stay the same.
	Setup    *setup    `json:",omitempty"`
	Reminder *reminder `json:",omitempty"`
}

// reminder is what a seats.Reminder returns.
type reminder struct {
	Note  string
	Posts []room.Post
}

// effects is what a call of the room's tools has done to the seat.
type effects struct {
	Shown        string `json:",omitempty"` // the id of the last post that a result held
	ToolsListed  bool   `json:",omitempty"`
	Instructions string `json:",omitempty"`
}

// report is all that a keeper knows of its seat.
type report struct {
	// Launched is set once the launch has returned, with Failure if it failed.
	Launched bool
	Failure  *i18n.Worded
	// Status has no errors in its Problem. Cause and Cure stand for them.
	Status      seats.Status
	Cause, Cure *i18n.Worded
	// Received is the id of the last post that the CLI has, and Typed is set if it
	// sends no receipts.
	Received  string
	Typed     bool
	Spending  seats.Spending
	Approvals []seats.Approval
	Notices   []notice // those past orders.Told
}

type notice struct {
	Pos  room.Pos
	Post room.Post
}

func (r *report) setStatus(status seats.Status) {
	r.Cause, r.Cure = worded(status.Problem.Cause), worded(status.Problem.Cure)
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

// stopping is the arguments of callStop, whose reply is the last report.
type stopping struct {
	Seating string
	// Tidy also removes the seat's worktree, unless that holds work.
	Tidy bool
}

// copyOrigin is the origin of the posts in a keeper's log that came from the room.
const copyOrigin = "room"

// copyOf returns a post as a keeper's log has it. An event stays one, but of a kind
// that nothing there acts on.
func copyOf(p room.Post) room.Post {
	if p.IsEvent() {
		p.Kind, p.Subject, p.Data = "copy", "", nil
	}
	p.Origin = copyOrigin
	return p
}
