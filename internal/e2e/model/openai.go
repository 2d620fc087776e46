package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// openAI is the Responses API, as Codex uses it.
type openAI struct{}

// openAITool is a tool, or a namespace of them.
type openAITool struct {
	Name  string
	Tools []openAITool
}

func (openAI) read(_ string, body []byte) (r Request, aside string, err error) {
	var in struct {
		Instructions string
		Text         struct{ Format json.RawMessage }
		Input        []struct {
			Type, Role      string
			Content, Output content
			Tools           []openAITool
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return r, "", err
	}
	r.System = in.Instructions
	var pieces []piece
	for _, item := range in.Input {
		switch text := item.Content.text(); {
		case item.Type == "additional_tools":
			for _, space := range item.Tools {
				for _, t := range space.Tools {
					r.Tools = append(r.Tools, space.Name+"."+t.Name)
				}
			}
		case strings.HasSuffix(item.Type, "_call_output"):
			pieces = append(pieces, piece{byTool, item.Output.text()})
		case strings.HasPrefix(text, "<turn_aborted>"):
			pieces = append(pieces, piece{by: byModel})
		case item.Role == "developer":
			r.System += "\n" + text
		case item.Role != "user":
			pieces = append(pieces, piece{by: byModel})
		case strings.HasPrefix(text, "<") || strings.HasPrefix(text, "# AGENTS.md"):
			pieces = append(pieces, piece{byCLI, text})
		default:
			pieces = append(pieces, piece{byUser, text})
		}
	}
	r.show(pieces)
	if in.Text.Format != nil {
		aside = `{"title":"A scripted talk"}`
	}
	return r, aside, nil
}

func (openAI) write(w http.ResponseWriter, r Request, reply Reply, usage Usage) {
	item := object{"type": "message", "role": "assistant", "id": newID("msg_"), "content": []object{{"type": "output_text", "text": reply.text}}}
	switch {
	case reply.command != "":
		args := object{"cmd": reply.command, "sandbox_permissions": "require_escalated", "justification": "Run a scripted command"}
		item = object{"type": "custom_tool_call", "call_id": newID("call_"), "name": "exec", "input": "text(await tools.exec_command(" + encode(args) + "))"}
	case reply.tool != "":
		item = object{"type": "function_call", "call_id": newID("call_"), "name": reply.tool, "arguments": encode(reply.args)}
		if space, name, ok := strings.Cut(r.tool(reply.tool), "."); ok {
			item["namespace"], item["name"] = space, name
		}
	}
	openAIQuota(w.Header(), usage)
	id := newID("resp_")
	sendEvent(w, "response.created", object{"response": object{"id": id}})
	sendEvent(w, "response.output_item.done", object{"item": item})
	sendEvent(w, "response.completed", object{"response": object{
		"id": id, "usage": object{"input_tokens": usage.Tokens, "output_tokens": 0, "total_tokens": usage.Tokens},
	}})
}

func (openAI) refuse(w http.ResponseWriter, usage Usage) {
	openAIQuota(w.Header(), usage)
	sendJSON(w, http.StatusTooManyRequests, object{
		"error": object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": usage.FiveHour.Resets.Unix()},
	})
}

// openAIWindows calls f for each window that is reported.
func openAIWindows(usage Usage, f func(name string, length time.Duration, w Window)) {
	if !usage.FiveHour.Resets.IsZero() {
		f("primary", 5*time.Hour, usage.FiveHour)
	}
	if !usage.Weekly.Resets.IsZero() {
		f("secondary", 7*24*time.Hour, usage.Weekly)
	}
}

func openAIQuota(h http.Header, usage Usage) {
	openAIWindows(usage, func(name string, length time.Duration, w Window) {
		h.Set("x-codex-"+name+"-used-percent", fmt.Sprint(w.Percent))
		h.Set("x-codex-"+name+"-window-minutes", fmt.Sprint(length.Minutes()))
		h.Set("x-codex-"+name+"-reset-at", fmt.Sprint(w.Resets.Unix()))
	})
}

// reportUsage answers the question that Codex can ask with a ChatGPT login.
func (s *Server) reportUsage(w http.ResponseWriter, _ *http.Request) {
	usage, limited := s.allowance()
	s.mu.Lock()
	s.quota.asked++
	s.mu.Unlock()
	limit := object{"allowed": !limited, "limit_reached": limited}
	openAIWindows(usage, func(name string, length time.Duration, w Window) {
		limit[name+"_window"] = object{
			"used_percent": int(w.Percent), "limit_window_seconds": int(length.Seconds()),
			"reset_after_seconds": max(0, int(time.Until(w.Resets).Seconds())), "reset_at": w.Resets.Unix(),
		}
	})
	sendJSON(w, http.StatusOK, object{
		"plan_type": "plus", "rate_limit": limit,
		// Codex believes "allowed" only if these match its login.
		"account_id": "made-up", "user_id": "made-up",
	})
}
