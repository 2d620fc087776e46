package seats

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/disk"
	"pullcept/internal/event"
	"pullcept/room"
)

// summaryWidth bounds how much of a request goes into the log, which every participant reads.
const summaryWidth = 80

// closedRequest is the data of requestClosed, whose subject is the request's id.
type closedRequest struct {
	Account  string   `json:"account"` // its id
	Name     string   `json:"name"`
	Tool     string   `json:"tool"`
	Summary  string   `json:"summary,omitempty"`
	Decision Decision `json:"decision,omitempty"`
	By       string   `json:"by,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Phone    bool     `json:"phone,omitempty"` // a button on a phone gave the answer
	Ended    bool     `json:"ended,omitempty"` // the seat ended first
}

var requestClosed = event.Define("approval.closed", func(c closedRequest, r event.Reader) string {
	what := strings.TrimSuffix(c.Tool+": "+c.Summary, ": ")
	if c.Phone {
		c.By = r.T("%s (from the phone)", c.By)
	}
	switch {
	case c.Reason != "":
		return r.T("%s denied the request of %s for %s", c.By, c.Name, what) + "\n" + r.T("The reason: %s", c.Reason)
	case c.Decision == Deny:
		return r.T("%s denied the request of %s for %s", c.By, c.Name, what)
	case c.Decision == Once:
		return r.T("%s allowed the request of %s for %s", c.By, c.Name, what)
	case c.Decision == Always:
		return r.T("%s allowed, for the rest of the conversation, the request of %s for %s", c.By, c.Name, what)
	case c.Ended:
		return r.T("%s ended with no answer to its request for %s", c.Name, what)
	}
	return r.T("The request of %s was settled in its pane, or is left to it: %s", c.Name, what)
})

// summary returns the start of a request's command, or the path of its edit from dir.
func (r Request) summary(dir string) string {
	text := r.Detail
	if r.Patch != nil && len(r.Patch.Files) > 0 {
		text = disk.Relative(dir, r.Patch.Files[0].Path)
	}
	text = strings.ToValidUTF8(text[:min(len(text), 16*summaryWidth)], "")
	return ansi.Truncate(strings.Join(strings.Fields(SpellOut(text)), " "), summaryWidth, "…")
}

// announce tells the room how a request ended. The notice wakes nobody, and skips the seat,
// whose model has the answer from its CLI. Only a denial with a reason is addressed to the seat.
func (open *openApproval) announce(outcome answer) {
	s := open.seat
	e := requestClosed.New(open.ID, closedRequest{
		Account: open.Account, Name: open.Name, Tool: SpellOut(open.Tool), Summary: open.summary(s.Status().Dir),
		Decision: outcome.decision, By: outcome.by, Reason: outcome.reason, Phone: outcome.how == HowPhone, Ended: s.ctx.Err() != nil,
	})
	if outcome.reason == "" {
		e.Except = room.SeatOrigin(open.Account)
	} else {
		e.To = []string{s.Speaker().Name}
	}
	if pos, posted := s.postNotice(e); posted && outcome.reason != "" {
		s.interruptFor(pos, denialLag)
	}
}
