package codex

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pullcept/seats"
)

// rateLimits are the allowances of a subscription.
type rateLimits struct {
	LimitID            string
	Primary, Secondary *window
}

type window struct {
	UsedPercent        float64
	WindowDurationMins int
	ResetsAt           int64
}

// update takes in a report, which may leave out what has not changed.
func (l *rateLimits) update(news rateLimits) {
	if news.LimitID == "" || news.LimitID == "codex" { // any other id is the limit of a single model
		l.Primary, l.Secondary = cmp.Or(news.Primary, l.Primary), cmp.Or(news.Secondary, l.Secondary)
	}
}

// report sorts the windows by their length, since a plan may have the weekly one
// alone, as its primary.
func (l rateLimits) report(u *seats.Usage, at time.Time) {
	const day = 24 * 60
	for i, w := range []*window{l.Primary, l.Secondary} {
		if w == nil {
			continue
		}
		figure := &seats.Window{Used: w.UsedPercent, Resets: w.resets()}
		u.WindowsAt = at
		secondaryOfUnknownLength := w.WindowDurationMins == 0 && i == 1
		if w.WindowDurationMins > day || secondaryOfUnknownLength {
			u.Weekly = figure
		} else {
			u.FiveHour = figure
		}
	}
}

func (w *window) resets() time.Time {
	if w.ResetsAt == 0 {
		return time.Time{}
	}
	return time.Unix(w.ResetsAt, 0)
}

// resetsAt returns when the last spent window resets, or the zero time.
func (l rateLimits) resetsAt() (at time.Time) {
	for _, w := range []*window{l.Primary, l.Secondary} {
		if w != nil && w.UsedPercent >= 100 && w.resets().After(at) {
			at = w.resets()
		}
	}
	return at
}

func reportContext(u *seats.Usage, tokens, size int, at time.Time) {
	u.Tokens, u.ContextAt, u.Context = tokens, at, nil
	if size > 0 {
		u.Context = new(100 * float64(tokens) / float64(size))
	}
}

// allowed asks the provider whether Codex may be used. It can only be asked with
// a ChatGPT login. The percentages that come along are shown, and decide nothing.
func (c *conn) allowed(ctx context.Context, link seats.Link) (bool, error) {
	var read struct {
		OrdinaryUsageAllowed *bool
		RateLimits           rateLimits
	}
	if err := c.call(ctx, "account/rateLimits/read", nil, &read); err != nil {
		return false, err
	}
	link.Usage(func(u *seats.Usage) { read.RateLimits.report(u, time.Now()) })
	if read.OrdinaryUsageAllowed == nil {
		return false, errors.New("the provider did not say whether use is allowed")
	}
	return *read.OrdinaryUsageAllowed, nil
}
