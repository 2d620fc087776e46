package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
)

// chat is OpenAI's Chat Completions API, as opencode, Copilot CLI, Qwen Code and pi use it.
type chat struct{}

// chatNote matches what those CLIs add to a person's words.
var chatNote = regexp.MustCompile(`(?s)<(system[-_]reminder|current_datetime|reminder)>.*?</(system[-_]reminder|current_datetime|reminder)>\n*`)

func (chat) read(_ string, body []byte) (r Request, aside string, err error) {
	var in struct {
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return r, "", err
	}
	for _, t := range in.Tools {
		r.Tools = append(r.Tools, t.Function.Name)
	}
	var pieces []piece
	for _, m := range in.Messages {
		switch text := m.Content.text(); m.Role {
		case "system", "developer":
			r.System += text + "\n"
		case "assistant":
			pieces = append(pieces, piece{by: byModel})
		case "tool":
			pieces = append(pieces, piece{byTool, text})
		default:
			for _, note := range chatNote.FindAllString(text, -1) {
				pieces = append(pieces, piece{byCLI, note})
			}
			pieces = append(pieces, piece{byUser, chatNote.ReplaceAllString(text, "")})
		}
	}
	r.show(pieces)
	if len(r.Tools) == 0 {
		aside = "A scripted talk"
	}
	return r, aside, nil
}

func (chat) write(w http.ResponseWriter, r Request, reply Reply, usage Usage) {
	if reply.command != "" {
		shells := []string{"bash", "powershell", "run_shell_command"}
		at := slices.IndexFunc(shells, func(name string) bool { return slices.Contains(r.Tools, name) })
		reply = Tool(shells[max(at, 0)], object{"command": reply.command, "description": "Run a scripted command"})
	}
	message, finish := object{"role": "assistant", "content": reply.text}, "stop"
	if reply.tool != "" {
		name := reply.tool
		if !slices.Contains(r.Tools, name) { // "bash" is also the end of "read_bash"
			name = r.tool(name)
		}
		call := object{"index": 0, "id": newID("call_"), "type": "function", "function": object{"name": name, "arguments": encode(reply.args)}}
		message, finish = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	id, tokens := newID("chatcmpl-"), object{"prompt_tokens": usage.Tokens, "completion_tokens": 0, "total_tokens": usage.Tokens}
	var in struct{ Stream bool }
	_ = json.Unmarshal(r.Body, &in) // read has accepted it
	if !in.Stream {
		sendJSON(w, http.StatusOK, object{
			"id": id, "object": "chat.completion", "model": "scripted", "usage": tokens,
			"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
		})
		return
	}
	sendChunk(w, id, object{"choices": []object{{"index": 0, "delta": message}}})
	sendChunk(w, id, object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}, "usage": tokens})
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}

func sendChunk(w http.ResponseWriter, id string, chunk object) {
	w.Header().Set("Content-Type", "text/event-stream")
	chunk["id"], chunk["object"], chunk["model"], chunk["created"] = id, "chat.completion.chunk", "scripted", 1
	_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(chunk))
}

func (chat) refuse(w http.ResponseWriter, _ Usage) {
	sendJSON(w, http.StatusTooManyRequests, object{
		"error": object{"type": "insufficient_quota", "code": "insufficient_quota", "message": "The scripted allowance is spent."},
	})
}

func (chat) fail(w http.ResponseWriter, outage Outage) {
	if outage == CutStream {
		sendChunk(w, newID("chatcmpl-"), object{"choices": []object{{"index": 0, "delta": object{"role": "assistant"}}}})
		cutStream(w)
	}
	// These shorten the waits between a CLI's own retries.
	w.Header().Set("Retry-After-Ms", "10")
	w.Header().Set("Retry-After", "0")
	openAI{}.fail(w, outage)
}
