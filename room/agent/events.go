package agent

import (
	"pullcept/internal/event"
	"pullcept/internal/i18n"
)

// controlData is the data of the events about an Operation. Their subject is the
// seat's account.
type controlData struct {
	Action string       `json:"action"`
	Seat   string       `json:"seat"`
	By     string       `json:"by"`
	Error  event.Phrase `json:"error,omitempty"`
}

var actionNames = map[string]string{actionStart: i18n.Msg("start"), actionStop: i18n.Msg("stop"), actionRestart: i18n.Msg("restart")}

var controlAsked = event.Define("control.asked", func(d controlData, r event.Reader) string {
	return r.T("%s asked to %s %s.", d.By, r.T(actionNames[d.Action]), d.Seat)
})

var controlEnded = event.Define("control.ended", func(d controlData, r event.Reader) string {
	action := r.T(actionNames[d.Action])
	if d.Error != nil {
		return r.T("The %s of %s that %s asked for failed: %s", action, d.Seat, d.By, d.Error.In(r))
	}
	return r.T("The %s of %s that %s asked for is done.", action, d.Seat, d.By)
})
