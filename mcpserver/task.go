package mcpserver

import (
	"context"
	"errors"
	"fmt"

	"pullcept/room/agent"
)

const toolTask = "task"

func task(ctx context.Context, c call, a agent.TaskCall) (string, error) {
	if c.Task == nil {
		return "", errors.New("this host keeps no tasks")
	}
	text, err := c.Task(ctx, c.topic, a)
	if err != nil {
		return "", fmt.Errorf("nothing was changed: %w", err)
	}
	return text, nil
}
