package model

import (
	"strings"
	"time"
)

// Request is one call of the model, as the model saw it.
type Request struct {
	At time.Time
	// Prompt is what the user said since the model last spoke. It is empty when
	// the request only brings tool results.
	Prompt string
	// Results are the tool results since the model last spoke.
	Results []string
	// News is all that was added since the model last spoke: the prompt, the
	// results, and the notes of the CLI and its hooks.
	News string
	// Conversation is all that the model was told in this conversation, News
	// included, and nothing that it said itself. A post that was delivered once
	// is in it once.
	Conversation string
	// System is the system prompt and the developer's instructions.
	System string
	// Tools are the names of the tools on offer, as the CLI spells them.
	Tools []string
	// Refused is set when the request met the usage limit or an outage.
	Refused bool
	// Body is the request as it came.
	Body []byte

	path string
}

// voice says who added a piece of the conversation.
type voice int

const (
	byUser voice = iota
	byTool
	byCLI
	byModel
)

type piece struct {
	by   voice
	text string
}

// show fills in r from the conversation.
func (r *Request) show(pieces []piece) {
	var all, news, prompt []string
	for _, p := range pieces {
		if p.by == byModel {
			news, prompt, r.Results = nil, nil, nil
			continue
		}
		all, news = append(all, p.text), append(news, p.text)
		if p.by == byTool {
			r.Results = append(r.Results, p.text)
		} else if p.by == byUser && strings.TrimSpace(p.text) != "" {
			prompt = append(prompt, p.text)
		}
	}
	r.Conversation, r.News, r.Prompt = strings.Join(all, "\n"), strings.Join(news, "\n"), strings.Join(prompt, "\n")
}

// tool returns the CLI's spelling of a room tool. One that is not on offer keeps
// its name, so that the CLI's complaint shows up in the next request.
func (r *Request) tool(name string) string {
	for _, server := range []string{"pullcept", ""} { // a CLI's own tool may end alike
		for _, offered := range r.Tools {
			if strings.HasSuffix(offered, name) && strings.Contains(offered, server) {
				return offered
			}
		}
	}
	return name
}
