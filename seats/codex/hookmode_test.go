package codex

import (
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/hooks"
	"pullcept/seats"
	"pullcept/vterm"
)

func TestATurnEndsThoughItsReportIsLost(t *testing.T) {
	const box, timer = "› \x1b[2mAsk Codex\x1b[3G", "• Working (2s • esc to interrupt)\r\n\r\n"
	const ended = `{"timestamp":"2000-01-01T00:00:01Z","type":"event_msg","payload":{"type":"task_complete","error":{"codex_error_info":"server_overloaded"}}}` + "\n"
	for _, c := range []struct {
		name, report, screen, rollout string
		state                         seats.State
		told                          string
	}{
		{name: "no reports at all", screen: box, state: seats.Idle, told: "ended"},
		{name: "the last report is lost", report: "working", screen: box, state: seats.Idle, told: "ended"},
		{name: "the end of a dialog is lost", report: "blocked", screen: box, state: seats.Idle, told: "ended"},
		{name: "the title keeps its spinner", screen: "\x1b]0;⠹ work\a" + box, state: seats.Idle, told: "ended"},
		{name: "only the rollout knows", screen: timer + box, rollout: ended, state: seats.Idle, told: "failed overload, ended"},
		{name: "frozen in a turn", screen: timer + box, state: seats.Working},
		{name: "a dialog with no report", screen: "› 1. Yes, proceed\x1b[?25l", state: seats.Asking},
	} {
		synctest.Test(t, func(t *testing.T) {
			link, codexHome := &recorder{}, t.TempDir()
			h := newHookSeat(seat{Launch: seats.Launch{Link: link, Log: slog.New(slog.DiscardHandler)}})
			defer h.Close()
			h.Hook(t.Context(), hooks.Event{Name: "UserPromptSubmit", Transcript: writeRollout(t, codexHome, "")})
			writeRollout(t, codexHome, c.rollout)
			h.Status(vterm.Status{State: c.report})
			term := vterm.NewEmulator(40, 8, vterm.EmulatorOptions{})
			_, _ = term.Write([]byte(c.screen))
			sight := seats.Sight{Screen: term.Snapshot(), ToolsListed: true}
			view := h.Look(sight)
			for view.Again > 0 {
				time.Sleep(view.Again)
				sight.Quiet += view.Again
				view = h.Look(sight)
			}
			if told := strings.Join(link.told[1:], ", "); view.State != c.state || told != c.told {
				t.Errorf("%s: it is %s, and the seat was told %q", c.name, view.State, told)
			}
		})
	}
}

func TestWithoutHooksTheRolloutIsTheReceipt(t *testing.T) {
	link, codexHome := &recorder{}, t.TempDir()
	h := newHookSeat(seat{Launch: seats.Launch{Link: link, Env: []string{"CODEX_HOME=" + codexHome, vterm.ConsoleVariable + "=windows11"}}})
	h.launched = time.Now().Add(-time.Minute)
	writeRollout(t, codexHome, answered)
	found, err := h.Landed(t.Context(), seats.Session{}, "abc123")
	if problem := h.problem(vterm.Screen{}); !found || err != nil || link.session.ID != threadID || problem.Code != seats.ProblemNoHooks {
		t.Errorf("found is %t, %v; the session is %+v, and the problem %q", found, err, link.session, problem.Code)
	}
}

func TestErrorsOfTheProtocolAndTheRolloutAreSortedAlike(t *testing.T) {
	for want, errors := range map[seats.FailureKind][]string{
		seats.FailedSignIn: {
			`{"codexErrorInfo":"unauthorized"}`,
			`{"codexErrorInfo":{"httpConnectionFailed":{"httpStatusCode":401}}}`,
			`{"codex_error_info":{"http_connection_failed":{"http_status_code":401}}}`,
		},
		seats.FailedOverload: {
			`{"codex_error_info":"internal_server_error"}`,
			`{"codexErrorInfo":{"responseStreamDisconnected":{"httpStatusCode":null}}}`,
			`{"message":"stream disconnected before completion","codexErrorInfo":"other"}`,
		},
		seats.FailedOther: {`{"codexErrorInfo":"contextWindowExceeded"}`, `{"codexErrorInfo":{"httpConnectionFailed":{"httpStatusCode":404}}}`},
	} {
		if at := slices.IndexFunc(errors, func(text string) bool {
			var e turnError
			return json.Unmarshal([]byte(text), &e) != nil || e.failure().Kind != want
		}); at >= 0 {
			t.Errorf("%s is not sorted as %s", errors[at], want)
		}
	}
}
