package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pullcept/internal/question"
)

const toolAsk = "ask_person"

type askArgs struct {
	Question string   `json:"question"`
	Text     string   `json:"text"` // the command's name for Question, which a model may guess
	Options  []string `json:"options"`
	Withdraw string   `json:"withdraw"`
}

func askPerson(_ context.Context, c call, a askArgs) (string, error) {
	if c.ReadOnly {
		return "", errors.New("nothing was asked: this token may read but not post")
	}
	text, done := strings.TrimSpace(a.Question+"\n"+a.Text), ""
	if id := strings.TrimSpace(a.Withdraw); id != "" {
		if err := question.Withdraw(c.topic, c.Voice(), id); err != nil {
			return "", fmt.Errorf("nothing was done: %w", err)
		}
		done = "Withdrawn. "
		if text == "" {
			return done + "Go on with your work.", nil
		}
	}
	id, err := question.Ask(c.topic, c.Voice(), text, a.Options)
	if err != nil {
		return "", fmt.Errorf("%sNothing was asked: %w", done, err)
	}
	next := "Meanwhile do other work or end your turn; do not guess it or ask again."
	if c.Seat == nil {
		next = "Call " + toolWait + " for it."
	}
	return fmt.Sprintf("%sThe answer will come as an admin's post to you, with the message_id %s. %s id: %s", done, question.AnswerID(id), next, id), nil
}
