package look

import (
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/tui/keys"
	"pullcept/tui/theme"
)

// State returns a seat's state as a sign and in words. The signs differ in
// shape as well as in colour.
func (l *Look) State(s seats.Status) (sign, words theme.Span) {
	mark, text, style := "?", l.Tr.T("unknown"), l.Warn
	switch s.State {
	case seats.Starting:
		mark, text, style = "◌", l.Tr.T("starting"), l.Muted
	case seats.Idle:
		mark, text, style = "○", l.withSubagents(l.Tr.T("idle"), s.Activity), l.Good
	case seats.Working:
		mark, text, style = "●", l.activity(s.Activity), l.Accent
	case seats.Asking:
		mark, text, style = "!", l.Tr.T("needs you"), theme.Bold(l.Warn)
		if s.Activity.Permission {
			text = l.Tr.T("waiting for permission")
		}
	case seats.Limited:
		mark, text, style = "◆", l.Tr.T("limited"), l.Bad
		if !s.ResetsAt.IsZero() {
			text = l.Tr.T("limited until %s", Clock(s.ResetsAt))
		}
	case seats.Cold:
		mark, text, style = "*", l.Tr.T("cold"), l.Accent
	case seats.Exited:
		mark, text, style = "×", l.Tr.T("exited with code %d", s.ExitCode), l.Muted
		if s.Stopped {
			text = l.Tr.T("stopped")
		} else if s.ExitCode != 0 {
			style = l.Bad
		}
	}
	return theme.Span{Text: mark, Style: style}, theme.Span{Text: text, Style: style}
}

func (l *Look) activity(a seats.Activity) string {
	text := a.Tool
	if text == "" {
		text = l.Tr.T("thinking")
	}
	return l.withSubagents(text, a)
}

func (l *Look) withSubagents(text string, a seats.Activity) string {
	if a.Subagents > 0 {
		text += " · " + l.Tr.N(a.Subagents, "%d subagent", "%d subagents", a.Subagents)
	}
	return text
}

var holds = map[seats.Hold]string{
	seats.HeldStarting: i18n.Msg("it is starting"),
	seats.HeldBusy:     i18n.Msg("it is working"),
	seats.HeldDialog:   i18n.Msg("a dialog is open"),
	seats.HeldTyping:   i18n.Msg("text is half typed"),
	seats.HeldUnknown:  i18n.Msg("unknown screen"),
	seats.HeldCold:     i18n.Msg("it is cold"),
	seats.HeldLoop:     i18n.Msg("talk is paused"),
	seats.HeldMention:  i18n.Msg("it wakes on a mention"),
}

// Held says how many posts wait for a seat and why, or nothing if none do.
func (l *Look) Held(s seats.Status) string {
	if s.Held == "" || s.Pending == 0 {
		return ""
	}
	return l.Tr.N(s.Pending, "%d post waits: %s", "%d posts wait: %s", s.Pending, l.Tr.T(holds[s.Held]))
}

// NeedsPerson reports whether a seat cannot go on until someone acts.
func NeedsPerson(s seats.Status) bool {
	return s.State == seats.Asking || s.Held == seats.HeldUnknown || s.Held == seats.HeldCold || s.Held == seats.HeldLoop
}

// WayOn returns the key that a seat is waiting for.
func (l *Look) WayOn(s seats.Status) (Hint, bool) {
	switch {
	case s.State == seats.Limited && !s.ResumeAt.IsZero():
		return Hint{Key: l.Keys.Label(keys.CancelResume), Text: l.Tr.T("cancel")}, true
	case s.State == seats.Cold || s.Held == seats.HeldLoop:
		return Hint{Key: l.Keys.Label(keys.Unlock), Text: l.Tr.T("unlock")}, true
	case s.Held == seats.HeldUnknown:
		return Hint{Key: l.Keys.Label(keys.MarkSafe), Text: l.Tr.T("safe to type")}, true
	}
	return Hint{}, false
}
