package agent

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"pullcept/internal/disk"
	"pullcept/internal/event"
	"pullcept/room"
)

// Operation is the record of one Request. It is on disk before anything is done, so
// a retry never runs twice, even across a restart.
type Operation struct {
	Version          int       `json:"version"`
	Request          Request   `json:"request"`
	RequesterAccount string    `json:"requester_account"`
	RequesterTopic   string    `json:"requester_topic"`
	RequesterName    string    `json:"requester_name"`
	Status           string    `json:"status"`
	AcceptedAt       time.Time `json:"accepted_at"`
	UpdatedAt        time.Time `json:"updated_at"`
	NewPtyID         *string   `json:"new_pty_id"`
	Error            *string   `json:"error"`
	// ProcessRunning and RoomConnected describe the new launch when the record is read.
	ProcessRunning bool `json:"process_running"`
	RoomConnected  bool `json:"room_connected"`
}

const operationVersion = 1

const (
	statusAccepted    = "accepted"
	statusRunning     = "running"
	statusStarted     = "process_started"
	statusStopped     = "stopped"
	statusFailed      = "failed"
	statusInterrupted = "interrupted"
)

var errNotAllowed = errors.New("this account may not control seats; the owner can allow it in the account's settings")

// Control starts and stops seats for the callers who may, and tells the room.
type Control struct {
	dir   string
	host  Host
	rooms *room.Store
	runs  sync.WaitGroup

	mu     sync.Mutex
	active map[seatKey]string // the id of the operation under way on each seat
	closed bool
}

// NewControl keeps its records in dir, which it makes when it first needs it.
func NewControl(dir string, host Host, rooms *room.Store) *Control {
	return &Control{dir: dir, host: host, rooms: rooms, active: map[seatKey]string{}}
}

// Close refuses new operations and waits for those under way.
func (c *Control) Close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.runs.Wait()
}

// List returns what there is to control.
func (c *Control) List(by Caller) (Sessions, error) {
	if !by.ControlSeats {
		return Sessions{}, errNotAllowed
	}
	s := c.host.Sessions()
	return Sessions{append([]Account{}, s.Accounts...), append([]Topic{}, s.Topics...), append([]LiveSeat{}, s.Seats...)}, nil
}

// Status returns an operation's record.
func (c *Control) Status(by Caller, id string) (Operation, error) {
	if !by.ControlSeats {
		return Operation{}, errNotAllowed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	op, err := c.load(id)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("no operation has that operation_id")
	}
	return op, err
}

// Do accepts a request made from a topic, and carries it out in the background,
// since a seat may be asking for its own end.
func (c *Control) Do(by Caller, from *room.Topic, r Request) (Operation, error) {
	if !by.ControlSeats {
		return Operation{}, errNotAllowed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch old, err := c.load(r.OperationID); {
	case err == nil && old.Request == r && old.RequesterAccount == by.Speaker.Account && old.RequesterTopic == from.ID():
		return old, nil
	case err == nil:
		return Operation{}, errors.New("that operation_id was used for another request; choose a new one")
	case !errors.Is(err, fs.ErrNotExist):
		return Operation{}, err
	case c.closed:
		return Operation{}, errors.New("the host is stopping")
	case c.active[r.seat()] != "":
		return Operation{}, fmt.Errorf("operation %q is still at work on that seat; wait for its outcome", c.active[r.seat()])
	}
	name, err := r.check(c.host.Sessions())
	if err != nil {
		return Operation{}, err
	}
	op := Operation{
		Version: operationVersion, Request: r, AcceptedAt: time.Now().UTC(),
		RequesterAccount: by.Speaker.Account, RequesterTopic: from.ID(), RequesterName: room.OneLine(by.Speaker.Name),
	}
	if err := c.save(&op, statusAccepted); err != nil {
		return Operation{}, err
	}
	if err := c.tell(op, controlAsked, controlData{Action: r.Action, Seat: name, By: op.RequesterName}); err != nil {
		return Operation{}, errors.Join(err, c.finish(&op, err)) // nothing is done unannounced
	}
	c.active[r.seat()] = r.OperationID
	c.runs.Go(func() { c.run(op, name) })
	return op, nil
}

type seatKey struct{ topicID, accountID string }

func (r Request) seat() seatKey { return seatKey{r.TopicID, r.AccountID} }

func (c *Control) run(op Operation, name string) {
	r := op.Request
	c.mu.Lock()
	err := c.save(&op, statusRunning)
	c.mu.Unlock()
	if err == nil && r.Action != actionStart {
		err = c.host.StopSeat(r.TopicID, r.AccountID)
	}
	if err == nil && r.Action != actionStop {
		err = c.host.StartSeat(r.TopicID, r.AccountID, r.Mode == "fresh")
	}
	outcome := controlData{Action: r.Action, Seat: name, By: op.RequesterName}
	if err != nil {
		outcome.Error = event.Cause(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.active, r.seat())
	if err := errors.Join(c.finish(&op, err), c.tell(op, controlEnded, outcome)); err != nil {
		slog.Error("cannot record the outcome of a seat operation", "operation", r.OperationID, "error", err)
	}
}

func (c *Control) finish(op *Operation, failure error) error {
	switch {
	case failure != nil:
		op.Error = new(failure.Error())
		return c.save(op, statusFailed)
	case op.Request.Action == actionStop:
		return c.save(op, statusStopped)
	}
	if seat, ok := c.host.Sessions().seat(op.Request.TopicID, op.Request.AccountID); ok {
		op.NewPtyID = &seat.PtyID
	}
	return c.save(op, statusStarted)
}

// tell posts a notice in the requester's topic and in the seat's.
func (c *Control) tell(op Operation, kind event.Kind[controlData], data controlData) error {
	e := kind.New(op.Request.AccountID, data)
	e.WakesAll = true
	for _, id := range slices.Compact([]string{op.RequesterTopic, op.Request.TopicID}) {
		t, err := c.rooms.Topic(id)
		if err == nil {
			_, err = event.Post(t, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Control) path(id string) string {
	return filepath.Join(c.dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(id))))
}

// save needs c.mu, since Windows lets nobody open a file while it is being replaced.
func (c *Control) save(op *Operation, status string) error {
	op.Status, op.UpdatedAt = status, time.Now().UTC()
	return disk.WriteJSON(c.path(op.Request.OperationID), op)
}

// load reads a record and brings it up to date. The caller holds c.mu.
func (c *Control) load(id string) (op Operation, err error) {
	err = disk.ReadJSON(c.path(id), operationVersion, &op)
	if errors.Is(err, fs.ErrNotExist) {
		return Operation{}, err
	}
	if err != nil {
		return Operation{}, fmt.Errorf("the record of that operation cannot be read (%w); use a new operation_id", err)
	}
	unfinished := op.Status == statusAccepted || op.Status == statusRunning
	if unfinished && c.active[op.Request.seat()] != id { // the host that ran it has ended
		op.Status = statusInterrupted
	}
	if seat, ok := c.host.Sessions().seat(op.Request.TopicID, op.Request.AccountID); ok && op.NewPtyID != nil && seat.PtyID == *op.NewPtyID {
		op.ProcessRunning, op.RoomConnected = true, seat.RoomConnected
	}
	return op, nil
}
