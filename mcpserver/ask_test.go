package mcpserver

import (
	"testing"

	"pullcept/internal/question"
	"pullcept/room/agent"
)

func TestAskPersonAsksOnceAndSaysWhatComesNext(t *testing.T) {
	h, s := setUp(t)
	h.Seat("Birch")
	h.Guest("Viewer", func(c *agent.Caller) { c.ReadOnly = true })
	birch, which := connect(t, s, "Birch"), args{"question": "Which?", "options": []string{"red", "blue"}}
	birch.succeeds(toolAsk, which, "end your turn")
	open, err := question.Open(h.Topic)
	if err != nil || len(open) != 1 || len(open[0].Options) != 2 {
		t.Fatalf("open are %+v (%v)", open, err)
	}
	birch.succeeds(toolAsk, which, "id: "+open[0].ID)
	birch.succeeds(toolAsk, which, "message_id answer-"+open[0].ID) // which tells the answers to two questions apart
	birch.succeeds(toolAsk, args{"withdraw": open[0].ID}, "Withdrawn")
	birch.fails(toolAsk, nil, "empty")
	connect(t, s, "Viewer").fails(toolAsk, which, "may read but not post")
	if posts := h.Log(); len(posts) != 2 {
		t.Errorf("the log is %+v", posts)
	}
}
