package push

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"pullcept/internal/i18n"
	"pullcept/room"
)

const (
	requestTimeout = 20 * time.Second
	// checkTimeout is shorter, because a person waits for it.
	checkTimeout = 8 * time.Second
	// silenceTimeout ends a subscription that hears nothing. ntfy sends a keep-alive every 45 s by default.
	silenceTimeout = 3 * time.Minute
	maxEventLine   = 64 << 10
	maxErrorBody   = 4 << 10
)

var (
	errSlow   = i18n.Errorf("it did not answer in time")
	errHungUp = i18n.Errorf("it closed the connection")
)

// client follows no redirect, which would send a message to a server that nobody agreed
// to. It keeps no idle connection, whose timer would wake an idle host.
var client = &http.Client{
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// refusal is a response other than 200.
type refusal struct {
	error
	status     int
	retryAfter time.Duration
}

func (r *refusal) Unwrap() error { return r.error }

func hasStatus(err error, statuses ...int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(statuses, r.status)
}

func isForbidden(err error) bool {
	return hasStatus(err, http.StatusUnauthorized, http.StatusForbidden)
}

func (l link) readRefusal(response *http.Response) error {
	var body struct{ Error string }
	_ = json.NewDecoder(io.LimitReader(response.Body, maxErrorBody)).Decode(&body) // a proxy's page is no JSON
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31)
	r := &refusal{status: response.StatusCode, retryAfter: time.Duration(seconds) * time.Second}
	reason := cmp.Or(shorten(room.OneLine(body.Error), previewWidth), http.StatusText(r.status))
	switch r.status {
	case http.StatusUnauthorized, http.StatusForbidden:
		r.error = i18n.Errorf("%s refuses access (HTTP %d); it needs a token that may read and write the topics %s*", l.Server, r.status, topicPrefix)
	case http.StatusTooManyRequests:
		r.error = i18n.Errorf("%s limits our rate (HTTP %d: %s)", l.Server, r.status, reason)
	default:
		r.error = i18n.Errorf("%s answered HTTP %d: %s", l.Server, r.status, reason)
	}
	return r
}

// unreachable words a failed request without its URL, which holds a topic.
func (l link) unreachable(ctx context.Context, err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return i18n.Errorf("%s cannot be reached: %w", l.Server, cmp.Or(context.Cause(ctx), err))
}

// request makes a request, and calls each, if it is not nil, with every event in the reply.
// ntfy 2.21 remembers one user for each address, so it may refuse a good token while it
// serves another request from ours. A refused token is therefore tried once more.
func (l link) request(ctx context.Context, method, path string, body []byte, each func(serverEvent)) error {
	err := l.requestOnce(ctx, method, path, body, each)
	if l.Authorization != "" && hasStatus(err, http.StatusForbidden) {
		return l.requestOnce(ctx, method, path, body, each)
	}
	return err
}

func (l link) requestOnce(ctx context.Context, method, path string, body []byte, each func(serverEvent)) error {
	request, err := http.NewRequestWithContext(ctx, method, l.url(path), bytes.NewReader(body))
	if err != nil {
		return l.unreachable(ctx, err)
	}
	if l.Authorization != "" {
		request.Header.Set("Authorization", l.Authorization)
	}
	response, err := client.Do(request)
	if err != nil {
		return l.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return l.readRefusal(response)
	}
	if each == nil {
		return nil
	}
	if err := readEvents(response.Body, each); !errors.Is(err, io.EOF) {
		return l.unreachable(ctx, err)
	}
	return nil
}

// serverEvent is a line of a subscription.
type serverEvent struct {
	Event      string `json:"event"` // open, keepalive, message and others
	Message    string `json:"message"`
	SequenceID string `json:"sequence_id"`
}

// readEvents skips a line that is too long or is no JSON, so that a stranger's post to the
// reply topic cannot hide the ones after it.
func readEvents(from io.Reader, each func(serverEvent)) error {
	lines := bufio.NewReaderSize(from, maxEventLine)
	for inLongLine := false; ; {
		line, goesOn, err := lines.ReadLine()
		if err != nil {
			return err
		}
		var e serverEvent
		if !goesOn && !inLongLine && json.Unmarshal(line, &e) == nil {
			each(e)
		}
		inLongLine = goesOn
	}
}

func (l link) publish(ctx context.Context, m message) error {
	ctx, cancel := context.WithTimeoutCause(ctx, requestTimeout, errSlow)
	defer cancel()
	m.Topic = l.Topic
	body, _ := json.Marshal(m) // no value of this type fails
	return l.request(ctx, http.MethodPost, "", body, nil)
}

// hasMessage asks whether the server holds a message. If the server refuses the question,
// the answer is no, so the message is sent again.
func (l link) hasMessage(ctx context.Context, sequenceID string) (found bool, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, requestTimeout, errSlow)
	defer cancel()
	err := l.request(ctx, http.MethodGet, l.Topic+"/json?poll=1&since=all", nil, func(e serverEvent) {
		found = found || e.SequenceID == sequenceID
	})
	if found || isForbidden(err) || hasStatus(err, http.StatusNotFound) {
		return found, nil
	}
	return false, err
}

// subscribe follows the reply topic, and returns why that ended. It starts with all that
// the server still holds, since a code that was used already does nothing.
func (l link) subscribe(ctx context.Context, opened func(), reply func(text string)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(requestTimeout, func() { cancel(errSlow) })
	defer silence.Stop()
	err := l.request(ctx, http.MethodGet, l.ReplyTopic+"/json?since=all", nil, func(e serverEvent) {
		silence.Reset(silenceTimeout)
		switch e.Event {
		case "open":
			opened()
		case "message":
			reply(e.Message)
		}
	})
	return i18n.Errorf("the phone's answers cannot be heard: %w", cmp.Or(err, l.unreachable(ctx, errHungUp)))
}

// check tries the rights that a link needs, as far as that sends nothing to the phone.
func (l link) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, errSlow)
	defer cancel()
	if err := l.request(ctx, http.MethodGet, l.Topic+"/auth", nil, nil); err != nil || !l.Answers {
		return err
	}
	asButton := link{target: l.target}
	err := asButton.request(ctx, http.MethodPost, l.ReplyTopic, []byte("check"), nil)
	if isForbidden(err) {
		return i18n.Errorf("a button carries no token, and %s takes no reply without one; on the server, run `ntfy access everyone '%s*' write-only`", l.Server, replyPrefix)
	}
	return err
}

func (l link) checkHealth(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, errSlow)
	defer cancel()
	return l.request(ctx, http.MethodGet, "v1/health", nil, nil)
}
