package push

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"time"

	"pullcept/internal/inbox"
	"pullcept/internal/wake"
)

const (
	firstListenRetry   = time.Second
	longestListenRetry = time.Minute
	codeBytes          = 16
)

// Choice is what a button says: for a request whether to allow it once, and for a
// question an option.
type Choice struct {
	Allow  bool
	Option string
}

// choices returns all that a button can say of an item.
func choices(item inbox.Item) (all []Choice) {
	if item.Kind == inbox.Approval {
		if fitsWhole(item) {
			all = append(all, Choice{Allow: true})
		}
		return append(all, Choice{})
	}
	for _, option := range item.Options[:min(len(item.Options), maxButtons)] {
		all = append(all, Choice{Option: option})
	}
	return all
}

// code returns what a button posts. It is a signature of the item and the choice, so no
// code has to be stored, and none means anything once its item has left the inbox.
func (l link) code(item inbox.Item, choice Choice) string {
	mac := hmac.New(sha256.New, []byte(l.CodeKey))
	fmt.Fprintf(mac, "%q %q %q %d %t %q", item.Kind, item.Topic, item.ID, item.Since.UnixMilli(), choice.Allow, choice.Option)
	return hex.EncodeToString(mac.Sum(nil)[:codeBytes])
}

// listen follows the reply topic until ctx ends.
func (s *Service) listen(ctx context.Context) {
	retry := backoff{first: firstListenRetry, longest: longestListenRetry}
	for {
		began := time.Now()
		l, err := s.openLink()
		if err == nil {
			s.inbox.Refresh() // the server replays earlier replies at once, and their items have to be listed by then
			err = l.subscribe(ctx, func() { s.store.report(replies, nil) }, func(text string) { s.takeReply(l, text) })
		}
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > longestListenRetry {
			retry.reset() // a connection that lasted this long is no problem, unless the next one fails
		} else {
			s.store.report(replies, err)
		}
		if !wake.Sleep(ctx, retry.next(err)) {
			return
		}
	}
}

// takeReply answers the item whose code text is. Any other text is dropped unlogged,
// since strangers may be able to post it.
func (s *Service) takeReply(l link, text string) {
	if len(text) != hex.EncodedLen(codeBytes) {
		return
	}
	for _, item := range s.inbox.Items() {
		for _, choice := range choices(item) {
			if !hmac.Equal([]byte(text), []byte(l.code(item, choice))) {
				continue
			}
			if err := s.answer(item, choice); err != nil {
				slog.Info("an answer from the phone was not taken", "item", item.ID, "error", err)
			}
			return
		}
	}
}
