package opencode

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
)

const username = "opencode"

// client calls one opencode's server.
type client struct{ url, password string }

// direct never uses a proxy.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// open makes a request and returns the body of its answer. The error for a 404 is fs.ErrNotExist.
func (c client) open(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(username, c.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := direct.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%s %s: %w", method, path, fs.ErrNotExist)
	}
	return nil, fmt.Errorf("%s %s: %s", method, path, response.Status)
}

// call makes a request, and reads its answer into result unless that is nil.
func (c client) call(ctx context.Context, method, path string, body io.Reader, result any) error {
	answer, err := c.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	if result == nil {
		return nil
	}
	return json.NewDecoder(answer).Decode(result)
}

func (c client) get(ctx context.Context, path string, result any) error {
	return c.call(ctx, http.MethodGet, path, nil, result)
}

func (c client) post(ctx context.Context, path string, body, result any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return c.call(ctx, http.MethodPost, path, bytes.NewReader(data), result)
}

// event is one report of the server.
type event struct {
	Type       string
	Properties json.RawMessage
}

// events hands take each event, until take or the stream fails.
func (c client) events(ctx context.Context, take func(event) error) error {
	stream, err := c.open(ctx, http.MethodGet, "/event", nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return err
		}
		var e event
		if data, isData := bytes.CutPrefix(line, []byte("data:")); !isData || json.Unmarshal(data, &e) != nil {
			continue
		}
		if err := take(e); err != nil {
			return err
		}
	}
}
