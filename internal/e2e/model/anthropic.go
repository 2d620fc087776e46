package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// anthropic is the Messages API, as Claude Code uses it.
type anthropic struct{}

var reminder = regexp.MustCompile(`(?s)<system-reminder>.*?</system-reminder>\n?`)

func (anthropic) read(_ string, body []byte) (r Request, aside string, err error) {
	var in struct {
		System   content
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return r, "", err
	}
	r.System = in.System.text()
	for _, t := range in.Tools {
		r.Tools = append(r.Tools, t.Name)
	}
	var pieces []piece
	for _, m := range in.Messages {
		for _, b := range m.Content {
			switch {
			case m.Role == "assistant":
				pieces = append(pieces, piece{by: byModel})
			case m.Role == "system":
				pieces = append(pieces, piece{byCLI, b.Text})
			case b.Type == "tool_result":
				pieces = append(pieces, piece{byTool, b.Content.text()})
			default:
				for _, note := range reminder.FindAllString(b.Text, -1) {
					pieces = append(pieces, piece{byCLI, note})
				}
				pieces = append(pieces, piece{byUser, reminder.ReplaceAllString(b.Text, "")})
			}
		}
	}
	r.show(pieces)
	switch {
	case len(r.Tools) == 0:
		aside = `{"title":"A scripted talk"}`
	case strings.HasPrefix(r.Prompt, "[SUGGESTION MODE"):
		aside = "carry on"
	}
	return r, aside, nil
}

func (anthropic) write(w http.ResponseWriter, r Request, reply Reply, usage Usage) {
	anthropicQuota(w.Header(), "allowed", usage)
	sendEvent(w, "message_start", object{"message": object{
		"id": newID("msg_"), "type": "message", "role": "assistant", "model": "scripted", "content": []object{},
		"usage": object{"input_tokens": usage.Tokens, "output_tokens": 0},
	}})
	stop := "end_turn"
	for i, part := range append([]Reply{reply}, reply.more...) {
		start, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": part.text}
		if part.command != "" {
			part = Tool("Bash", object{"command": part.command, "description": "Run a scripted command"})
		}
		if part.tool != "" {
			start = object{"type": "tool_use", "id": newID("toolu_"), "name": r.tool(part.tool), "input": object{}}
			delta, stop = object{"type": "input_json_delta", "partial_json": encode(part.args)}, "tool_use"
		}
		sendEvent(w, "content_block_start", object{"index": i, "content_block": start})
		sendEvent(w, "content_block_delta", object{"index": i, "delta": delta})
		sendEvent(w, "content_block_stop", object{"index": i})
	}
	sendEvent(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 1}})
	sendEvent(w, "message_stop", object{})
}

func (anthropic) refuse(w http.ResponseWriter, usage Usage) {
	anthropicQuota(w.Header(), "rejected", usage)
	w.Header().Set("X-Should-Retry", "false")
	sendJSON(w, http.StatusTooManyRequests, object{
		"type": "error", "error": object{"type": "rate_limit_error", "message": "The scripted allowance is spent."},
	})
}

func anthropicQuota(h http.Header, status string, usage Usage) {
	set := func(name string, value any) { h.Set("anthropic-ratelimit-unified-"+name, fmt.Sprint(value)) }
	for name, window := range map[string]Window{"5h": usage.FiveHour, "7d": usage.Weekly} {
		if !window.Resets.IsZero() {
			set("status", status)
			set(name+"-utilization", window.Percent/100)
			set(name+"-reset", window.Resets.Unix())
		}
	}
	if !usage.FiveHour.Resets.IsZero() {
		set("reset", usage.FiveHour.Resets.Unix())
		set("representative-claim", "five_hour")
	}
}
