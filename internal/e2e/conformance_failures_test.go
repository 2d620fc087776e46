package e2e_test

import (
	"strings"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

// failedTurns has the provider fail for a moment, and then refuse the key.
func (c *conformance) failedTurns() {
	if c.bare {
		return
	}
	c.seat.Model.Fail(model.Overloaded)
	asking := c.room.Background("ask", "Ada", "during an overload")
	c.room.ExpectPost("", "told to continue")
	c.seat.Model.Then(model.Say("it has passed"))
	c.seat.Model.Recover()
	result := asking.Wait()
	if result.Code != 0 || !strings.Contains(result.Stdout, "it has passed") || !strings.Contains(result.Stderr, "turn failed") {
		c.t.Errorf("ask during an overload: %s", result)
	}
	// In no order: Gemini drops a failed turn's posts, and gets them back after the next prompt.
	c.seat.ExpectOnce("during an overload")
	c.seat.ExpectOnce("Your last turn was cut short")

	c.seat.Model.Fail(model.BadKey)
	result = c.room.Try("ask", "Ada", "with a bad key")
	if result.Code != 1 || !strings.Contains(result.Stderr, "sign-in") {
		c.t.Errorf("ask with a bad key: %s", result)
	}
	c.room.ExpectPost("", "refused its sign-in")
	if signals := c.room.Run("seat", "explain", "Ada"); !strings.Contains(signals, "sign-in") || strings.Contains(signals, "bad key") {
		c.t.Errorf("the seat is explained as:\n%s", signals)
	}
	c.seat.Model.Recover()
	c.say("with a good key")
	c.expectAll()
	c.seat.ExpectOnce("with a bad key")
	c.seat.Until("rid of its problem", func(status e2e.SeatStatus) bool { return status.Problem == "" })
}
