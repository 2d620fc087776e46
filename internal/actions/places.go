package actions

import (
	"encoding/json"
	"os"
	"sync"

	"pullcept/internal/config"
)

const placeVersion = 1

// places remembers the topic that each person last created or opened.
type places struct {
	making sync.Mutex // held while a default topic is looked for and made; taken before mu

	mu   sync.Mutex
	last map[string]place // by account, read from disk on first use
}

// place is people/<account>.topic.json.
type place struct {
	Version int    `json:"version"`
	Topic   string `json:"topic"`
}

func (svc *Service) placePath(account string) string {
	return svc.Home.Path("people", account+".topic.json")
}

// place is called with places.mu held. A file that cannot be read is as none:
// all that is lost is which topic opens first.
func (svc *Service) place(account string) place {
	p, known := svc.places.last[account]
	if !known {
		if data, err := os.ReadFile(svc.placePath(account)); err == nil {
			_ = json.Unmarshal(data, &p)
		}
		if svc.places.last == nil {
			svc.places.last = map[string]place{}
		}
		svc.places.last[account] = p
	}
	return p
}

func (svc *Service) lastTopic(account string) string {
	svc.places.mu.Lock()
	defer svc.places.mu.Unlock()
	return svc.place(account).Topic
}

func (svc *Service) rememberTopic(account, topicID string) error {
	svc.places.mu.Lock()
	defer svc.places.mu.Unlock()
	old := svc.place(account)
	p := place{Version: max(old.Version, placeVersion), Topic: topicID}
	svc.places.last[account] = p
	if p == old || p.Version > placeVersion { // a newer program's file stays as it is
		return nil
	}
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return config.WriteFile(svc.placePath(account), data)
}
