package gemini

import (
	"strings"
	"time"

	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// startupWait is how long after its input box appears Gemini has to fetch the room's
// tools and to run its first hook. Both take a second or two on an idle machine.
const startupWait = 20 * time.Second

// startup follows whether Gemini has taken up what a seat needs, and says why not.
type startup struct {
	// hooksOff and screenReader are what the user's settings and options say.
	hooksOff, screenReader bool
	hookFired              bool
	// paste is the problem, if any, that makes typing unsafe.
	paste seats.Problem
	// boxShown is when the input box appeared after the last dialog of the start.
	boxShown time.Time
	// untrusted is set once Gemini has said that it distrusts the folder.
	untrusted bool
	// signIn is set while Gemini asks how to sign in.
	signIn bool
}

func (s *startup) observe(sight seats.Sight, boxShown bool) {
	var text string
	if !boxShown || !sight.ToolsListed {
		text = adapt.WithoutSpace(sight.Screen.String())
	}
	s.untrusted = s.untrusted || !sight.ToolsListed && strings.Contains(text, "Thisfolderisuntrusted")
	s.signIn = !boxShown && (strings.Contains(text, "│Howwouldyouliketoauthenticate") || strings.Contains(text, "│EnterGeminiAPIKey"))
	if !boxShown && !sight.ToolsListed {
		s.boxShown = time.Time{}
	} else if boxShown && s.boxShown.IsZero() {
		s.boxShown = time.Now()
	}
}

func (s *startup) overdue() bool {
	return !s.boxShown.IsZero() && time.Since(s.boxShown) >= startupWait
}

// hooksSilent reports whether the seat has to do without hooks.
func (s *startup) hooksSilent() bool { return !s.hookFired && (s.hooksOff || s.overdue()) }

func (s *startup) ready(sight seats.Sight) bool {
	return sight.ToolsListed && (s.hookFired || s.hooksSilent())
}

// recheck returns how soon to look again at a Gemini that is not ready: when startupWait
// is over or, while it has no input box yet, after the usual wait.
func (s *startup) recheck(usual time.Duration) time.Duration {
	if s.boxShown.IsZero() {
		return usual
	}
	return max(startupWait-time.Since(s.boxShown), time.Millisecond)
}

func (s *startup) problem(sight seats.Sight) seats.Problem {
	switch {
	case s.paste.Holds:
		return s.paste
	case s.signIn:
		return seats.Problem{Code: seats.ProblemSignIn, Cause: i18n.Errorf("Gemini is not signed in."), Cure: signInCure}
	case !sight.ToolsListed && s.untrusted:
		return seats.Problem{
			Code:  seats.ProblemNoTools,
			Cause: i18n.Errorf("Gemini does not trust its working folder, so it loads neither the room's tools nor hooks."),
			Cure:  i18n.Errorf("Trust the folder with /permissions in the pane, or add --skip-trust to the account's options."),
		}
	case !sight.ToolsListed && s.overdue():
		return seats.Problem{
			Code:  seats.ProblemNoTools,
			Cause: i18n.Errorf("Gemini has not fetched the room's tools."),
			Cure: i18n.Errorf("Type /mcp in the pane to see why. The project's and the system's settings must allow %s (mcp.allowed, mcp.excluded), and a sandbox must reach 127.0.0.1.",
				seats.ServerName),
		}
	case s.screenReader:
		return seats.Problem{
			Code:  seats.ProblemForbidden,
			Cause: i18n.Errorf("Gemini's screen-reader mode draws no input box that posts can safely be typed into."),
			Cure:  i18n.Errorf("Add --screen-reader=false to the account's options and restart the seat."),
		}
	case sight.ToolsListed && s.hooksSilent():
		return seats.Problem{
			Code:  seats.ProblemNoHooks,
			Cause: i18n.Errorf("Gemini does not run pullcept's hooks. Posts still arrive, but approvals are only in the pane."),
			Cure:  i18n.Errorf("Check hooksConfig.enabled and hooksConfig.disabled in Gemini's settings, and that programs may run from pullcept's home folder."),
		}
	}
	return seats.Problem{}
}

var signInCure = i18n.Errorf("Run `gemini` outside pullcept and sign in, or correct the account's GEMINI_API_KEY. Then restart the seat.")
