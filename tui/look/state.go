package look

import (
	"cmp"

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
		if s.SettingUp {
			text = l.Tr.T("setting up")
		}
	case seats.Idle:
		mark, text, style = "○", l.withSubagents(l.Tr.T("idle"), s.Activity), l.Good
		if s.Held == seats.HeldPaused {
			mark, text, style = "‖", l.Tr.T("paused"), l.Warn
		}
		if s.AsksInPane() {
			mark, text, style = "?", l.Tr.T("asks in its pane"), theme.Bold(l.Warn)
		}
		if !s.Problem.Code.IsWarning() { // it must not look well
			mark, style = "!", l.Bad
			text = cmp.Or(l.Tr.T(problems[s.Problem.Code]), text)
		}
	case seats.Working:
		mark, text, style = "●", l.withSubagents(cmp.Or(s.Activity.Tool, l.Tr.T("thinking")), s.Activity), l.Accent
	case seats.Asking:
		mark, text, style = "!", l.Tr.T("needs you"), theme.Bold(l.Warn)
		if s.Activity.Permission {
			text = l.Tr.T("waiting for permission")
		}
	case seats.Limited:
		mark, text, style = "◆", l.Tr.T("limited"), l.Bad
		if !s.ResetsAt.IsZero() {
			text = l.Tr.T("limited until %s", l.Clock(s.ResetsAt))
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
	seats.HeldPaused:   i18n.Msg("the topic is paused"),
	seats.HeldMention:  i18n.Msg("it wakes on a mention"),
	seats.HeldRestart:  i18n.Msg("the host is about to restart"),
	seats.HeldOffline:  i18n.Msg("offline"),
	seats.HeldProblem:  i18n.Msg("see the room's notice"),
}

// problems are short names for a row. Those that Held already gives have none.
var problems = map[seats.ProblemCode]string{
	seats.ProblemNoTools:    i18n.Msg("lacks the room's tools"),
	seats.ProblemNoHooks:    i18n.Msg("hooks are off"),
	seats.ProblemForbidden:  i18n.Msg("blocked by its settings"),
	seats.ProblemConsole:    i18n.Msg("limited by the console"),
	seats.ProblemSignIn:     i18n.Msg("not signed in"),
	seats.ProblemOldVersion: i18n.Msg("old version"),
	seats.ProblemOverload:   i18n.Msg("provider error"),
	seats.ProblemFailedTurn: i18n.Msg("turn failed"),
	seats.ProblemSilent:     i18n.Msg("no sign of life"),
	seats.ProblemStuck:      i18n.Msg("delivery is stuck"),
}

// Problem names a seat's problem, unless State does.
func (l *Look) Problem(s seats.Status) string {
	if s.State == seats.Idle && !s.Problem.Code.IsWarning() {
		return ""
	}
	return l.Tr.T(problems[s.Problem.Code])
}

// Unrecognised reports whether a seat waits for a person to say that it is safe to type.
func Unrecognised(s seats.Status) bool {
	return s.Held == seats.HeldUnknown || s.Problem.Code == seats.ProblemSilent
}

// Held says how many posts wait for a seat and why, or nothing if none do.
func (l *Look) Held(s seats.Status) string {
	if s.Held == seats.HeldOffline && s.Pending == 0 {
		return l.Tr.T("offline")
	}
	if s.Held == "" || s.Pending == 0 {
		return ""
	}
	return l.Tr.N(s.Pending, "%d post waits: %s", "%d posts wait: %s", s.Pending, l.Tr.T(holds[s.Held]))
}

// NeedsPerson reports whether a seat cannot go on until someone acts.
func NeedsPerson(s seats.Status) bool {
	held := Unrecognised(s) || s.Held == seats.HeldCold || s.Held == seats.HeldLoop || s.Held == seats.HeldProblem
	failed := s.Problem.Code == seats.ProblemSignIn || s.Problem.Code == seats.ProblemFailedTurn
	return s.State == seats.Asking || held || failed
}

// Resumes reports whether a seat waits to go on after a usage limit or an overload.
func Resumes(s seats.Status) bool {
	return !s.ResumeAt.IsZero() && (s.State == seats.Limited || s.State == seats.Idle)
}

// WayOn returns the key that a seat is waiting for.
func (l *Look) WayOn(s seats.Status) (Hint, bool) {
	switch {
	case Resumes(s):
		return Hint{Key: l.Keys.Label(keys.CancelResume), Text: l.Tr.T("cancel")}, true
	case s.State == seats.Cold || s.Held == seats.HeldLoop || s.Held == seats.HeldPaused:
		return Hint{Key: l.Keys.Label(keys.Unlock), Text: l.Tr.T("unlock")}, true
	case Unrecognised(s):
		return Hint{Key: l.Keys.Label(keys.MarkSafe), Text: l.Tr.T("safe to type")}, true
	}
	return Hint{}, false
}
