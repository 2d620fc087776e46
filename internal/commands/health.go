package commands

import (
	"runtime"

	"pullcept/internal/actions"
)

// healthCmd prints what a leak in the host would make grow.
type healthCmd struct{}

type healthJSON struct {
	Goroutines int    `json:"goroutines"`
	LiveBytes  uint64 `json:"live_bytes"`
}

func (*healthCmd) Run(c *Call) error {
	if err := c.Session.Need(actions.StopHost); err != nil {
		return err
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied by the second
	runtime.ReadMemStats(&memory)
	return c.JSON(healthJSON{runtime.NumGoroutine(), memory.HeapAlloc})
}
