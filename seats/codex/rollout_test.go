package codex

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pullcept/seats"
)

const threadID = "01a2aebf-63f0-7950-8a99-4787c477a459"

var (
	// answered is a turn that the model answers, and limited one that meets a limit.
	answered = `{"timestamp":"2026-03-01T09:00:00Z","type":"response_item","payload":{"type":"message","role":"developer","content":[{"type":"input_text","text":"Arr. ` + roomSentence + `"}]}}
{"timestamp":"2026-03-01T09:00:01Z","type":"turn_context","payload":{"model":"gpt-6.1-sol","effort":"high"}}
{"timestamp":"2026-03-01T09:00:02Z","type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"(end of delivery abc123)"}]}}
{"timestamp":"2026-03-01T09:00:03Z","type":"token_usage_record","payload":{"model":"gpt-6.1-sol"}}
{"timestamp":"2026-03-01T09:00:04Z","type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":{"total_tokens":100},"model_context_window":400},"rate_limits":{"limit_id":"codex","primary":{"used_percent":37.0,"window_minutes":300,"resets_at":1800000000},"secondary":{"used_percent":12.0,"window_minutes":10080,"resets_at":1800500000}}}}
`
	limited = `{"timestamp":"2026-03-01T11:00:00Z","type":"event_msg","payload":{"type":"token_count","info":null,"rate_limits":{"primary":{"used_percent":100.0,"window_minutes":300,"resets_at":1800000060},"secondary":null}}}
{"timestamp":"2026-03-01T11:00:01Z","type":"event_msg","payload":{"type":"task_complete","error":{"codex_error_info":"usage_limit_exceeded"}}}
`
)

func writeRollout(t *testing.T, codexHome, text string) string {
	t.Helper()
	path := filepath.Join(codexHome, "sessions", "2026", "03", "01", "rollout-2026-03-01T09-00-00-"+threadID+".jsonl")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARefusedTurnDoesNotWarmTheCache(t *testing.T) {
	dir := t.TempDir()
	r := &rollout{Tail: seats.Tail{Path: writeRollout(t, dir, answered+limited[:60])}, brief: "Arr. " + roomSentence}
	if err := r.read(); err != nil || r.turnError != nil || !r.briefed {
		t.Fatalf("with half a line written: %+v, %v", r, err)
	}
	writeRollout(t, dir, answered+limited+`{"type":"compacted"}`+"\n")
	if err := r.read(); err != nil || !r.turnError.isUsageLimit() || r.briefed || r.limits.resetsAt().Unix() != 1800000060 {
		t.Fatalf("with all of it: %+v, %v", r, err)
	}
	var u seats.Usage
	r.report(&u)
	if u.RespondedAt.Hour() != 9 || u.Model != "gpt-6.1-sol" || u.Effort != "high" || u.Tokens != 100 || *u.Context != 25 ||
		u.FiveHour.Used != 100 || u.Weekly.Used != 12 {
		t.Errorf("the figures are %+v", u)
	}
}

func TestACharacterThatIsWornAgainIsToldAgain(t *testing.T) {
	other := strings.Replace(answered, "Arr.", "Speak softly.", 1)
	r := &rollout{Tail: seats.Tail{Path: writeRollout(t, t.TempDir(), answered+other)}, brief: "Arr. " + roomSentence}
	if err := r.read(); err != nil || r.briefed {
		t.Errorf("with another brief since: briefed is %t, the error is %v", r.briefed, err)
	}
}

func TestLandedTellsAbsentFromGone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a [home]")
	s := &seat{Launch: seats.Launch{Env: []string{"CODEX_HOME=" + dir}}}
	session := seats.Session{ID: threadID}
	if _, err := s.Landed(t.Context(), session, "abc123"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no rollout: %v", err)
	}
	writeRollout(t, dir, answered)
	for mark, want := range map[string]bool{"abc123": true, "def456": false} {
		if got, err := s.Landed(t.Context(), session, mark); got != want || err != nil {
			t.Errorf("%s: %t, %v", mark, got, err)
		}
	}
}

func TestAWeeklyWindowAloneIsNoFiveHourFigure(t *testing.T) {
	var u seats.Usage
	rateLimits{Primary: &window{UsedPercent: 5, WindowDurationMins: 10080}}.report(&u, time.Now())
	if u.FiveHour != nil || u.Weekly.Used != 5 || !u.Weekly.Resets.IsZero() {
		t.Errorf("the figures are %+v and %+v", u.FiveHour, u.Weekly)
	}
}

func FuzzRollout(f *testing.F) {
	for line := range strings.Lines(answered + limited) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var r rollout
		var u seats.Usage
		r.take([]byte(line))
		if r.report(&u); u.Context != nil && *u.Context <= 0 {
			t.Errorf("a context of %v%%", *u.Context)
		}
	})
}
