package inbox

import (
	"time"

	"pullcept/internal/event"
)

// ItemJSON is an item as scripts get it. Account is a name.
type ItemJSON struct {
	ID        string    `json:"id"`
	Kind      Kind      `json:"kind"`
	Topic     string    `json:"topic"`
	Account   string    `json:"account"`
	AccountID string    `json:"account_id,omitempty"`
	Text      string    `json:"text"`
	Options   []string  `json:"options,omitempty"`
	Task      int       `json:"task,omitempty"`
	Since     time.Time `json:"since"`
}

// JSON returns the item as scripts get it.
func (i Item) JSON() ItemJSON {
	return ItemJSON{i.ID, i.Kind, i.Topic, i.Name, i.Account, i.Text.In(event.Reader{}), i.Options, i.Task, i.Since.UTC()}
}
