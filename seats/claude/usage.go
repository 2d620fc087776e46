package claude

import (
	"cmp"
	"encoding/json"
	"time"

	"pullcept/hooks"
	"pullcept/seats"
)

// statusEvent is our name for a report of the status line, which has none.
const statusEvent = "StatusLine"

type statusReport struct {
	Model struct {
		ID   string
		Name string `json:"display_name"`
	}
	Effort struct{ Level string }
	Cost   struct {
		USD float64 `json:"total_cost_usd"`
	}
	Context struct {
		Used  *float64 `json:"used_percentage"`
		Usage *struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Written int `json:"cache_creation_input_tokens"`
			Read    int `json:"cache_read_input_tokens"`
		} `json:"current_usage"`
	} `json:"context_window"`
	Limits *struct {
		FiveHour *window `json:"five_hour"`
		Weekly   *window `json:"seven_day"`
	} `json:"rate_limits"`
}

type window struct {
	Used   float64 `json:"used_percentage"`
	Resets int64   `json:"resets_at"`
}

func (w *window) figure() *seats.Window {
	if w == nil {
		return nil
	}
	figure := &seats.Window{Used: w.Used}
	if w.Resets > 0 {
		figure.Resets = time.Unix(w.Resets, 0)
	}
	return figure
}

func (r statusReport) apply(u *seats.Usage, now time.Time) {
	u.Model, u.Effort = cmp.Or(r.Model.Name, r.Model.ID), r.Effort.Level
	if t := r.Context.Usage; t != nil {
		u.Context, u.Tokens, u.ContextAt = r.Context.Used, t.Input+t.Output+t.Written+t.Read, now
	}
	if r.Limits != nil {
		u.FiveHour, u.Weekly, u.WindowsAt = r.Limits.FiveHour.figure(), r.Limits.Weekly.figure(), now
	}
}

func (a *adapter) statusReported(e hooks.Event) {
	var report statusReport
	if err := json.Unmarshal(e.Raw, &report); err != nil {
		a.launch.Log.Warn("the status line's figures are not readable", "error", err)
		return
	}
	a.locked(func() { a.costs.take(e.Session, report.Cost.USD) })
	a.link.Usage(func(u *seats.Usage) { report.apply(u, time.Now().Round(0)) })
}
