package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// gemini is the Gemini API, as Gemini CLI uses it.
type gemini struct{}

const geminiStream = ":streamGenerateContent"

func (gemini) read(path string, body []byte) (r Request, aside string, err error) {
	var in struct {
		SystemInstruction struct{ Parts content }
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
		Contents          []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return r, "", err
	}
	r.System = in.SystemInstruction.Parts.text()
	for _, group := range in.Tools {
		for _, t := range group.FunctionDeclarations {
			r.Tools = append(r.Tools, t.Name)
		}
	}
	var pieces []piece
	for _, m := range in.Contents {
		for _, p := range m.Parts {
			switch {
			case m.Role == "model":
				pieces = append(pieces, piece{by: byModel})
			case p.FunctionResponse != nil:
				pieces = append(pieces, piece{byTool, p.FunctionResponse.Response.Output + p.FunctionResponse.Response.Error})
			case strings.HasPrefix(p.Text, "<session_context>") || strings.HasPrefix(p.Text, "<hook_context>"):
				pieces = append(pieces, piece{byCLI, p.Text})
			default:
				pieces = append(pieces, piece{byUser, p.Text})
			}
		}
	}
	r.show(pieces)
	if !strings.HasSuffix(path, geminiStream) {
		aside = "A scripted talk"
	}
	return r, aside, nil
}

func (gemini) write(w http.ResponseWriter, r Request, reply Reply, usage Usage) {
	part := object{"text": reply.text}
	if reply.command != "" {
		reply = Tool("run_shell_command", object{"command": reply.command})
	}
	if reply.tool != "" {
		part = object{"functionCall": object{"name": r.tool(reply.tool), "args": reply.args}}
	}
	body := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": usage.Tokens, "candidatesTokenCount": 0, "totalTokenCount": usage.Tokens},
	}
	if !strings.HasSuffix(r.path, geminiStream) {
		sendJSON(w, http.StatusOK, body)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(body))
}

func (gemini) refuse(w http.ResponseWriter, _ Usage) {
	sendJSON(w, http.StatusTooManyRequests, object{"error": object{
		"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED", "message": "The scripted allowance is spent.",
		"details": []object{{
			"@type":      "type.googleapis.com/google.rpc.QuotaFailure",
			"violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}},
		}},
	}})
}
