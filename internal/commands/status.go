package commands

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"time"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/version"
	"pullcept/seats"
)

type statusCmd struct {
	JSON bool `help:"Print a JSON object."`
}

type statusJSON struct {
	Running bool   `json:"running"`
	PID     int    `json:"pid"`
	Version string `json:"version,omitempty"`
	Endpoints
	Seats []seatJSON `json:"seats"`
}

// seatJSON is a seat as scripts get it. Account is its name.
type seatJSON struct {
	Account   string            `json:"account"`
	AccountID string            `json:"account_id"`
	Kind      string            `json:"kind"`
	Topic     string            `json:"topic"`
	PID       int               `json:"pid"`
	State     seats.State       `json:"state"`
	Pending   int               `json:"pending"`
	Held      seats.Hold        `json:"held,omitempty"`
	Problem   seats.ProblemCode `json:"problem,omitempty"`
	Cause     string            `json:"cause,omitempty"`
	Cure      string            `json:"cure,omitempty"`
	Tool      string            `json:"tool,omitempty"`
	Question  string            `json:"question,omitempty"` // in its pane
	Step      seats.Step        `json:"step,omitzero"`      // of its own plan
	Session   string            `json:"session_id,omitempty"`
	ResetsAt  time.Time         `json:"resets_at,omitzero"`
	ResumeAt  time.Time         `json:"resume_at,omitzero"`
	ExitCode  optional[int]     `json:"exit_code,omitzero"`

	Machine          string         `json:"machine,omitempty"`
	Dir              string         `json:"dir,omitempty"`
	SettingUp        bool           `json:"setting_up,omitempty"`
	Worktree         string         `json:"worktree,omitempty"`
	In               string         `json:"in,omitempty"`
	Branch           string         `json:"branch,omitempty"`
	Ahead            optional[int]  `json:"ahead,omitzero"`
	Behind           optional[int]  `json:"behind,omitzero"`
	Uncommitted      optional[bool] `json:"uncommitted,omitzero"`
	UncommittedFiles optional[int]  `json:"uncommitted_files,omitzero"`
	Conflict         optional[bool] `json:"conflict,omitzero"`
}

// optional is left out of JSON unless there is a value, which may be 0. A pointer would
// make equal seats differ.
type optional[T comparable] struct {
	value T
	has   bool
}

func (v optional[T]) IsZero() bool                 { return !v.has }
func (v optional[T]) MarshalJSON() ([]byte, error) { return json.Marshal(v.value) }

func newSeatJSON(s seats.Status) seatJSON {
	has := s.Worktree != "" || s.Machine != "" && s.Branch != ""
	return seatJSON{
		Account: s.Name, AccountID: s.Account, Kind: s.Kind, Topic: s.Topic, PID: s.PID,
		State: s.State, Pending: s.Pending, Held: s.Held, Tool: s.Activity.Tool, Step: s.Step, Session: s.Session,
		Problem: s.Problem.Code, Cause: errorText(s.Problem.Cause), Cure: errorText(s.Problem.Cure),
		Question: when(s.AsksInPane(), s.LastTurn.Words),
		ResetsAt: s.ResetsAt, ResumeAt: s.ResumeAt, ExitCode: optional[int]{s.ExitCode, s.State == seats.Exited},
		Machine: s.Machine, Dir: s.Dir, SettingUp: s.SettingUp, Worktree: s.Worktree, In: s.In, Branch: s.Branch,
		Ahead: optional[int]{s.Ahead, has}, Behind: optional[int]{s.Behind, has}, Conflict: optional[bool]{s.Conflict, has},
		Uncommitted: optional[bool]{s.Uncommitted > 0, has}, UncommittedFiles: optional[int]{s.Uncommitted, has},
	}
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// describe says in a few words what the seat is doing, and why its posts wait.
func (s seatJSON) describe(reader event.Reader) string {
	return string(s.State) +
		when(s.ExitCode.has, fmt.Sprintf(" (%d)", s.ExitCode.value)) +
		when(s.Question != "", " (asks in its pane)") +
		when(s.SettingUp, " (setup)") +
		when(s.Tool != "", " ("+s.Tool+")") +
		when(!s.ResetsAt.IsZero(), " until "+reader.In(s.ResetsAt).Format(time.DateTime)) +
		when(s.Pending > 0, fmt.Sprintf(", %d pending", s.Pending)) +
		when(s.Held != "", ", held: "+string(s.Held)) +
		when(s.Problem != "", ", problem: "+string(s.Problem)) +
		when(s.Machine != "", ", at "+s.Machine) +
		when(s.Branch != "", ", on "+s.Branch) +
		when(s.Ahead.value > 0, fmt.Sprintf(", %d ahead", s.Ahead.value)) +
		when(s.Behind.value > 0, fmt.Sprintf(", %d behind", s.Behind.value)) +
		when(s.Uncommitted.value, fmt.Sprintf(", %d uncommitted", s.UncommittedFiles.value)) +
		when(s.Conflict.value, ", conflict")
}

func (cmd *statusCmd) Run(c *Call) error {
	status := statusJSON{Seats: []seatJSON{}}
	if c.Session != nil {
		status.Running, status.PID, status.Version, status.Endpoints = true, os.Getpid(), version.String(), c.Host.Endpoints()
		for _, seat := range c.Session.SeatStatuses() {
			status.Seats = append(status.Seats, newSeatJSON(seat))
			if problem := seat.Problem.Err(); problem != nil && !cmd.JSON {
				c.Warn(i18n.Errorf("%s: %w", seat.Name, problem))
			}
		}
		if problem := c.Session.Damage(); problem != nil {
			c.Warn(problem)
		}
	}
	switch {
	case cmd.JSON:
		return c.JSON(status)
	case !status.Running:
		return c.println(c.Tr.T("No host is running."))
	}
	rows := [][]string{
		{"host", fmt.Sprintf("pid %d, version %s", status.PID, status.Version)},
		{"socket", status.SocketURL}, {"mcp", status.MCPURL}, {"ssh", cmp.Or(status.SSHAddr, "-")},
	}
	if err := c.table(rows); err != nil || len(status.Seats) == 0 {
		return err
	}
	titles := c.topicTitles()
	rows = [][]string{{}, c.headings("SEAT", "KIND", "PID", "STATE", "TOPIC")}
	for _, seat := range status.Seats {
		rows = append(rows, []string{seat.Account, seat.Kind, strconv.Itoa(seat.PID), seat.describe(c.reader()), titles[seat.Topic]})
	}
	return c.table(rows)
}

// topicTitles returns each topic's title by its id, or the id for one with no title.
func (c *Call) topicTitles() map[string]string {
	titles := map[string]string{}
	for _, info := range c.Session.Topics() {
		titles[info.ID] = cmp.Or(info.Title, info.ID)
	}
	return titles
}
